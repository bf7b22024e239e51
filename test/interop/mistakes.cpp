// Must not compile. Each mistake follows the words that its error must hold.
#include <vector>

#include <opslib/dlpack.hpp>
#include <opslib/eigen.hpp>
#include <opslib/opencv.hpp>

#include <unsupported/Eigen/CXX11/Tensor>

using namespace opslib;

void mistakes(view<float> writable, view<const float> constant, view<float, nChw8c> in_blocks,
              std::vector<float>& elements, Eigen::MatrixXf& matrix, const cv::Mat& image,
              const DLTensor& tensor) {
    // expect: A DLManagedTensor is always writable
    (void)to_dlpack(constant);
    // expect: A copy of the container would not keep its elements alive
    (void)to_dlpack(writable, elements);
    // expect: DLPack has no such element type
    (void)from_dlpack<long double>(tensor);
    // expect: Strides cannot describe a blocked layout
    (void)to_dlpack(in_blocks);

    // expect: The view would outlive this temporary's elements
    from_eigen(Eigen::MatrixXf(2, 2));
    // expect: The view would outlive this temporary's elements
    from_eigen(Eigen::Ref<const Eigen::MatrixXf>(matrix + matrix));
    // expect: The view would outlive this temporary's elements
    from_eigen(Eigen::Tensor<float, 1>(2));
    // expect: The view would outlive this temporary's elements
    from_eigen(Eigen::TensorFixedSize<float, Eigen::Sizes<2>>());
    // expect: assign it to a matrix or a tensor first
    from_eigen(matrix + matrix);
    // expect: assign it to a matrix or a tensor first
    from_eigen(Eigen::TensorRef<Eigen::Tensor<float, 1>>());
    // expect: Ask to_eigen for an Eigen::Map
    (void)to_eigen<Eigen::MatrixXf>(writable);
    // expect: The view is of const
    (void)to_eigen<Eigen::Map<Eigen::MatrixXf>>(constant);
    // expect: Ask for a type with the view's element type
    (void)to_eigen<Eigen::Map<Eigen::MatrixXd>>(writable);

    // expect: A temporary cv::Mat may be the last owner
    (void)from_opencv<float>(image.clone());
    // expect: The cv::Mat is const
    (void)from_opencv<float>(image);
    // expect: OpenCV has no such depth
    (void)from_opencv<const std::int64_t>(image);
}
