#include <opslib/gather.hpp>

#include <cstring>

#include "api/checks.hpp"
#include "support/guarded_buffer.hpp"
#include "support/random_cases.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

using detail::as_index;
using detail::as_size;

constexpr shape inferred(index_t axis, const shape& src, const shape& indices) {
    const shape in[] = {src, indices};
    shape out;
    infer_shapes(gather_op(axis), in, {&out, 1}).check();
    return out;
}
static_assert(inferred(-2, {unknown, unknown, 3}, {4, unknown}) == shape{unknown, 4, unknown, 3});
static_assert(inferred(0, {5}, {}).empty());
static_assert(runnable<cpu_t, gather_op, std::tuple<view<float>, view<std::size_t>>, view<float>>);
static_assert(!runnable<cpu_t, gather_op, std::tuple<view<float>, view<short>>, view<float>>);

// Gathers from a tensor that holds 0, 1, 2, ... The reference and `cpu` must agree.
template <class Index>
status gathered(const shape& in, const std::vector<Index>& indices, const shape& index_shape,
                index_t axis, const shape& out, numbers& written) {
    const numbers values = counting(in.count());
    const view src(values, in);
    const view chosen(indices, index_shape);
    written.assign(as_size(out.count()), preset);
    numbers by_reference = written;
    const status outcome = gather(cpu, src, chosen, view(written, out), axis);
    EXPECT_EQ(
        run(reference, gather_op(axis), std::tie(src, chosen), view(by_reference, out)).message(),
        outcome.message());
    EXPECT_EQ(written, by_reference);
    return outcome;
}

TEST(Gather, FollowsOnnx) {
    numbers out;
    EXPECT_TRUE(succeeds(gathered<int>({3, 2}, {0, 1, -1, -3}, {2, 2}, 0, {2, 2, 2}, out)));
    EXPECT_EQ(out, (numbers{0, 1, 2, 3, 4, 5, 0, 1}));
    EXPECT_TRUE(succeeds(gathered<std::size_t>({2, 3}, {2, 0}, {1, 2}, -1, {2, 1, 2}, out)));
    EXPECT_EQ(out, (numbers{2, 0, 5, 3}));
    EXPECT_TRUE(succeeds(gathered<unsigned>({2, 3}, {1}, {}, 1, {2}, out)));
    EXPECT_EQ(out, (numbers{1, 4}));
    EXPECT_TRUE(succeeds(gathered<index_t>({0, 3}, {}, {0}, 0, {0, 3}, out)));
}

template <class Index>
void expect_bad_index(Index bad, const std::string& shown) {
    for (const std::size_t position : {0U, 47U, 69U}) {
        std::vector<Index> indices(70, 2);
        indices[position] = bad;
        numbers out;
        EXPECT_TRUE(refused(gathered({2, 3}, indices, {7, 10}, -1, {2, 7, 10}, out),
                            errc::out_of_range,
                            "gather: index " + shown + ", at position " + std::to_string(position) +
                                " of the indices, is out of range for axis 1 of extent 3"));
        EXPECT_EQ(out, numbers(140, preset));
    }
}

TEST(Gather, RefusesAnIndexOutOfRangeBeforeWriting) {
    for (const int bad : {3, -4, INT32_MAX, INT32_MIN}) expect_bad_index(bad, std::to_string(bad));
    for (const index_t bad : {INT64_MAX, INT64_MIN, index_t{1} << 32})
        expect_bad_index(bad, std::to_string(bad));
    expect_bad_index<unsigned>(UINT32_MAX, "4294967295");
    expect_bad_index<std::size_t>(SIZE_MAX, "9223372036854775807");
    numbers out;
    EXPECT_EQ(gathered<int>({0, 3}, {0}, {1}, 0, {1, 3}, out).code(), errc::out_of_range);
    EXPECT_EQ(gathered<int>({0, 3}, {3}, {1}, 1, {0, 1}, out).code(), errc::out_of_range);
}

TEST(Gather, RefusesBadArguments) {
    numbers out;
    EXPECT_TRUE(refused(gathered<int>({2, 3}, {0}, {1}, 2, {2, 1}, out), errc::invalid_argument,
                        "gather: axis 2 is out of range for rank 2"));
    EXPECT_TRUE(refused(gathered<int>({2, 3}, {0}, {1}, 1, {2, 2}, out), errc::shape_mismatch,
                        "gather: axis 1 of the result has extent 1, but the destination's has 2"));
    EXPECT_TRUE(refused(gathered<int>({2, 3}, {0}, numbers(32, 1), 1, {2}, out),
                        errc::invalid_argument,
                        "gather: the result has 33 axes, but the most is 32"));
    const std::vector<int> one{0};
    const view<index_t> pair(out, {2});
    EXPECT_TRUE(refused(gather(cpu, pair, view(one, {2}), pair, 0), errc::buffer_too_small,
                        "gather: the index tensor needs 2 elements, but its memory holds 1"));
    const view<const int> absent(nullptr, {2});
    EXPECT_TRUE(refused(gather(cpu, pair, absent, pair, 0), errc::invalid_argument,
                        "gather: the index tensor is a null pointer, with 2 elements to move"));
    EXPECT_TRUE(refused(
        make_gather_plan(cpu, pair, absent, pair, 0, {.kernel = "rows"}).error(), errc::unsupported,
        "gather: the kernel 'rows' cannot run these shapes: 'reference' always can"));
}

TEST(Gather, MayOverwriteItsSourceOrItsIndices) {
    numbers values{10, 11, 12, 13};
    numbers indices{3, 0, 0, 1};
    const view first(values, {4}), chosen(indices, {4});
    EXPECT_TRUE(succeeds(gather(cpu, first, chosen, first, 0)));
    EXPECT_EQ(values, (numbers{13, 10, 10, 11}));
    const view backwards(&indices[3], {4}, strides{-1});
    EXPECT_TRUE(succeeds(gather(reference, first, chosen, backwards, 0)));
    EXPECT_EQ(indices, (numbers{10, 13, 13, 11}));
}

TEST(Gather, APlanTakesNewIndicesAndPrintsItself) {
    const numbers table = counting(40);
    numbers out(10);
    const auto planned =
        *make_gather_plan(cpu, view<const index_t>(nullptr, {4, 10}), view<int>(nullptr, {1}),
                          view<index_t>(nullptr, {1, 10}), 0);
    for (const int row : {3, 1}) {
        EXPECT_TRUE(succeeds(planned.run(table.data(), &row, out.data())));
        EXPECT_EQ(out.back(), row * 10 + 9);
    }
    EXPECT_TRUE(to_string(planned).starts_with(
        "gather from (4, 10) along axis 0 to (1, 10), kernel pick_rows\n"));
}

// Checks a gather with random indices against the layouts' own arithmetic. Gives the kernel.
template <std::size_t Size, class Index, class Backend>
std::string_view check(const Backend& backend, dice& roll, const tensor_spec& src,
                       const tensor_spec& indices, const tensor_spec& dst, std::size_t axis,
                       const plan_options& options = {}) {
    SCOPED_TRACE(tensor_text(src) + " by " + tensor_text(indices) + " on " + std::to_string(axis) +
                 " to " + tensor_text(dst));
    const index_t extent = src.extents[axis];
    std::vector<Index> chosen(as_size(indices.storage), std::numeric_limits<Index>::max());
    const numbers places = indices.positions();
    for (const index_t place : places)
        chosen[as_size(place)] = static_cast<Index>(roll.between(-extent, extent - 1));

    move_case move = plain_move("", src, dst);
    const index_t inner = shape(std::span(src.extents).subspan(axis + 1)).count();
    numbers read = counting(dst.extents.count());
    for (index_t& i : read) {
        const index_t index =
            (chosen[as_size(places[as_size(i / inner) % places.size()])] + extent) % extent;
        i = (i / inner / std::ssize(places) * extent + index) * inner + i % inner;
    }
    set_answer(move, read, counting(dst.extents.count()));

    const guarded_buffer source_memory(as_size(src.storage) * Size),
        target_memory(as_size(dst.storage) * Size);
    const std::span from = source_memory.back(as_size(src.storage) * Size);
    const std::span to = target_memory.back(as_size(dst.storage) * Size);
    fill_pattern(from);
    std::memset(to.data(), static_cast<int>(marker), to.size());
    auto* const first = reinterpret_cast<element<Size>*>(from.data()) + src.origin;
    auto* const target = reinterpret_cast<element<Size>*>(to.data()) + dst.origin;
    const auto planned =
        *make_gather_plan(backend, view(first, src.extents, layout_of(src)),
                          view(static_cast<Index*>(nullptr), indices.extents, layout_of(indices)),
                          view(target, dst.extents, layout_of(dst)), as_index(axis), options);
    EXPECT_TRUE(succeeds(planned.run(first, chosen.data() + indices.origin, target)));
    EXPECT_EQ(std::memcmp(to.data(), expected_bytes(move, from, Size).data(), to.size()), 0);
    return planned.kernel_name();
}

TEST(Gather, RandomLayouts) {
    spawning_executor threads{2};
    int tuned = 0;
    for (std::uint64_t seed = 0; seed < 800 && !HasFailure(); ++seed) {
        dice roll(seed);
        const shape in = random_shape(roll, 600);
        const shape index_shape = random_shape(roll, 24);
        if (in.empty() || in.count() == 0 || index_shape.count() == 0) continue;
        const std::size_t axis = seed % in.rank();
        const tensor_spec src = random_layout(roll, in, true);
        const tensor_spec indices = random_layout(roll, index_shape, true);
        const tensor_spec dst =
            random_layout(roll, inferred(as_index(axis), in, index_shape), false);
        const plan_options options{seed % 7 == 0 ? "reference" : ""};
        tuned += (roll.one_in(2)
                      ? check<4, index_t>(cpu.on(threads), roll, src, indices, dst, axis, options)
                      : check<1, int>(cpu.on(threads), roll, src, indices, dst, axis, options)) !=
                 "reference";
    }
    EXPECT_GT(tuned, 500);
}

TEST(Gather, RowsOfEveryLength) {
    spawning_executor threads{1};
    dice roll(0);
    for (index_t bytes = 1; bytes <= 140; ++bytes)
        check<1, int>(cpu.on(threads), roll, tensor_spec::dense({2, 9, bytes}),
                      tensor_spec::dense({19}), tensor_spec::dense({2, 19, bytes}), 1);
}

TEST(Gather, SingleElementsAlongTheLastAxis) {
    spawning_executor threads{3};
    dice roll(0);
    for (const index_t rows : {1, 3, 90})
        for (const index_t count : {1, 7, 8, 29, 2500}) {
            const tensor_spec src = tensor_spec::dense({rows, 900});
            const tensor_spec indices = tensor_spec::dense({count});
            const tensor_spec dst = tensor_spec::dense({rows, count});
            check<1, int>(cpu.on(threads), roll, src, indices, dst, 1);
            check<4, index_t>(cpu.on(threads), roll, src, indices, dst, 1);
        }
}

TEST(Gather, LargeOnThreads) {
    spawning_executor threads{3};
    dice roll(0);
    const auto kernel = [&](const shape& in, const shape& index_shape, std::size_t axis,
                            const std::string& tag = "") {
        const shape out = inferred(as_index(axis), in, index_shape);
        const std::size_t before = threads.tasks_run;
        const std::string_view name = check<16, index_t>(
            cpu.on(threads), roll, tensor_spec::dense(in), tensor_spec::dense(index_shape),
            tag.empty() ? tensor_spec::dense(out) : tensor_spec::with_tag(out, tag), axis);
        EXPECT_EQ(threads.tasks_run - before, 3U);
        return name;
    };
    EXPECT_EQ(kernel({50, 251}, {2, 1100}, 0), "pick_rows");  // beyond the caches
    EXPECT_EQ(kernel({23, 3000}, {2500}, 1), "pick_elements");
    EXPECT_EQ(kernel({3, 25000}, {2}, 0), "rows");
    // Which moving kernel transposes each slice depends on the processor.
    EXPECT_FALSE(kernel({4, 101, 130}, {4}, 0, "acb").starts_with("pick_"));
    EXPECT_EQ(kernel({2, 9, 2000}, {13}, 1, "aBc8b"), "pick_elements");
}

}  // namespace
}  // namespace opslib::test
