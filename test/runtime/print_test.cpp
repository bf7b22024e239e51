#include <gtest/gtest.h>

#include <iomanip>
#include <sstream>

#include <opslib/permute.hpp>
#include <opslib/slice.hpp>

#include "support/kernels.hpp"

// Outside the library's namespace, so that only argument-dependent lookup finds its functions.
namespace {

using opslib::all;
using opslib::deferred;
using opslib::range;
using opslib::shape;
using opslib::slice_op;

template <class T>
void expect_text(const T& value, std::string_view text) {
    EXPECT_EQ(to_string(value), text);
    std::ostringstream out;
    out << value;
    EXPECT_EQ(out.str(), text);
}

template <class T>
concept has_text = requires(const T& value) { opslib::to_string(value); };
static_assert(!has_text<std::string> && !has_text<std::vector<int>>, "Both convert to a shape.");

struct flip {
    static constexpr std::string_view name = "flip";
    static slice_op expand(const shape&) { return {range{.step = -1}}; }
};

struct keep_first {
    static constexpr std::string_view name = "keep_first";
    int count;
    slice_op expand(const shape&) const { return {range{0, count}}; }
    std::string to_string() const { return "keep_first(" + std::to_string(count) + ")"; }
};

TEST(Print, Lists) {
    expect_text(shape{}, "()");
    expect_text(shape{2, opslib::unknown, 0}, "(2, ?, 0)");
    expect_text(opslib::strides{opslib::unknown, -1}, "(-9223372036854775808, -1)");
    expect_text(opslib::axes{-1}, "(-1)");
    EXPECT_TRUE(to_string(shape(std::vector<int>(35, 1))).ends_with("1, 1, and 3 more)"));
}

TEST(Print, TakesAFieldWidthAsAWhole) {
    std::ostringstream out;
    out << std::setw(8) << shape{2, 3};
    EXPECT_EQ(out.str(), "  (2, 3)");
}

TEST(Print, Failures) {
    expect_text(opslib::status(), "success");
    expect_text(opslib::status(opslib::errc::overflow, "{} is too many", 7), "7 is too many");
    expect_text(opslib::errc::aliased_destination, "aliased_destination");
    expect_text(static_cast<opslib::errc>(99), "errc(99)");
}

TEST(Print, Layouts) {
    expect_text(opslib::row_major{}, "row_major");
    expect_text(opslib::col_major{}, "col_major");
    expect_text(opslib::strided{8, -1}, "strided(8, -1)");
    expect_text(opslib::fixed<4, 3>{}, "fixed(4, 3)");
    expect_text(opslib::nhwc{}, "acdb");
    for (const char* tag : {"a", "aBcd8b", "BAcd4b16a4b", "aB1b"})
        expect_text(*opslib::blocked::parse(tag), tag);
}

TEST(Print, SlicesAreWrittenAsTheyAreParsed) {
    for (const std::string text : {"", ":", "220:860, ..., None, ::-1", "-1, 5:, :-2, 1:9:3"})
        expect_text(*slice_op::parse(text), "slice[" + text + "]");
}

TEST(Print, SlicesOfEveryDialect) {
    expect_text(slice_op({deferred, range{deferred, deferred, 2}}), "slice[?, ?:?:2]");
    expect_text(slice_op::from_onnx({1, 9}, {deferred, 0}, {2, -1}, {1, -1}),
                "slice[1:? on axis 2, 9:0:-1 on axis -1]");
    expect_text(
        slice_op::from_tensorflow({1, 2}, {3, 4}, {}, {.end_mask = 1, .shrink_axis_mask = 2}),
        "slice[1:, 2]");
    expect_text(slice_op::from_onnx({1, 2}, {3}), "slice[invalid: there are 2 starts but 1 ends]");
}

TEST(Print, ChainsAndCustomOps) {
    expect_text(opslib::copy_op{} | opslib::permute_op({1, -2}) | opslib::into_op({all, 3}),
                "copy | permute(1, -2) | into[:, 3]");
    expect_text(flip{} | slice_op({0}) | keep_first{5}, "flip | slice[0] | keep_first(5)");
    EXPECT_EQ(opslib::to_string(keep_first{2}), "keep_first(2)");
}

TEST(Print, APlanShowsItsKernelLoopsAndBlocking) {
    const opslib::view<float> src(nullptr, {3000, 2000});
    const opslib::view<float> dst(nullptr, {2000, 3000});
    const auto plan = *make_plan(opslib::cpu, opslib::permute_op({1, 0}), src, dst);
    const opslib::detail::job& only = *opslib::detail::internals::of(plan).only_job;
    const std::string kernel(plan.kernel_name());
    const std::string text = to_string(plan);
    EXPECT_TRUE(text.starts_with("permute from (3000, 2000) to (2000, 3000), kernel " + kernel +
                                 "\n  " + kernel + " moves 4-byte elements\n    loops: "))
        << text;
    for (const opslib::detail::loop& level : only.work.loops)
        EXPECT_NE(text.find(std::to_string(level.extent) + " x (" + std::to_string(level.src) +
                            ", " + std::to_string(level.dst) + ")"),
                  text.npos)
            << text;
    const std::string blocking = only.read_run == 0
                                     ? "none"
                                     : std::to_string(only.read_run) + " bytes read and " +
                                           std::to_string(only.write_run) + " written in a row";
    EXPECT_NE(text.find("\n    blocking: " + blocking + ", for "), text.npos) << text;
}

TEST(Print, APlanOfTheReferenceIsOneLine) {
    const opslib::view<float> tensor(nullptr, {2, 3});
    expect_text(*make_plan(opslib::cpu, opslib::copy_op{}, tensor, tensor, {.kernel = "reference"}),
                "copy from (2, 3) to (2, 3), kernel reference");
}

}  // namespace
