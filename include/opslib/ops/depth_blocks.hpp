// What `depth_to_space_op` and `space_to_depth_op` share.
#pragma once

#include <opslib/ops/permute_op.hpp>
#include <opslib/ops/reshape_op.hpp>

namespace opslib {

/// How the channels of a deep tensor hold the blocks of a wide one, by ONNX's names.
enum class depth_order {
    dcr,  ///< By a block's row, then its column, then the channel. TensorFlow's order.
    crd,  ///< By the channel, then a block's row, then its column. PyTorch's `pixel_shuffle`.
};

namespace detail::inline OPSLIB_ISA {

constexpr status check_depth_blocks(index_t block, depth_order order, const window& view) {
    if (view.axes.size() != 4)
        return {errc::invalid_argument, "the tensor must have the axes N, C, H and W, but has {}",
                view.axes.size()};
    if (index_t area = block; block < 1 || !multiply(area, block))
        return with_text(status(errc::invalid_argument, "the block size {} is {text}", block),
                         block < 1 ? "not positive" : "too large");
    if (order != depth_order::dcr && order != depth_order::crd)
        return {errc::invalid_argument, "{} is not a depth_order", static_cast<int>(order)};
    return {};
}

constexpr status divide_axis(shape& extents, std::size_t axis, index_t divisor) {
    if (extents[axis] == unknown) return {};
    if (extents[axis] % divisor != 0)
        return {errc::invalid_argument, "axis {} has extent {}, which is not a multiple of {}",
                axis, extents[axis], divisor};
    extents[axis] /= divisor;
    return {};
}

constexpr status multiply_axis(shape& extents, std::size_t axis, index_t factor) {
    if (extents[axis] == unknown || multiply(extents[axis], factor)) return {};
    return {errc::overflow, "the extent of axis {} overflows a 64-bit index", axis};
}

constexpr status regroup(const shape& split, const axes& order, const shape& out, trace& view) {
    status outcome = reshape_trace(split, false, view);
    if (outcome) outcome = permute_window(order, view);
    return outcome ? reshape_trace(out, false, view) : outcome;
}

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
