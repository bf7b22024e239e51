#include "cpu/random_problems.hpp"

#include <algorithm>
#include <utility>

#include "support/dice.hpp"

namespace bench {
namespace {

constexpr index_t smallest_bytes = 4 * kibibyte;

class problem_generator : dice {
public:
    problem_generator(index_t seed, index_t largest_bytes)
        : dice(seed), largest_bytes_(largest_bytes) {}

    problem next(const std::string& name) {
        static constexpr std::pair<const char*, index_t> dtypes[] = {
            {"u8", 1},    {"f16", 2}, {"u8x3", 3},   {"f32", 4},
            {"u16x3", 6}, {"f64", 8}, {"f32x3", 12}, {"c128", 16}};
        const auto [dtype, element_size] = dtypes[between(0, std::ssize(dtypes) - 1)];
        problem_text text{name, dtype, ""};
        const double kind = fraction();
        if (kind < 0.1) return small_crop(text);
        const numbers shape = random_shape(between(2, 8), element_size);
        if (kind < 0.2) return broadcast(text, shape);
        if (kind < 0.3) return repeat(text, random_shape(between(1, 3), element_size));
        text.shape = join(shape);
        if (kind < 0.4)
            text.slice = random_slice(shape, 0.5, [&](index_t) { return random_flip(); });
        else if (kind < 0.55)
            text.slice =
                random_slice(shape, 0.3, [&](index_t extent) { return random_range(extent); });
        if (text.slice == "-" || chance(0.5)) text.perm = join(random_order(shape.size()));
        return problem(text);
    }

private:
    // A window of up to 64 by 64 pixels of a picture.
    problem small_crop(problem_text text) {
        numbers shape;
        text.slice.clear();
        for (int axis = 0; axis < 2; ++axis) {
            const index_t start = between(0, 64);
            const index_t stop = start + between(16, 64);
            shape.push_back(stop + between(0, 64));
            text.slice += std::to_string(start) + ':' + std::to_string(stop) + ',';
        }
        shape.push_back(between(1, 4));
        text.shape = join(shape);
        text.slice += chance(0.5) ? "::-1" : ":";
        if (chance(0.7)) text.perm = chance(0.7) ? "2,0,1" : "1,0,2";
        return problem(text);
    }

    // The source lacks some of the destination's axes.
    problem broadcast(problem_text text, const numbers& whole) {
        numbers shape = whole;
        shape[static_cast<std::size_t>(between(0, std::ssize(shape) - 1))] = 1;
        for (index_t& extent : shape)
            if (chance(0.2)) extent = 1;
        text.shape = join(shape);
        text.broadcast = join(whole);
        if (chance(0.3)) text.perm = join(random_order(shape.size()));
        return problem(text);
    }

    // Nearest upsampling by 2 to 8, of one axis or more.
    problem repeat(problem_text text, const numbers& whole) {
        const index_t* surely_repeated = whole.data() + between(0, std::ssize(whole) - 1);
        numbers shape;
        numbers repeated;
        for (const index_t& extent : whole) {
            const bool repeats = &extent == surely_repeated || chance(0.5);
            const index_t times = repeats ? std::min(between(2, 8), extent) : 1;
            shape.insert(shape.end(), {extent / times, 1});
            repeated.insert(repeated.end(), {extent / times, times});
        }
        text.shape = join(shape);
        text.broadcast = join(repeated);
        return problem(text);
    }

    numbers random_shape(index_t rank, index_t element_size) {
        return dice::random_shape(rank, element_size, smallest_bytes, largest_bytes_);
    }

    std::string random_range(index_t extent) {
        const index_t kind = between(0, 3);
        if (kind == 0) return "::-1";
        const index_t start = between(0, extent / 4);
        const index_t stop = extent - between(1, std::max<index_t>(extent / 4, 1));
        if (kind == 1) return std::to_string(start) + "::" + std::to_string(between(2, 4));
        return std::to_string(start) + ':' + std::to_string(stop);
    }

    std::string random_flip() {
        return chance(0.7) ? "::-1" : "::-" + std::to_string(between(2, 3));
    }

    // One axis, and each other with the given probability, gets the entry `entry_for(extent)`.
    template <class Entry>
    std::string random_slice(const numbers& shape, double probability, const Entry& entry_for) {
        const index_t* surely_sliced = shape.data() + between(0, std::ssize(shape) - 1);
        std::string slice;
        for (const index_t& extent : shape)
            slice.append(slice.empty() ? "" : ",")
                .append(&extent == surely_sliced || chance(probability) ? entry_for(extent) : ":");
        return slice;
    }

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
