// Whether the arguments of all ranks describe one array. Every rank reaches the same status.
#pragma once

#include <opslib/mpi/agreement.hpp>
#include <opslib/mpi/messages.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Collective. Compares all but the extents of the split axes.
inline status check_same_arguments(const mpi_group& group, const local_call& call) {
    enum : std::size_t {
        size,
        type,
        rank,
        src_axis,
        dst_axis,
        order,
        src_extents = order + max_rank,
        dst_extents = src_extents + max_rank,
        count = dst_extents + max_rank,
    };
    rank_extremes<count> all;
    all.offer(size, call.element_size);
    all.offer(type, static_cast<index_t>(call.element_type));
    all.offer(rank, as_index(call.order.size()));
    all.offer(src_axis, as_index(call.src.split_axis));
    all.offer(dst_axis, as_index(call.dst_axis));
    for (std::size_t axis = 0; axis < call.order.size(); ++axis) {
        all.offer(order + axis, call.order[axis]);
        all.offer(src_extents + axis, axis == call.src.split_axis ? 0 : call.src.extents[axis]);
        all.offer(dst_extents + axis,
                  axis == call.dst_axis ? 0 : call.dst.extents[call.order[axis]]);
    }
    if (const status reduced = all.reduce(group); !reduced) return reduced;

    constexpr const char* scalars[] = {"the element size", "", "the number of axes", "src_axis",
                                       "dst_axis"};
    for (std::size_t i = 0; i < order; ++i) {
        if (!all.differs(i)) continue;
        if (i == type) return {errc::invalid_argument, "the ranks disagree on the element type"};
        return with_text(status(errc::invalid_argument, "the ranks disagree on {text}: {} and {}",
                                all.least(i), all.most(i)),
                         scalars[i]);
    }
    for (const std::size_t list : {order, src_extents, dst_extents})
        for (std::size_t axis = 0; axis < call.order.size(); ++axis)
            if (all.differs(list + axis))
                return with_text(
                    status(list == order ? errc::invalid_argument : errc::shape_mismatch,
                           "the ranks disagree on {text} at axis {}: {} and {}", axis,
                           all.least(list + axis), all.most(list + axis)),
                    list == order         ? "the order"
                    : list == src_extents ? "the source's shape"
                                          : "the destination's shape");
    return {};
}

// Lays the parts end to end in the order of their ranks, and compares the two whole arrays.
inline status line_up_parts(const local_call& call, std::span<announcement> ranks) {
    shape src = call.src.extents;
    shape dst = call.dst.extents;
    index_t& src_total = src[call.src.split_axis] = 0;
    index_t& dst_total = dst[call.dst.split_axis] = 0;
    for (announcement& rank : ranks) {
        rank.src.start = src_total;
        rank.dst.start = dst_total;
        if (!add(src_total, rank.src.extent) || !add(dst_total, rank.dst.extent))
            return {errc::overflow, "the extents of a split axis add up to more than {}",
                    max_index};
    }
    for (std::size_t axis = 0; axis < call.order.size(); ++axis)
        if (const index_t from = call.order[axis]; src[from] != dst[from])
            return {errc::shape_mismatch,
                    "over all ranks, axis {} of the source has extent {}, but axis {} of the "
                    "destination has {}",
                    from,
                    src[from],
                    axis,
                    dst[from]};
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
