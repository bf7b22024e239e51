// The ops that infer shapes, and what calls and inference refuse alike.
#include "api/checks.hpp"
#include "picks/trial.hpp"

namespace opslib::test {
namespace {

template <class Op, class... Shapes>
constexpr result<shape> output_of(const Op& operation, const Shapes&... inputs) {
    const shape in[] = {inputs...};
    shape out;
    const status outcome = infer_shapes(operation, in, {&out, 1});
    return outcome ? result<shape>(out) : outcome;
}

static_assert(*output_of(gather_elements_op(-1), shape{unknown, 3}, shape{4, unknown}) ==
              shape{4, unknown});
static_assert(*output_of(gather_nd_op(), shape{unknown, 3, unknown}, shape{unknown, 2}) ==
              shape{unknown, unknown});
static_assert(*output_of(gather_nd_op(2), shape{2, unknown, 5, 6}, shape{unknown, 3, 7, 1}) ==
              shape{2, 3, 7, 6});
static_assert(output_of(gather_nd_op(), shape{2, 3}, shape{2})->empty());
static_assert(*output_of(scatter_op(1), shape{2, unknown}, shape{unknown, 4},
                         shape{unknown, 3, 4}) == shape{2, unknown});
static_assert(*output_of(scatter_elements_op(0), shape{2, 5}, shape{9, 4}, shape{unknown, 4}) ==
              shape{2, 5});
static_assert(*output_of(scatter_nd_op(), shape{4, 5, 6}, shape{unknown, 2}, shape{7, 6}) ==
              shape{4, 5, 6});
static_assert(gather_elements_op(-2).axis() == -2 && gather_nd_op(1).batch_axes() == 1 &&
              scatter_op(3).axis() == 3 && scatter_elements_op(4).axis() == 4);

template <class Op, class Index = int, class Out = float>
constexpr bool takes_a_tie = runnable<cpu_t, Op, std::tuple<view<float>, view<Index>>, view<Out>>;
static_assert(takes_a_tie<gather_elements_op> && takes_a_tie<gather_nd_op>);
static_assert(!takes_a_tie<gather_nd_op, float> && !takes_a_tie<gather_nd_op, int, double>);
static_assert(!takes_a_tie<scatter_op>);

TEST(PickOps, Print) {
    EXPECT_EQ(to_string(gather_op(-1)), "gather(axis -1)");
    EXPECT_EQ(to_string(gather_elements_op(0)), "gather_elements(axis 0)");
    EXPECT_EQ(to_string(gather_nd_op()), "gather_nd");
    EXPECT_EQ(to_string(gather_nd_op(2)), "gather_nd(batch axes 2)");
    EXPECT_EQ(to_string(scatter_op(1)), "scatter(axis 1)");
    EXPECT_EQ(to_string(scatter_elements_op(-2)), "scatter_elements(axis -2)");
    EXPECT_EQ(to_string(scatter_nd_op()), "scatter_nd");
}

TEST(PickOps, RefuseWhatOnlyInferenceCanBeGiven) {
    EXPECT_TRUE(refused(output_of(gather_nd_op(), shape{2}).error(), errc::invalid_argument,
                        "gather_nd: takes a source, indices and one output, but was given 1 "
                        "inputs and 1 outputs"));
    EXPECT_TRUE(refused(output_of(scatter_op(0), shape{2}, shape{2}).error(),
                        errc::invalid_argument,
                        "scatter: takes data, indices, updates and one output, but was given 2 "
                        "inputs and 1 outputs"));
    EXPECT_TRUE(refused(output_of(gather_nd_op(), shape{2}, shape{unknown}).error(),
                        errc::not_known,
                        "gather_nd: the last extent of the indices is not known, and it decides "
                        "the rank"));
}

struct misfit {
    pick_kind kind;
    shape data;
    shape indices;
    shape selection;
    index_t axis;
    errc code;
    std::string message;
};

status inference_of(const misfit& given) {
    const auto& [kind, data, indices, selection, axis, code, message] = given;
    switch (kind) {
        case pick_kind::gather: return output_of(gather_op(axis), data, indices).error();
        case pick_kind::gather_elements:
            return output_of(gather_elements_op(axis), data, indices).error();
        case pick_kind::gather_nd: return output_of(gather_nd_op(axis), data, indices).error();
        case pick_kind::scatter:
            return output_of(scatter_op(axis), data, indices, selection).error();
        case pick_kind::scatter_elements:
            return output_of(scatter_elements_op(axis), data, indices, selection).error();
        case pick_kind::scatter_nd: break;
    }
    return output_of(scatter_nd_op(), data, indices, selection).error();
}

TEST(PickShapes, CallsPlansAndInferenceRefuseAlike) {
    constexpr errc invalid = errc::invalid_argument, mismatch = errc::shape_mismatch;
    // clang-format off
    const misfit misfits[] = {
        {pick_kind::gather, {}, {}, {}, 0, invalid, "axis 0 is out of range for rank 0"},
        {pick_kind::scatter, {2, 3}, {1}, {1, 3}, -3, invalid,
         "axis -3 is out of range for rank 2"},
        {pick_kind::scatter, {2, 3}, {4}, {4}, 0, mismatch,
         "the updates have 1 axes, but the indices select 2 of the destination"},
        {pick_kind::scatter, {2, 3}, {4}, {2, 5}, 1, mismatch,
         "axis 1 of the updates has extent 5, but the indices select 4 of the destination"},
        {pick_kind::scatter, {2, 3}, numbers(32, 1), {2}, 1, invalid,
         "the result has 33 axes, but the most is 32"},
        {pick_kind::gather_elements, {2, 3}, {2, 3}, {2, 3}, 2, invalid,
         "axis 2 is out of range for rank 2"},
        {pick_kind::gather_elements, {2, 3}, {2}, {2}, 0, mismatch,
         "the indices have 1 axes, but the source has 2"},
        {pick_kind::gather_elements, {2, 3}, {5, 4}, {5, 4}, 0, mismatch,
         "axis 1 of the indices has extent 4, but that of the source only 3"},
        {pick_kind::scatter_elements, {2, 3}, {3, 4}, {3, 4}, 1, mismatch,
         "axis 0 of the indices has extent 3, but that of the destination only 2"},
        {pick_kind::scatter_elements, {2, 3}, {1, 4}, {2, 4}, 1, mismatch,
         "axis 0 of the updates has extent 2, but the indices select 1 of the destination"},
        {pick_kind::gather_nd, {}, {1}, {}, 0, invalid,
         "the source and the indices need an axis each, but have 0 and 1"},
        {pick_kind::scatter_nd, {2}, {}, {}, 0, invalid,
         "the destination and the indices need an axis each, but have 1 and 0"},
        {pick_kind::gather_nd, {2, 3, 4}, {2, 1}, {2}, 2, invalid,
         "there are 2 batch axes, but ranks 3 and 2 allow from 0 to 1"},
        {pick_kind::gather_nd, {2, 3}, {2, 1}, {2}, -1, invalid,
         "there are -1 batch axes, but ranks 2 and 2 allow from 0 to 1"},
        {pick_kind::gather_nd, {2, 3}, {2, 2}, {2}, 1, mismatch,
         "the last axis of the indices has extent 2, but the source has from 1 to 1 axes to "
         "choose along"},
        {pick_kind::scatter_nd, {2, 3}, {4, 0}, {4, 2, 3}, 0, mismatch,
         "the last axis of the indices has extent 0, but the destination has from 1 to 2 axes "
         "to choose along"},
        {pick_kind::gather_nd, {2, 3}, {1, 1}, {1}, 1, mismatch,
         "batch axis 0 of the indices has extent 1, but that of the source 2"},
        {pick_kind::scatter_nd, {2, 3}, {4, 1}, {4, 2}, 0, mismatch,
         "axis 1 of the updates has extent 2, but the indices select 3 of the destination"},
    };
    // clang-format on
    const numbers zeros(64, 0);
    numbers written(64, preset);
    for (const misfit& each : misfits) {
        const std::string message = name_of(each.kind) + ": " + each.message;
        const any_const_view src = view(zeros, scatters(each.kind) ? each.selection : each.data);
        const any_const_view indices = view(zeros, each.indices);
        const any_view dst = view(written, scatters(each.kind) ? each.data : each.selection);
        EXPECT_TRUE(refused(inference_of(each), each.code, message));
        EXPECT_TRUE(
            refused(call_pick(cpu, each.kind, src, indices, dst, each.axis), each.code, message));
        EXPECT_TRUE(refused(with_pick_plan(cpu, each.kind, src, indices, dst, each.axis, {}, {},
                                           [](const auto&) { return status(); }),
                            each.code, message));
    }
    EXPECT_EQ(written, numbers(64, preset));
}

TEST(PickShapes, MayBeEmptyOrOfAnyRank) {
    numbers tall(32, 1), tall_indices(32, 1);
    tall[0] = tall[17] = tall[31] = 3;
    tall_indices[17] = 5;
    tall_indices[31] = 2;
    for (const bool is_scatter : {false, true}) {
        const pick_kind* const kinds = pick_kinds + (is_scatter ? 3 : 0);
        const auto of = [&](int form, const shape& data, const shape& indices, index_t axis) {
            return dense_case(kinds[form], dtype::f32, data, indices, axis);
        };
        for (const pick_case& given :
             {of(0, {4}, {}, 0), of(2, {4, 5}, {2}, 0), of(0, {4, 3}, {2, 0}, 0),
              of(0, {4, 0}, {2}, 0), of(0, {0, 3}, {0}, 0), of(1, {4, 3}, {0, 7}, 1),
              of(1, {0}, {0}, 0), of(2, {4, 3}, {0, 2}, 0), of(2, {4, 0}, {3, 1}, 0),
              of(0, tall, {4}, 17), of(0, {6}, tall, 0), of(1, tall, tall_indices, 17),
              of(2, tall, {5, 32}, 0), of(2, {4, 3, 2}, tall_indices, 0)}) {
            const pick_report report = try_case(given);
            EXPECT_TRUE(report.fault.empty() && !report.is_refused)
                << report.fault << case_text(given);
        }
    }
}

}  // namespace
}  // namespace opslib::test
