// Random chains give what their ops give one at a time: when run, as views, and for scales.
#include <cstdlib>

#include "api/checks.hpp"
#include "support/random_chains.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

using detail::as_size;

// Calls `f(case)` for each seed, until a test fails. OPSLIB_CHAIN_FACTOR multiplies their number.
template <class Case, class F>
void for_cases(Case (*make)(std::uint64_t, index_t), std::uint64_t count, index_t most, F f) {
    if (const char* factor = std::getenv("OPSLIB_CHAIN_FACTOR")) count *= std::stoul(factor);
    for (std::uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
        const Case made = make(seed, most);
        SCOPED_TRACE(made.label);
        f(made);
    }
}

// Runs a case with the kernel that the plan chooses, whose name it gives, and perhaps with all
// others.
template <class Backend, class Case>
std::string_view check(const Backend& backend, const Case& made, bool every_kernel = false) {
    const view<const typename Case::in, any_layout> src(nullptr, made.src.extents,
                                                        layout_of(made.src));
    const view<typename Case::out, any_layout> dst(nullptr, made.dst.extents, layout_of(made.dst));
    const auto check_kernel = [&](std::string_view kernel) {
        const auto planned = *make_plan(backend, made.operation, src, dst, {kernel});
        auto written = made.before;
        EXPECT_TRUE(succeeds(
            planned.run(made.source.data() + made.src.origin, written.data() + made.dst.origin)));
        EXPECT_TRUE(written == made.expected) << to_string(planned);
        return planned.kernel_name();
    };
    if (every_kernel)
        for (const std::string_view kernel : *kernels_for(backend, made.operation, src, dst))
            check_kernel(kernel);
    return check_kernel("");
}

// Gives the percentage of cases that went element by element.
template <class Case>
int check_cases(Case (*make)(std::uint64_t, index_t), std::uint64_t count) {
    int cases = 0;
    int by_element = 0;
    for_cases(make, count, 512, [&](const Case& made) {
        const std::string_view kernel = check(cpu, made, ++cases % 3 == 0);
        by_element +=
            made.dst.extents.count() != 0 && (kernel == "indexed" || kernel == "reference");
    });
    return by_element * 100 / cases;
}

TEST(RandomChains, Linear) { EXPECT_EQ(check_cases(random_linear_case, 300), 0); }
TEST(RandomChains, Moving) { EXPECT_LT(check_cases(random_moving_case, 500), 2); }
TEST(RandomChains, Widening) { EXPECT_LT(check_cases(random_widening_case, 200), 20); }
TEST(RandomChains, Quantizing) { EXPECT_LT(check_cases(random_quantizing_case, 150), 20); }
TEST(RandomChains, Accumulating) { EXPECT_LT(check_cases(random_accumulating_case, 150), 20); }
TEST(RandomChains, Conjugating) { EXPECT_LT(check_cases(random_conjugating_case, 100), 20); }

TEST(RandomChains, LargeOnThreads) {
    spawning_executor threads{3};
    for_cases(random_moving_case, 12, 200'000,
              [&](const moving_case& made) { check(cpu.on(threads), made); });
    EXPECT_GT(threads.tasks_run, 0U);
}

// With so little room that small tensors go in many pieces. Gives how many cases did.
template <class Case, class Backend = cpu_t>
int check_in_pieces(Case (*make)(std::uint64_t, index_t), std::uint64_t count, index_t most,
                    index_t staging_bytes, const Backend& backend = cpu) {
    detail::tuning cramped = detail::xeon_tuning;
    cramped.staging_bytes = staging_bytes;
    detail::forced_tuning = &cramped;
    int in_pieces = 0;
    for_cases(make, count, most, [&](const Case& made) {
        const view<const typename Case::in, any_layout> src(nullptr, made.src.extents,
                                                            layout_of(made.src));
        const view<typename Case::out, any_layout> dst(nullptr, made.dst.extents,
                                                       layout_of(made.dst));
        const auto planned = make_plan(backend, made.operation, src, dst, {"stages"});
        if (planned.error().code() == errc::unsupported) return;
        auto written = made.before;
        EXPECT_TRUE(succeeds(
            planned->run(made.source.data() + made.src.origin, written.data() + made.dst.origin)));
        const std::string text = to_string(*planned);
        EXPECT_TRUE(written == made.expected) << text;
        in_pieces += text.find("piece 1 of 1:") == std::string::npos;
    });
    detail::forced_tuning = nullptr;
    return in_pieces;
}

TEST(RandomChains, InStagesPieceByPiece) {
    EXPECT_GT(check_in_pieces(random_moving_case, 300, 512, 256), 50);
    EXPECT_GT(check_in_pieces(random_widening_case, 100, 512, 256), 20);
    EXPECT_GT(check_in_pieces(random_quantizing_case, 100, 512, 256), 20);
    EXPECT_GT(check_in_pieces(random_accumulating_case, 100, 512, 512), 20);
    spawning_executor threads{3};
    EXPECT_GT(check_in_pieces(random_moving_case, 12, 200'000, 64 << 10, cpu.on(threads)), 0);
}

TEST(Chains, ThatOnePassIsBadAtAreNotIndexed) {
    const auto expect_kernel = [](std::string_view kernel, const shape& in, const any_op& chain) {
        SCOPED_TRACE(to_string(chain));
        const shape out = *infer_shape(chain, in);
        const numbers src = counting(in.count());
        numbers found(as_size(out.count())), expected = found;
        run(reference, chain, view(src, in), view(expected, out)).check();
        for (const std::string_view forced : {kernel, std::string_view()}) {
            const auto plan = *make_plan(cpu, chain, view(src, in), view(found, out), {forced});
            EXPECT_TRUE(plan.kernel_name() == "stitch" || plan.kernel_name() == "stages") << plan;
            std::ranges::fill(found, -1);
            EXPECT_TRUE(succeeds(plan.run(src.data(), found.data())));
            EXPECT_TRUE(found == expected);
        }
    };
    const any_op shuffle = permute_op({1, 0}) | reshape_op({211, 307});
    expect_kernel("stages", {211, 307}, shuffle | permute_op({1, 0}));
    expect_kernel("stages", {211, 307},
                  shuffle | shuffle | shuffle);  // NOLINT(misc-redundant-expression)

    any_op pads;
    for (int i = 0; i < 6; ++i) pads |= pad_op({1, 2, 1}, {2, 1, 1}, pad_mode::reflect);
    expect_kernel("stitch", {5, 20, 100}, pads);
    expect_kernel("stages", {5, 20, 100}, affine_op(2) | pads);
    const numbers ones(6, 1);
    expect_kernel("stitch", numbers(6, 4), pad_op(ones, ones, pad_mode::wrap));
    expect_kernel("stitch", numbers(14, 2), roll_op({1}, counting(14)));
    expect_kernel("stitch", {2, 150, 150},
                  pad_op({0, 0, 0}, {0, 0, 149}) | reshape_op({2, -1}) |
                      pad_op::constant({0, 150}, {0, 0}, 7) | reshape_op({2, 150, 300}) |
                      slice_op({all, all, range{1}}));
}

// The first runs are long, and all the others short.
TEST(Chains, WithTooManyRunsAfterAPadAreNotStitched) {
    const auto chain = permute_op({1, 0}) | reshape_op({-1}) | pad_op({40'000}, {1});
    const view<float> from(nullptr, {3, 100'000}), to(nullptr, {340'001});
    const auto able = *kernels_for(cpu, chain, from, to);
    EXPECT_EQ(std::ranges::count(able, "stitch"), 0);
    EXPECT_NE(able.front(), "indexed");
}

TEST(Chains, TakeAnyNumberOfConversionsAlongAxes) {
    const auto both = affine_op::along(0, {1, 2}) | affine_op::along(1, {1, 1}, {0, 1});
    const std::vector<float> in{1, 1, 1, 1};
    std::vector<float> out(4);
    EXPECT_TRUE(succeeds(run(cpu, both | both | both, view(in, {2, 2}), view(out, {2, 2}))));
    EXPECT_EQ(out, (std::vector<float>{1, 4, 8, 15}));
}

TEST(RandomChains, AViewHoldsWhatRunningGives) {
    int views = 0;
    for_cases(random_moving_case, 300, 64, [&](const moving_case& made) {
        if (!made.src.tag.empty()) return;
        const view src(made.source.data() + made.src.origin, made.src.extents, made.src.steps);
        const auto part = view_of(made.operation, src);
        if (part.error().code() == errc::unsupported) return;
        ASSERT_EQ(part->shape(), made.dst.extents);
        const tensor_spec seen = tensor_spec::with_strides(part->shape(), part->strides());
        const numbers from = seen.positions();
        const numbers to = made.dst.positions();
        for (std::size_t i = 0; i < to.size(); ++i)
            ASSERT_EQ(part->data()[from[i] - seen.origin], made.expected[as_size(to[i])]);
        ++views;
    });
    EXPECT_GT(views, 50);
}

// For each element, in row-major order, the zero point that a quantisation gives it.
numbers zero_points_of(const quantization& given, const shape& extents) {
    strides steps(numbers(extents.rank(), 0));
    if (given.axis()) steps[*given.axis()] = 1;
    numbers chosen = tensor_spec::with_strides(extents, steps).positions();
    for (index_t& pair : chosen) pair = given.zero_points().at(as_size(pair));
    return chosen;
}

TEST(RandomChains, EveryElementKeepsItsScale) {
    constexpr index_t first = 100;  // above the constant of any pad
    std::size_t followed = 0;
    for_cases(random_moving_case, 300, 64, [&](const moving_case& made) {
        const shape& in = made.src.extents;
        if (in.empty()) return;
        const std::size_t axis = followed % in.rank();
        numbers marks = counting(in[axis]);
        for (index_t& mark : marks) mark += first;
        const auto given = quantization::along(detail::as_index(axis), marks, marks);
        const auto after = infer_quantization(made.operation, in, given);
        if (after.error().code() == errc::unsupported) return;
        const numbers marked = zero_points_of(given, in);
        const numbers inferred = zero_points_of(*after, made.dst.extents);
        numbers moved(inferred.size());
        run(reference, made.operation, view(marked, in), view(moved, made.dst.extents)).check();
        for (std::size_t i = 0; i < moved.size(); ++i)
            ASSERT_TRUE(moved[i] < first || moved[i] == inferred[i]) << "element " << i;
        ++followed;
    });
    EXPECT_GT(followed, 150U);
}

}  // namespace
}  // namespace opslib::test
