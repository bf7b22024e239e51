// What the manual's fragments take for granted.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include <opslib/opslib.hpp>
