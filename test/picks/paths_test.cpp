// Shapes that lead to each way of moving and converting, against the oracle.
#include "api/checks.hpp"
#include "picks/trial.hpp"

namespace opslib::test {
namespace {

pick_report expect_right(pick_case given) {
    static std::uint64_t seed = 0;
    given.seed = ++seed;
    const pick_report report = try_case(given);
    EXPECT_EQ(report.fault, "") << case_text(given);
    EXPECT_FALSE(report.is_refused) << case_text(given);
    return report;
}

pick_case with_index_type(pick_case given, dtype type) {
    given.indices.type = type;
    return given;
}

pick_case with_layout(pick_case given, pick_tensor pick_case::*tensor, const std::string& tag) {
    (given.*tensor).lay_out(tensor_spec::with_tag((given.*tensor).extents, tag));
    return given;
}

// No two neighbours are alike, and the period is no power of two.
any_op affine_along(index_t axis, index_t extent) {
    std::vector<double> scales, shifts;
    for (index_t i = 0; i < extent; ++i) {
        scales.push_back(static_cast<double>(1 << i % 3));
        shifts.push_back(static_cast<double>(i % 101));
    }
    return affine_op::along(axis, scales, shifts);
}

any_op quantize_along(index_t axis, index_t extent) {
    std::vector<double> scales;
    for (index_t i = 0; i < extent; ++i) scales.push_back(static_cast<double>(2 + i % 7));
    return any_op::quantize(dtype::i8, quantization::along(axis, scales));
}

class BothWays : public testing::TestWithParam<bool> {
protected:
    const pick_kind of_slices = GetParam() ? pick_kind::scatter : pick_kind::gather;
    const pick_kind of_elements =
        GetParam() ? pick_kind::scatter_elements : pick_kind::gather_elements;
    const pick_kind of_tuples = GetParam() ? pick_kind::scatter_nd : pick_kind::gather_nd;

    void TearDown() override { detail::forced_tuning = nullptr; }
};
INSTANTIATE_TEST_SUITE_P(Paths, BothWays, testing::Bool(),
                         [](const auto& run) { return run.param ? "Scatter" : "Gather"; });

TEST_P(BothWays, SingleElementsStraightFromTheIndices) {
    for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::u64, dtype::c128})
        for (const dtype index : {dtype::i32, dtype::u64})
            for (const index_t axis : {0, 1}) {
                const pick_case given = dense_case(of_elements, type, {9, 40}, {5, 27}, axis);
                EXPECT_EQ(expect_right(with_index_type(given, index)).kernel, "pick_elements");
            }
    expect_right(dense_case(of_slices, dtype::f32, {700}, {2500}, 0));
    expect_right(dense_case(of_elements, dtype::f32, {4, 5, 30}, {3, 4, 19}, -1));
}

TEST_P(BothWays, RowsShareATableOfOffsets) {
    for (const dtype type : {dtype::u8, dtype::f16, dtype::f32, dtype::u64, dtype::c128})
        for (const index_t count : {1, 7, 29})
            EXPECT_EQ(expect_right(dense_case(of_slices, type, {11, 40}, {count}, 1)).kernel,
                      "pick_elements");
    expect_right(dense_case(of_slices, dtype::u16, {5, 300}, {2100}, 1));  // several tables
    // Several bands, which start within a loop.
    pick_case bands = dense_case(of_slices, dtype::u64, {3, 5, 5000}, {21}, 2);
    bands.data().lay_out(tensor_spec::with_strides({3, 5, 5000}, {25003, 5000, 1}));
    expect_right(bands);
    // Too far apart for the caches.
    detail::tuning small_cache = detail::generic_tuning;
    small_cache.cached_percent = 0;
    detail::forced_tuning = &small_cache;
    expect_right(dense_case(of_tuples, dtype::u64, {600, 500}, {50, 2}, 0));
}

TEST_P(BothWays, TuplesOfEveryLength) {
    for (const index_t length : {1, 2, 3, 4, 5})
        for (const dtype index : {dtype::i32, dtype::i64}) {
            const pick_case given = with_index_type(
                dense_case(of_tuples, dtype::f32, {5, 2, 7, 3, 4}, {3, 11, length}, 0), index);
            expect_right(given);
            expect_right(with_layout(given, &pick_case::indices, "cab"));
        }
    expect_right(with_layout(dense_case(of_tuples, dtype::f32, {5, 19, 7}, {13, 3}, 0),
                             GetParam() ? &pick_case::dst : &pick_case::src, "aBc8b"));
}

TEST_P(BothWays, RowsOfEveryKindOfLength) {
    for (const index_t bytes : {3, 5, 12, 17, 31, 33, 63, 64, 65, 127, 128, 200, 1024, 4100})
        EXPECT_EQ(expect_right(dense_case(of_slices, dtype::u8, {2, 9, bytes}, {19}, 1)).kernel,
                  bytes < 64 ? "pick_elements" : "pick_rows");
    pick_case with_gaps = dense_case(of_slices, dtype::f32, {6, 3, 20}, {2, 5}, 0);
    with_gaps.data().lay_out(tensor_spec::with_strides({6, 3, 20}, {-70, 23, 1}));
    EXPECT_EQ(expect_right(with_gaps).kernel, "pick_rows");
}

// Each tuning's policy for memory, at every size.
TEST_P(BothWays, RowsStream) {
    for (detail::tuning row : detail::tunings) {
        row.in_core = row.in_cache = row.in_memory;
        detail::forced_tuning = &row;
        for (const index_t bytes : {80, 1024, 1072, 4099})
            expect_right(dense_case(of_slices, dtype::u8, {5, bytes}, {9}, 0));
        for (const index_t count : {512, 515})
            expect_right(dense_case(of_slices, dtype::f16, {5, count}, {7}, 0, cast_op<float>{}));
        // Most of these rows are not aligned, and a sum must not stream.
        pick_case odd_pitch =
            dense_case(of_slices, dtype::f16, {7, 1024}, {7}, 0, cast_op<float>{});
        odd_pitch.dst.lay_out(tensor_spec::with_strides({7, 1024}, {1025, 1}));
        expect_right(odd_pitch);
        if (!GetParam())
            expect_right(dense_case(of_slices, dtype::f32, {5, 512}, {7}, 0, accumulate_op(2, 1)));
    }
}

TEST_P(BothWays, SlicesAreNestsOfOtherKernels) {
    const pick_case planes = dense_case(of_slices, dtype::f32, {4, 21, 18}, {7}, 0);
    for (const pick_case& given :
         {with_layout(planes, &pick_case::dst, "acb"),
          with_layout(planes, &pick_case::src, "aBc4b"),
          dense_case(of_slices, dtype::f32, {2, 3, 70}, {5}, 1, flip_op(2)),
          dense_case(of_slices, dtype::c128, {2, 4200}, {3}, 0)})
        EXPECT_NE(expect_right(given).kernel, "reference");
}

TEST_P(BothWays, Conversions) {
    struct shapes {
        shape data;
        shape indices;
        index_t axis;
    };
    for (const auto& [data, indices, axis] : {
             shapes{{7, 128}, {9}, 0},       // whole rows
             shapes{{2, 7, 77}, {3, 2}, 1},  // rows with a tail
             shapes{{50}, {1100}, 0},        // batches, and a short last one
             shapes{{2, 50, 3}, {700}, 1},   // batches of pixels
             shapes{{40, 9}, {2}, 1},        // too few indices for a batch
             shapes{{3, 4, 2}, {}, 1},       // one index
         }) {
        const shape selection = pick_oracle(of_slices, axis, data, indices).selection();
        const index_t last = std::ssize(selection) - 1;
        const any_op by_index = affine_along(axis, selection[axis]);
        for (const any_op& operation : std::initializer_list<any_op>{
                 cast_op<half>{}, by_index, quantize_along(last, selection[last]),
                 quantize_along(0, selection[0]),
                 by_index | quantize_along(last, selection[last]) | cast_op<double>{}})
            EXPECT_EQ(
                expect_right(dense_case(of_slices, dtype::f32, data, indices, axis, operation))
                    .kernel,
                "pick_convert");
    }
    // Rows that are too long to go whole, and rows whose coefficients run backwards.
    expect_right(dense_case(of_slices, dtype::f32, {2, 9000}, {3}, 0, cast_op<double>{}));
    expect_right(dense_case(of_slices, dtype::f32, {4, 128}, {6}, 0,
                            flip_op(1) | affine_along(1, 128) | flip_op(1)));
    // A job for each slice, whose coefficients follow the indices.
    expect_right(
        with_layout(dense_case(of_slices, dtype::f32, {3, 40, 30}, {5}, 0, affine_along(0, 5)),
                    &pick_case::dst, "acb"));
}

TEST_P(BothWays, MoreConversionsAlongAxesThanTables) {
    any_op operation;
    for (index_t count = 1; count <= 5; ++count) {
        operation |= affine_along(count % 2, count % 2 == 0 ? 6 : 10);
        expect_right(dense_case(of_slices, dtype::f64, {4, 10}, {6}, 0, operation));
    }
}

TEST(Paths, AnyOpFollowsAGather) {
    for (const any_op& move : std::initializer_list<any_op>{
             permute_op({2, 0, 1}), flip_op({0, 1}), slice_op({all, range{1, {}, 2}}),
             slice_op({all, 3}), reshape_op({4, -1}), tile_op({2, 2, 1}), roll_op(2, 1),
             broadcast_op({3, 2, 6, 5}), pad_op::constant({0, 1, 2}, {1, 2, 0}, 9),
             pad_op({0, 2, 1}, {0, 3, 0}, pad_mode::reflect)})
        for (const any_op& operation :
             {move, move | cast_op<half>{}, affine_along(1, 6) | move, move | accumulate_op(2, -1)})
            EXPECT_NE(expect_right(
                          dense_case(pick_kind::gather, dtype::f32, {2, 9, 5}, {6}, 1, operation))
                          .kernel,
                      "reference");
    const into_op window({range{1, 7}, range{.step = -2}});
    for (const any_op& operation :
         std::initializer_list<any_op>{window, accumulate_op(1, 2) | window}) {
        pick_case given = dense_case(pick_kind::gather, dtype::f32, {4, 70}, {6}, 0, operation);
        given.dst.lay_out(tensor_spec::with_tag({9, 140}, "aB8b"));
        expect_right(given);
    }
}

// They have 5 updates each for 3 places.
TEST(Paths, AnyOpComesBeforeAScatter) {
    const std::pair<any_op, shape> moves[] = {
        {permute_op({2, 0, 1}), {15, 4, 2}},
        {flip_op({0, 1}), {2, 15, 4}},
        {slice_op({all, range{1, {}, 2}}), {2, 30, 4}},
        {reshape_op({2, 15, 4}), {5, 24}},
        {tile_op({1, 3, 2}), {2, 5, 2}},
        {roll_op(4, 1), {2, 15, 4}},
        {broadcast_op({2, 15, 4}), {4}},
        {pad_op::constant({0, 0, 1}, {1, 0, 0}, 9), {1, 15, 3}},
        {pad_op::constant({0, 2, 0}, {0, 1, 0}, 9), {2, 12, 4}},
        {pad_op::constant({0, 0, 4}, {0, 0, 0}, 9), {2, 15, 0}},
        {pad_op({0, 2, 1}, {0, 3, 0}, pad_mode::reflect), {2, 10, 3}}};
    for (const auto& [move, updates] : moves)
        for (const any_op& operation : {move, move | cast_op<half>{}, move | affine_along(1, 15)})
            expect_right(
                dense_case(pick_kind::scatter, dtype::f32, {2, 3, 4}, {15}, 1, operation, updates));
}

// Large enough for threads, and with few enough places for each to be written often.
TEST(EqualIndices, TheLastWinsOnAnyThreads) {
    const auto turned = [](const pick_case& given) {
        return with_layout(with_layout(given, &pick_case::indices, "ba"), &pick_case::src, "cba");
    };
    for (pick_case given : {
             dense_case(pick_kind::scatter, dtype::c128, {9000}, {35000}, 0),
             dense_case(pick_kind::scatter, dtype::c128, {40, 900}, {900}, 1),
             dense_case(pick_kind::scatter, dtype::c128, {300, 32}, {1100}, 0),
             dense_case(pick_kind::scatter, dtype::c128, {3, 4200}, {9}, 0),
             turned(dense_case(pick_kind::scatter, dtype::c128, {500, 12}, {60, 50}, 0)),
             with_layout(dense_case(pick_kind::scatter, dtype::c128, {30, 9, 10}, {400}, 0),
                         &pick_case::dst, "acb"),
             dense_case(pick_kind::scatter, dtype::c128, {300, 32}, {1100}, 0, flip_op(0)),
             dense_case(pick_kind::scatter, dtype::f32, {90, 128}, {530}, 0,
                        cast_op<double>{} | affine_along(0, 530)),
             dense_case(pick_kind::scatter, dtype::f32, {4000, 6}, {11000}, 0, cast_op<double>{}),
             dense_case(pick_kind::scatter_elements, dtype::u64, {3, 9000}, {3, 22000}, 1),
             dense_case(pick_kind::scatter_elements, dtype::c128, {60, 200}, {170, 200}, 0),
             dense_case(pick_kind::scatter_nd, dtype::c128, {40, 50, 3}, {110, 100, 2}, 0),
         }) {
        given.distinct = 23;
        const pick_report report = expect_right(given);
        EXPECT_GT(report.tasks, 1U) << case_text(given);
        EXPECT_NE(report.kernel, "reference") << case_text(given);
    }
}

TEST(EqualIndices, TheLastWinsWhateverTheLayouts) {
    const tensor_spec of_indices[] = {
        tensor_spec::with_strides({6, 7}, {-7, -1}), tensor_spec::with_strides({6, 7}, {1, -6}),
        tensor_spec::with_strides({6, 7}, {0, 1}),   tensor_spec::with_strides({6, 7}, {1, 0}),
        tensor_spec::with_strides({6, 7}, {1, 1}),   tensor_spec::with_tag({6, 7}, "Ab2a"),
        tensor_spec::with_tag({6, 7}, "aB4b")};
    const tensor_spec of_updates[] = {tensor_spec::with_strides({6, 7}, {-1, -6}),
                                      tensor_spec::dense({6, 7}),
                                      tensor_spec::with_tag({6, 7}, "Ab3a")};
    for (pick_case given :
         {dense_case(pick_kind::scatter, dtype::f32, {4}, {6, 7}, 0),
          dense_case(pick_kind::scatter, dtype::f32, {4}, {6, 7}, 0, cast_op<half>{}),
          dense_case(pick_kind::scatter_elements, dtype::f32, {2, 7}, {6, 7}, 0),
          dense_case(pick_kind::scatter_elements, dtype::f32, {6, 2}, {6, 7}, 1)})
        for (const tensor_spec& indices : of_indices)
            for (const tensor_spec& updates : of_updates) {
                given.indices.lay_out(indices);
                given.src.lay_out(updates);
                expect_right(given);
            }
}

TEST_P(BothWays, TheDestinationMayOverlapEitherInput) {
    for (pick_case given :
         {dense_case(of_slices, dtype::f32, {12, 20}, {12}, 0),
          dense_case(of_slices, dtype::f16, {12, 70}, {30}, 0, cast_op<double>{}),
          with_layout(dense_case(of_slices, dtype::u8, {12, 5}, {9}, 0), &pick_case::dst, "aB4b"),
          with_index_type(dense_case(of_elements, dtype::c128, {6, 9}, {6, 9}, 1), dtype::i32),
          with_layout(dense_case(of_tuples, dtype::u16, {5, 6}, {40, 2}, 0), &pick_case::indices,
                      "Ab8a")})
        for (const pick_overlap overlap : {pick_overlap::source, pick_overlap::indices})
            for (const index_t shift : {0, -16, 5}) {
                given.overlap = overlap;
                given.shift = shift;
                expect_right(given);
            }
}

TEST(Paths, AGatherAccumulatesOntoItsOwnSource) {
    pick_case given =
        dense_case(pick_kind::gather, dtype::f32, {12, 20}, {12}, 0, accumulate_op(2, -1));
    given.overlap = pick_overlap::source;
    expect_right(given);
}

// 150 indices are two groups of the vectorised check, and a tail.
TEST_P(BothWays, ABadIndexIsFoundAnywhere) {
    const auto expect_found = [](pick_case given, std::initializer_list<index_t> positions) {
        for (const index_t position : positions) {
            const index_t extent = given.oracle().extent_for(detail::as_size(position));
            const bool is_signed =
                given.indices.type == dtype::i32 || given.indices.type == dtype::i64;
            given.planted = {position, is_signed && position % 2 == 0 ? -extent - 1 : extent};
            ++given.seed;
            const pick_report report = try_case(given);
            EXPECT_EQ(report.fault, "") << case_text(given);
            EXPECT_TRUE(report.is_refused) << case_text(given);
        }
    };
    for (pick_case given : {dense_case(of_slices, dtype::u8, {2, 4}, {50, 3}, 1),
                            dense_case(of_elements, dtype::u8, {4, 3}, {50, 3}, 0),
                            dense_case(of_tuples, dtype::u8, {9, 2, 5}, {50, 3}, 0)}) {
        for (const dtype index : {dtype::i32, dtype::u32, dtype::i64, dtype::u64})
            expect_found(with_index_type(given, index), {0, 63, 64, 65, 127, 128, 149});
        for (const tensor_spec& layout :
             {tensor_spec::with_strides({50, 3}, {-7, 2}),
              tensor_spec::with_strides({50, 3}, {3, -1}),
              tensor_spec::with_strides({50, 3}, {0, 1}),
              tensor_spec::with_strides({50, 3}, {1, 0}), tensor_spec::with_tag({50, 3}, "ba"),
              tensor_spec::with_tag({50, 3}, "aB2b")}) {
            given.indices.lay_out(layout);
            expect_found(given, {0, 76, 149});
        }
    }
    if (GetParam()) return;
    expect_found(dense_case(pick_kind::gather, dtype::u8, {4}, {9}, 0, slice_op({range{2, 5}})),
                 {0, 8});
    expect_found(dense_case(pick_kind::gather, dtype::u8, {4}, {9}, 0, slice_op({range{2, 2}})),
                 {3});
    expect_found(dense_case(pick_kind::gather_nd, dtype::u8, {2, 9, 3}, {2, 40, 2}, 1),
                 {1, 100, 159});
}

}  // namespace
}  // namespace opslib::test
