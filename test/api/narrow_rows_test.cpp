// Rows with narrow parts, which a weave puts together by lookups.
#include <opslib/concat.hpp>
#include <opslib/pad.hpp>
#include <opslib/roll.hpp>

#include "api/checks.hpp"
#include "support/dice.hpp"
#include "support/guarded_buffer.hpp"
#include "threads/spawning_executor.hpp"

namespace opslib::test {
namespace {

using byte_rows = view<const std::uint8_t, strided>;

// Planes of rows, either way up, with gaps or as columns, and against a page that faults.
byte_rows draw_rows(dice& roll, const guarded_buffer& memory, const shape& extents) {
    const index_t height = extents[1], width = extents[2];
    const bool as_columns = roll.one_in(5);
    index_t down = as_columns ? 1 : width + roll.among({0, 0, 1, 5, 70});
    index_t across = as_columns ? height : 1;
    const index_t plane = (height - 1) * down + (width - 1) * across + 1;
    const std::size_t size = detail::as_size(extents[0] * plane);
    const std::span<std::byte> bytes = roll.one_in(2) ? memory.front(size) : memory.back(size);
    fill_pattern(bytes);
    const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
    if (roll.one_in(3)) first += (height - 1) * std::exchange(down, -down);
    if (roll.one_in(4)) first += (width - 1) * std::exchange(across, -across);
    return {first, extents, strided({plane, down, across})};
}

// Under the tuning that streams, with its policy for memory at every size or not.
template <class Check>
void for_narrow_shapes(Check check) {
    detail::tuning streaming = detail::zen_tuning;
    streaming.in_core = streaming.in_memory;
    for (std::uint64_t seed = 0; seed < 160 && !testing::Test::HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        dice roll(seed);
        detail::forced_tuning = roll.one_in(2) ? &streaming : &detail::zen_tuning;
        const index_t width = roll.between(1, roll.among({4, 12, 70, 300}));
        check(roll, shape{roll.between(1, 2), roll.between(1, 100) + 2000 / width, width});
    }
    detail::forced_tuning = nullptr;
}

// `plan_on(backend, destination)` must write the same on `cpu` as on the reference.
template <class Source>
void expect_as_reference(const shape& out, const Source& src, const auto& plan_on) {
    std::vector<std::uint8_t> expected(detail::as_size(out.count()));
    const guarded_buffer memory(expected.size());
    auto* const found = reinterpret_cast<std::uint8_t*>(memory.back(expected.size()).data());
    const view<std::uint8_t> dst(nullptr, out);
    plan_on(reference, dst, "")->run(src, expected.data()).check();
    auto woven = plan_on(cpu, dst, "weave");
    if (!woven) woven = plan_on(cpu, dst, "");
    woven->run(src, found).check();
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), found)) << *woven;
}

TEST(NarrowRows, ArePaddedAndRolled) {
    const guarded_buffer memory(1 << 20);
    for_narrow_shapes([&](dice& roll, const shape& in) {
        const byte_rows src = draw_rows(roll, memory, in);
        const numbers before{0, 0, roll.between(0, 3)}, after{0, 0, roll.between(1, 3)};
        const auto mode = static_cast<pad_mode>(roll.between(0, 3));
        const auto chain = roll_op(roll.among({0, 0, 1, 2}), 2) |
                           (mode == pad_mode::constant ? pad_op::constant(before, after, 200)
                                                       : pad_op(before, after, mode));
        expect_as_reference(*infer_shape(chain, in), src.data(),
                            [&](const auto& backend, const auto& dst, std::string_view kernel) {
                                return make_plan(backend, chain, src, dst, {kernel});
                            });
    });
}

TEST(NarrowRows, OfTwoTensorsAreJoined) {
    const guarded_buffer left(1 << 20), right(1 << 20);
    for_narrow_shapes([&](dice& roll, const shape& in) {
        const index_t more = roll.between(1, 5);
        const std::vector parts{draw_rows(roll, left, in),
                                draw_rows(roll, right, {in[0], in[1], more})};
        expect_as_reference(
            {in[0], in[1], in[2] + more}, std::vector{parts[0].data(), parts[1].data()},
            [&](const auto& backend, const auto& dst, std::string_view kernel) {
                return make_concat_plan(backend, parts, dst, 2, copy_op{}, {kernel});
            });
    });
}

TEST(NarrowRows, AreSharedAmongThreads) {
    const shape in{300'001, 3};
    const std::vector<std::uint8_t> rgb(detail::as_size(in.count()), 9);
    std::vector<std::uint8_t> rgba(detail::as_size(in[0] * 4));
    spawning_executor threads{3};
    run(cpu.on(threads), pad_op::constant({0, 0}, {0, 1}, 255), view(rgb, in),
        view(rgba, {in[0], 4}))
        .check();
    EXPECT_GT(threads.tasks_run, 0U);
    for (std::size_t i = 0; i < rgba.size(); ++i) ASSERT_EQ(rgba[i], i % 4 == 3 ? 255 : 9) << i;
}

}  // namespace
}  // namespace opslib::test
