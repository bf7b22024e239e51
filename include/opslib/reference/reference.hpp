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

// How many elements index `i` of a window's axis lies past its index 0.
class axis_offsets {
public:
    OPSLIB_INLINE axis_offsets(const geometry& tensor, const window& view, std::size_t axis)
        : tensor_(tensor), along_(view.axes[axis]) {
        if (along_.source == no_axis) return;
        first_ = view.origin[along_.source];
        base_ = tensor.offset(along_.source, first_);
    }

    OPSLIB_INLINE index_t operator[](index_t i) const {
        if (along_.source == no_axis) return 0;
        return tensor_.offset(along_.source, first_ + i * along_.step) - base_;
    }

private:
    const geometry& tensor_;
    window_axis along_;
    index_t first_ = 0;
    index_t base_ = 0;
};

// The indices before `axis` are chosen, and lead to the offsets `from` and `to`.
OPSLIB_PLANNING inline void move_elements(const transfer& call, const std::byte* src, index_t from,
                                          std::byte* dst, index_t to, std::size_t axis = 0) {
    const index_t size = call.element_size;
    const auto move = [=](index_t read, index_t written) {
        std::memcpy(dst + written * size, src + read * size, as_size(size));
    };
    const std::size_t rank = call.to.axes.size();
    if (rank == 0) return move(from, to);
    const axis_offsets read(call.src, call.from, axis), written(call.dst, call.to, axis);
    for (index_t i = 0, extent = call.to.axes[axis].extent; i < extent; ++i) {
        if (axis + 1 == rank)
            move(from + read[i], to + written[i]);
        else
            move_elements(call, src, from + read[i], dst, to + written[i], axis + 1);
    }
}

// The source and the destination have no byte in common.
inline void reference_move(const transfer& call, const std::byte* src, std::byte* dst) {
    if (call.pads()) clear_padding(call.dst, call.element_size, dst);
    if (call.count == 0) return;
    move_elements(call, src, call.src.offset(call.from.origin), dst,
                  call.dst.offset(call.to.origin));
}

}  // namespace opslib::detail::inline OPSLIB_ISA
