#pragma once

#include <opslib/host/in_place/limits.hpp>

namespace opslib::test {

/// While it lives, calls of any size run in place, in pieces and scratch memory of so many bytes.
class cramped_limits {
public:
    cramped_limits(index_t piece, index_t scratch)
        : limits_{.copied = 0,
                  .copied_if_permuted = 0,
                  .for_sweep = 4 * piece,
                  .for_permutation = scratch,
                  .piece = piece,
                  .tile = 4 * piece,
                  .least_slice = piece / 8,
                  .most_slice = piece} {
        detail::current_limits = &limits_;
    }
    cramped_limits(const cramped_limits&) = delete;
    cramped_limits& operator=(const cramped_limits&) = delete;
    ~cramped_limits() { detail::current_limits = &detail::usual_limits; }

private:
    detail::in_place_limits limits_;
};

}  // namespace opslib::test
