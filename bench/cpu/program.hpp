// The command line of the CPU's suites, for an executable and for Python.
#pragma once

#include "peers/python.hpp"

// Gives the exit code. Without an interpreter, what needs one is refused.
extern "C" [[gnu::visibility("default")]] int opslib_bench_main(int argc, char** argv,
                                                                const bench::interpreter* python);
