// `enqueue` for concat, split, fill, gathers and scatters, and for their plans.
#include "opencl/checks.hpp"

namespace opslib::test {
namespace {

template <class Plan, class... Pointers>
concept enqueues = requires(const Plan& plan, Pointers... pointers) { plan.enqueue(pointers...); };
static_assert(enqueues<fill_plan<opencl, int>, device_ptr<int>> &&
              !enqueues<fill_plan<cpu_t, int>, int*>);

// Each half of four elements from its end, so that the second and then the first reverse them.
template <class View>
auto reversed_halves(const View& whole) {
    return std::array{*view_of(slice_op({range{3, 1, -1}}), whole),
                      *view_of(slice_op({range{.start = 1, .step = -1}}), whole)};
}

// On typed views, and on those of a run-time type.
template <class Start>
void expect_both_kinds_wait(const Start& start) {
    expect_waits(start);
    expect_waits([&](const opencl& backend, const any_device_view& src, const any_device_view& dst,
                     const compute::event& after) { return start(backend, src, dst, after); });
}

TEST(Events, OrderAConcat) {
    expect_both_kinds_wait([](const opencl& backend, const auto& src, const auto& dst, auto after) {
        const auto [first, second] = reversed_halves(src);
        return enqueue(backend, concat_op(0), std::tie(first, second), dst, after);
    });
    expect_both_kinds_wait([](const opencl& backend, const auto& src, const auto& dst, auto after) {
        const auto parts = reversed_halves(src);
        return make_concat_plan(backend, parts, dst, 0)
            ->enqueue({parts[0].data(), parts[1].data()}, dst.data(), after);
    });
}

TEST(Events, OrderASplit) {
    expect_both_kinds_wait([](const opencl& backend, const auto& src, const auto& dst, auto after) {
        const auto [first, second] = reversed_halves(dst);
        return enqueue(backend, split_op(0), src, std::tie(first, second), after);
    });
    expect_both_kinds_wait([](const opencl& backend, const auto& src, const auto& dst, auto after) {
        const auto parts = reversed_halves(dst);
        return make_split_plan(backend, src, parts, 0)
            ->enqueue(src.data(), std::vector{parts[0].data(), parts[1].data()}, after);
    });
}

TEST(Events, OrderAGather) {
    const int_view indices(upload(ints{3, 2, 1, 0}), {4});
    expect_both_kinds_wait(
        [&](const opencl& backend, const auto& src, const auto& dst, auto after) {
            return enqueue(backend, gather_op(0), std::tie(src, indices), dst, after);
        });
    expect_both_kinds_wait(
        [&](const opencl& backend, const auto& src, const auto& dst, auto after) {
            return make_gather_plan(backend, src, indices, dst, 0)
                ->enqueue(src.data(), indices.data(), dst.data(), after);
        });
}

TEST(Events, OrderTheOtherGathersAndAScatter) {
    const int_view indices(upload(ints{3, 2, 1, 0}), {4}), tuples(indices.data(), {4, 1});
    expect_waits([&](const opencl& backend, const auto& src, const auto& dst, auto after) {
        return enqueue(backend, gather_elements_op(0), std::tie(src, indices), dst, after);
    });
    expect_waits([&](const opencl& backend, const auto& src, const auto& dst, auto after) {
        return enqueue(backend, gather_nd_op(), std::tie(src, tuples), dst, after);
    });
    // Rows that have claims, and are flipped.
    const int_view rows(upload(ints{1, 0}), {2});
    expect_waits([&](const opencl& backend, const auto& src, const auto& dst, auto after) {
        const int_view square(nullptr, {2, 2});
        return make_scatter_plan(backend, square, rows, square, 0, flip_op(1))
            ->enqueue(src.data(), rows.data(), dst.data(), after);
    });
}

// In place, a fill that came early would be overwritten.
TEST(Events, OrderFills) {
    for (const bool planned : {false, true})
        expect_both_kinds_wait([&](const opencl& backend, const auto&, const auto& dst,
                                   auto after) {
            compute::wait_list all;
            for (int i = 0; i < 4; ++i) {
                const auto one = *view_of(slice_op({range{i, i + 1}}), dst);
                all.insert(planned
                               ? *make_fill_plan(backend, one, 3 - i)->enqueue(one.data(), after)
                               : *enqueue_fill(backend, one, 3 - i, after));
            }
            return enqueue_fill(backend, int_view(nullptr, {0}), 0, all);
        });
}

TEST(Events, OfBuiltInOpsWaitForNothingElse) {
    if (!reorders_commands()) GTEST_SKIP() << "The driver keeps the order of commands.";
    compute::command_queue own = out_of_order_queue();
    const opencl backend(own);
    const int_view four(upload(iota(4)), {4}), two(upload(ints{3, 0}), {2});
    const int_view joined(markers(6), {6}), a(markers(3), {3}), b(markers(3), {3});
    const int_view picked(markers(2), {2}), held(markers(1), {1});
    compute::user_event gate(own.get_context());
    enqueue_fill(backend, held, 1, gate).value();
    const auto concat = *enqueue(backend, concat_op(0), std::tie(four, two), joined);
    const auto split = *enqueue(backend, split_op(0), joined, std::tie(a, b), concat);
    const auto gather = *enqueue(backend, gather_op(0), std::tie(four, two), picked, split);
    EXPECT_TRUE(completes(own, gather));
    gate.set_status(CL_COMPLETE);
    own.finish();
    EXPECT_EQ(download<int>(b.data().buffer), ints({3, 3, 0}));
    EXPECT_EQ(download<int>(picked.data().buffer), ints({3, 0}));
}

TEST(Events, OfEmptyConcatsSplitsFillsAndGathersStillWait) {
    const int_view empty(nullptr, {0});
    const auto both = std::tie(empty, empty);
    const device_ptr<int> none;
    for (compute::command_queue own : {queue(), out_of_order_queue()}) {
        const opencl backend(own);
        compute::user_event gate(own.get_context());
        const compute::wait_list all{
            *enqueue(backend, concat_op(0), both, empty, gate),
            *enqueue(backend, split_op(0), empty, both, gate),
            *enqueue(backend, gather_op(0), both, empty, gate),
            *enqueue_fill(backend, empty, 1, gate),
            *make_concat_plan(backend, {empty}, empty, 0)->enqueue({none}, none, gate),
            *make_split_plan(backend, empty, {empty}, 0)->enqueue(none, {none}, gate),
            *make_gather_plan(backend, empty, empty, empty, 0)->enqueue(none, none, none, gate),
            *make_fill_plan(backend, empty, 1)->enqueue(none, gate)};
        own.flush();
        for (const compute::event& done : all) EXPECT_NE(done.status(), CL_COMPLETE);
        gate.set_status(CL_COMPLETE);
        all.wait();
    }
}

TEST(Events, AreNotGivenByRefusedCalls) {
    const int_view two(upload(ints{1, 0}), {2}), four(markers(4), {4}), other(markers(2), {2});
    const device_ptr<int> from = two.data(), to = four.data();
    const auto twice = std::tie(two, two);
    const auto expect = [](const result<compute::event>& done, errc code, const char* words) {
        expect_refusal(done.error(), code, words);
    };
    for (const compute::command_queue& own : {queue(), out_of_order_queue()}) {
        const opencl backend(own);
        const auto concat = *make_concat_plan(backend, {two, two}, four, 0);
        const auto split = *make_split_plan(backend, four, {two, two}, 0);
        const auto gather = *make_gather_plan(backend, two, two, other, 0);
        const auto fill = *make_fill_plan(backend, four, 1);
        const int launches = driver_calls::launches;

        const compute::event null;
        for (const auto& done :
             {enqueue(backend, concat_op(0), twice, four, null),
              enqueue(backend, split_op(0), four, std::tie(two, other), null),
              enqueue(backend, gather_op(0), twice, other, null),
              enqueue_fill(backend, four, 1, null), concat.enqueue({from, from}, to, null),
              split.enqueue(to, {from, other.data()}, null), gather.enqueue(from, from, to, null),
              fill.enqueue(to, null)})
            expect(done, errc::invalid_argument, "event 0 of the wait list is null");

        expect(enqueue(backend, concat_op(0), twice, other), errc::shape_mismatch, "concat: ");
        expect(enqueue(backend, split_op(0, {1, 3}), four, std::tie(two, other)),
               errc::shape_mismatch, "split: ");
        expect(enqueue(backend, split_op(0), four, std::tie(other, other)),
               errc::aliased_destination, "split: ");
        expect(enqueue(backend, gather_op(0), twice, four), errc::shape_mismatch, "gather: ");
        expect(enqueue_fill(backend, four.at_offset(1), 1), errc::buffer_too_small, "fill: ");
        expect(concat.enqueue({from}, to), errc::invalid_argument,
               "for 2 sources, but was given 1");
        expect(split.enqueue(to, {from}), errc::invalid_argument, "for 2 destinations");
        expect(gather.enqueue(from, {}, to), errc::invalid_argument, "index tensor has no buffer");
        expect(fill.enqueue(from), errc::buffer_too_small, "fill: ");
        EXPECT_EQ(driver_calls::launches, launches);
    }
    const opencl nothing{compute::command_queue()};
    expect(enqueue(nothing, concat_op(0), twice, four), errc::invalid_argument, "queue is null");
    expect(enqueue_fill(nothing, four, 1), errc::invalid_argument, "queue is null");
    EXPECT_EQ(download<int>(four.data().buffer), ints(4, -1));
}

}  // namespace
}  // namespace opslib::test
