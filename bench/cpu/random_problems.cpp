#include "cpu/random_problems.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

namespace bench {
namespace {

constexpr index_t smallest_bytes = 4 * kibibyte;

enum class extent_kind { power_of_two, odd, any };

// The standard's distributions differ between libraries, so this uses only its engine.
class problem_generator {
public:
    problem_generator(index_t seed, index_t largest_bytes)
        : engine_(static_cast<std::uint64_t>(seed)), largest_bytes_(largest_bytes) {}

    problem next(const std::string& name) {
        static constexpr std::pair<const char*, index_t> dtypes[] = {
            {"u8", 1},    {"f16", 2}, {"u8x3", 3},   {"f32", 4},
            {"u16x3", 6}, {"f64", 8}, {"f32x3", 12}, {"c128", 16}};
        const auto [dtype, element_size] = dtypes[between(0, std::ssize(dtypes) - 1)];
        const numbers shape = random_shape(between(2, 8), element_size);
        problem_text text{name, dtype, join(shape)};
        if (chance(0.3)) text.slice = random_slice(shape);
        if (text.slice == "-" || chance(0.5)) text.perm = join(random_order(shape.size()));
        return problem(text);
    }

private:
    double fraction() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }
    bool chance(double probability) { return fraction() < probability; }
    index_t between(index_t least, index_t most) {
        return least + static_cast<index_t>(engine_() >> 1) % (most - least + 1);
    }
    void shuffle(numbers& values) {
        for (index_t last = std::ssize(values) - 1; last > 0; --last)
            std::iter_swap(values.begin() + last, values.begin() + between(0, last));
    }

    static index_t extent_near(double wanted, extent_kind kind) {
        wanted = std::max(wanted, 2.0);
        if (kind == extent_kind::power_of_two) return index_t{1} << std::lround(std::log2(wanted));
        return std::lround(wanted) | (kind == extent_kind::odd ? 1 : 0);
    }

    // A quarter of the shapes have only powers of two, a quarter only odd extents, and the rest
    // mix.
    numbers random_shape(index_t rank, index_t element_size) {
        const index_t style = between(0, 3);
        for (;;) {
            const double span = static_cast<double>(largest_bytes_) / smallest_bytes;
            const double wanted_bytes = smallest_bytes * std::pow(span, fraction());
            index_t bytes = element_size;
            numbers shape;
            for (index_t left = rank; left > 0; --left) {
                // Cuts the logarithm of the size at uniformly random points.
                const double share =
                    left == 1 ? 1 : 1 - std::pow(fraction(), 1 / static_cast<double>(left - 1));
                const auto kind = static_cast<extent_kind>(style < 2 ? style : between(0, 2));
                shape.push_back(
                    extent_near(std::pow(wanted_bytes / static_cast<double>(bytes), share), kind));
                bytes *= shape.back();
            }
            shuffle(shape);
            if (bytes >= smallest_bytes && bytes <= largest_bytes_) return shape;
        }
    }

    std::string random_range(index_t extent) {
        const index_t kind = between(0, 3);
        if (kind == 0) return "::-1";
        const index_t start = between(0, extent / 4);
        const index_t stop = extent - between(1, std::max<index_t>(extent / 4, 1));
        if (kind == 1) return std::to_string(start) + "::" + std::to_string(between(2, 4));
        return std::to_string(start) + ':' + std::to_string(stop);
    }

    std::string random_slice(const numbers& shape) {
        const index_t* surely_sliced = shape.data() + between(0, std::ssize(shape) - 1);
        std::string slice;
        for (const index_t& extent : shape)
            slice.append(slice.empty() ? "" : ",")
                .append(&extent == surely_sliced || chance(0.3) ? random_range(extent) : ":");
        return slice;
    }

    // Never the identity.
    numbers random_order(std::size_t rank) {
        numbers order(rank);
        std::iota(order.begin(), order.end(), 0);
        while (std::ranges::is_sorted(order)) shuffle(order);
        return order;
    }

    std::mt19937_64 engine_;
    index_t largest_bytes_;
};

}  // namespace

std::vector<problem> random_problems(index_t seed, index_t count, index_t largest_bytes) {
    problem_generator generator(seed, largest_bytes);
    std::vector<problem> problems;
    for (index_t number = 1; number <= count; ++number)
        problems.push_back(
            generator.next('s' + std::to_string(seed) + '_' + std::to_string(number)));
    return problems;
}

}  // namespace bench
