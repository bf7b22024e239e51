// Seeded choices. The standard's distributions differ between libraries, so this uses only its
// engine.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "support/problem.hpp"

namespace bench {

class dice {
public:
    explicit dice(index_t seed) : engine_(static_cast<std::uint64_t>(seed)) {}

    double fraction() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }
    bool chance(double probability) { return fraction() < probability; }
    index_t between(index_t least, index_t most) {
        return least + static_cast<index_t>(engine_() >> 1) % (most - least + 1);
    }
    void shuffle(numbers& values) {
        for (index_t last = std::ssize(values) - 1; last > 0; --last)
            std::iter_swap(values.begin() + last, values.begin() + between(0, last));
    }

    // Never the identity.
    numbers random_order(std::size_t rank) {
        numbers order(rank);
        std::iota(order.begin(), order.end(), 0);
        while (std::ranges::is_sorted(order)) shuffle(order);
        return order;
    }

    // A quarter of the shapes have only powers of two, a quarter only odd
    // extents, and the rest mix.
    numbers random_shape(index_t rank, index_t element_size, index_t least_bytes,
                         index_t most_bytes) {
        const index_t style = between(0, 3);
        for (;;) {
            const double span = static_cast<double>(most_bytes) / static_cast<double>(least_bytes);
            const double wanted = static_cast<double>(least_bytes) * std::pow(span, fraction());
            index_t bytes = element_size;
            numbers shape;
            for (index_t left = rank; left > 0; --left) {
                // Cuts the logarithm of the size at uniformly random points.
                const double share =
                    left == 1 ? 1 : 1 - std::pow(fraction(), 1 / static_cast<double>(left - 1));
                const auto kind = static_cast<extent_kind>(style < 2 ? style : between(0, 2));
                shape.push_back(
                    extent_near(std::pow(wanted / static_cast<double>(bytes), share), kind));
                bytes *= shape.back();
            }
            shuffle(shape);
            if (bytes >= least_bytes && bytes <= most_bytes) return shape;
        }
    }

private:
    enum class extent_kind { power_of_two, odd, any };

    static index_t extent_near(double wanted, extent_kind kind) {
        wanted = std::max(wanted, 2.0);
        if (kind == extent_kind::power_of_two) return index_t{1} << std::lround(std::log2(wanted));
        return std::lround(wanted) | (kind == extent_kind::odd ? 1 : 0);
    }

    std::mt19937_64 engine_;
};

}  // namespace bench
