#pragma once

#include <opslib/ops/depth_blocks.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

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
    friend detail::printer<depth_to_space_op>;

    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::depth_to_space_trace(block_, order_, view);
    }

    index_t block_;
    depth_order order_;
};

}  // namespace opslib
