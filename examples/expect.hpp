#pragma once

#include <cstdlib>
#include <iostream>

/// Prints a claim, and ends the program with a failure if it does not hold.
inline void expect(bool holds, const char* claim) {
    std::cout << (holds ? "ok: " : "WRONG: ") << claim << '\n';
    if (!holds) std::exit(EXIT_FAILURE);
}
