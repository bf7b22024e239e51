#include <opslib/eigen.hpp>

#include <unsupported/Eigen/CXX11/Tensor>

#include <opslib/permute.hpp>

#include "interop/expectations.hpp"
#include "support/kernels.hpp"

namespace opslib::test {
namespace {

using Eigen::Dynamic;
using Eigen::Map;
using Eigen::MatrixXf;
using Eigen::Tensor;
using Eigen::TensorMap;
using Eigen::VectorXf;
using any_stride = Eigen::Stride<Dynamic, Dynamic>;
using row_matrix = Eigen::Matrix<float, Dynamic, Dynamic, Eigen::RowMajor>;

TEST(from_eigen, matrices_are_dense) {
    MatrixXf columns(3, 5);
    const row_matrix rows(3, 5);
    Eigen::Array3f triple;
    EXPECT_TRUE((is_a<view<float, col_major>>(from_eigen(columns))));
    EXPECT_TRUE(is_a<view<const float>>(from_eigen(rows)));
    EXPECT_TRUE(covers(from_eigen(columns), columns.data(), {3, 5}, {1, 3}));
    EXPECT_TRUE(covers(from_eigen(rows), rows.data(), {3, 5}, {5, 1}));
    EXPECT_TRUE(covers(from_eigen(triple), triple.data(), {3}, {1}));
}

TEST(from_eigen, blocks_keep_the_strides_of_their_matrix) {
    MatrixXf m(6, 8);
    EXPECT_TRUE(covers(from_eigen(m.block(1, 2, 3, 4)), &m(1, 2), {3, 4}, {1, 6}));
    EXPECT_TRUE(covers(from_eigen(m.block(1, 2, 3, 4).transpose()), &m(1, 2), {4, 3}, {6, 1}));
    EXPECT_TRUE(covers(from_eigen(m.row(2)), &m(2, 0), {8}, {6}));
    EXPECT_TRUE(covers(from_eigen(m.col(2).tail(4)), &m(2, 2), {4}, {1}));
    EXPECT_TRUE(covers(from_eigen(m.diagonal()), &m(0, 0), {6}, {7}));
    EXPECT_TRUE(covers(from_eigen(m.array()), &m(0, 0), {6, 8}, {1, 6}));
    EXPECT_TRUE((is_a<view<float, strided>>(from_eigen(m.row(2)))));
    EXPECT_TRUE((is_a<view<const float, strided>>(from_eigen(std::as_const(m).row(2)))));
    EXPECT_TRUE((is_a<view<const float, strided>>(from_eigen(std::as_const(m).transpose()))));
}

TEST(from_eigen, maps_and_refs) {
    float elements[40] = {};
    const auto map = Map<row_matrix, 0, any_stride>(elements + 30, 3, 4, any_stride(-10, 2));
    EXPECT_TRUE(covers(from_eigen(map), elements + 30, {3, 4}, {-10, 2}));
    EXPECT_EQ(&from_eigen(map)(2, 3), &map.coeff(2, 3));

    MatrixXf m(6, 8);
    const Eigen::Ref<const MatrixXf> top = m.topRows(2);
    EXPECT_TRUE(covers(from_eigen(top), m.data(), {2, 8}, {1, 6}));
    EXPECT_TRUE((is_a<view<const float, strided>>(from_eigen(top))));
    EXPECT_TRUE((is_a<view<float, strided>>(from_eigen(Eigen::Ref<MatrixXf>(m)))));
}

TEST(from_eigen, tensors) {
    Tensor<float, 3> columns(2, 3, 4);
    const Eigen::TensorFixedSize<float, Eigen::Sizes<2, 3>, Eigen::RowMajor> rows;
    Tensor<float, 0> scalar;
    EXPECT_TRUE(covers(from_eigen(columns), columns.data(), {2, 3, 4}, {1, 2, 6}));
    EXPECT_TRUE(covers(from_eigen(rows), rows.data(), {2, 3}, {3, 1}));
    EXPECT_TRUE(covers(from_eigen(scalar), scalar.data(), {}, {}));
    EXPECT_TRUE(is_a<view<const float>>(from_eigen(rows)));
    const auto mapped = from_eigen(TensorMap<const Tensor<float, 2>>(columns.data(), 6, 4));
    EXPECT_TRUE((is_a<view<const float, col_major>>(mapped)));
    EXPECT_TRUE(covers(mapped, columns.data(), {6, 4}, {1, 6}));
}

TEST(from_eigen, permute_agrees_with_shuffle_and_transpose) {
    std::vector<float> elements = ramp<float>(5 * 7 * 9);
    const TensorMap<Tensor<float, 3>> src(elements.data(), 5, 7, 9);
    Tensor<float, 3> ours(9, 5, 7);
    permute(cpu, from_eigen(src), from_eigen(ours), {2, 0, 1}).check();
    const Tensor<float, 3> theirs = src.shuffle(std::array{2, 0, 1});
    EXPECT_TRUE(std::equal(ours.data(), ours.data() + ours.size(), theirs.data()));

    const Map<MatrixXf> matrix(elements.data(), 15, 21);
    row_matrix framed = row_matrix::Zero(20, 20);
    row_matrix expected = framed;
    permute(cpu, from_eigen(matrix.block(2, 3, 9, 17)), from_eigen(framed.block(1, 4, 17, 9)),
            {1, 0})
        .check();
    expected.block(1, 4, 17, 9) = matrix.block(2, 3, 9, 17).transpose();
    EXPECT_TRUE(framed == expected);
}

class to_eigen_test : public testing::Test {
protected:
    std::vector<float> elements = ramp<float>(60);
    view<float> rows{elements, {3, 4}};
    view<float, strided> window{&elements[41], {3, 4}, {-20, 2}};
};

TEST_F(to_eigen_test, matrices) {
    EXPECT_EQ((*to_eigen<Map<row_matrix>>(rows))(2, 1), 9);
    EXPECT_EQ((*to_eigen<Map<const MatrixXf, 0, any_stride>>(rows))(2, 1), 9);
    auto mirrored = *to_eigen<Map<MatrixXf, 0, any_stride>>(window);
    EXPECT_TRUE(covers(from_eigen(mirrored), window.data(), {3, 4}, {-20, 2}));
    mirrored(2, 3) = -1;
    EXPECT_EQ(elements[7], -1);

    using pitched = Map<MatrixXf, 0, Eigen::OuterStride<>>;
    EXPECT_EQ((*to_eigen<pitched>(view<float, strided>(elements, {3, 4}, {1, 10})))(2, 3), 32);
    EXPECT_EQ(to_eigen<pitched>(view(elements, {5, 1}))->outerStride(), 5);
    EXPECT_EQ(to_eigen<Map<MatrixXf>>(view<float>(nullptr, {0, 4}))->cols(), 4);
    using spaced = Map<VectorXf, 0, Eigen::InnerStride<>>;
    EXPECT_EQ((*to_eigen<spaced>(view<float, strided>(elements, {5}, {3})))(4), 12);
}

TEST_F(to_eigen_test, a_broadcast_row_is_a_map_and_reaches_a_ref_as_a_copy) {
    using pitched = Map<row_matrix, 0, Eigen::OuterStride<>>;
    const pitched map = to_eigen<pitched>(view<float, strided>(elements, {3, 4}, {0, 1})).value();
    const row_matrix expected = Eigen::RowVector4f(0, 1, 2, 3).replicate(3, 1);
    EXPECT_TRUE(map == expected);
    EXPECT_TRUE(Eigen::Ref<const row_matrix>(map.eval()) == expected);
    // What docs/interop.md warns of. Here `elements` goes on past the row.
    EXPECT_EQ(Eigen::Ref<const row_matrix>(map)(2, 1), 9);
}

TEST_F(to_eigen_test, matrices_that_the_type_cannot_hold) {
    EXPECT_EQ(refusal(to_eigen<Map<MatrixXf>>(rows)),
              "unsupported, to_eigen: axis 0 has stride 4, but the type asked for needs 1");
    EXPECT_EQ(refusal(to_eigen<Map<row_matrix>>(view<float, strided>(elements, {3, 4}, {5, 1}))),
              "unsupported, to_eigen: axis 0 has stride 5, but the type asked for needs 4");
    EXPECT_EQ(refusal(to_eigen<Map<VectorXf>>(view<float, strided>(elements, {3}, {2}))),
              "unsupported, to_eigen: axis 0 has stride 2, but the type asked for needs 1");
    EXPECT_EQ(refusal(to_eigen<Map<VectorXf>>(rows)),
              "shape_mismatch, to_eigen: the view has 2 axes, but the type asked for has 1");
    EXPECT_EQ(
        refusal(to_eigen<Map<Eigen::Matrix3f>>(rows)),
        "shape_mismatch, to_eigen: axis 1 has extent 4, but the type asked for fixes it at 3");
    using short_vector = Eigen::Matrix<float, Dynamic, 1, 0, 4, 1>;
    EXPECT_EQ(
        refusal(to_eigen<Map<short_vector>>(view(elements, {5}))),
        "shape_mismatch, to_eigen: axis 0 has extent 5, but the type asked for holds at most 4");
    EXPECT_EQ(refusal(to_eigen<Map<VectorXf, Eigen::Aligned16>>(view(&elements[1], {4}))),
              "invalid_argument, to_eigen: the first element lies 4 bytes past a multiple of 16");
    EXPECT_EQ(to_eigen<Map<VectorXf>>(view(elements, {61})).error().code(), errc::buffer_too_small);
}

TEST_F(to_eigen_test, tensors) {
    using row_tensor = TensorMap<Tensor<float, 3, Eigen::RowMajor>>;
    EXPECT_EQ((*to_eigen<row_tensor>(view(elements, {3, 4, 5})))(1, 2, 3), 33);
    using constant = TensorMap<const Tensor<float, 2>>;
    EXPECT_EQ((*to_eigen<constant>(view<const float, col_major>(elements, {3, 4})))(1, 2), 7);
    EXPECT_EQ((*to_eigen<TensorMap<Tensor<float, 0>>>(view(&elements[5], {})))(), 5);
    using fixed_size =
        TensorMap<Eigen::TensorFixedSize<float, Eigen::Sizes<3, 4>, Eigen::RowMajor>>;
    EXPECT_EQ((*to_eigen<fixed_size>(rows))(2, 1), 9);

    EXPECT_EQ(
        refusal(to_eigen<fixed_size>(view(elements, {4, 3}))),
        "shape_mismatch, to_eigen: axis 0 has extent 4, but the type asked for fixes it at 3");
    EXPECT_EQ(refusal(to_eigen<constant>(rows)),
              "unsupported, to_eigen: axis 0 has stride 4, but the type asked for needs 1");
    EXPECT_EQ(to_eigen<row_tensor>(rows).error().code(), errc::shape_mismatch);
    using narrow = TensorMap<Tensor<float, 2, Eigen::RowMajor, int>>;
    EXPECT_EQ(refusal(to_eigen<narrow>(view(elements.data(), {65536, 32768}))),
              "overflow, to_eigen: the size is 2147483648, but the type asked for counts to "
              "2147483647");
}

}  // namespace
}  // namespace opslib::test
