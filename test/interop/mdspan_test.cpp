// Compiled once for each implementation, by other-versions.
#include <opslib/mdspan.hpp>

#if defined(OPSLIB_KOKKOS_MDSPAN)
#include <experimental/mdspan>
namespace md = std::experimental;
#elif defined(OPSLIB_CUDA_MDSPAN)
#include <cuda/std/mdspan>
namespace md = cuda::std;
#else
#include <mdspan>
namespace md = std;
#endif

#include "interop/expectations.hpp"

namespace opslib::test {
namespace {

template <std::size_t Rank, class Layout = md::layout_right, class T = float, class Index = int>
using span_of = md::mdspan<T, md::dextents<Index, Rank>, Layout>;

// layout_right, but one element in.
struct layout_shifted {
    template <class Extents>
    struct mapping : md::layout_right::mapping<Extents> {
        using layout_type = layout_shifted;
        using base = md::layout_right::mapping<Extents>;
        using base::base;

        constexpr auto operator()(auto... index) const { return base::operator()(index...) + 1; }
        constexpr auto required_span_size() const { return base::required_span_size() + 1; }
        static constexpr bool is_always_exhaustive() { return false; }
        static constexpr bool is_exhaustive() { return false; }
    };
};

#ifdef OPSLIB_CUDA_MDSPAN
using md::aligned_accessor;
using md::array;
#else
using std::array;

// What matters here of the one in C++26.
template <class T, std::size_t Bytes>
struct aligned_accessor : md::default_accessor<T> {
    static constexpr std::size_t byte_alignment = Bytes;
};
#endif

class mdspan : public testing::Test {
protected:
    std::vector<float> elements = ramp<float>(300);
    float* first = elements.data();

    view<float, strided> window(const shape& extents, const strides& steps) {
        return {first + 100, extents, steps};
    }
};

TEST_F(mdspan, each_layout_gives_its_strides) {
    const auto right = from_mdspan(span_of<3>(first, 2, 3, 4));
    EXPECT_TRUE(is_a<view<float>>(right));
    EXPECT_TRUE(covers(right, first, {2, 3, 4}, {12, 4, 1}));
    const auto left = from_mdspan(span_of<3, md::layout_left, const float>(first, 2, 3, 4));
    EXPECT_TRUE((is_a<view<const float, strided>>(left)));
    EXPECT_TRUE(covers(left, first, {2, 3, 4}, {1, 2, 6}));

    using spaced = span_of<2, md::layout_stride, float, std::size_t>;
    const spaced::mapping_type mapping(spaced::extents_type(3, 4), array<std::size_t, 2>{2, 9});
    EXPECT_TRUE(covers(from_mdspan(spaced(first, mapping)), first, {3, 4}, {2, 9}));
    EXPECT_TRUE(
        covers(from_mdspan(span_of<2, layout_shifted>(first, 2, 3)), first + 1, {2, 3}, {3, 1}));
}

TEST_F(mdspan, static_extents_scalars_and_empty_spans) {
    using mixed = md::mdspan<float, md::extents<std::uint8_t, 2, md::dynamic_extent>>;
    EXPECT_TRUE(covers(from_mdspan(mixed(first, 5)), first, {2, 5}, {5, 1}));
    EXPECT_TRUE(covers(from_mdspan(span_of<0, md::layout_left>(first)), first, {}, {}));
    EXPECT_EQ(from_mdspan(span_of<2, md::layout_left>(nullptr, 0, 3)).shape(), (shape{0, 3}));

    EXPECT_EQ(to_mdspan<mixed>(view(elements, {2, 5}))->extent(1), 5);
    EXPECT_EQ(to_mdspan<span_of<0>>(view(first + 7, {}))->data_handle(), first + 7);
    EXPECT_EQ((to_mdspan<span_of<2, md::layout_left>>(view(first, {0, 3}))->extent(1)), 3);
    EXPECT_EQ((to_mdspan<span_of<2, md::layout_stride>>(window({3, 0}, {0, -1}))->size()), 0U);
    EXPECT_EQ(
        refusal(to_mdspan<mixed>(view(elements, {3, 5}))),
        "shape_mismatch, to_mdspan: axis 0 has extent 3, but the type asked for fixes it at 2");
}

TEST_F(mdspan, views_become_spans) {
    const array index{1, 2};
    EXPECT_EQ((*to_mdspan<span_of<2>>(view(elements, {3, 4})))[index], 6);
    using constant = span_of<2, md::layout_left, const float>;
    EXPECT_EQ((*to_mdspan<constant>(view<float, col_major>(elements, {3, 4})))[index], 7);
    using spaced = span_of<2, md::layout_stride>;
    EXPECT_EQ((*to_mdspan<spaced>(window({3, 4}, {2, 10})))[index], 122);
    // The stride of an axis with one element does not count.
    EXPECT_EQ((*to_mdspan<spaced>(window({1, 4}, {-5, 3})))[(array{0, 2})], 106);
    EXPECT_TRUE(to_mdspan<span_of<2>>(window({1, 4}, {-5, 1})));
    EXPECT_TRUE((to_mdspan<span_of<3, md::layout_stride>>(window({4, 1, 3}, {3, 0, 1}))));
}

TEST_F(mdspan, views_that_the_type_cannot_hold) {
    using spaced = span_of<2, md::layout_stride>;
    EXPECT_EQ(refusal(to_mdspan<span_of<3>>(view(elements, {3, 4}))),
              "shape_mismatch, to_mdspan: the view has 2 axes, but the type asked for has 3");
    EXPECT_EQ(refusal(to_mdspan<span_of<2>>(window({3, 4}, {5, 1}))),
              "unsupported, to_mdspan: axis 0 has stride 5, but the type asked for needs 4");
    EXPECT_EQ(refusal(to_mdspan<spaced>(window({3, 4}, {4, -1}))),
              "unsupported, to_mdspan: axis 1 has stride -1, but layout_stride needs 1 or more");
    EXPECT_FALSE(to_mdspan<spaced>(window({3, 4}, {0, 1})));
    EXPECT_FALSE(to_mdspan<spaced>(window({3, 4}, {1, 1})));
    EXPECT_EQ(refusal(to_mdspan<spaced>(window({3, 3}, {5, 2}))),
              "unsupported, to_mdspan: axis 0 has stride 5, but layout_stride needs at least 6, "
              "the stride times the extent of axis 1");
    using narrow = span_of<2, md::layout_stride, float, std::int8_t>;
    EXPECT_EQ(refusal(to_mdspan<narrow>(window({2, 64}, {64, 1}))),
              "overflow, to_mdspan: the size is 128, but the type asked for counts to 127");
    EXPECT_EQ(refusal(to_mdspan<narrow>(window({2, 2}, {127, 1}))),
              "overflow, to_mdspan: the span is 129, but the type asked for counts to 127");
    EXPECT_EQ(refusal(to_mdspan<narrow>(window({0, 200}, {1, 1}))),
              "overflow, to_mdspan: an extent is 200, but the type asked for counts to 127");
    EXPECT_EQ(to_mdspan<span_of<1>>(view(elements, {301})).error().code(), errc::buffer_too_small);
}

TEST_F(mdspan, an_aligned_accessor_needs_its_alignment) {
    using aligned =
        md::mdspan<float, md::dextents<int, 1>, md::layout_right, aligned_accessor<float, 32>>;
    alignas(32) float row[8] = {};
    EXPECT_TRUE(covers(from_mdspan(to_mdspan<aligned>(view(row, {8})).value()), row, {8}, {1}));
    EXPECT_EQ(refusal(to_mdspan<aligned>(view(row + 4, {4}))),
              "invalid_argument, to_mdspan: the first element lies 16 bytes past a multiple of 32");
}

#ifdef OPSLIB_KOKKOS_MDSPAN
TEST_F(mdspan, submdspan_is_a_window) {
    const auto part =
        md::submdspan(span_of<3>(first, 4, 5, 6), std::pair{1, 3}, 2, md::full_extent);
    EXPECT_TRUE(covers(from_mdspan(part), first + 42, {2, 6}, {30, 1}));
}
#endif

}  // namespace
}  // namespace opslib::test
