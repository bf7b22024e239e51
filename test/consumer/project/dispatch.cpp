#include <iostream>

#include <opslib/dispatch.hpp>

#include "transposes.hpp"

int main() {
    if (!transposes(opslib::dispatch)) return 1;
    std::cout << opslib::dispatch.instruction_set() << '\n';
}
