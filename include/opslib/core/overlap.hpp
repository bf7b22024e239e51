// Whether a call's source and destination meet, and the detour that makes that harmless.
#pragma once

#include <algorithm>

#include <opslib/core/transfer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// In these functions `distance` is the destination's address less the source's, in bytes.

// The distances at which the two tensors' spans of bytes intersect.
struct danger_zone {
    index_t after = 0;
    index_t before = 0;

    constexpr danger_zone() = default;
    // Each tensor has the offsets `lowest` and `end`, in elements.
    template <class Tensor>
    constexpr danger_zone(const Tensor& src, index_t src_size, const Tensor& dst, index_t dst_size)
        : after(src.lowest * src_size - dst.end * dst_size),
          before(src.end * src_size - dst.lowest * dst_size) {}
    constexpr explicit danger_zone(const transfer& call)
        : danger_zone(call.src, call.element_size, call.dst, call.element_size) {}

    constexpr bool holds(index_t distance) const { return distance > after && distance < before; }
};

// Searches for an element of each window that the other touches. Axes of equal stride become one
// term, so windows of one array take a few steps per axis. Other cases can exhaust the budget,
// and then count as a collision.
class collision_search {
public:
    constexpr explicit collision_search(const transfer& call) : element_size_(call.element_size) {
        add_window(call.src, call.from, 1);
        add_window(call.dst, call.to, -1);
    }

    constexpr bool collides(index_t distance) { return reaches(distance - lowest_, 0, span_); }

private:
    struct term {
        index_t stride;
        index_t steps;
    };

    OPSLIB_PLANNING constexpr void add_window(const geometry& tensor, const window& view,
                                              index_t sign) {
        lowest_ += sign * tensor.offset(view.origin) * element_size_;
        for (const window_axis& axis : view.axes) {
            const index_t stride = sign * stride_of(tensor, axis) * element_size_;
            if (axis.extent == 1 || stride == 0) continue;
            if (stride < 0) lowest_ += stride * (axis.extent - 1);
            add_term({magnitude(stride), axis.extent - 1});
        }
    }

    // Keeps the terms sorted from the largest stride down.
    constexpr void add_term(term added) {
        span_ += added.stride * added.steps;
        for (term& known : terms_) {
            if (known.stride == added.stride) {
                known.steps += added.steps;
                return;
            }
            if (known.stride < added.stride) std::swap(known, added);
        }
        terms_.push_back(added);
    }

    // Whether the terms from `first` on, which span `span`, sum to within an element of `target`.
    OPSLIB_PLANNING constexpr bool reaches(index_t target, std::size_t first, index_t span) {
        const index_t slack = element_size_ - 1;
        if (target < -slack || target > span + slack) return false;
        if (first == terms_.size() || --budget_ < 0) return true;
        const auto [stride, steps] = terms_[first];
        const index_t rest = span - stride * steps;
        const index_t most = std::min(steps, (target + slack) / stride);
        for (index_t n = divide_up(std::max<index_t>(target - slack - rest, 0), stride); n <= most;
             ++n)
            if (reaches(target - n * stride, first + 1, rest)) return true;
        return false;
    }

    inline_list<term, 2 * max_rank> terms_;
    index_t element_size_;
    index_t lowest_ = 0;
    index_t span_ = 0;
    int budget_ = 1 << 14;
};

// False only if no byte that the call reads is also written. The call must not be empty.
constexpr bool may_collide(const transfer& call, index_t distance) {
    return danger_zone(call).holds(distance) &&
           (call.has_blocks() || collision_search(call).collides(distance));
}

// The same call in two steps, through a dense buffer of `count` elements.
struct detour {
    transfer in;
    transfer out;

    OPSLIB_PLANNING constexpr explicit detour(const transfer& call) : in(call), out(call) {
        const shape extents = call.from.extents();
        in.dst = {};
        set_extents(extents, in.dst);
        in.to.cover(extents);
        out.src = in.dst;
        out.from = in.to;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
