/// The version of opslib. Code written for one version compiles with every later one of the same
/// major number.
#pragma once

// The build reads the version from these three lines.
#define OPSLIB_VERSION_MAJOR 1
#define OPSLIB_VERSION_MINOR 1
#define OPSLIB_VERSION_PATCH 0

/// One number to compare: 10203 for version 1.2.3.
#define OPSLIB_VERSION \
    (OPSLIB_VERSION_MAJOR * 10000 + OPSLIB_VERSION_MINOR * 100 + OPSLIB_VERSION_PATCH)
