// The six operators that go by indices. The suite Picks also runs under Oclgrind.
#include <complex>

#include "opencl/pick_case.hpp"

namespace opslib::test {
namespace {

constexpr auto dense_spec = tensor_spec::dense;
constexpr auto strided_spec = tensor_spec::with_strides;
constexpr auto tagged_spec = tensor_spec::with_tag;
constexpr auto by_slices = index_form::slices;
constexpr auto by_elements = index_form::elements;
constexpr auto by_tuples = index_form::tuples;

template <class T>
device_view<T> tensor_of(const std::vector<T>& values, const shape& extents) {
    return {upload(values), extents};
}

template <class T>
std::vector<T> contents(const device_view<T>& tensor) {
    return download<T>(tensor.data().buffer);
}

// Rows of a table of 9 by 8, and what an op makes of five of them, or five of them from.
pick_case rows_with(const any_op& operation, const shape& other = {5, 8}) {
    return {by_slices, dense_spec({9, 8}), dense_spec({5}), dense_spec(other),
            0,         dtype::i32,         dtype::f32,      operation};
}

TEST(Picks, GiveKnownValues) {
    const opencl backend(queue());
    const int_view table = tensor_of(iota(6), {2, 3});
    const int_view pairs = tensor_of(ints{1, -1, 0, 1}, {2, 2});
    const int_view two(markers(2), {2}), four(markers(4), {2, 2});
    gather_elements(backend, table, pairs, four, 1).check();
    EXPECT_EQ(contents(four), ints({1, 2, 3, 4}));
    gather_nd(backend, table, pairs, two).check();
    EXPECT_EQ(contents(two), ints({5, 1}));
    gather_nd(backend, table, tensor_of(ints{2, 0}, {2, 1}), two, 1).check();
    EXPECT_EQ(contents(two), ints({2, 3}));

    scatter(backend, four, tensor_of(ints{2, 0}, {2}), table, 1).check();
    EXPECT_EQ(contents(table), ints({2, 1, 1, 4, 4, 3}));
    scatter_elements(backend, tensor_of(ints{6, 7, 8, 9}, {2, 2}), pairs, table, 1).check();
    EXPECT_EQ(contents(table), ints({2, 6, 7, 8, 9, 3}));
    scatter_nd(backend, tensor_of(ints{-5, -6}, {2}), pairs, table).check();
    EXPECT_EQ(contents(table), ints({2, -6, 7, 8, 9, -5}));
}

TEST(Picks, AgreeWithTheHostForEveryFormAndTypeOfIndex) {
    for (const dtype type : {dtype::i32, dtype::u32, dtype::i64, dtype::u64})
        for (const pick_case& each : std::initializer_list<pick_case>{
                 {by_slices, dense_spec({13, 8}), dense_spec({2, 5}), dense_spec({2, 5, 8}), 0,
                  type},
                 {by_elements, dense_spec({4, 9}), dense_spec({3, 7}), dense_spec({3, 7}), 1, type},
                 {by_tuples, dense_spec({3, 4, 6}), dense_spec({7, 2}), dense_spec({7, 6}), 0,
                  type}})
            each.check_both_ways();
}

TEST(Picks, AgreeWithTheHostInEveryLayout) {
    const tensor_spec backwards = strided_spec({3, 7, 4}, {1, -30, 6});
    for (pick_case each : std::initializer_list<pick_case>{
             {by_slices, dense_spec({5, 9}), dense_spec({7}), dense_spec({5, 7}), 1},
             {by_slices, dense_spec({3, 4, 5}), dense_spec({}), dense_spec({3, 5}), 1},
             {by_slices, strided_spec({6, 8}, {9, 1}), dense_spec({4}), dense_spec({4, 8})},
             {by_slices, backwards, strided_spec({2, 3}, {-1, 2}),
              strided_spec({3, 2, 3, 4}, {1, -40, 3, 10}), 1},
             {by_slices, tagged_spec({9, 6, 5}, "aBc4b"), dense_spec({4}),
              tagged_spec({4, 6, 5}, "abC4c")},
             {by_elements, backwards, strided_spec({2, 5, 4}, {-1, 2, 10}), dense_spec({2, 5, 4}),
              1},
             {by_elements, dense_spec({6, 8}), dense_spec({4, 8}), dense_spec({4, 8})},
             {by_tuples, backwards, strided_spec({2, 5, 3}, {1, 2, -10}), dense_spec({2, 5})},
             {by_tuples, dense_spec({3, 4, 2}), tagged_spec({5, 2}, "Ba2b"), dense_spec({5, 2})}}) {
        each.check_both_ways();
        each.lead = 3;
        each.limits = {.group_size = 4, .groups = 3, .span = 48};
        each.check_both_ways();
    }
    pick_case{by_tuples, dense_spec({2, 3, 5, 4}), dense_spec({2, 3, 6, 1}),
              dense_spec({2, 3, 6, 4}), 2}
        .check_gather();
}

TEST(Picks, TakeTheReferenceForChosenBlocksAndLongTuples) {
    pick_case blocks{by_slices, tagged_spec({3, 6, 5}, "aBc4b"), tagged_spec({5}, "A2a"),
                     tagged_spec({3, 5, 5}, "abC4c"), 1};
    blocks.is_tuned = false;
    blocks.check_both_ways();
    for (const index_t members : {12, 13, 32}) {
        shape extents;
        for (index_t i = 0; i < members; ++i) extents.push_back(i == 0 || i >= members - 2 ? 3 : 1);
        pick_case along_all{by_tuples, dense_spec(extents), dense_spec({9, members}),
                            dense_spec({9})};
        along_all.is_tuned = members == 12;
        along_all.check_both_ways();
    }
}

TEST(Picks, ApplyOpsThatMove) {
    rows_with(permute_op({1, 0}), {8, 5}).check_both_ways();
    rows_with(reshape_op({4, 10}), {4, 10}).check_gather();
    rows_with(reshape_op({5, 8}), {4, 10}).check_scatter();
    rows_with(pad_op::constant({1, 2}, {1, 0}, 3), {7, 10}).check_gather();
    rows_with(pad_op({1, 2}, {1, 0}, pad_mode::reflect), {7, 10}).check_gather();
    rows_with(pad_op::constant({0, 2}, {0, 1}, 3), {5, 5}).check_scatter();
    rows_with(pad_op({0, 2}, {0, 1}), {5, 5}).check_scatter();
    rows_with(broadcast_op({5, 8}), {8}).check_scatter();
    rows_with(window_op(0, 2, 1), {4, 8, 2}).check_gather();
    rows_with(window_op(0, 8, 3), {20}).check_scatter();
    rows_with(repeat_op({2, 3}), {10, 24}).check_gather();
    // No one nest of these has all the indices.
    pick_case padded_rows = rows_with(pad_op::constant({1, 0}, {1, 0}, 3), {3, 8});
    padded_rows.is_tuned = false;
    padded_rows.check_scatter();
}

TEST(Picks, Cast) {
    pick_case rows = rows_with(cast_op<half>{});
    rows.check_both_ways();
    rows.chosen = strided_spec({9, 8}, {9, 1});
    rows.check_both_ways();
    rows = rows_with(pad_op::constant({0, 2}, {0, 2}, 3) | cast_op<half>{}, {5, 4});
    rows.lead = 1;
    rows.check_scatter();
    pick_case{by_slices, dense_spec({5, 9}), dense_spec({4}), dense_spec({5, 4}),
              1,         dtype::i64,         dtype::f32,      cast_op<half>{}}
        .check_both_ways();
}

// Powers of two, as a device may divide inexactly.
any_op quantize_along(index_t axis, std::size_t count) {
    std::vector<float> scales;
    for (std::size_t i = 0; i < count; ++i) scales.push_back(static_cast<float>(1 << i % 3));
    return any_op::quantize(dtype::i8, quantization::along(axis, scales, iota(count)));
}

TEST(Picks, QuantizeAlongEitherAxis) {
    rows_with(quantize_along(0, 5)).check_both_ways();
    rows_with(quantize_along(1, 8)).check_both_ways();
    // The pad's constant goes through a table.
    rows_with(pad_op::constant({0, 2}, {0, 2}, 30) | quantize_along(0, 5), {5, 4}).check_scatter();
}

// Each tensor has a row of 9s before and after it, which nothing may read or write.
template <class Index>
void check_bad_pairs(const std::vector<Index>& bad) {
    const opencl backend(queue());
    std::vector<Index> members{1, 0};
    for (const Index value : bad) members.insert(members.end(), {value, 1, 1, value});
    const std::size_t count = members.size() / 2;
    const device_view<Index> indices = tensor_of(members, {count, 2});
    for (const std::size_t width : {1U, 4U}) {
        ints table(6 * width, 9), gathered((count + 2) * width, 9);
        std::iota(&table[width], &table[5 * width], 10);
        for (const picking_kernel& kernel : picking_kernels) {
            const auto whole = int_view(upload(table), {2, 2, width}).at_offset(width);
            const auto rows = int_view(upload(gathered), {count, width}).at_offset(width);
            make_gather_nd_plan(backend, whole, indices, rows, 0, {kernel.gathering})
                ->run(whole.data(), indices.data(), rows.data())
                .check();
            ints expected = gathered;
            std::fill_n(&expected[width], count * width, 0);
            std::copy_n(&table[3 * width], width, &expected[width]);
            EXPECT_EQ(contents(rows), expected) << kernel.gathering;

            const int_view updates(markers(count * width), {count, width});
            make_scatter_nd_plan(backend, updates, indices, whole, {kernel.scattering})
                ->run(updates.data(), indices.data(), whole.data())
                .check();
            expected = table;
            std::fill_n(&expected[3 * width], width, -1);
            EXPECT_EQ(contents(whole), expected) << kernel.scattering;
        }
    }
}

TEST(Picks, ReadZerosAndWriteNothingForAnIndexOutOfRange) {
    check_bad_pairs<std::int32_t>({2, -3, INT32_MIN, INT32_MAX});
    check_bad_pairs<std::uint32_t>({2, UINT32_MAX, UINT32_MAX - 1, 1U << 31});
    check_bad_pairs<std::int64_t>({2, -3, INT64_MIN, INT64_MAX, 1L << 32, UINT32_MAX});
    check_bad_pairs<std::uint64_t>({2, UINT64_MAX, UINT64_MAX - 1, 1UL << 32});
}

TEST(Picks, ApplyTheOpToTheZerosOfAnIndexOutOfRange) {
    const opencl backend(queue());
    const device_view<float> table = tensor_of(std::vector<float>(8, 4), {2, 4});
    const int_view indices = tensor_of(ints{2, 1}, {2});
    const any_op shifted =
        any_op::quantize(dtype::i8, quantization::along(0, {1.0F, 2.0F}, {5, 6}));
    using chars = std::vector<std::int8_t>;
    const auto gathered = [&](const device_view<float>& from, std::string_view kernel) {
        const device_view<std::int8_t> rows = tensor_of(chars(8), {2, 4});
        make_gather_plan(backend, from, indices, rows, 0, shifted, {kernel})
            ->run(from.data(), indices.data(), rows.data())
            .check();
        return contents(rows);
    };
    for (const picking_kernel& kernel : picking_kernels)
        EXPECT_EQ(gathered(table, kernel.gathering), chars({5, 5, 5, 5, 8, 8, 8, 8}))
            << kernel.gathering;
    EXPECT_EQ(gathered({nullptr, {0, 4}}, ""), chars({5, 5, 5, 5, 6, 6, 6, 6}));
}

TEST(Picks, FindEveryIndexOutOfRangeInAnEmptyTensor) {
    const opencl backend(queue());
    const int_view empty(nullptr, {0, 2}), indices = tensor_of(ints{0, -1}, {2});
    const int_view rows(markers(6), {2, 3});
    gather(backend, empty, indices, rows, 0, pad_op::constant({0, 1}, {0, 0}, 7)).check();
    EXPECT_EQ(contents(rows), ints({7, 0, 0, 7, 0, 0}));
    EXPECT_TRUE(scatter(backend, int_view(markers(4), {2, 2}), indices, empty, 0));
}

// Update `i` has `i` in each of its words, and goes to slice `i % 3`.
void expect_whole_winners(const ints& found, std::size_t words, std::string_view kernel) {
    for (std::size_t i = 0; i < found.size(); ++i) {
        ASSERT_EQ(found[i] % 3, static_cast<int>(i / words)) << kernel;
        ASSERT_EQ(found[i], found[i - i % words]) << kernel;
    }
}

struct rivalry {
    std::size_t words;
    std::size_t count = is_simulated() ? 20 : 3000;
    compute::buffer updates = numbered([&](std::size_t i) { return i / words; }, count* words);
    compute::buffer indices = numbered([](std::size_t i) { return i % 3; }, count);

    static compute::buffer numbered(const auto& value_at, std::size_t size) {
        ints values;
        for (std::size_t i = 0; i < size; ++i) values.push_back(static_cast<int>(value_at(i)));
        return upload(values);
    }
};

TEST(Picks, LetOneWholeSliceWinAmongEqualIndices) {
    const opencl backend(queue());
    const rivalry all{200};
    const int_view updates(all.updates, {all.count, 200}), indices(all.indices, {all.count});
    for (const picking_kernel& kernel : picking_kernels) {
        const int_view dst(markers(600), {3, 200});
        // Each part of a rolled row is a launch.
        make_scatter_plan(backend, updates, indices, dst, 0, roll_op({4}, {1}), {kernel.scattering})
            ->run(updates.data(), indices.data(), dst.data())
            .check();
        expect_whole_winners(contents(dst), 200, kernel.scattering);
    }
    const int_view first(markers(200), {1, 200});
    const device_view<int, strided> one_index(all.indices, {all.count}, {0});
    scatter(backend, updates, one_index, first, 0).check();
    EXPECT_GE(contents(first)[0], 0);
    EXPECT_EQ(contents(first), ints(200, contents(first)[0]));
}

template <class Element>
void check_whole_elements() {
    const opencl backend(queue());
    const rivalry all{sizeof(Element) / sizeof(int)};
    const device_view<Element> updates(all.updates, {all.count});
    const int_view indices(all.indices, {all.count});
    for (const picking_kernel& kernel : picking_kernels) {
        const device_view<Element> dst(markers(3 * all.words), {3});
        make_scatter_elements_plan(backend, updates, indices, dst, 0, {kernel.scattering})
            ->run(updates.data(), indices.data(), dst.data())
            .check();
        expect_whole_winners(download<int>(dst.data().buffer), all.words, kernel.scattering);
    }
}

TEST(Picks, TearNoElementThatHasParts) {
    check_whole_elements<std::array<int, 3>>();
    check_whole_elements<std::complex<float>>();
    // Each row has rivals of its own.
    using pair = std::array<int, 2>;
    const device_view<pair> dst(markers(8), {2, 2});
    scatter_elements(opencl(queue()),
                     device_view<pair>(upload(ints{1, 1, 1, 1, 2, 2, 3, 3}), {2, 2}),
                     tensor_of(ints{1, 1, 1, 0}, {2, 2}), dst, 1)
        .check();
    EXPECT_EQ(download<int>(dst.data().buffer), ints({-1, -1, 1, 1, 3, 3, 2, 2}));
}

// Their stores race, so Oclgrind does not run this.
TEST(RacingPicks, TearNoNumber) { check_whole_elements<std::int64_t>(); }

TEST(Picks, ScatterOverTheirUpdatesAndTheirIndices) {
    const opencl backend(queue());
    const int_view rows = tensor_of(iota(6), {3, 2}), order = tensor_of(ints{2, 0, 1}, {3});
    scatter(backend, rows, order, rows, 0).check();
    EXPECT_EQ(contents(rows), ints({2, 3, 4, 5, 0, 1}));
    scatter_elements(backend, tensor_of(ints{7, 8, 9}, {3}), order, order, 0).check();
    EXPECT_EQ(contents(order), ints({8, 9, 7}));
}

TEST(Picks, MakeClaimsOnlyWhereSlicesCouldMix) {
    const opencl backend(queue());
    const int_view dst(markers(8), {4, 2}), indices = tensor_of(ints{3, 0}, {2});
    const int_view updates = tensor_of(iota(4), {2, 2});
    const auto plan = *make_scatter_plan(backend, updates, indices, dst, 0);
    EXPECT_NE(to_string(plan).find("claim_slices for 2 slices"), std::string::npos) << plan;
    const compute::buffer one = indices.data().buffer, two = updates.data().buffer;

    const fault no_memory(driver_calls::buffer_error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    expect_refusal(scatter(backend, updates, indices, dst, 0), errc::out_of_memory,
                   "scatter: the 16 bytes");
    EXPECT_EQ(contents(dst), ints(8, -1));
    plan.run(updates.data(), indices.data(), dst.data()).check();
    scatter(backend, int_view(two, {1, 2}), int_view(one, {1}).at_offset(1), dst, 0).check();
    scatter(backend, int_view(two, {2}), indices, int_view(dst.data(), {4}).at_offset(2), 0)
        .check();
    EXPECT_EQ(contents(dst), ints({0, 1, 1, -1, -1, 0, 0, 1}));
}

#ifdef OPSLIB_FULL_TESTS
TEST(Picks, MoveEveryWidthOfWordAndSeveralPatches) {
    for (const dtype type : {dtype::u8, dtype::i16, dtype::i64})
        for (const index_t width : {1, 3, 16, is_simulated() ? 70 : 20001})
            pick_case{by_slices,
                      dense_spec({6, width}),
                      dense_spec({4}),
                      dense_spec({4, width}),
                      0,
                      dtype::i64,
                      type}
                .check_both_ways();
    if (is_simulated()) return;
    pick_case{by_elements,
              dense_spec({3, 20000}),
              dense_spec({3, 19000}),
              dense_spec({3, 19000}),
              1,
              dtype::i32,
              dtype::u8}
        .check_both_ways();
    pick_case{by_tuples,
              dense_spec({30, 40, 20, 2}),
              dense_spec({20000, 3}),
              dense_spec({20000, 2}),
              0,
              dtype::i32,
              dtype::u8}
        .check_both_ways();
}

TEST(Picks, TakeLongerChains) {
    pick_case widening = rows_with(cast_op<float>{});
    widening.source_type = dtype::f16;
    widening.check_both_ways();
    rows_with(accumulate_op(2, 3)).check_gather();
    rows_with(into_op(slice_op({range{1, 6}})), {7, 8}).check_gather();
    const any_op two_tables = affine_op::along(0, {1, 2, 4, 8, 16}) | quantize_along(1, 8);
    rows_with(two_tables | flip_op(0)).check_both_ways();
    rows_with(two_tables | pad_op({1, 0}, {0, 3}, pad_mode::edge), {6, 11}).check_gather();
}

TEST(Picks, ConvertComplexNumbers) {
    using number = std::complex<float>;
    using numbers = std::vector<number>;
    const opencl backend(queue());
    const int_view indices = tensor_of(ints{1, 5, 0}, {3});
    for (const picking_kernel& kernel : picking_kernels) {
        const auto two = tensor_of(numbers{{1, 2}, {3, 4}}, {2}),
                   three = tensor_of(numbers(3, 9), {3});
        make_gather_plan(backend, two, indices, three, 0, conjugate_op{}, {kernel.gathering})
            ->run(two.data(), indices.data(), three.data())
            .check();
        EXPECT_EQ(contents(three), numbers({{3, -4}, {0, 0}, {1, -2}})) << kernel.gathering;
        make_scatter_plan(backend, three, indices, two, 0, flip_op(0) | conjugate_op{},
                          {kernel.scattering})
            ->run(three.data(), indices.data(), two.data())
            .check();
        EXPECT_EQ(contents(two), numbers({{3, 4}, {1, 2}})) << kernel.scattering;
    }
}
#endif

}  // namespace
}  // namespace opslib::test
