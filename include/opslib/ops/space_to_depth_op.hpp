#pragma once

#include <opslib/ops/depth_blocks.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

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

}  // namespace detail::inline OPSLIB_ISA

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
    friend detail::printer<space_to_depth_op>;

    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::space_to_depth_trace(block_, order_, view);
    }

    index_t block_;
    depth_order order_;
};

}  // namespace opslib
