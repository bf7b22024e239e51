// `depth_to_space_op` and its inverse.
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
    return extent_overflows(axis);
}

constexpr status regroup(const shape& split, const axes& order, const shape& out, trace& view) {
    status outcome = reshape_trace(split, false, view);
    if (outcome) outcome = permute_window(order, view);
    return outcome ? reshape_trace(out, false, view) : outcome;
}

constexpr status depth_to_space_trace(index_t block, depth_order order, trace& view) {
    const shape in = view.extents();
    shape out = in;
    status outcome = check_depth_blocks(block, order, view);
    if (outcome) outcome = divide_axis(out, 1, block * block);
    if (outcome) outcome = multiply_axis(out, 2, block);
    if (outcome) outcome = multiply_axis(out, 3, block);
    if (!outcome) return outcome;
    if (order == depth_order::dcr)
        return regroup({in[0], block, block, out[1], in[2], in[3]}, {0, 3, 4, 1, 5, 2}, out, view);
    return regroup({in[0], out[1], block, block, in[2], in[3]}, {0, 1, 4, 2, 5, 3}, out, view);
}

constexpr status space_to_depth_trace(index_t block, depth_order order, trace& view) {
    const shape in = view.extents();
    shape out = in;
    status outcome = check_depth_blocks(block, order, view);
    if (outcome) outcome = multiply_axis(out, 1, block * block);
    if (outcome) outcome = divide_axis(out, 2, block);
    if (outcome) outcome = divide_axis(out, 3, block);
    if (!outcome) return outcome;
    return regroup({in[0], in[1], out[2], block, out[3], block},
                   order == depth_order::dcr ? axes{0, 3, 5, 1, 2, 4} : axes{0, 1, 3, 5, 2, 4}, out,
                   view);
}

inline std::string text_of_blocks(std::string_view name, index_t block, depth_order order) {
    return spliced(
        {name, "(", std::to_string(block), order == depth_order::crd ? ", crd)" : ", dcr)"});
}

}  // namespace detail::inline OPSLIB_ISA

/// ONNX DepthToSpace: from `(N, C, H, W)` to `(N, C / block², H * block, W * block)`.
class depth_to_space_op : public detail::built_in_op<depth_to_space_op> {
public:
    static constexpr std::string_view name = "depth_to_space";

    OPSLIB_INLINE constexpr explicit depth_to_space_op(index_t block,
                                                       depth_order order = depth_order::dcr)
        : block_(block), order_(order) {}
    OPSLIB_COPYABLE(depth_to_space_op);

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const { return detail::text_of_blocks(name, block_, order_); }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::depth_to_space_trace(block_, order_, view);
    }

    index_t block_;
    depth_order order_;
};

/// The inverse of `depth_to_space_op`. ONNX SpaceToDepth has the order `dcr`.
class space_to_depth_op : public detail::built_in_op<space_to_depth_op> {
public:
    static constexpr std::string_view name = "space_to_depth";

    OPSLIB_INLINE constexpr explicit space_to_depth_op(index_t block,
                                                       depth_order order = depth_order::dcr)
        : block_(block), order_(order) {}
    OPSLIB_COPYABLE(space_to_depth_op);

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const { return detail::text_of_blocks(name, block_, order_); }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::space_to_depth_trace(block_, order_, view);
    }

    index_t block_;
    depth_order order_;
};

}  // namespace opslib
