// Shapes, statuses, results, views and layouts.
#include <array>
#include <list>
#include <memory>

#include "api/checks.hpp"

namespace opslib::test {
namespace {

static_assert(std::same_as<index_t, std::int64_t> && max_rank == 32 && unknown != -1);
static_assert(shape{}.rank() == 0 && shape{}.count() == 1);
static_assert(shape{2, 3U, std::size_t{4}, std::int8_t{5}}.count() == 120);
static_assert(shape{2, 3} == shape{2, 3} && shape{2, 3} != shape{2, 3, 1} &&
              shape{2, 3} != shape{3, 2});
static_assert(!std::convertible_to<std::vector<float>, shape>);

TEST(Shape, IsBuiltFromAnyRangeOfIntegers) {
    const shape expected{2, 3, 4};
    const short raw[] = {2, 3, 4};
    EXPECT_EQ(shape(raw), expected);
    EXPECT_EQ(shape(std::vector<std::size_t>{2, 3, 4}), expected);
    EXPECT_EQ(shape(std::list<int>{2, 3, 4}), expected);
    EXPECT_EQ(shape(axes{2, 3, 4}), expected);
    EXPECT_EQ(numbers(expected.begin(), expected.end()), (numbers{2, 3, 4}));
    EXPECT_EQ((strides{-4, 0})[0], -4);
}

TEST(Shape, CountsOnlyWhatIsKnownAndValid) {
    EXPECT_EQ((shape{2, unknown}).count(), unknown);
    EXPECT_EQ((shape{2, -3}).count(), unknown);
    EXPECT_EQ((shape{-2, -3}).count(), unknown);
    EXPECT_EQ((shape{0, -3}).count(), unknown);
    EXPECT_EQ((shape{1LL << 32, 1LL << 32}).count(), unknown);
    EXPECT_EQ(shape(numbers(33, 1)).count(), unknown);
    EXPECT_EQ(shape(numbers(33, 0)).count(), unknown);
    EXPECT_EQ((shape{unknown, 0}).count(), 0);
    EXPECT_EQ((shape{1LL << 32, 1LL << 32, 0}).count(), 0);
}

TEST(Shape, StaysTooLongWhenMadeFromAnotherList) {
    EXPECT_TRUE(refused(infer_shape(copy_op{}, shape(axes(numbers(33, 1)))).error(),
                        errc::invalid_argument,
                        "copy: the source has 33 axes, but the most is 32"));
}

TEST(Shape, SaturatesHugeUnsignedExtents) { EXPECT_EQ(shape{~0ULL}[0], INT64_MAX); }

TEST(Status, CarriesACodeAndAMessageWithNumbers) {
    EXPECT_TRUE(status{});
    EXPECT_EQ(status{}.code(), errc::ok);
    EXPECT_NO_THROW(status{}.check());

    const status failure(errc::out_of_range, "{} is not below {}", 7U, -3);
    EXPECT_FALSE(failure);
    EXPECT_TRUE(refused(failure, errc::out_of_range, "7 is not below -3"));
    try {
        failure.check();
        ADD_FAILURE() << "check() did not throw";
    } catch (const error& thrown) {
        EXPECT_EQ(thrown.code(), errc::out_of_range);
        EXPECT_STREQ(thrown.what(), "7 is not below -3");
    }
}

static_assert(std::same_as<decltype(*std::declval<result<shape>>()), shape>);
static_assert(std::same_as<decltype(std::declval<const result<shape>>().value()), shape>);
static_assert(std::same_as<decltype(*std::declval<result<shape>&>()), shape&>);

TEST(Result, HoldsAValueOrAnError) {
    const result<shape> good = shape{2, 3};
    EXPECT_TRUE(good && good.error());
    EXPECT_EQ(good->count(), 6);

    const result<shape> bad = status(errc::unsupported, "no");
    EXPECT_FALSE(bad);
    EXPECT_TRUE(refused(bad.error(), errc::unsupported, "no"));
    EXPECT_THROW((void)bad.value(), error);
    EXPECT_FALSE(result<shape>(status{}));
}

TEST(Result, CopiesAndDestroysItsValueOnce) {
    using holder = result<std::shared_ptr<int>>;
    const auto shared = std::make_shared<int>();
    {
        holder first = shared;
        holder second = first;
        EXPECT_EQ(shared.use_count(), 3);
        first = status(errc::unsupported, "no");
        EXPECT_EQ(shared.use_count(), 2);
        first = std::move(second);
        EXPECT_EQ(*first, shared);
        EXPECT_EQ(shared.use_count(), 2);
    }
    EXPECT_EQ(shared.use_count(), 1);
}

static_assert(std::convertible_to<view<float>, view<const float>>);
static_assert(!std::convertible_to<view<const float>, view<float>>);
static_assert(std::convertible_to<view<float, nhwc>, view<const float, strided>>);
static_assert(!std::convertible_to<view<float, nChw8c>, view<float, strided>>);
static_assert(std::constructible_from<view<float>, std::span<float>, shape>);
static_assert(!std::constructible_from<view<const float>, std::vector<float>, shape>);
static_assert(!std::constructible_from<view<float>, const std::vector<float>&, shape>);
static_assert(!std::constructible_from<view<float>, double*, shape>);
static_assert(
    std::same_as<decltype(view(std::declval<const numbers&>(), {1})), view<const index_t>>);

TEST(View, IndexesInLogicalOrderInEveryLayout) {
    numbers memory = counting(1000);
    index_t* const p = memory.data();
    EXPECT_EQ(view(p + 5, {})(), 5);
    EXPECT_EQ(view(p, {3, 4})(2, 1), 9);
    EXPECT_EQ((view<index_t, col_major>(p, {3, 4})(2, 1)), 5);
    EXPECT_EQ((view<index_t, strided>(p + 3, {3, 4}, {10, -1})(2, 1)), 22);
    EXPECT_EQ((view<index_t, fixed<3, 4>>(p)(2, 1)), 9);
    EXPECT_EQ((view<index_t, nhwc>(p, {2, 3, 4, 5})(1, 2, 3, 4)), 119);
    EXPECT_EQ((view<index_t, nChw8c>(p, {2, 10, 2, 3})(1, 9, 1, 2)), 96 + 48 + 5 * 8 + 1);
    EXPECT_EQ(view(p, {5, 9}, *blocked::parse("AB2b4a2b"))(4, 7), 48 + 16 + 8 + 1);
}

TEST(View, GivesItsStridesAndStorageWithoutMemory) {
    EXPECT_EQ(view<float>(nullptr, {2, 3, 4}).strides(), (strides{12, 4, 1}));
    EXPECT_EQ((view<float, col_major>(nullptr, {2, 3, 4}).strides()), (strides{1, 2, 6}));
    EXPECT_EQ((view<float, nhwc>(nullptr, {2, 3, 4, 5}).strides()), (strides{60, 1, 15, 3}));
    EXPECT_EQ((view<float, nChw8c>(nullptr, {2, 9, 4, 5}).storage_size()), 2 * 16 * 20);
    EXPECT_EQ((view<float, nChw8c>(nullptr, {2, 0, 4, 5}).storage_size()), 0);
    EXPECT_EQ((view<float, strided>(nullptr, {3, 4}, {10, -1}).storage_size()), 24);
    EXPECT_EQ((view<float, nchw>(nullptr, {2, 3}).storage_size()), unknown);
}

template <class Layout>
constexpr bool has_tag(std::string_view tag) {
    return blocked(Layout{}) == *blocked::parse(tag);
}
static_assert(has_tag<nchw>("abcd") && has_tag<nhwc>("acdb") && has_tag<ncdhw>("abcde") &&
              has_tag<ndhwc>("acdeb") && has_tag<nChw4c>("aBcd4b") && has_tag<nChw8c>("aBcd8b") &&
              has_tag<nChw16c>("aBcd16b") && has_tag<OIhw16i16o>("ABcd16b16a"));
static_assert(has_tag<bfyx>("abcd") && has_tag<byxf>("acdb") && has_tag<yxfb>("cdba") &&
              has_tag<fyxb>("bcda") && has_tag<b_fs_yx_fsv4>("aBcd4b") &&
              has_tag<b_fs_yx_fsv16>("aBcd16b") && has_tag<b_fs_yx_fsv32>("aBcd32b") &&
              has_tag<bs_fs_yx_bsv16_fsv16>("ABcd16a16b"));
static_assert(!has_tag<nChw8c>("aBcd16b") && !has_tag<nchw>("abdc"));

TEST(FormatTag, ReadsTheSameWithAnySpacing) {
    for (const char* tag :
         {" aBcd16b", "aBcd16b\r\n", "aBcd 16b", "a B c d\t16 b", "aBcd\u00a016b"})
        EXPECT_TRUE(has_tag<nChw16c>(tag)) << tag;
}

TEST(FormatTag, SaysWhatIsWrong) {
    const std::pair<const char*, const char*> mistakes[] = {
        {"", "expected an axis letter at character 1"},
        {"8b", "expected an axis letter at character 1"},
        {"abbc", "axis 1 ('b') appears twice"},
        {"aBb8b", "axis 1 ('b') appears twice"},
        {"abd", "axis 2 ('c') is missing; letters start from 'a'"},
        {"nchw", "axis 0 ('a') is missing; letters start from 'a'"},
        {"aB8", "expected a block such as '8b' at character 4"},
        {"aB8B", "expected a block such as '8b' at character 4"},
        {"aB1 6b", "expected a block such as '8b' at character 5"},
        {"aB-8b", "expected a block such as '8b' at character 3"},
        {"aB0b", "the block at character 3 is empty or too large"},
        {"aB99999999999999999999b", "the block at character 3 is empty or too large"},
        {"AB65536a65536b", "the block at character 9 is empty or too large"},
        {"A2a2a2a2a2a2a2a2a2a2a2a2a2a", "the block at character 26 is one more than the most, 12"},
        {"ab8b", "axis 1 ('b') has a block but no capital letter"},
        {"aB8b8z", "axis 25 ('z') has a block but no capital letter"},
        {"AB8b", "axis 0 ('a') has a capital letter but no block"},
    };
    for (const auto& [tag, message] : mistakes)
        EXPECT_TRUE(refused(blocked::parse(tag).error(), errc::invalid_argument,
                            std::string("format tag: ") + message))
            << tag;
}

TEST(ViewOf, GivesAWindowOnTheSameMemory) {
    numbers memory = counting(24);
    const view<index_t, col_major> whole(memory, {4, 6});
    const view<index_t, strided> part =
        *view_of(slice_op({range{.step = -2}, range{2, 5}}) | permute_op({1, 0}), whole);
    EXPECT_EQ(part.shape(), (shape{3, 2}));
    EXPECT_EQ(part.strides(), (strides{4, -2}));
    EXPECT_EQ(&part(2, 1), &whole(1, 4));
    EXPECT_EQ(view_of(slice_op({-1, 1}), part)->data(), &whole(1, 4));
    EXPECT_EQ(view_of(slice_op({range{9, 9}}), whole)->shape(), (shape{0, 6}));
}

TEST(ViewOf, RefusesWhatStridesCannotDescribe) {
    numbers memory(8);
    EXPECT_TRUE(refused(
        view_of(slice_op(), view<index_t, nChw8c>(memory, {1, 3, 1, 1})).error(), errc::unsupported,
        "slice: strides cannot describe a window of a blocked layout: axis 1 has blocks of 8"));
    EXPECT_EQ(view_of(slice_op({deferred}), view(memory, {8})).error().code(), errc::not_known);
    EXPECT_EQ(view_of(slice_op({8}), view(memory, {8})).error().code(), errc::out_of_range);
    EXPECT_EQ(view_of(slice_op({0}), view(memory, {9})).error().code(), errc::buffer_too_small);
}

}  // namespace
}  // namespace opslib::test
