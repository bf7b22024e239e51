// Prints the instruction set that was picked, if a transpose comes out right.
#include <iostream>
#include <numeric>
#include <vector>

#include <opslib/dispatch.hpp>
#include <opslib/permute.hpp>

int main() {
    constexpr std::size_t side = 100;
    std::vector<std::size_t> src(side * side);
    std::iota(src.begin(), src.end(), 0);
    std::vector<std::size_t> dst(src.size());
    opslib::permute(opslib::dispatch, opslib::view(src, {side, side}),
                    opslib::view(dst, {side, side}), {1, 0})
        .check();
    for (std::size_t i = 0; i < dst.size(); ++i)
        if (dst[i] != i % side * side + i / side) return 1;
    std::cout << opslib::dispatch.instruction_set() << '\n';
}
