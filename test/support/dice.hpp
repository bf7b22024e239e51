#pragma once

#include <cstdint>
#include <random>

#include "support/move_case.hpp"

namespace opslib::test {

/// The standard's distributions and shuffle differ between libraries; its engines do not.
class dice {
public:
    explicit dice(std::uint64_t seed) : engine_(seed) {}

    index_t between(index_t least, index_t most) {
        return least + detail::as_index(engine_() % detail::as_size(most - least + 1));
    }
    bool one_in(index_t chances) { return between(1, chances) == 1; }
    index_t among(std::initializer_list<index_t> choices) {
        return choices.begin()[between(0, std::ssize(choices) - 1)];
    }
    std::vector<index_t> order(std::size_t rank) {
        std::vector<index_t> all = counting(detail::as_index(rank));
        if (one_in(4)) return all;
        for (std::size_t i = 1; i < rank; ++i)
            std::swap(all[i], all[detail::as_size(between(0, detail::as_index(i)))]);
        return all;
    }

private:
    std::mt19937_64 engine_;
};

}  // namespace opslib::test
