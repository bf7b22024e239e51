// One checked call of a linear op, without pointers: what every backend starts from.
#pragma once

#include <opslib/core/arrangement.hpp>
#include <opslib/core/op.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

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

    void fields(auto& visit) { visit(op, element_size, count, clears_padding, src, dst, from, to); }

    constexpr bool has_blocks() const { return !src.blocks.empty() || !dst.blocks.empty(); }
    constexpr bool pads() const { return clears_padding && !dst.blocks.empty() && dst.count != 0; }
};

// With the padding of a destination that it fills.
constexpr index_t bytes_written(const transfer& call, index_t output_size) {
    return (call.pads() && call.count == call.dst.count ? call.dst.end : call.count) * output_size;
}

constexpr status unbound_window() {
    return {errc::not_known, "a deferred bound has no value: bind it before running"};
}

[[gnu::cold]] constexpr status why_windows_differ(const transfer& call) {
    for (const window* side : {&call.from, &call.to}) {
        for (std::size_t axis = 0; axis < side->origin.size(); ++axis)
            if (side->origin[axis] == unknown)
                return with_text(status(errc::not_known,
                                        "a deferred bound on axis {} of the {text} has no value: "
                                        "bind it before running",
                                        axis),
                                 side == &call.from ? "source" : "destination");
        if (side->unbound) return unbound_window();
    }
    return check_same_shape(call.from.extents(), call.to.extents(),
                            call.clears_padding ? "destination" : "destination slice");
}

OPSLIB_INLINE constexpr bool match_windows(transfer& call) {
    if (call.from.unbound || call.to.unbound || call.from.axes.size() != call.to.axes.size())
        return false;
    index_t count = 1;
    for (std::size_t axis = 0; axis < call.from.axes.size(); ++axis) {
        if (call.from.axes[axis].extent != call.to.axes[axis].extent) return false;
        multiply(count, call.to.axes[axis].extent);  // can overflow only on the way to zero
    }
    call.count = count;
    return true;
}

// Makes every check that needs no address. `from` is `call.from`, or a trace that ends up there.
template <fusable_op Op, tensor_view Src, tensor_view Dst>
OPSLIB_INLINE constexpr status describe_ends(const Op& operation, const Src& src, const Dst& dst,
                                             transfer& call, window_for<Op>& from) {
    call.element_size = sizeof(typename Src::value_type);
    if (const status placed = place_source(src, call.src); !placed) return blame(placed, *call.op);
    from.cover(src.shape());
    if (const status mapped = detail::map_source(operation, from); !mapped) return mapped;
    if (&call.from != &from) call.from = from;
    if (const status placed = place_destination(dst, call.dst); !placed)
        return blame(call.from.unbound ? unbound_window() : placed, *call.op);
    call.to.cover(dst.shape());
    if constexpr (writes_part<Op>) {
        call.clears_padding = false;
        if (const status mapped = op_access::map_destination(operation, call.to); !mapped)
            return blame(mapped, *call.op);
    }
    if (!match_windows(call)) return blame(why_windows_differ(call), *call.op);
    return {};
}

template <fusable_op Op, tensor_view Src, tensor_view Dst>
OPSLIB_PLANNING constexpr status describe(const Op& operation, const Src& src, const Dst& dst,
                                          transfer& call) {
    call.op = &name_of<Op>;
    return detail::describe_ends(operation, src, dst, call, call.from);
}

// The stride of a window's axis on a tensor without blocks.
constexpr index_t stride_of(const geometry& tensor, const window_axis& axis) {
    return axis.source == no_axis ? 0 : tensor.axes[axis.source].stride * axis.step;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
