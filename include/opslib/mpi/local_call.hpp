// One rank's arguments, checked and without pointers.
#pragma once

#include <opslib/core/view.hpp>
#include <opslib/numeric/element_types.hpp>
#include <opslib/ops/permute_op.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// What a rank holds of the source or the destination. Both list their axes in the source's order,
// which makes every move between them a copy.
struct local_part {
    shape extents;
    opslib::strides steps;
    std::size_t split_axis = 0;
    index_t lowest = 0;  // the storage is [lowest, end), in elements
    index_t end = 0;
};

struct local_call {
    index_t element_size = 0;
    dtype element_type = opaque;
    axes order;                // never negative
    std::size_t dst_axis = 0;  // as the destination counts it
    local_part src;
    local_part dst;
};

// `name` is a string literal.
constexpr status resolve_split_axis(index_t given, std::size_t rank, const char* name,
                                    std::size_t& axis) {
    if (find_axis(given, rank, axis)) return {};
    return with_text(
        status(errc::out_of_range, "{text} is {}, but the tensor has {} axes", given, rank), name);
}

inline status describe_parts(const geometry& src, const geometry& dst, index_t src_axis,
                             index_t dst_axis, const axes& order, local_call& call) {
    const std::size_t rank = src.axes.size();
    if (dst.axes.size() != rank)
        return {errc::shape_mismatch, "the source has {} axes, but the destination has {}", rank,
                dst.axes.size()};
    if (const status valid = resolve_split_axis(src_axis, rank, "src_axis", call.src.split_axis);
        !valid)
        return valid;
    if (const status valid = resolve_split_axis(dst_axis, rank, "dst_axis", call.dst_axis); !valid)
        return valid;

    // Permuting the axis numbers checks the order and resolves its negative entries.
    shape numbers;
    for (std::size_t axis = 0; axis < rank; ++axis) numbers.push_back(as_index(axis));
    const result<shape> permuted =
        order.empty() ? numbers : infer_shape(permute_op(order), numbers);
    if (!permuted) return permuted.error();
    call.order = *permuted;

    call.src.extents = call.dst.extents = numbers;
    call.src.steps = call.dst.steps = numbers;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        call.src.extents[axis] = src.axes[axis].extent;
        call.src.steps[axis] = src.axes[axis].stride;
        call.dst.extents[call.order[axis]] = dst.axes[axis].extent;
        call.dst.steps[call.order[axis]] = dst.axes[axis].stride;
    }
    call.dst.split_axis = as_size(call.order[call.dst_axis]);
    call.src.lowest = src.lowest;
    call.src.end = src.end;
    call.dst.lowest = dst.lowest;
    call.dst.end = dst.end;
    return {};
}

template <class In, class From, class Out, class To>
status describe_locally(const view<In, From>& src, const view<Out, To>& dst, index_t src_axis,
                        index_t dst_axis, const axes& order, local_call& call) {
    static_assert(has_strides<From> && has_strides<To>,
                  "Strides must describe a rank's part: copy a blocked layout to another first.");
    call.element_size = sizeof(Out);
    call.element_type = dtype_of<Out>;
    geometry from;
    geometry to;
    if (const status placed = place_source(src, from); !placed) return placed;
    if (const status placed = place_destination(dst, to); !placed) return placed;
    return describe_parts(from, to, src_axis, dst_axis, order, call);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
