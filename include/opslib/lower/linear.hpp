// From a transfer to nests. Tensors without blocks give one nest. A blocked axis is cut into
// pieces on which both offsets are linear, and each combination of pieces is a nest.
#pragma once

#include <algorithm>

#include <opslib/core/callback.hpp>
#include <opslib/core/transfer.hpp>
#include <opslib/lower/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The one nest of a transfer without blocks, not yet simplified.
OPSLIB_PLANNING constexpr void lower_strided(const transfer& call, nest& work) {
    const index_t size = call.element_size;
    work.element = size;
    work.src_offset = call.src.offset(call.from.origin) * size;
    work.dst_offset = call.dst.offset(call.to.origin) * size;
    for (std::size_t axis = call.to.axes.size(); axis-- > 0;)
        if (call.to.axes[axis].extent > 1)
            work.loops.push_back({call.to.axes[axis].extent,
                                  stride_of(call.src, call.from.axes[axis]) * size,
                                  stride_of(call.dst, call.to.axes[axis]) * size});
}

// One axis of a window, on its tensor.
class axis_walk {
public:
    constexpr axis_walk(const geometry& tensor, const window& view, std::size_t position)
        : tensor_(tensor),
          axis_(view.axes[position].source),
          start_(axis_ == no_axis ? 0 : view.origin[axis_]),
          step_(view.axes[position].step) {}

    // In elements, from index `from` of the window to index `to`.
    constexpr index_t distance(index_t from, index_t to) const {
        return axis_ == no_axis ? 0
                                : tensor_.offset(axis_, at(to)) - tensor_.offset(axis_, at(from));
    }

    // The largest block, in indices of the tensor, whose edge lies within a range; 1 if none does.
    // Within the range, a shift by a multiple of it shifts all offsets alike.
    constexpr index_t crossed_block(index_t first, index_t count) const {
        index_t crossed = 1;
        index_t extent = 1;
        for (const block& b : tensor_.blocks) {
            if (b.axis != axis_) continue;
            extent *= b.size;
            if (at(first) / extent != at(first + count - 1) / extent) crossed = extent;
        }
        return crossed;
    }

    // After how many indices of the window the position within a block repeats.
    constexpr index_t period(index_t block_extent) const {
        return block_extent / common_divisor(block_extent, step_);
    }

    // How many indices from `first` on stay within its block.
    constexpr index_t left_in_block(index_t first, index_t block_extent) const {
        const index_t position = at(first) % block_extent;
        return (step_ > 0 ? block_extent - 1 - position : position) / magnitude(step_) + 1;
    }

    // How many of the window's axes from `first` on move through the same blocks as this one.
    constexpr std::size_t axes_in_blocks(const window& view, std::size_t first) const {
        std::size_t count = 0;
        for (std::size_t i = first; axis_ != no_axis && i < view.axes.size(); ++i)
            count += view.axes[i].source == axis_ && view.axes[i].extent > 1;
        return count != 0 && whole_block() > 1 ? count : 0;
    }
    constexpr index_t whole_block() const { return tensor_.block_extent(axis_); }

    constexpr bool starts_block(index_t first, index_t block_extent) const {
        const index_t position = at(first) % block_extent;
        return (step_ > 0 ? position : block_extent - 1 - position) < magnitude(step_);
    }

private:
    constexpr index_t at(index_t index) const { return start_ + index * step_; }

    const geometry& tensor_;
    std::size_t axis_;
    index_t start_;
    index_t step_;
};

using nest_sink = callback<bool(nest&)>;

// Visits the nests depth first, so that none has to be stored.
class blocked_lowering {
public:
    blocked_lowering(const transfer& call, nest_sink emit)
        : call_(call), emit_(emit), from_(call.from), to_(call.to) {
        open_.element = call.element_size;
    }

    OPSLIB_PLANNING bool run() {
        if (call_.pads() && call_.count == call_.dst.count) choose_fused_padding();
        if (call_.count != 0 && !lower_windows()) return false;
        to_.cover(call_.dst.extents());
        return !call_.pads() || lower_padding();
    }

private:
    // The zeros that complete the innermost block go with its elements, if those are one piece.
    void choose_fused_padding() {
        const block& inner = call_.dst.blocks[0];
        const index_t extent = call_.dst.axes[inner.axis].extent;
        const index_t used = extent % inner.size;
        const axis_walk src(call_.src, from_, inner.axis);
        if (used != 0 && src.crossed_block(extent - used, used) == 1 &&
            src.axes_in_blocks(from_, 0) < 2) {
            fused_axis_ = inner.axis;
            fused_count_ = used;
        }
    }

    OPSLIB_PLANNING bool lower_windows() {
        open_.src_offset = open_.writes_zeros ? 0 : call_.src.offset(from_.origin) * open_.element;
        open_.dst_offset = call_.dst.offset(to_.origin) * open_.element;
        return lower_axis(0);
    }

    // Each axis clears its own padding, across the padding of the axes that came before it.
    OPSLIB_PLANNING bool lower_padding() {
        const std::size_t rank = to_.axes.size();
        const std::size_t fused = fused_axis_;
        fused_axis_ = no_axis;
        open_.writes_zeros = true;
        from_.axes = to_.axes;
        for (window_axis& axis : from_.axes) axis.source = no_axis;
        for (std::size_t turn = 0; turn < rank; ++turn) {
            const std::size_t axis = fused == no_axis ? turn : (fused + turn) % rank;
            const index_t extent = call_.dst.axes[axis].extent;
            const index_t padded = call_.dst.padded_extent(axis);
            to_.origin[axis] = axis == fused ? round_up(extent, call_.dst.blocks[0].size) : extent;
            to_.axes[axis].extent = padded - to_.origin[axis];
            if (to_.axes[axis].extent > 0 && !lower_windows()) return false;
            to_.origin[axis] = 0;
            to_.axes[axis].extent = padded;
        }
        return true;
    }

    OPSLIB_PLANNING bool lower_axis(std::size_t axis) {
        if (axis == to_.axes.size()) {
            nest work = open_;
            simplify(work);
            return emit_(work);
        }
        const index_t extent = to_.axes[axis].extent;
        if (axis != fused_axis_) return cut(axis, 0, extent);
        if (!cut(axis, 0, extent - fused_count_)) return false;
        open_.run = fused_count_ * open_.element;
        open_.padding = call_.dst.blocks[0].size * open_.element - open_.run;
        const bool going = cut(axis, extent - fused_count_, fused_count_);
        open_.run = open_.padding = 0;
        return going;
    }

    // Covers a range of one axis: up to a block's edge, then whole periods, then what is left.
    OPSLIB_PLANNING bool cut(std::size_t axis, index_t first, index_t count) {
        const axis_walk src(call_.src, from_, axis);
        const axis_walk dst(call_.dst, to_, axis);
        // Where a later axis goes on from this one's index, each place in a block is a case apart.
        const bool singly = src.axes_in_blocks(from_, axis + 1) != 0;
        while (count > 0) {
            const index_t src_block =
                singly && count > 1 ? src.whole_block() : src.crossed_block(first, count);
            const index_t dst_block = dst.crossed_block(first, count);
            const index_t src_period = src.period(src_block);
            const index_t dst_period = dst.period(dst_block);
            const index_t period = src_period / common_divisor(src_period, dst_period) * dst_period;
            const axis_walk& coarser = src_block > dst_block ? src : dst;
            const index_t coarsest = std::max(src_block, dst_block);
            index_t taken = 0;
            if (period == 1 ||
                (count >= 2 * period && (singly || coarser.starts_block(first, coarsest)))) {
                taken = round_down(count, period);
                if (!repeat(axis, first, period, count / period)) return false;
            } else {
                taken = singly ? 1 : coarser.left_in_block(first, coarsest);
                if (!cut(axis, first, taken)) return false;
            }
            first += taken;
            count -= taken;
        }
        return true;
    }

    // Adds a loop over `times` periods, and goes on inside the first of them.
    OPSLIB_PLANNING bool repeat(std::size_t axis, index_t first, index_t period, index_t times) {
        const axis_walk src(call_.src, from_, axis);
        const axis_walk dst(call_.dst, to_, axis);
        const index_t size = open_.element;
        const std::size_t depth = open_.loops.size();
        if (times > 1)
            open_.loops.push_back({times, src.distance(first, first + period) * size,
                                   dst.distance(first, first + period) * size});
        bool going = false;
        if (period > 1) {
            going = cut(axis, first, period);
        } else {
            const index_t src_shift = src.distance(0, first) * size;
            const index_t dst_shift = dst.distance(0, first) * size;
            open_.src_offset += src_shift;
            open_.dst_offset += dst_shift;
            move_origin(from_, from_.axes[axis], first);
            going = lower_axis(axis + 1);
            move_origin(from_, from_.axes[axis], -first);
            open_.src_offset -= src_shift;
            open_.dst_offset -= dst_shift;
        }
        resize(open_.loops, depth);
        return going;
    }

    const transfer& call_;
    nest_sink emit_;
    window from_;
    window to_;
    nest open_;
    std::size_t fused_axis_ = no_axis;
    index_t fused_count_ = 0;
};

// Calls `emit(nest&)` for each simplified nest, until it returns false. Returns whether all were
// emitted. The nests write disjoint bytes, so they can run in any order or at once.
OPSLIB_PLANNING inline bool lower(const transfer& call, nest_sink emit) {
    if (call.has_blocks()) return blocked_lowering(call, emit).run();
    if (call.count == 0) return true;
    nest work;
    lower_strided(call, work);
    simplify(work);
    return emit(work);
}

// The transfer that writes only a tensor's padding.
inline transfer padding_of(const geometry& tensor, index_t element_size) {
    transfer call;
    call.element_size = element_size;
    call.dst = tensor;
    return call;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
