// Memory stays in proportion to the tensors, on the heap and on the stack.
#include <pthread.h>

#include <cmath>
#include <numeric>
#include <random>

#include <opslib/accumulate.hpp>
#include <opslib/affine.hpp>
#include <opslib/broadcast.hpp>
#include <opslib/cast.hpp>
#include <opslib/concat.hpp>
#include <opslib/conjugate.hpp>
#include <opslib/fill.hpp>
#include <opslib/gather.hpp>
#include <opslib/pad.hpp>
#include <opslib/reshape.hpp>
#include <opslib/scatter.hpp>
#include <opslib/split.hpp>

#include "api/allocations.hpp"
#include "api/checks.hpp"
#include "support/architecture.hpp"

namespace opslib::test {
namespace {

using detail::as_size;
using floats = std::vector<float>;

constexpr std::size_t kib = 1024;

floats counting_floats(index_t count) {
    floats all(as_size(count));
    std::iota(all.begin(), all.end(), 0.F);
    return all;
}

// All that `body` allocates, whether or not it is freed meanwhile.
template <class Body>
std::size_t bytes_allocated(const Body& body) {
    status outcome;
    std::size_t bytes = 0;
    {
        const allocation_watch watch;
        outcome = body();
        bytes = watch.bytes;
    }
    EXPECT_TRUE(succeeds(outcome));
    return bytes;
}

std::vector<view<float>> rows_of(floats& all, index_t width) {
    std::vector<view<float>> rows;
    for (index_t at = 0; at < std::ssize(all); at += width)
        rows.emplace_back(all.data() + at, shape{1, width});
    return rows;
}

TEST(Heap, ASplitOntoItsOwnRowsMakesOneCopy) {
    floats all = counting_floats(256 * 1024);
    std::vector<view<float>> rows = rows_of(all, 1024);
    std::ranges::reverse(rows);
    const auto made = *make_split_plan(cpu, view(all, {256, 1024}), rows, 0, affine_op(2));
    std::vector<float*> pointers;
    for (const view<float>& row : rows) pointers.push_back(row.data());
    EXPECT_LT(bytes_allocated([&] { return made.run(all.data(), pointers); }), 2048 * kib);
    for (index_t i = 0; i < std::ssize(all); ++i)
        ASSERT_EQ(std::lround(all[as_size(i)]), 2 * ((255 - i / 1024) * 1024 + i % 1024)) << i;
}

TEST(Heap, ThePartsOfASplitShareOneTable) {
    const floats ones(4096 * 64, 1);
    floats out(ones.size());
    const auto rows = rows_of(out, 64);
    const auto scale = affine_op::along(0, counting_floats(4096));
    EXPECT_LT(bytes_allocated([&] {
                  return split(cpu, view(ones, {4096, 64}), rows, 0, scale);
              }),
              4096 * 8 * kib);  // a table for each part would take 128 KiB
    for (index_t i = 0; i < std::ssize(out); ++i) ASSERT_EQ(std::lround(out[as_size(i)]), i / 64);
}

TEST(Heap, TheNestsOfAChainShareOneTable) {
    constexpr index_t count = 1009 * 307;
    const floats ones(count, 1);
    floats out(count), expected(count);
    const auto turn = reshape_op({1009, 307}) | permute_op({1, 0});
    const auto chain = affine_op::along(0, counting_floats(count)) | turn | turn;
    EXPECT_LT(bytes_allocated([&] {
                  return run(cpu, chain, view(ones, {count}), view(out, {307, 1009}));
              }),
              24 * kib * kib);
    run(reference, chain, view(ones, {count}), view(expected, {307, 1009})).check();
    EXPECT_TRUE(out == expected);
}

TEST(Heap, AConcatPlanTakesUnderAKilobyteForEachInput) {
    constexpr index_t count = 1000;
    const auto expect_small = [](const auto& backend, index_t axis, bool ragged, const auto& each) {
        std::vector<view<float>> inputs;
        shape joined = *infer_shape(each, {4, 64});
        joined[axis] = 0;
        for (index_t i = 0; i < count; ++i) {
            shape extents{4, 64};
            extents[axis] += ragged ? i : 0;
            inputs.emplace_back(nullptr, extents);
            joined[axis] += (*infer_shape(each, extents))[axis];
        }
        const allocation_watch watch;
        const auto made =
            make_concat_plan(backend, inputs, view<float>(nullptr, joined), axis, each);
        EXPECT_TRUE(made && watch.live_bytes < count * 1000) << watch.live_bytes << " for " << each;
    };
    for (const index_t axis : {0, 1}) {
        for (const bool ragged : {false, true}) {
            expect_small(cpu, axis, ragged, copy_op{});
            expect_small(reference, axis, ragged, copy_op{});
        }
        expect_small(cpu, axis, false, affine_op(2));
    }
    expect_small(cpu, 1, false, pad_op({1, 1}, {1, 1}));
}

// Like parts share their jobs, and those that differ must not.
TEST(ManyParts, AreJoinedAndCutRight) {
    std::mt19937 dice(5);
    const auto each = pad_op::constant({1, 1}, {0, 2}, 7) | affine_op::along(0, {1, 2, 3, 4, 5});
    const auto check = [&](const auto& operation) {
        const floats source = counting_floats(4 * 300);
        std::vector<view<const float>> inputs;
        shape joined = *infer_shape(operation, {4, 1});
        joined[1] = 0;
        for (int i = 0; i < 200; ++i) {
            const shape extents{4, index_t{1} << dice() % 3 * 3};
            inputs.emplace_back(source.data() + dice() % 900, extents);
            joined[1] += (*infer_shape(operation, extents))[1];
        }
        floats out(as_size(joined.count())), expected = out;
        concat(cpu, inputs, view(out, joined), 1, operation).check();
        concat(reference, inputs, view(expected, joined), 1, operation).check();
        EXPECT_TRUE(out == expected) << operation;
    };
    check(each);
    check(pad_op({1, 1}, {0, 2}, pad_mode::edge));
    check(slice_op({all, range{.step = -1}}));
}

// Each part goes through scratch memory of its own, so their rows must not be woven together.
TEST(ManyParts, WithBordersAreJoinedOntoOneOfThem) {
    constexpr index_t rows = 3000, width = 255;
    detail::forced_tuning = &detail::zen_tuning;
    floats all = counting_floats(3 * rows * (width + 1));
    const floats before = all;
    floats expected = all;
    const auto join = [&](const floats& from, floats& to) {
        const view part(from.data(), {rows, width});
        concat(cpu, {part, part, part}, view(to, {3 * rows, width + 1}), 0,
               pad_op::constant({0, 0}, {0, 1}, 7))
            .check();
    };
    join(before, expected);
    join(all, all);
    detail::forced_tuning = nullptr;
    EXPECT_TRUE(all == expected && all.back() == 7);
}

TEST(ManyParts, RunBetweenWindowsOfOneArrayWithoutAllocating) {
    constexpr index_t count = 3000;
    floats array = counting_floats(4 * 2 * count);
    using window = view<float, strided>;
    const window left(array.data(), {4, count}, {2 * count, 1});
    std::vector<float*> pointers;
    for (index_t i = 0; i < count; ++i) pointers.push_back(array.data() + count + i * 7 % count);
    const std::vector columns(count, window(nullptr, {4, 1}, {2 * count, 1}));
    const auto cut = *make_split_plan(cpu, left, columns, 1);
    const auto join = *make_concat_plan(cpu, columns, left, 1);

    EXPECT_EQ(bytes_allocated([&] { return cut.run(left.data(), pointers); }), 0U);
    EXPECT_EQ(array[7 * count + 14], 6 * count + 2);
    fill(cpu, left, 0).check();
    EXPECT_EQ(bytes_allocated([&] { return join.run(pointers, left.data()); }), 0U);
    EXPECT_EQ(array[6 * count + 2], 6 * count + 2);
    pointers[5] = pointers[2500];
    EXPECT_TRUE(refused(cut.run(left.data(), pointers), errc::aliased_destination,
                        "split: destinations 5 and 2500 may overlap"));
}

TEST(InPlace, NeedsNoScratch) {
    const auto check = [](const auto& backend, const auto& operation, float factor) {
        floats all = counting_floats(6);
        const view tensor(all, {2, 3});
        const auto made = *make_plan(backend, operation, tensor, tensor);
        EXPECT_EQ(bytes_allocated([&] { return made.run(all.data(), all.data()); }), 0U);
        EXPECT_EQ(all[5], 5 * factor) << operation;
    };
    const auto scale = affine_op::along(1, {1, 1, 2});
    const auto check_all = [&](const auto& backend) {
        check(backend, cast_op<float>{}, 1);
        check(backend, conjugate_op{}, 1);
        check(backend, reshape_op({2, 3}), 1);
        check(backend, scale | copy_op{} | scale | scale | scale | scale, 32);
    };
    check_all(cpu);
    check_all(reference);

    floats blocks(8, 9);
    const view<float, nChw8c> tensor(blocks, {1, 3, 1, 1});
    const auto made = *make_plan(cpu, cast_op<float>{}, tensor, tensor);
    EXPECT_EQ(bytes_allocated([&] { return made.run(blocks.data(), blocks.data()); }), 0U);
    EXPECT_EQ(blocks, (floats{9, 9, 9, 0, 0, 0, 0, 0}));
}

// A kernel is rated only while a job is being made.
TEST(InOneArray, APlanRunsItsStoredJobs) {
    static int ratings = 0;
    static const detail::kernel_list real = architecture_under_test().kernels[2];
    std::vector<detail::kernel> counted(real.begin(), real.end());
    counted[0].rate = [](const detail::job& task) { return ++ratings, real[0].rate(task); };
    detail::host_device device({});
    device[detail::family::moving] = counted;

    floats grid = counting_floats(40 * 40);
    const view whole(grid, {40, 40});
    detail::transfer halo;
    detail::describe(slice_op({all, 1}) | into_op({all, 39}), whole, whole, halo).check();
    const auto made = *detail::schedule<detail::host_device>::make(
        device, detail::checked_call(halo), nullptr, "");
    const int planning = ratings;
    EXPECT_TRUE(succeeds(detail::run_on(*made, grid.data(), grid.data())));
    EXPECT_TRUE(planning > 0 && ratings == planning && grid[79] == 41);
}

// The stack that a call takes: the deepest byte that it changes on a thread of its own.
template <class Call>
std::size_t stack_of(Call call) {
    constexpr unsigned char untouched = 0xA5;
    std::vector<unsigned char> stack(512 * kib, untouched);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    EXPECT_EQ(pthread_attr_setstack(&attributes, stack.data(), stack.size()), 0);
    const auto start = [](void* given) -> void* {
        EXPECT_TRUE((*static_cast<Call*>(given))());
        return nullptr;
    };
    pthread_t thread;
    EXPECT_EQ(pthread_create(&thread, &attributes, start, &call), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    const auto deepest = std::ranges::find_if(stack, [](auto byte) { return byte != untouched; });
    return as_size(stack.end() - deepest);
}

// Its tasks come on top of the caller's frames.
struct on_calling_thread {
    static std::size_t concurrency() { return 2; }
    template <class Body>
    static void parallel_for(std::size_t count, const Body& body) {
        for (std::size_t i = 0; i < count; ++i) body(i);
    }
};

// musl gives a thread 128 KiB. The rest is for the caller.
#define EXPECT_FITS(...) EXPECT_LE(stack_of([&] { return __VA_ARGS__; }), 112 * kib)

template <class Backend, class Op, class Src, class Dst>
void expect_kernels_fit(const Backend& backend, const Op& operation, const Src& from,
                        const Dst& to) {
    SCOPED_TRACE(to_string(operation) + " to " + to_string(to.shape()));
    EXPECT_FITS(run(backend, operation, from, to));
    for (const std::string_view kernel : *kernels_for(backend, operation, from, to)) {
        if ((kernel == "reference" || kernel == "indexed") && to.shape().count() > 1 << 16)
            continue;
        EXPECT_FITS(make_plan(backend, operation, from, to, {kernel})->run(from.data(), to.data()))
            << kernel;
    }
}

TEST(Stack, EveryKindOfCallFits128KiB) {
    floats a(5 << 20), b(a.size());
    const std::vector<int> pair{1, 0};
    const view indices(pair, {2});
    on_calling_thread executor;
    const auto threads = cpu.on(executor);
    const permute_op turn({1, 0});
    const auto scaled_turn = turn | affine_op(2);
    const auto check = [&](index_t side, floats& out) {
        const view from(a, {side, side}), to(out, {side, side});
        expect_kernels_fit(threads, turn, from, to);
        expect_kernels_fit(threads, turn | accumulate_op(2, 1), from, to);
        expect_kernels_fit(threads, pad_op({1, -2}, {-1, 2}) | scaled_turn, from, to);
        // Each chunk is transposed to all its copies.
        expect_kernels_fit(threads, broadcast_op({4, side, side / 4}) | affine_op(2) | affine_op(3),
                           view(a, {side, side / 4}),
                           view(out, {4, side, side / 4}, *blocked::parse("acb")));
        expect_kernels_fit(threads, copy_op{}, view(a, {1, 29, side / 16, 1024}),
                           view<float, nChw16c>(out, {1, 29, side / 16, 1024}));

        const auto halves = {*view_of(slice_op({all, range{.stop = side / 2}}), to),
                             *view_of(slice_op({all, range{side / 2}}), to)};
        EXPECT_FITS(split(threads, from, halves, 1, scaled_turn));
        EXPECT_FITS(split(threads, from, halves, 1, turn));
        EXPECT_FITS(concat(threads, halves, from, 1));
        EXPECT_FITS(fill(threads, to, 1));
        const view planes(a, {2, side / 2, side});
        const view turned(out, planes.shape(), *blocked::parse("acb"));
        EXPECT_FITS(gather(threads, planes, indices, turned, 0));
        EXPECT_FITS(scatter(threads, planes, indices, turned, 0));
        // With conversions: a job for each slice, and batches that are transposed on one side.
        const view same_row(pair.data(), {side}, strides{0});
        const any_op by_index = affine_op::along(0, floats(as_size(side), 2));
        for (const any_op& then : std::initializer_list<any_op>{copy_op{}, affine_op(3)}) {
            const any_op by_plane = affine_op::along(0, {1, 2}) | then;
            EXPECT_FITS(gather(threads, planes, indices, turned, 0, by_plane));
            EXPECT_FITS(scatter(threads, planes, indices, turned, 0, by_plane));
            for (const index_t width : {3, 8, 40, 96}) {
                const view rows(a, {side, width});
                const view<float, col_major> columns(out, {side, width});
                EXPECT_FITS(gather(threads, rows, same_row, columns, 0, by_index | then));
                EXPECT_FITS(scatter(threads, columns, same_row, rows, 0, by_index | then));
                EXPECT_FITS(gather(threads, rows, same_row, rows, 0, by_index | then));
            }
        }
        const view packed(reinterpret_cast<std::uint8_t*>(out.data()), {side, side / 2});
        const view scales(a, {side / 4, side});
        EXPECT_FITS(run(threads, turn | quantize_op<std::int8_t>::blocked(0, 4) | pack_op<int4>{},
                        std::tie(from, scales), packed));
        EXPECT_FITS(run(threads, unpack_op<int4>{} | dequantize_op<float>::blocked(0, 4) | turn,
                        std::tie(packed, scales), from));
    };
    // It is the one that buffers patches.
    detail::forced_tuning = &detail::zen_tuning;
    for (const index_t side : {96, 1024, 2048}) {
        check(side, b);
        check(side, a);  // with the frames of the detour
    }
    expect_kernels_fit(threads, permute_op({11, 3, 9, 0, 7, 1, 10, 4, 8, 2, 6, 5}),
                       view(a, numbers(12, 3)), view(a, numbers(12, 3)));
    // In place, with three passes and with a sweep that converts.
    EXPECT_FITS(run(threads, turn, view(a, {2003, 2503}), view(a, {2503, 2003})));
    EXPECT_FITS(run(threads, scaled_turn, view(a, {2003, 2503}), view(a, {2503, 2003})));
    EXPECT_FITS(run(threads, permute_op({0, 2, 1}) | affine_op(2) | affine_op(3),
                    view(a, {80, 128, 256}), view(a, {80, 256, 128})));
    detail::forced_tuning = nullptr;

    any_op rolls;
    for (int i = 0; i < 1000; ++i) rolls |= roll_op(1, 0) | affine_op(1);
    EXPECT_FITS(run(threads, rolls, view(a, {9}), view(b, {9})));
}

}  // namespace
}  // namespace opslib::test
