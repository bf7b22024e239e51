// Users' own ops: with `run` overloads, and by expanding to built-in ops.
#include <sys/mman.h>

#include "api/allocations.hpp"
#include "api/checks.hpp"
#include "support/guarded_buffer.hpp"

namespace opslib::test {
namespace {

using source = view<const index_t>;
using destination = view<index_t>;

// Repeats each row of a matrix.
struct double_rows {
    static constexpr std::string_view name = "double_rows";

    constexpr status infer_shapes(std::span<const shape> in, std::span<shape> out) const {
        if (in[0].rank() != 2)
            return {errc::invalid_argument, "needs 2 axes, but got {}", in[0].rank()};
        out[0] = {in[0][0] == unknown ? unknown : 2 * in[0][0], in[0][1]};
        return {};
    }
    status run(reference_t, source src, destination dst) const {
        for (index_t i = 0; i < dst.shape()[0]; ++i)
            for (index_t j = 0; j < dst.shape()[1]; ++j) dst(i, j) = src(i / 2, j);
        return {};
    }
};

static_assert(op<double_rows> && !fusable_op<double_rows>);
static_assert(*infer_shape(double_rows{}, {unknown, 3}) == shape{unknown, 3});
static_assert(runnable<cpu_t, double_rows, view<index_t>, destination>);
static_assert(!runnable<cpu_t, double_rows, view<float>, view<float>>);
static_assert(!runnable<cpu_t, double_rows, view<index_t, col_major>, destination>);

TEST(CustomOp, RunsOnEveryHostBackend) {
    EXPECT_EQ(applied(double_rows{}, {2, 2}, {4, 2}), (numbers{0, 1, 0, 1, 2, 3, 2, 3}));
}

TEST(CustomOp, IsNotCalledWithBadViews) {
    expect_refusal(double_rows{}, {4}, errc::invalid_argument,
                   "double_rows: needs 2 axes, but got 1");

    const numbers src = counting(4);
    numbers dst(8, preset);
    const auto doubled = [](source from, destination to) {
        return run(cpu, double_rows{}, from, to);
    };
    EXPECT_TRUE(
        refused(doubled({src, {2, 2}}, {dst, {2, 4}}), errc::shape_mismatch,
                "double_rows: axis 0 of the result has extent 4, but the destination's has 2"));
    EXPECT_TRUE(refused(doubled({src, {1, 4}}, {std::span(dst).first(7), {2, 4}}),
                        errc::buffer_too_small,
                        "double_rows: the destination needs 8 elements, but its memory holds 7"));
    EXPECT_TRUE(refused(doubled({nullptr, {2, 2}}, {dst, {4, 2}}), errc::invalid_argument,
                        "double_rows: the source is a null pointer, with 4 elements to move"));
    EXPECT_TRUE(refused(doubled({src, {unknown, 2}}, {dst, {4, 2}}), errc::not_known,
                        "double_rows: the extent of axis 0 of the source is not known"));
    EXPECT_EQ(dst, numbers(8, preset));
    EXPECT_TRUE(succeeds(
        can_run(cpu, double_rows{}, source(nullptr, {2, 2}), destination(nullptr, {4, 2}))));
}

TEST(CustomOp, ReadsACopyOfASourceThatItOverwrites) {
    numbers both = counting(8);
    EXPECT_TRUE(succeeds(run(cpu, double_rows{}, view(both, {2, 2}), view(both, {4, 2}))));
    EXPECT_EQ(both, (numbers{0, 1, 0, 1, 2, 3, 2, 3}));
}

// Adds 100 to each element of a matrix.
struct add_hundred {
    static constexpr std::string_view name = "add_hundred";

    static constexpr status infer_shapes(std::span<const shape> in, std::span<shape> out) {
        out[0] = in[0];
        return {};
    }
    static status run(reference_t, view<const index_t, strided> src, view<index_t, strided> dst) {
        for (index_t i = 0; i < dst.shape()[0]; ++i)
            for (index_t j = 0; j < dst.shape()[1]; ++j) dst(i, j) = src(i, j) + 100;
        return {};
    }
};

TEST(CustomOp, NeedsNoScratchForWindowsWithNoCommonElement) {
    numbers both = counting(6);
    const view left(both.data(), {3, 1}, {2, 1});
    const view right(both.data() + 1, {3, 1}, {2, 1});
    {
        const allocation_watch no_memory(0);
        ASSERT_TRUE(run(cpu, add_hundred{}, left, right));
    }
    EXPECT_EQ(both, (numbers{0, 100, 2, 102, 4, 104}));
}

TEST(CustomOp, ReadsNoGapOfASourceThatItSetsAside) {
    constexpr std::size_t part = 65536;  // whole pages
    constexpr index_t pitch = 2 * part / sizeof(index_t);
    const guarded_buffer memory(3 * part);
    std::byte* const bytes = memory.front(3 * part).data();
    ASSERT_EQ(mprotect(bytes + part, part, PROT_NONE), 0);
    const view rows(reinterpret_cast<index_t*>(bytes), {2, 3}, {pitch, 1});

    const auto after = [&](index_t first, const strides& steps) {
        for (index_t i = 0; i < 6; ++i) rows(i / 3, i % 3) = i;
        EXPECT_TRUE(
            succeeds(run(cpu, add_hundred{}, view(rows.data() + first, {2, 3}, steps), rows)));
        return numbers{rows(0, 0), rows(0, 1), rows(0, 2), rows(1, 0), rows(1, 1), rows(1, 2)};
    };
    EXPECT_EQ(after(pitch, {-pitch, 1}), (numbers{103, 104, 105, 100, 101, 102}));
    EXPECT_EQ(after(pitch + 2, {-pitch, -1}), (numbers{105, 104, 103, 102, 101, 100}));
    EXPECT_EQ(after(1, {pitch, 0}), (numbers{101, 101, 101, 104, 104, 104}));
}

// Fails with the name of the overload that ran.
struct fallback_only {
    static constexpr std::string_view name = "which";

    static constexpr status infer_shapes(std::span<const shape> in, std::span<shape> out) {
        out[0] = in[0];
        return {};
    }
    static status run(reference_t, source, destination) { return {errc::unsupported, "reference"}; }
};

struct with_simd : fallback_only {
    using fallback_only::run;
    template <class Arch>
    static status run(simd<Arch>, source, destination) {
        return {errc::unsupported, "simd"};
    }
};

struct with_cpu : with_simd {
    using with_simd::run;
    static status run(cpu_t, source, destination) { return {errc::unsupported, "cpu"}; }
};

TEST(CustomOp, GetsTheMostSpecificOverload) {
    const auto chosen = [](auto backend, auto operation) {
        return run(backend, operation, source(nullptr, {0}), destination(nullptr, {0})).message();
    };
    const simd<xsimd::default_arch> vectors;
    EXPECT_EQ(chosen(cpu, with_cpu{}), "which: cpu");
    EXPECT_EQ(chosen(vectors, with_cpu{}), "which: simd");
    EXPECT_EQ(chosen(reference, with_cpu{}), "which: reference");
    EXPECT_EQ(chosen(cpu, with_simd{}), "which: simd");
    EXPECT_EQ(chosen(cpu, fallback_only{}), "which: reference");
    EXPECT_EQ(chosen(vectors, fallback_only{}), "which: reference");
}

// The sums of two vectors, and whether the first is less.
struct add_and_compare {
    static constexpr std::string_view name = "add_and_compare";
    template <class A, class B>
    using output_type = std::tuple<std::common_type_t<A, B>, std::uint8_t>;

    static constexpr status infer_shapes(std::span<const shape> in, std::span<shape> out) {
        if (in[0] != in[1])
            return {errc::shape_mismatch, "lengths {} and {} differ", in[0][0], in[1][0]};
        out[0] = out[1] = in[0];
        return {};
    }
    template <class A, class B, class Sum, class Flag>
    static status run(reference_t, view<const A> a, view<const B> b, view<Sum> sum,
                      view<Flag> less) {
        for (index_t i = 0; i < a.shape()[0]; ++i) sum(i) = a(i) + b(i);
        for (index_t i = 0; i < a.shape()[0]; ++i) less(i) = a(i) < b(i);
        return {};
    }
};

static_assert(
    std::same_as<output_t<add_and_compare, int, index_t>, std::tuple<index_t, std::uint8_t>>);
static_assert(!runnable<cpu_t, add_and_compare, std::tuple<view<int>, source>,
                        std::tuple<view<int>, view<std::uint8_t>>>);

TEST(CustomOp, TakesSeveralInputsAndOutputs) {
    const std::vector<int> first{1, 5, 3};
    numbers second{2, 4, 6};
    std::vector<std::uint8_t> flags(3, 9);
    const view a(first, {3});
    const view b(second, {3});
    const view less(flags, {3});
    const view too_short(flags, {2});
    const view a_start(first, {2});

    EXPECT_TRUE(refused(run(cpu, add_and_compare{}, std::tie(a_start, b), std::tie(b, less)),
                        errc::shape_mismatch, "add_and_compare: lengths 2 and 3 differ"));
    EXPECT_EQ(run(cpu, add_and_compare{}, std::tie(a, b), std::tie(b, too_short)).code(),
              errc::shape_mismatch);
    EXPECT_EQ(second, (numbers{2, 4, 6}));

    EXPECT_TRUE(succeeds(run(cpu, add_and_compare{}, std::tie(a, b), std::tie(b, less))));
    EXPECT_EQ(second, (numbers{3, 9, 9}));
    EXPECT_EQ(flags, (std::vector<std::uint8_t>{1, 0, 1}));
}

// A quarter turn clockwise.
struct rotate {
    static constexpr std::string_view name = "rotate";

    static constexpr auto expand(const shape&) {
        return slice_op({range{.step = -1}}) | permute_op({1, 0});
    }
};

struct centre {
    static constexpr std::string_view name = "centre";
    index_t length;

    constexpr result<slice_op> expand(const shape& in) const {
        if (in[0] < length)
            return status(errc::out_of_range, "cannot take {} of {}", length, in[0]);
        return slice_op({range{(in[0] - length) / 2, (in[0] + length) / 2}});
    }
};

static_assert(fusable_op<rotate> && fusable_op<centre>);
static_assert(*infer_shape(rotate{} | centre{1}, {2, 3}) == shape{1, 2});

TEST(ExpandingOp, RunsAloneAndInChains) {
    EXPECT_EQ(applied(rotate{}, {2, 3}, {3, 2}), (numbers{3, 0, 4, 1, 5, 2}));
    EXPECT_EQ(applied(rotate{} | centre{1} | into_op({range{1}}), {2, 3}, {2, 2}),
              (numbers{preset, preset, 4, 1}));
    expect_refusal(rotate{} | centre{4}, {5, 3}, errc::out_of_range,
                   "step 2, centre: cannot take 4 of 3");
}

TEST(ExpandingOp, HasLayoutsPlansAndViews) {
    const numbers src = counting(6);
    numbers dst(8, preset);
    const auto made =
        make_plan(cpu, rotate{}, view(src, {2, 3}), view<index_t, format<"Ab4a">>(nullptr, {3, 2}));
    EXPECT_NE(made->kernel_name(), "reference");
    EXPECT_TRUE(succeeds(made->run(src.data(), dst.data())));
    EXPECT_EQ(dst, (numbers{3, 4, 5, 0, 0, 1, 2, 0}));
    EXPECT_EQ(view_of(rotate{}, view(src, {2, 3}))->strides(), (strides{1, -3}));
}

}  // namespace
}  // namespace opslib::test
