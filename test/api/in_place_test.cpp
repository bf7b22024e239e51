// Calls onto their own source, with limits so low that small tensors go every way.
#include <cstring>

#include "api/allocations.hpp"
#include "api/checks.hpp"
#include "support/cramped_limits.hpp"
#include "support/dice.hpp"

namespace opslib::test {
namespace {

using detail::size_of;
using byte_array = std::vector<std::byte>;

// Runs the tasks one after another, up or down, which brings out any that needs another.
struct in_turn {
    std::size_t threads;
    bool goes_down;

    std::size_t concurrency() const { return threads; }
    template <class Body>
    void parallel_for(std::size_t count, const Body& body) const {
        for (std::size_t i = 0; i < count; ++i) body(goes_down ? count - 1 - i : i);
    }
};

// A tensor within an array. Its start and the array's size count bytes.
struct placed_tensor {
    dtype type;
    shape extents;
    strides steps;
    index_t start = 0;

    any_view in(byte_array& array) const { return {array.data() + start, type, extents, steps}; }
};

struct overlapping_call {
    any_op operation;
    placed_tensor src;
    placed_tensor dst;
    index_t array_bytes;

    std::string text() const {
        return to_string(operation) + " on " + to_string(src.extents) + " of " +
               to_string(src.type) + ", from " + std::to_string(src.start) + " to " +
               std::to_string(dst.start);
    }
};

// No float is a NaN, whose bits a conversion need not keep.
byte_array random_array(index_t bytes, dice& roll) {
    byte_array array(detail::as_size(bytes));
    auto state = static_cast<std::uint32_t>(roll.between(0, 1 << 30));
    for (std::byte *next = array.data(), *end = next + bytes; next != end; ++next)
        *next = static_cast<std::byte>(((state = state * 1664525 + 1013904223) >> 24) & 0xBF);
    return array;
}

strides dense_strides(const shape& extents) {
    numbers steps(extents.size(), 1);
    for (std::size_t axis = extents.size(); axis-- > 1;)
        steps[axis - 1] = steps[axis] * extents[axis];
    return steps;
}

placed_tensor dense_tensor(dtype type, const shape& extents, index_t start = 0) {
    return {type, extents, dense_strides(extents), start};
}

// The op's result has the type `to`, and starts `shift` bytes after its source.
overlapping_call dense_call(const any_op& operation, dtype from, dtype to, const shape& in,
                            index_t shift = 0) {
    const shape out = *infer_shape(operation, in);
    const index_t start = std::max<index_t>(-shift, 0);
    return {operation, dense_tensor(from, in, start), dense_tensor(to, out, start + shift),
            start + std::max(in.count() * size_of(from), shift + out.count() * size_of(to))};
}

// Gives what the run allocated, after comparing the whole array with a run from a copy of it.
std::size_t check_in_place(const overlapping_call& call, dice& roll) {
    SCOPED_TRACE(call.text());
    byte_array before = random_array(call.array_bytes, roll), expected = before, array = before;
    const auto equals_expected = [&] {
        return std::memcmp(array.data(), expected.data(), array.size()) == 0;
    };
    EXPECT_TRUE(succeeds(run(cpu, call.operation, call.src.in(before), call.dst.in(expected))));

    const any_view src = call.src.in(array), dst = call.dst.in(array);
    in_turn executor{detail::as_size(roll.between(2, 5)), roll.one_in(2)};
    const index_t way = roll.between(0, 8);
    const any_plan made = way == 0   ? *make_plan(reference, call.operation, src, dst)
                          : way <= 4 ? *make_plan(cpu, call.operation, src, dst)
                                     : *make_plan(cpu.on(executor), call.operation, src, dst);
    const std::size_t promised = made.scratch_bytes(src.data(), dst.data());
    EXPECT_TRUE(array == before);
    std::size_t allocated = 0;
    {
        const allocation_watch watch;
        made.run(src.data(), dst.data()).check();
        allocated = watch.bytes;
    }
    EXPECT_TRUE(equals_expected()) << "way " << way;
    EXPECT_TRUE(allocated <= promised && promised <= allocated + 256)
        << allocated << ", " << promised;

    if (roll.one_in(4)) {
        array = before;
        EXPECT_TRUE(succeeds(run(cpu, call.operation, src, dst)) && equals_expected());
    }
    return allocated;
}

dtype any_size(dice& roll) {
    constexpr dtype types[] = {dtype::u8, dtype::u8, dtype::i16, dtype::f32, dtype::f64};
    return types[roll.between(0, 4)];
}

// Of up to about `most` elements.
shape random_extents(dice& roll, index_t rank, index_t most) {
    numbers extents(detail::as_size(rank), 1);
    for (index_t count = 1, tries = 0; tries < 24; ++tries) {
        index_t& extent = extents[detail::as_size(roll.between(0, rank - 1))];
        const index_t grown = extent * roll.among({2, 2, 3, 4}) + roll.among({0, 0, 1, -1});
        if (count / extent * grown > most) continue;
        count = count / extent * grown;
        extent = grown;
    }
    return extents;
}

cramped_limits random_limits(dice& roll) {
    return {roll.among({16, 64, 256, 1024}), roll.among({256, 2048, 16384})};
}

TEST(OntoItself, AnyPermutation) {
    dice roll(1);
    for (int round = 0; round < 500 && !HasFailure(); ++round) {
        const cramped_limits limits = random_limits(roll);
        const shape in = random_extents(roll, roll.among({2, 2, 3, 3, 4, 5, 8, 12}), 12'000);
        any_op operation = permute_op(roll.order(in.size()));
        if (roll.one_in(4)) operation |= flip_op({roll.between(0, std::ssize(in) - 1)});
        const dtype type = any_size(roll);
        const index_t shift = roll.one_in(8) ? roll.between(-99, 99) : 0;
        check_in_place(dense_call(operation, type, type, in, shift), roll);
    }
}

TEST(OntoItself, SquaresInBatchesAndInWindows) {
    dice roll(2);
    for (int round = 0; round < 80 && !HasFailure(); ++round) {
        const cramped_limits limits = random_limits(roll);
        const index_t side = roll.between(2, 40);
        const shape in{roll.between(1, 2), side, roll.between(1, 2), side, roll.among({1, 1, 3})};
        const shape whole{in[0], side, in[2], side + roll.among({0, 0, 5}), in[4]};
        const placed_tensor tensor{any_size(roll), in, dense_strides(whole)};
        check_in_place(
            {permute_op({0, 3, 2, 1, 4}), tensor, tensor, whole.count() * size_of(tensor.type)},
            roll);
    }
}

TEST(OntoItself, Conversions) {
    dice roll(3);
    for (int round = 0; round < 150 && !HasFailure(); ++round) {
        const cramped_limits limits = random_limits(roll);
        const shape in = random_extents(roll, roll.between(1, 3), 3000);
        const dtype from = any_size(roll), to = any_size(roll);
        any_op operation;
        if (roll.one_in(2)) {
            const index_t axis = roll.between(0, std::ssize(in) - 1);
            std::vector<double> factors(detail::as_size(in[axis]));
            for (double& factor : factors) factor = static_cast<double>(roll.among({1, -1, 2, 4}));
            operation = any_op::cast(dtype::f32) | affine_op::along(axis, factors);
        }
        operation |= any_op::cast(to);
        if (roll.one_in(2)) operation |= permute_op(roll.order(in.size()));
        const index_t shift = roll.one_in(4) ? roll.between(-99, 99) : 0;
        check_in_place(dense_call(operation, from, to, in, shift), roll);
    }
}

TEST(OntoItself, ACastOfReversedViewsNeedsNoCopy) {
    const cramped_limits limits(64, 256);
    dice roll(8);
    constexpr index_t count = 100'000, last = 4 * (count - 1);
    const placed_tensor src{dtype::f32, {count}, {-1}, last}, dst{dtype::f16, {count}, {-1}, last};
    EXPECT_LT(check_in_place({any_op::cast(dtype::f16), src, dst, 4 * count}, roll),
              std::size_t{count});
}

TEST(OntoItself, ShiftsAndCrops) {
    dice roll(4);
    for (int round = 0; round < 200 && !HasFailure(); ++round) {
        const cramped_limits limits = random_limits(roll);
        const shape whole = random_extents(roll, roll.between(1, 4), 6000);
        const dtype type = any_size(roll);
        placed_tensor src = dense_tensor(type, whole), dst = src;
        for (std::size_t axis = 0; axis < whole.size(); ++axis) {
            const index_t slack = roll.one_in(3) ? 0 : roll.between(0, whole[axis] / 3);
            src.extents[axis] = dst.extents[axis] = whole[axis] - slack;
            for (placed_tensor* side : {&src, &dst})
                side->start += roll.between(0, slack) * side->steps[axis] * size_of(type);
        }
        if (roll.one_in(4)) dst = dense_tensor(type, dst.extents);
        check_in_place({copy_op{}, src, dst, whole.count() * size_of(type)}, roll);
    }
}

TEST(OntoItself, HasAllItsMemoryBeforeItWrites) {
    const cramped_limits limits(64, 1024);
    dice roll(5);
    const any_op turn = permute_op({1, 0});
    for (const overlapping_call& call :
         {dense_call(turn, dtype::f32, dtype::f32, {37, 53}),
          dense_call(turn, dtype::f32, dtype::f32, {37, 37}),
          dense_call(copy_op{}, dtype::f32, dtype::f32, {999}, 8),
          dense_call(affine_op::along(0, std::vector(37, 2.)) | any_op::cast(dtype::f16) | turn,
                     dtype::f32, dtype::f16, {37, 53})}) {
        byte_array before = random_array(call.array_bytes, roll), expected = before;
        run(cpu, call.operation, call.src.in(before), call.dst.in(expected)).check();
        status outcome = detail::no_memory;
        std::size_t allowed = 0;
        for (; !outcome; ++allowed) {
            ASSERT_EQ(outcome.code(), errc::out_of_memory) << outcome;
            byte_array array = before;
            {
                const allocation_watch watch(allowed);
                outcome = run(cpu, call.operation, call.src.in(array), call.dst.in(array));
            }
            ASSERT_TRUE(array == (outcome ? expected : before)) << call.text() << ", " << allowed;
        }
        EXPECT_GT(allowed, 2U);
    }
}

}  // namespace
}  // namespace opslib::test
