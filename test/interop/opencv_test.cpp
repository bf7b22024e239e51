#include <opslib/opencv.hpp>

#include <opslib/permute.hpp>

#include "interop/expectations.hpp"
#include "support/kernels.hpp"

namespace opslib::test {
namespace {

using byte = std::uint8_t;
using enum opencv_channels;

TEST(from_opencv, channels_are_the_last_axis) {
    cv::Mat colour(4, 5, CV_8UC3);
    const cv::Mat_<float> grey(4, 5);
    EXPECT_TRUE(covers(*from_opencv<byte>(colour), colour.data, {4, 5, 3}, {15, 3, 1}));
    EXPECT_TRUE(covers(*from_opencv<const float>(grey), grey.data, {4, 5}, {5, 1}));
    EXPECT_TRUE(
        covers(*from_opencv<const float>(grey, last_axis), grey.data, {4, 5, 1}, {5, 1, 1}));
    EXPECT_EQ(refusal(from_opencv<byte>(colour, none)),
              "shape_mismatch, from_opencv: the matrix has 3 channels, but must have 1");
}

TEST(from_opencv, regions_keep_the_row_pitch) {
    cv::Mat whole(10, 20, CV_16SC2);
    cv::Mat region = whole(cv::Rect(3, 2, 6, 4));
    EXPECT_TRUE(covers(*from_opencv<std::int16_t>(region), whole.ptr(2, 3), {4, 6, 2}, {40, 2, 1}));
    cv::Mat diagonal = whole.diag();
    EXPECT_TRUE(covers(*from_opencv<std::int16_t>(diagonal), whole.data, {10, 1, 2}, {42, 2, 1}));

    byte frame[32] = {};
    cv::Mat padded(2, 5, CV_8UC3, frame, 16);
    EXPECT_TRUE(covers(*from_opencv<byte>(padded), frame, {2, 5, 3}, {16, 3, 1}));
}

TEST(from_opencv, many_dimensions) {
    cv::Mat blob(std::vector{2, 3, 4, 5}, CV_64F);
    cv::Mat part = blob(std::vector<cv::Range>{{1, 2}, {0, 3}, {1, 3}, {2, 5}});
    const auto seen = *from_opencv<double>(part);
    EXPECT_EQ(seen.shape(), (shape{1, 3, 2, 3}));
    EXPECT_EQ(&seen(0, 2, 1, 2), &blob.at<double>(cv::Vec4i(1, 2, 2, 4)));

    cv::Mat deepest(std::vector(32, 1), CV_8UC2);
    EXPECT_EQ(refusal(from_opencv<byte>(deepest)),
              "invalid_argument, from_opencv: the tensor has 33 axes, but the most is 32");
}

template <class T>
void expect_depth(int depth) {
    for (int other = 0; other < CV_DEPTH_MAX; ++other) {
        cv::Mat mat(2, 2, other);
        EXPECT_EQ(from_opencv<T>(mat).has_value(), other == depth) << depth << ' ' << other;
    }
    T element{};
    EXPECT_EQ(to_opencv(view(&element, {}))->type(), depth);
}

TEST(from_opencv, each_depth_has_one_type) {
    expect_depth<byte>(CV_8U);
    expect_depth<std::int8_t>(CV_8S);
    expect_depth<std::uint16_t>(CV_16U);
    expect_depth<std::int16_t>(CV_16S);
    expect_depth<std::int32_t>(CV_32S);
    expect_depth<half>(CV_16F);
#if defined(__FLT16_MAX__) && (defined(__clang__) || defined(__SSE2__))
    expect_depth<_Float16>(CV_16F);
#endif
    expect_depth<float>(CV_32F);
    expect_depth<double>(CV_64F);

    cv::Mat mat(2, 2, CV_8U);
    EXPECT_EQ(refusal(from_opencv<float>(mat)),
              "invalid_argument, from_opencv: the matrix has the depth 0, but the view's elements "
              "have the depth 5");
    mat = cv::Mat();
    EXPECT_EQ(from_opencv<float>(mat)->shape(), (shape{0, 0}));
}

TEST(from_opencv, permute_agrees_with_split_and_transpose) {
    cv::Mat frame(40, 50, CV_8UC3);
    cv::RNG(7).fill(frame, cv::RNG::UNIFORM, 0, 256);
    const cv::Mat region = frame(cv::Rect(7, 5, 33, 21));

    std::vector<byte> planar(3 * 21 * 33);
    permute(cpu, *from_opencv<const byte>(region), view(planar, {3, 21, 33}), {2, 0, 1}).check();
    std::vector<cv::Mat> planes;
    cv::split(region, planes);
    cv::Mat stacked;
    cv::vconcat(planes, stacked);
    EXPECT_EQ(cv::norm(*to_opencv(view<const byte>(planar, {63, 33})), stacked), 0);

    cv::Mat turned(33, 21, CV_8UC3);
    permute(cpu, *from_opencv<const byte>(region), *from_opencv<byte>(turned), {1, 0, 2}).check();
    EXPECT_EQ(cv::norm(turned, cv::Mat(region.t())), 0);
}

class to_opencv_test : public testing::Test {
protected:
    std::vector<float> elements = ramp<float>(1200);

    view<float, strided> window(const shape& extents, const strides& steps) {
        return {&elements[100], extents, steps};
    }
};

TEST_F(to_opencv_test, images_keep_the_row_pitch) {
    cv::Mat image = *to_opencv(window({4, 5, 3}, {16, 3, 1}));
    EXPECT_EQ(image.type(), CV_32FC3);
    EXPECT_EQ(image.size(), cv::Size(5, 4));
    EXPECT_FALSE(image.isContinuous());
    EXPECT_EQ(image.at<cv::Vec3f>(2, 1), cv::Vec3f(135, 136, 137));
    image.setTo(cv::Scalar::all(-1));
    EXPECT_EQ(std::ranges::count(elements, -1.0F), 60);
    EXPECT_EQ(elements[115], 115);
}

TEST_F(to_opencv_test, the_rank_and_the_option_decide_the_channels) {
    const auto form = [&](const shape& extents, opencv_channels channels) {
        const cv::Mat mat = *to_opencv(view(elements, extents), channels);
        EXPECT_TRUE(mat.isContinuous());
        return to_string(shape(std::span(mat.size.p, detail::as_size(mat.dims)))) + " x " +
               std::to_string(mat.channels());
    };
    EXPECT_EQ(form({}, automatic), "(1, 1) x 1");
    EXPECT_EQ(form({6}, automatic), "(6, 1) x 1");
    EXPECT_EQ(form({6}, last_axis), "(1, 1) x 6");
    EXPECT_EQ(form({6, 2}, automatic), "(6, 2) x 1");
    EXPECT_EQ(form({6, 2}, last_axis), "(6, 1) x 2");
    EXPECT_EQ(form({4, 5, 3}, none), "(4, 5, 3) x 1");
    EXPECT_EQ(form({1, 2, 512}, automatic), "(1, 2) x 512");
    EXPECT_EQ(form({1, 2, 513}, automatic), "(1, 2, 513) x 1");
    EXPECT_EQ(form({2, 3, 4, 5}, automatic), "(2, 3, 4, 5) x 1");
    EXPECT_EQ(form({2, 3, 4, 5}, last_axis), "(2, 3, 4) x 5");
    EXPECT_TRUE(to_opencv(view<float>(nullptr, {0, 4, 3}))->empty());
}

TEST_F(to_opencv_test, other_strides_that_a_mat_can_hold) {
    EXPECT_EQ(to_opencv(window({5}, {7}))->at<float>(3), 121);
    EXPECT_EQ(to_opencv(window({5, 1}, {7, -9}))->at<float>(3, 0), 121);
    EXPECT_EQ(to_opencv(window({1, 5}, {0, 1}))->at<float>(0, 3), 103);
    EXPECT_EQ(to_opencv(window({2, 3, 4}, {50, 10, 1}), none)->at<float>(1, 2, 3), 173);
}

TEST_F(to_opencv_test, views_that_a_mat_cannot_hold) {
    EXPECT_EQ(refusal(to_opencv(window({4, 5, 3}, {15, 3, -1}))),
              "unsupported, to_opencv: axis 2 has stride -1, but the type asked for needs 1");
    EXPECT_EQ(refusal(to_opencv(window({4, 5, 3}, {20, 4, 1}))),
              "unsupported, to_opencv: axis 1 has stride 4, but the type asked for needs 3");
    EXPECT_EQ(refusal(to_opencv(window({4, 5}, {-5, 1}))),
              "unsupported, to_opencv: axis 0 has stride -5, but a cv::Mat needs at least 5");
    EXPECT_EQ(refusal(to_opencv(window({4, 5}, {4, 1}))),
              "unsupported, to_opencv: axis 0 has stride 4, but a cv::Mat needs at least 5");
    EXPECT_EQ(refusal(to_opencv(view(elements, {2, 513}), last_axis)),
              "shape_mismatch, to_opencv: the view has 513 channels, but may have from 1 to 512");
    EXPECT_EQ(refusal(to_opencv(view(elements, {}), last_axis)),
              "shape_mismatch, to_opencv: the view has no axis for the channels");
    EXPECT_EQ(to_opencv(view(elements.data(), {1LL << 31})).error().code(), errc::overflow);
    EXPECT_EQ(to_opencv(view(elements, {1201})).error().code(), errc::buffer_too_small);
}

using constant_header = decltype(*to_opencv(std::declval<view<const float>>()));
static_assert(std::convertible_to<constant_header, cv::InputArray>);
static_assert(!std::convertible_to<constant_header, cv::OutputArray>);
static_assert(!std::convertible_to<constant_header, cv::Mat>);

}  // namespace
}  // namespace opslib::test
