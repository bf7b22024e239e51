// The definition of right: one element at a time, by logical index. Shares no code with the
// planner.
#pragma once

#include <cstddef>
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

class reference_mover {
public:
    reference_mover(const transfer& call, const std::byte* src, std::byte* dst)
        : call_(call),
          src_(src),
          dst_(dst),
          read_at_(call.from.origin),
          write_at_(call.to.origin) {}

    // The source and the destination have no byte in common.
    void run() {
        if (call_.pads()) clear_padding(call_.dst, call_.element_size, dst_);
        if (call_.count != 0) visit(0);
    }

private:
    OPSLIB_PLANNING void visit(std::size_t axis) {
        if (axis == call_.to.axes.size()) {
            std::memcpy(dst_ + byte_offset(call_.dst, write_at_),
                        src_ + byte_offset(call_.src, read_at_), as_size(call_.element_size));
            return;
        }
        for (index_t i = 0; i < call_.to.axes[axis].extent; ++i) {
            set_index(call_.from, axis, i, read_at_);
            set_index(call_.to, axis, i, write_at_);
            visit(axis + 1);
        }
    }

    static void set_index(const window& view, std::size_t axis, index_t i, tensor_index& index) {
        const window_axis& along = view.axes[axis];
        if (along.source != no_axis)
            index[along.source] = view.origin[along.source] + i * along.step;
    }

    index_t byte_offset(const geometry& tensor, const tensor_index& index) const {
        return tensor.offset(index) * call_.element_size;
    }

    const transfer& call_;
    const std::byte* src_;
    std::byte* dst_;
    tensor_index read_at_;
    tensor_index write_at_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
