// The sanitizers call these before they report.
#include "fuzz/input.hpp"

extern "C" void __asan_on_error() { opslib::fuzz::print_subject(); }
extern "C" void __ubsan_on_report() { opslib::fuzz::print_subject(); }
