// Whether two tensors have a byte in common. `distance` is always the second's address less the
// first's, in bytes.
#pragma once

#include <algorithm>

#include <opslib/core/list_view.hpp>
#include <opslib/core/transfer.hpp>

namespace opslib::detail {

// The distances at which the two tensors' spans of bytes intersect.
struct danger_zone {
    index_t after = 0;
    index_t before = 0;

    OPSLIB_INLINE constexpr danger_zone() = default;
    // Each tensor has the offsets `lowest` and `end`, in elements.
    template <class Tensor>
    OPSLIB_INLINE constexpr danger_zone(const Tensor& src, index_t src_size, const Tensor& dst,
                                        index_t dst_size)
        : after(src.lowest * src_size - dst.end * dst_size),
          before(src.end * src_size - dst.lowest * dst_size) {}
    OPSLIB_INLINE constexpr explicit danger_zone(const transfer& call)
        : danger_zone(call.src, call.element_size, call.dst, call.element_size) {}

    OPSLIB_INLINE constexpr bool holds(index_t distance) const {
        return distance > after && distance < before;
    }
};

inline namespace OPSLIB_ISA {

// The bytes of a window: `lowest`, plus up to `steps` of each `stride`. All count bytes.
struct footprint {
    struct axis {
        index_t stride;
        index_t steps;
    };
    using axis_list = inline_list<axis, max_rank + 1>;

    index_t lowest = 0;
    index_t end = 0;
    list_view<const axis> axes;

    footprint() = default;

    // Of a window that is not empty; with blocks, of the whole tensor. `room` must outlive this.
    OPSLIB_PLANNING footprint(const geometry& tensor, const window& view, index_t element_size,
                              axis_list& room) {
        const bool strided = tensor.blocks.empty();
        lowest = (strided ? tensor.offset(view.origin) : 0) * element_size;
        end = lowest + (strided ? 1 : tensor.end) * element_size;
        room.push_back({1, end - lowest - 1});
        for (const window_axis& along : view.axes) {
            if (!strided || along.extent == 1) continue;
            const index_t stride = stride_of(tensor, along) * element_size;
            (stride < 0 ? lowest : end) += stride * (along.extent - 1);
            if (stride != 0) room.push_back({magnitude(stride), along.extent - 1});
        }
        axes = {room.data(), room.size()};
    }

    bool empty() const { return lowest == end; }
};

// Searches for a byte of both footprints. Axes of equal stride become one, so windows of one array
// take a few steps per axis. Other cases can exhaust the budget, and then count as a collision.
class collision_search {
public:
    OPSLIB_PLANNING collision_search(const footprint& first, const footprint& second) {
        for (const footprint::axis& added : first.axes) add(added);
        for (const footprint::axis& added : second.axes) add(added);
    }

    // Whether steps along the axes from `first` on, which span `span`, sum to `target`.
    OPSLIB_PLANNING bool reaches(index_t target, std::size_t first, index_t span) {
        if (first == count_ || --budget_ < 0) return true;
        const auto [stride, steps] = axes_[first];
        const index_t rest = span - stride * steps;
        const index_t most = std::min(steps, target / stride);
        for (index_t n = divide_up(std::max<index_t>(target - rest, 0), stride); n <= most; ++n)
            if (reaches(target - n * stride, first + 1, rest)) return true;
        return false;
    }

private:
    // Keeps the axes sorted from the largest stride down.
    void add(footprint::axis added) {
        for (footprint::axis& known : list_view(axes_, count_)) {
            if (known.stride == added.stride) {
                known.steps += added.steps;
                return;
            }
            if (known.stride < added.stride) std::swap(known, added);
        }
        axes_[count_++] = added;
    }

    footprint::axis axes_[2 * max_rank + 1];
    std::size_t count_ = 0;
    int budget_ = 1 << 14;
};

// False only if the two have no byte in common.
inline bool may_collide(const footprint& first, const footprint& second, index_t distance) {
    const danger_zone zone(first, 1, second, 1);
    if (first.empty() || second.empty() || !zone.holds(distance)) return false;
    // Up from the first's lowest byte, and down from the second's highest.
    return collision_search(first, second)
        .reaches(distance - zone.after - 1, 0, zone.before - zone.after - 2);
}

// Between what a transfer that is not empty reads and what it writes.
inline bool may_collide(const transfer& call, index_t distance) {
    footprint::axis_list read, written;
    return danger_zone(call).holds(distance) &&
           may_collide({call.src, call.from, call.element_size, read},
                       {call.dst, call.to, call.element_size, written}, distance);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
