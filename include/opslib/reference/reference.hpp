// The definition of right: one element at a time, by logical index. Shares no code with the
// planner.
#pragma once

#include <cstring>

#include <opslib/core/transfer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Zeroes each element that has an index past its axis's extent. Those before `axis` are chosen.
OPSLIB_PLANNING inline void clear_padding(const geometry& tensor, index_t element_size,
                                          std::byte* dst, std::size_t axis = 0,
                                          bool outside = false) {
    if (axis == tensor.axes.size()) {
        if (outside) std::memset(dst, 0, as_size(element_size));
        return;
    }
    for (index_t i = 0, padded = tensor.padded_extent(axis); i < padded; ++i)
        clear_padding(tensor, element_size, dst + tensor.offset(axis, i) * element_size, axis + 1,
                      outside || i >= tensor.axes[axis].extent);
}

// The index at a position in row-major order.
inline tensor_index unravel(index_t position, const shape& extents) {
    tensor_index index = extents;
    for (std::size_t axis = extents.size(); axis-- > 0; position /= extents[axis])
        index[axis] = position % extents[axis];
    return index;
}

// An element of a tensor, which moves along the axes of a window.
class element_cursor {
public:
    OPSLIB_INLINE element_cursor(const geometry& tensor, const window& view)
        : offset(tensor.offset(view.origin)), tensor_(tensor), view_(view), index_(view.origin) {}

    OPSLIB_INLINE void advance(std::size_t axis, index_t steps) {
        const window_axis& along = view_.axes[axis];
        if (along.source == no_axis) return;
        index_t& index = index_[along.source];
        offset -= tensor_.offset(along.source, index);
        index += steps * along.step;
        offset += tensor_.offset(along.source, index);
    }

    index_t offset;

private:
    const geometry& tensor_;
    const window& view_;
    tensor_index index_;
};

// The indices before `axis` are chosen, and lead to `from` and `to`, which it leaves as they were.
OPSLIB_PLANNING inline void move_elements(const transfer& call, const std::byte* src,
                                          element_cursor& from, std::byte* dst, element_cursor& to,
                                          std::size_t axis = 0) {
    const index_t size = call.element_size;
    const auto move = [&] {
        std::memcpy(dst + to.offset * size, src + from.offset * size, as_size(size));
    };
    const std::size_t rank = call.to.axes.size();
    if (rank == 0) return move();
    for (index_t i = 0, last = call.to.axes[axis].extent - 1; i <= last; ++i) {
        if (axis + 1 == rank)
            move();
        else
            move_elements(call, src, from, dst, to, axis + 1);
        from.advance(axis, i < last ? 1 : -last);
        to.advance(axis, i < last ? 1 : -last);
    }
}

// The source and the destination have no byte in common.
inline void reference_move(const transfer& call, const std::byte* src, std::byte* dst) {
    if (call.pads()) clear_padding(call.dst, call.element_size, dst);
    if (call.count == 0) return;
    element_cursor from(call.src, call.from), to(call.dst, call.to);
    move_elements(call, src, from, dst, to);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
