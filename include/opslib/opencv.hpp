/// Views of `cv::Mat`, and `cv::Mat` headers for views. No element is copied. Link with OpenCV 4's
/// core module.
#pragma once

#include <opencv2/core.hpp>

#include <utility>

#include <opslib/half.hpp>
#include <opslib/interop/checks.hpp>
#include <opslib/numeric/element_types.hpp>

namespace opslib {

/// Whether the last axis of a view is the channels of a `cv::Mat`.
enum class opencv_channels {
    /// As in OpenCV's Python module: for a `cv::Mat` with several channels, and for a view with
    /// three axes whose last has an extent from 1 to `CV_CN_MAX`.
    automatic,
    last_axis,  ///< Always, even for one channel.
    none,       ///< Never: the `cv::Mat` has one channel.
};

namespace detail {

// A `cv::Mat` is writable through any copy, so a view of const gives only this.
class opencv_input {
public:
    OPSLIB_INLINE explicit opencv_input(cv::Mat&& header) : header_(std::move(header)) {}
    OPSLIB_INLINE operator cv::_InputArray() const { return header_; }

private:
    cv::Mat header_;
};

inline namespace OPSLIB_ISA {

inline constexpr std::string_view from_opencv_name = "from_opencv";
inline constexpr std::string_view to_opencv_name = "to_opencv";

template <class T>
constexpr int opencv_depth() {
    using enum dtype;
    constexpr dtype type = dtype_of<std::remove_cv_t<T>>;
    constexpr int depth = type == u8    ? CV_8U
                          : type == i8  ? CV_8S
                          : type == u16 ? CV_16U
                          : type == i16 ? CV_16S
                          : type == i32 ? CV_32S
                          : type == f16 ? CV_16F
                          : type == f32 ? CV_32F
                          : type == f64 ? CV_64F
                                        : -1;
    static_assert(depth >= 0,
                  "OpenCV has no such depth: use the type of one channel, which is an integer of 8 "
                  "or 16 bits, std::int32_t, half, float or double.");
    return depth;
}

template <class T>
result<view<T, strided>> view_of_mat(const cv::Mat& mat, opencv_channels channels) {
    // A default cv::Mat claims to be CV_8U, but has no type yet.
    if (mat.dims != 0 && mat.depth() != opencv_depth<T>())
        return status(errc::invalid_argument,
                      "the matrix has the depth {}, but the view's elements have the depth {}",
                      mat.depth(), opencv_depth<T>());
    if (channels == opencv_channels::none && mat.channels() != 1)
        return status(errc::shape_mismatch, "the matrix has {} channels, but must have 1",
                      mat.channels());
    shape extents = mat.dims == 0 ? shape{0, 0} : shape{};
    opslib::strides steps(extents);
    for (int axis = 0; axis < mat.dims; ++axis) {
        if (mat.size[axis] > 1 && mat.step[axis] % sizeof(T) != 0)
            return status(errc::unsupported,
                          "axis {} has a step of {} bytes, but the elements have {}", axis,
                          mat.step[axis], sizeof(T));
        extents.push_back(mat.size[axis]);
        steps.push_back(as_index(mat.step[axis] / sizeof(T)));
    }
    if (channels == opencv_channels::last_axis || mat.channels() != 1) {
        extents.push_back(mat.channels());
        steps.push_back(1);
    }
    const view<T, strided> seen(static_cast<T*>(static_cast<void*>(mat.data)), extents, steps);
    if (const status valid = check_reachable(seen); !valid) return valid;
    return seen;
}

constexpr bool has_channel_axis(const shape& extents, opencv_channels channels) {
    if (channels != opencv_channels::automatic) return channels == opencv_channels::last_axis;
    return extents.rank() == 3 && extents[2] >= 1 && extents[2] <= CV_CN_MAX;
}

// Pixels are dense along the last of the matrix's `dims` axes, and each other axis steps over all
// that follow it. A single axis is a column, so it may have any pitch.
constexpr status check_mat_strides(const shape& extents, const opslib::strides& steps,
                                   std::size_t dims) {
    index_t span = 1;
    for (std::size_t axis = extents.rank(); axis-- > 0 && extents.count() != 0;) {
        if (axis >= dims || (axis + 1 == dims && dims > 1)) {
            if (const status same = check_stride(extents, steps, axis, span); !same) return same;
        } else if (steps[axis] < span) {
            return {errc::unsupported, "axis {} has stride {}, but a cv::Mat needs at least {}",
                    axis, steps[axis], span};
        }
        span = steps[axis] * extents[axis];
    }
    return {};
}

template <class T, class Layout>
result<cv::Mat> mat_of_view(const view<T, Layout>& tensor, opencv_channels channels) {
    if (const status valid = check_reachable(tensor); !valid) return valid;
    const shape& extents = tensor.shape();
    const bool last_is_channels = has_channel_axis(extents, channels);
    if (last_is_channels && extents.empty())
        return status(errc::shape_mismatch, "the view has no axis for the channels");
    const index_t channel_count = last_is_channels ? extents.back() : 1;
    if (channel_count < 1 || channel_count > CV_CN_MAX)
        return status(errc::shape_mismatch, "the view has {} channels, but may have from 1 to {}",
                      channel_count, CV_CN_MAX);
    if (const status fit = check_all_fit<int>(extents, "an extent"); !fit) return fit;
    const std::size_t dims = extents.rank() - (last_is_channels ? 1 : 0);
    const opslib::strides steps = conventional_strides(tensor);
    if (const status valid = check_mat_strides(extents, steps, dims); !valid) return valid;

    int sizes[max_rank] = {1, 1};
    std::size_t byte_steps[max_rank] = {};
    for (std::size_t axis = 0; axis < dims; ++axis) {
        sizes[axis] = static_cast<int>(extents[axis]);
        byte_steps[axis] = as_size(steps[axis]) * sizeof(T);
    }
    return cv::Mat(dims < 2 ? 2 : static_cast<int>(dims), sizes,
                   CV_MAKETYPE(opencv_depth<T>(), static_cast<int>(channel_count)),
                   const_cast<std::remove_cv_t<T>*>(tensor.data()),
                   dims == 0 || extents.count() == 0 ? nullptr : byte_steps);
}

}  // namespace OPSLIB_ISA
}  // namespace detail

inline namespace OPSLIB_ISA {

/// A view of a `cv::Mat` whose channels are `T`, with its steps. The axes are the matrix's, then
/// the channels. The view holds no reference, so the elements must outlive it.
template <class T, class Mat>
    requires std::derived_from<std::remove_cvref_t<Mat>, cv::Mat>
result<view<T, strided>> from_opencv(Mat&& mat,
                                     opencv_channels channels = opencv_channels::automatic) {
    static_assert(std::is_lvalue_reference_v<Mat>,
                  "A temporary cv::Mat may be the last owner of its elements: give it a name "
                  "first.");
    static_assert(std::is_const_v<T> || !std::is_const_v<std::remove_reference_t<Mat>>,
                  "The cv::Mat is const: ask from_opencv for const elements.");
    const result<view<T, strided>> seen = detail::view_of_mat<T>(mat, channels);
    if (!seen) return detail::blame(seen.error(), detail::from_opencv_name);
    return seen;
}

/// A `cv::Mat` header for a view's elements, which it does not own. A single axis gives a column.
/// A view of const gives an object that converts only to `cv::InputArray`.
template <class T, class Layout>
auto to_opencv(const view<T, Layout>& tensor, opencv_channels channels = opencv_channels::automatic)
    -> result<std::conditional_t<std::is_const_v<T>, detail::opencv_input, cv::Mat>> {
    result<cv::Mat> mat = detail::mat_of_view(tensor, channels);
    if (!mat) return detail::blame(mat.error(), detail::to_opencv_name);
    if constexpr (std::is_const_v<T>)
        return detail::opencv_input(std::move(*mat));
    else
        return mat;
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
