// The typed calls and plans, with answers that can be read off.
#include "api/allocations.hpp"
#include "api/checks.hpp"
#include "picks/trial.hpp"
#include "support/guarded_buffer.hpp"

namespace opslib::test {
namespace {

using reals = std::vector<float>;

TEST(PickCalls, Gather) {
    const numbers values = counting(12), at{2, -4, 1, 1, 0, -1};
    const view src(values, {3, 4});
    numbers out(6);
    EXPECT_TRUE(succeeds(gather_elements(cpu, src, view(at, {2, 3}), view(out, {2, 3}), 1)));
    EXPECT_EQ(out, (numbers{2, 0, 1, 5, 4, 7}));
    EXPECT_TRUE(succeeds(gather_nd(cpu, src, view(at, {3, 2}), view(out, {3}))));
    EXPECT_EQ(out, (numbers{8, 5, 3, 5, 4, 7}));

    const view in_batches(at, {3, 2, 1}), column(at, {1, 1});
    EXPECT_TRUE(succeeds(run(cpu, gather_nd_op(1), std::tie(src, in_batches), view(out, {3, 2}))));
    EXPECT_EQ(out, (numbers{2, 0, 5, 5, 8, 11}));
    EXPECT_TRUE(
        succeeds(run(cpu, gather_elements_op(0), std::tie(src, column), view(out, {1, 1}))));
    EXPECT_EQ(out[0], 8);

    reals scaled(6);
    EXPECT_TRUE(
        succeeds(gather(cpu, src, view(at, {2}), view(scaled, {2, 3}), 1,
                        cast_op<float>{} | affine_op::along(1, {0.5, -1.0}) | permute_op({1, 0}))));
    EXPECT_EQ(scaled, (reals{1, 3, 5, 0, -4, -8}));
}

TEST(PickCalls, Scatter) {
    const numbers updates{10, 11, 12, 13}, at{2, 0, -1, 1};
    numbers out = counting(6);
    const view dst(out, {2, 3});
    EXPECT_TRUE(succeeds(scatter(cpu, view(updates, {2, 2}), view(at, {2}), dst, 1)));
    EXPECT_EQ(out, (numbers{11, 1, 10, 13, 4, 12}));
    EXPECT_TRUE(succeeds(scatter_elements(cpu, view(updates, {1, 3}), view(at, {1, 3}), dst, -1)));
    EXPECT_EQ(out, (numbers{11, 1, 12, 13, 4, 12}));
    EXPECT_TRUE(succeeds(scatter_nd(cpu, view(updates, {1}), view(&at[2], {1, 2}), dst)));
    EXPECT_EQ(out, (numbers{11, 1, 12, 13, 10, 12}));

    const reals row{1, 2, 3};
    EXPECT_TRUE(succeeds(scatter(cpu, view(row, {3}), view(&at[3], {}), dst, 0,
                                 flip_op(0) | quantize_op<index_t>(0.5, 1))));
    EXPECT_EQ(out, (numbers{11, 1, 12, 7, 5, 3}));
}

TEST(PickCalls, MoveElementsWithoutADtype) {
    using pixel = element<3>;
    const std::vector<pixel> updates{{{1, 2, 3}}, {{4, 5, 6}}};
    const std::vector<unsigned> at{2, 0};
    std::vector<pixel> out(3, {{9, 9, 9}});
    EXPECT_TRUE(succeeds(scatter(cpu, view(updates, {2}), view(at, {2}), view(out, {3}), 0)));
    EXPECT_EQ(out, (std::vector<pixel>{updates[1], {{9, 9, 9}}, updates[0]}));
}

// The kernels for these elements cannot set such indices aside.
TEST(PickCalls, WideElementsOverwriteNarrowIndices) {
    using wide = element<16>;
    const std::vector<wide> updates{{{1}}, {{2}}, {{3}}};
    std::vector<int> memory{0, 2, 1, 7, 7, 7, 7, 7, 7, 7, 7, 7};
    EXPECT_TRUE(succeeds(scatter(cpu, view(updates, {3}), view(memory.data(), {3}),
                                 view(reinterpret_cast<wide*>(memory.data()), {3}), 0)));
    EXPECT_EQ(memory, (std::vector<int>{1, 0, 0, 0, 3, 0, 0, 0, 2, 0, 0, 0}));
}

TEST(PickCalls, IndicesReachPastTwoToThe31) {
    constexpr index_t extent = index_t{3} << 30;
    const guarded_buffer memory(extent);
    const view<std::uint8_t> data(reinterpret_cast<std::uint8_t*>(memory.back(extent).data()),
                                  {extent});
    const std::vector<std::uint8_t> updates{5, 6};
    std::vector<std::uint32_t> far{extent - 1, 1U << 31};
    const std::vector<int> from_the_end{-(1 << 30), -1};
    std::vector<std::uint8_t> out(2);
    EXPECT_TRUE(succeeds(scatter(cpu, view(updates, {2}), view(far, {2}), data, 0)));
    EXPECT_TRUE(succeeds(gather(cpu, data, view(from_the_end, {2}), view(out, {2}), 0)));
    EXPECT_EQ(out, (std::vector<std::uint8_t>{6, 5}));
    far[1] = extent;
    EXPECT_EQ(scatter(cpu, view(updates, {2}), view(far, {2}), data, 0).code(), errc::out_of_range);
}

TEST(PickCalls, RefuseBadTensorsAndOps) {
    const numbers values{1, 0}, huge{INT64_MIN, INT64_MAX};
    numbers out(4, preset);
    const any_const_view pair = view(values, {2});
    const any_view dst = view(out, {2});
    constexpr errc invalid = errc::invalid_argument;
    for (const pick_kind kind : pick_kinds) {
        const any_const_view indices = by_tuples(kind) ? view(values, {2, 1}) : view(values, {2});
        const auto refuses = [&](const any_const_view& from, const any_const_view& at,
                                 const any_view& to, errc code, const std::string& message) {
            return refused(call_pick(cpu, kind, from, at, to, 0), code,
                           name_of(kind) + ": " + message);
        };
        const auto null = [](const shape& extents) {
            return any_view(nullptr, dtype::i64, extents);
        };
        EXPECT_TRUE(refuses(null({2}), indices, dst, invalid,
                            "the source is a null pointer, with 2 elements to move"));
        EXPECT_TRUE(refuses(pair, null(indices.shape()), dst, invalid,
                            "the index tensor is a null pointer, with 2 elements to move"));
        EXPECT_TRUE(refuses(pair, indices, null({2}), invalid,
                            "the destination is a null pointer, with 2 elements to move"));
        EXPECT_TRUE(refuses(pair, {values, dtype::i16, indices.shape()}, dst, errc::unsupported,
                            "the indices are i16, not integers of 32 or 64 bits"));
        EXPECT_TRUE(refuses(pair, indices, {out, dtype::f64, {2}}, invalid,
                            "the result's elements are i64, but the destination's are f64"));
        EXPECT_TRUE(refuses(pair, indices, {out, dtype::i64, {2}, strides{0}},
                            errc::aliased_destination,
                            "the destination may alias itself: axis 0 has stride 0, but the axes "
                            "with smaller strides span 1 elements"));
        EXPECT_TRUE(refuses(pair, indices, {out, dtype::i64, {2}, strides{4}},
                            errc::buffer_too_small,
                            "the destination needs 5 elements, but its memory holds 4"));
        EXPECT_TRUE(refuses(pair, {huge, dtype::i64, indices.shape()}, dst, errc::out_of_range,
                            "index -9223372036854775808, at position 0 of the indices, is out of "
                            "range for axis 0 of extent 2"));
        EXPECT_TRUE(refuses(pair, {huge, dtype::u32, indices.shape()}, dst, errc::out_of_range,
                            "index 2147483648, at position 1 of the indices, is out of range for "
                            "axis 0 of extent 2"));
    }
    for (const any_op& operation :
         std::initializer_list<any_op>{into_op({all}), accumulate_op(1, 1)})
        EXPECT_TRUE(refused(scatter(cpu, pair, pair, dst, 0, operation), invalid,
                            "scatter: into_op and accumulate_op cannot apply to the updates"));
    EXPECT_TRUE(refused(scatter(cpu, pair, pair, dst, 0, any_op(tile_op({2}))),
                        errc::shape_mismatch,
                        "scatter: axis 0 of the updates has extent 4, but the indices select 2 of "
                        "the destination"));
    for (const pick_kind kind : {pick_kind::gather, pick_kind::scatter})
        EXPECT_TRUE(refused(call_pick(cpu, kind, pair, pair, dst, 0, flip_op(0) | flip_op(1)),
                            invalid, "step 2, flip: axis 1 is out of range for rank 1"));
    EXPECT_EQ(out, numbers(4, preset));
}

TEST(PickPlans, TakeNewIndicesAndPrintThemselves) {
    const view<const float> absent(nullptr, {1, 2});
    const view<int> one_index(nullptr, {1});
    const view<index_t> table(nullptr, {3, 2});
    const scatter_plan<cpu_t, float, int, index_t> append =
        *make_scatter_plan(cpu, absent, one_index, table, 0, cast_op<index_t>{});
    const gather_plan<cpu_t, index_t, int> look_up =
        *make_gather_nd_plan(cpu, table, one_index, view<index_t>(nullptr, {2}));
    const reals rows{1, 2, 3, 4};
    const int places[] = {-1, 0, 3};
    numbers cache(6, preset), found(2);
    EXPECT_TRUE(succeeds(append.run(&rows[0], &places[0], cache.data())));
    EXPECT_TRUE(succeeds(append.run(&rows[2], &places[1], cache.data())));
    EXPECT_EQ(append.run(&rows[2], &places[2], cache.data()).code(), errc::out_of_range);
    EXPECT_EQ(cache, (numbers{3, 4, preset, preset, 1, 2}));
    EXPECT_TRUE(succeeds(look_up.run(cache.data(), &places[0], found.data())));
    EXPECT_EQ(found, (numbers{1, 2}));
    EXPECT_TRUE(to_string(append).starts_with(
        "scatter from (1, 2) along axis 0 to (3, 2), kernel pick_convert\n"))
        << to_string(append);
    EXPECT_TRUE(to_string(look_up).starts_with(
        "gather_nd from (3, 2) along axis 0 to (2), kernel pick_elements\n"))
        << to_string(look_up);
}

TEST(PickPlans, RunWithoutAllocating) {
    const reals values(8192, 1);
    const numbers zeros(8192, 0);
    reals out(values.size());
    for (const pick_kind kind : pick_kinds)
        for (const index_t width : {1, 20, 2000})
            for (const std::string_view kernel : {"", "reference"}) {
                const shape indices = by_tuples(kind)     ? shape{4, 1}
                                      : by_elements(kind) ? shape{4, width}
                                                          : shape{4};
                const auto run_plan = [&](const auto& plan) {
                    EXPECT_EQ(plan.kernel_name() == "reference", kernel == "reference");
                    const allocation_watch watch;
                    const status outcome = plan.run(values.data(), zeros.data(), out.data());
                    EXPECT_EQ(watch.count, 0U) << name_of(kind) << ' ' << width;
                    return outcome;
                };
                EXPECT_TRUE(succeeds(with_pick_plan(
                    cpu, kind, view(values, {4, width}), view(zeros, indices),
                    view(out, {4, width}), 0, affine_op::along(0, {1, 2, 3, 4}) | affine_op(2),
                    {kernel}, run_plan)));
            }
}

// 1.0.0 had these spellings.
TEST(PickPlans, KeepTheirFirstInterface) {
    const numbers values{5, 6};
    const int second = 1;
    index_t out = 0;
    const view src(values, {2});
    const view at(&second, {});
    const view dst(&out, {});
    const result<gather_plan<cpu_t, index_t, int>> plans[] = {
        make_gather_plan(cpu, src, at, dst, 0), make_gather_plan(cpu, src, at, dst, 0, {}),
        make_gather_plan(cpu, src, at, dst, 0, {"reference"}),
        make_gather_plan(cpu, src, at, dst, 0, plan_options{.kernel = "pick_elements"})};
    for (const auto& plan : plans) {
        out = 0;
        EXPECT_TRUE(plan && plan->run(values.data(), &second, &out) && out == 6);
    }
    static_assert(gather_op::name == "gather" && std::is_trivially_copyable_v<gather_op>);
    // The shapes are compared, however many elements the indices select.
    const view rows(values, {2, index_t{1} << 40}, strides{1, 0});
    const view many(&second, {index_t{1} << 40}, strides{0});
    EXPECT_EQ(gather(cpu, rows, many, view(&out, {1, 1}), 0).code(), errc::shape_mismatch);
}

}  // namespace
}  // namespace opslib::test
