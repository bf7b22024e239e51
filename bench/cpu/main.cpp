#include "cpu/program.hpp"

int main(int argc, char** argv) { return opslib_bench_main(argc, argv, nullptr); }
