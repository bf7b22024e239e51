// One checked call of a linear op, without pointers: what every backend starts from.
#pragma once

#include <opslib/core/arrangement.hpp>
#include <opslib/core/op.hpp>

namespace opslib::detail {

// Each index of the window `from` on `src` goes to the same index of the window `to` on `dst`.
struct transfer {
    const std::string_view* op = nullptr;  // for `blame`
    index_t element_size = 0;
    index_t count = 0;           // elements moved
    bool clears_padding = true;  // of the whole destination; false under `into_op`
    geometry src;
    geometry dst;
    window from;
    window to;

    OPSLIB_INLINE constexpr transfer() = default;
    OPSLIB_COPYABLE(transfer);

    OPSLIB_INLINE void fields(auto& visit) {
        visit(op, element_size, count, clears_padding, src, dst, from, to);
    }

    OPSLIB_INLINE constexpr bool has_blocks() const {
        return !src.blocks.empty() || !dst.blocks.empty();
    }
    OPSLIB_INLINE constexpr bool pads() const {
        return clears_padding && !dst.blocks.empty() && dst.count != 0;
    }
};

inline namespace OPSLIB_ISA {

// With the padding of a destination that it fills.
constexpr index_t bytes_written(const transfer& call, index_t output_size) {
    return (call.pads() && call.count == call.dst.count ? call.dst.end : call.count) * output_size;
}

[[gnu::cold]] constexpr status why_windows_differ(const transfer& call) {
    return check_same_shape(call.from.extents(), call.to.extents(),
                            call.clears_padding ? "destination" : "destination slice");
}

OPSLIB_INLINE constexpr bool match_windows(transfer& call) {
    if (call.from.axes.size() != call.to.axes.size()) return false;
    index_t count = 1;
    for (std::size_t axis = 0; axis < call.from.axes.size(); ++axis) {
        if (call.from.axes[axis].extent != call.to.axes[axis].extent) return false;
        multiply(count, call.to.axes[axis].extent);  // can overflow only on the way to zero
    }
    call.count = count;
    return true;
}

// A linear op, with the members of an `op_ref`.
template <class Op>
struct linear_maps {
    const Op& operation;

    OPSLIB_INLINE constexpr status map_source(window& view) const {
        return detail::map_source(operation, view);
    }
    OPSLIB_INLINE constexpr status map_destination(window& view) const {
        return detail::map_destination(operation, view);
    }
};

// Makes every check of the shapes. `from` is `call.from`, or a trace that ends up there.
// `call.op` and `call.clears_padding` are set already.
template <tensor_view Src, tensor_view Dst, class Window, class Maps>
OPSLIB_INLINE constexpr status describe_ends(const Src& src, const Dst& dst, transfer& call,
                                             Window& from, const Maps& maps) {
    call.element_size = element_size_of(src);
    if (const status placed = place_source(src, call.src); !placed) return blame(placed, *call.op);
    from.cover(src.shape());
    if (const status mapped = maps.map_source(from); !mapped) return mapped;
    if (&call.from != &from) call.from = from;
    if (const status placed = place_destination(dst, call.dst); !placed)
        return blame(placed, *call.op);
    call.to.cover(dst.shape());
    if (const status mapped = maps.map_destination(call.to); !mapped) return mapped;
    if (!match_windows(call)) return blame(why_windows_differ(call), *call.op);
    return {};
}

// Makes every check that needs no address, for a linear op and views of one element type.
template <fusable_op Op, tensor_view Src, tensor_view Dst>
OPSLIB_PLANNING constexpr status describe(const Op& operation, const Src& src, const Dst& dst,
                                          transfer& call) {
    call.op = &name_of<Op>;
    call.clears_padding = !writes_part<Op>;
    return detail::describe_ends(src, dst, call, call.from, linear_maps<Op>{operation});
}

// The stride of a window's axis on a tensor without blocks.
constexpr index_t stride_of(const geometry& tensor, const window_axis& axis) {
    return axis.source == no_axis ? 0 : tensor.axes[axis.source].stride * axis.step;
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
