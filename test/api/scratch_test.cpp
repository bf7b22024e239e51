// The scratch memory of calls onto their own source at real sizes, and what plans say of it.

#include <cstdint>
#include <cstdlib>

#include <opslib/concat.hpp>
#include <opslib/gather.hpp>
#include <opslib/scatter.hpp>
#include <opslib/split.hpp>

#include "api/allocations.hpp"
#include "api/checks.hpp"
#include "support/dice.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

using detail::size_of;

constexpr std::size_t mib = 1 << 20;

std::size_t permutation_bound(index_t bytes) { return detail::as_size(bytes) / 20 + 8 * mib; }

template <class Body>
std::size_t allocated_by(const Body& body) {
    const allocation_watch watch;
    body().check();
    return watch.bytes;
}

// Different numbers, which are the same whenever they are made.
std::vector<std::uint32_t> scrambled(index_t bytes) {
    std::vector<std::uint32_t> all(detail::as_size(bytes + 3) / 4);
    std::uint32_t value = 1;
    for (std::uint32_t *next = all.data(), *end = next + all.size(); next != end; ++next)
        *next = (value = value * 1664525 + 1013904223) & 0xBFFFBFFF;  // no NaN
    return all;
}

// `call(from, to)` must give the same in one array of so many bytes as from a copy of it.
template <class Call>
void expect_within(std::size_t bound, index_t bytes, const Call& call) {
    std::vector<std::uint32_t> array = scrambled(bytes), expected = array;
    call(array.data(), expected.data()).check();
    EXPECT_LE(allocated_by([&] { return call(array.data(), array.data()); }), bound);
    EXPECT_TRUE(array == expected);
}

template <class Backend>
void expect_within(std::size_t bound, const Backend& backend, const any_op& operation, dtype type,
                   const shape& in) {
    SCOPED_TRACE(to_string(operation) + " on " + to_string(in));
    const shape out = *infer_shape(operation, in);
    const dtype result = *infer_dtype(operation, type);
    expect_within(bound, in.count() * size_of(type), [&](void* from, void* to) {
        return run(backend, operation, any_view(from, type, in), any_view(to, result, out));
    });
}

// It only plans, so the tensors need not exist.
TEST(Scratch, OfAnyPermutationIsWithinItsBound) {
    dice roll(6);
    std::byte address{};
    for (int round = 0; round < 1500; ++round) {
        const index_t most = index_t{1} << roll.between(23, 38);
        const index_t widest = roll.among({2, 3, 7, 50, 50, 3000, 1 << 22});
        numbers extents;
        for (index_t count = 1; extents.size() < max_rank && count <= most / 2;) {
            const index_t extent = roll.between(2, std::min(widest, most / count));
            extents.push_back(widest > 3 ? extent | 1 : extent);
            count *= extents.back();
        }
        numbers order = roll.order(extents.size());
        if (std::ranges::is_sorted(order)) std::ranges::reverse(order);
        const permute_op operation(order);
        const shape in = extents;
        const any_view src(&address, dtype::u8, in),
            dst(&address, dtype::u8, *infer_shape(operation, in));
        spawning_executor threads{detail::as_size(roll.among({1, 1, 4, 64}))};
        ASSERT_LE(
            make_plan(cpu.on(threads), operation, src, dst)->scratch_bytes(&address, &address),
            permutation_bound(in.count()))
            << operation << " on " << in << ", " << threads.threads << " threads";
    }
}

TEST(Scratch, IsSmallHoweverAPermutationIsSpelt) {
    constexpr index_t rows = 1531, columns = 2053, bytes = rows * columns * 4;
    const std::size_t bound = permutation_bound(bytes);
    using word = std::uint32_t;
    spawning_executor threads{3};
    expect_within(bound, bytes, [&](const word* from, word* to) {
        return permute(cpu.on(threads), view(from, {rows, columns}), view(to, {columns, rows}),
                       {1, 0});
    });
    EXPECT_GT(threads.tasks_run, 6U);
    expect_within(bound, bytes, [](const word* from, word* to) {
        return copy(cpu, view<const word, col_major>(from, {rows, columns}),
                    view(to, {rows, columns}));
    });
    expect_within(bound, bytes, [](const word* from, word* to) {
        const shape extents{1, 32, 307, 311};
        return copy(cpu, view(from, extents), view<word, nChw16c>(to, extents));
    });
    expect_within(bound, bytes, [](const word* from, word* to) {
        using pixel = element<3>;
        return permute(cpu, view(reinterpret_cast<const pixel*>(from), {2011, 2053}),
                       view(reinterpret_cast<pixel*>(to), {2053, 2011}), {1, 0});
    });
    const any_op turn = permute_op({1, 0});
    expect_within(bound, reference, turn, dtype::f64, {1021, 1531});
    expect_within(bound, cpu, reshape_op({rows, columns}) | turn | reshape_op({-1}), dtype::f32,
                  {rows * columns});
    expect_within(bound, cpu, depth_to_space_op(2), dtype::f32, {1, 12, 509, 503});
    expect_within(bound, cpu,
                  any_op::rearrange("(h p) (w q) c -> (h w) (p q c)", {{"p", 14}, {"q", 14}}),
                  dtype::u8, {2044, 2030, 3});
    expect_within(bound, cpu, turn | any_op::cast(dtype::f32), dtype::f64, {rows, columns});
    expect_within(bound, cpu, flip_op({0}), dtype::f32, {3'000'017});
}

TEST(Scratch, OfANarrowingCastOrAShiftIsUnderOneMiB) {
    spawning_executor threads{4};
    const auto check = [](const auto& backend) {
        expect_within(mib, backend, any_op::cast(dtype::bf16), dtype::f32, {700'001});
        expect_within(mib, backend,
                      affine_op::along(0, std::vector(1031, 2.)) | any_op::cast(dtype::i8),
                      dtype::f32, {1031, 1033});
        for (const index_t by : {-1, 1, -300, 300}) {
            expect_within(
                mib, 4 * 1000 * 128 * 4, [&](const std::uint32_t* from, std::uint32_t* to) {
                    const shape window{4, 1000 - std::abs(by), 128};
                    const strides steps{1000 * 128, 128, 1};
                    return copy(backend, view(from + std::max<index_t>(by, 0) * 128, window, steps),
                                view(to + std::max<index_t>(-by, 0) * 128, window, steps));
                });
        }
    };
    check(cpu);
    check(cpu.on(threads));
    expect_within(mib, cpu.on(threads), any_op::cast(dtype::f16), dtype::f32, {4'000'037});
    EXPECT_GT(threads.tasks_run, 0U);
    expect_within(mib, reference, any_op::cast(dtype::f32), dtype::f64, {270'000});
}

TEST(Scratch, IsWhatEachKindOfPlanSays) {
    std::vector<float> array(4000), other(4000);
    const std::vector<int> order{1, 0};
    float* const at = array.data();
    const view<float> rows(at, {2, 1000}), row(at, {1, 1000});
    const view indices(order, {2});
    // `apart` goes in the place of the last argument.
    const auto check = [](const auto& made, const auto& apart, const auto& last,
                          const auto&... first) {
        EXPECT_EQ(made->scratch_bytes(first..., apart), 0U);
        const std::size_t promised = made->scratch_bytes(first..., last);
        const std::size_t allocated = allocated_by([&] { return made->run(first..., last); });
        EXPECT_TRUE(8000 <= allocated && allocated <= promised && promised <= allocated + 256)
            << allocated << ", " << promised << " for " << *made;
    };
    check(make_plan(cpu, flip_op({0}), rows, rows), other.data(), at, at);
    check(make_plan(cpu, roll_op(3, 1) | affine_op(2), rows, rows), other.data(), at, at);
    check(make_concat_plan(cpu, {row, row}, rows, 0), other.data(), at, std::vector{at + 1000, at});
    check(make_split_plan(cpu, rows, {row, row}, 0), std::vector{other.data(), at + 2000},
          std::vector{at + 1000, at}, at);
    check(make_gather_plan(cpu, rows, indices, rows, 0), other.data(), at, at, order.data());
    check(make_scatter_plan(cpu, rows, indices, rows, 0), other.data(), at, at, order.data());

    const auto scale = *make_plan(cpu, affine_op(2), rows, rows);
    EXPECT_EQ(scale.scratch_bytes(at, at), 0U);
    EXPECT_EQ(scale.scratch_bytes(nullptr, nullptr), 0U);
    std::size_t without_memory = 0;
    {
        const allocation_watch none(0);
        without_memory = scale.scratch_bytes(at, at + 1);
    }
    EXPECT_EQ(without_memory, SIZE_MAX);
}

TEST(LargeInPlace, Permutations) {
    spawning_executor threads{5};
    const auto check = [&](dtype type, const shape& in, const axes& order) {
        const std::size_t bound = permutation_bound(in.count() * size_of(type));
        expect_within(bound, cpu, permute_op(order), type, in);
        expect_within(bound, cpu.on(threads), permute_op(order), type, in);
    };
    check(dtype::f32, {5003, 5003}, {1, 0});
    check(dtype::u8, {8191, 12289}, {1, 0});
    check(dtype::f16, {4096, 11008}, {1, 0});
    check(dtype::f32, {10'000'019, 2}, {1, 0});
    check(dtype::f32, {3, 7'000'003}, {1, 0});
    check(dtype::u8, {2, 20'000'003, 2}, {2, 1, 0});
    check(dtype::u8, {2, 3, 15'000'017}, {1, 0, 2});
    check(dtype::u8, {2003, 3001, 11}, {1, 0, 2});
    check(dtype::f32, {61, 67, 71, 73}, {3, 2, 1, 0});
    check(dtype::f64, {3, 2, 1201, 1511}, {0, 3, 1, 2});
    dice roll(7);
    for (const std::size_t rank : {24U, 25U}) check(dtype::f32, numbers(rank, 2), roll.order(rank));
}

}  // namespace
}  // namespace opslib::test
