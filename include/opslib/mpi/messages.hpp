// Which elements one rank sends another, and how they are cut into messages. Both ends work this
// out alike from the same table. Nothing here communicates.
#pragma once

#include <algorithm>

#include <opslib/mpi/local_call.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A message is packed, sent and unpacked while it is in the cache.
inline constexpr index_t max_message_bytes = 256 << 10;

// A message takes at least this much of each row that it touches, on both sides.
inline constexpr index_t min_run_bytes = 512;

// Where rows of this length keep their order, packing would only add a copy to the one that MPI
// makes anyway. If that holds at both ends, only MPI's counts limit a message.
inline constexpr index_t long_row_bytes = 128;
inline constexpr index_t max_unbuffered_bytes = 1 << 30;

// Axis numbers from the smallest stride up.
struct memory_order {
    std::uint8_t axes[max_rank];
};

// What the other ranks know of a rank's source or destination.
struct announced_part {
    index_t start;  // on the split axis
    index_t extent;
    memory_order order;
    bool cut_outermost;       // so each rank's share of it is one run, but for gaps
    std::uint8_t dense_axes;  // how many of the first in `order` lie without gaps
};

struct announcement {
    announced_part src;
    announced_part dst;
    index_t ticket;
};

// `cut_axis` is the one along which the other side is split.
inline announced_part announce(const local_part& part, std::size_t cut_axis) {
    const auto weight = [&](std::size_t axis) {
        return part.extents[axis] > 1 && part.end != 0 ? magnitude(part.steps[axis]) : max_index;
    };
    announced_part made{0, part.extents[part.split_axis], {}, true, 0};
    for (std::size_t axis = 0; axis < part.extents.rank(); ++axis) {
        std::size_t place = 0;
        for (std::size_t other = 0; other < part.extents.rank(); ++other)
            place +=
                weight(other) < weight(axis) || (weight(other) == weight(axis) && other > axis);
        made.order.axes[place] = static_cast<std::uint8_t>(axis);
        if (part.extents[axis] > 1 && weight(axis) > weight(cut_axis)) made.cut_outermost = false;
    }
    // NOLINTNEXTLINE(bugprone-too-small-loop-variable): a rank is at most 32
    for (index_t run = 1; made.dense_axes < part.extents.rank(); ++made.dense_axes) {
        const std::size_t axis = made.order.axes[made.dense_axes];
        if (part.steps[axis] != run || !multiply(run, part.extents[axis])) break;
    }
    return made;
}

// How a message leaves or enters a tensor.
enum class handling {
    contiguous,  // as it lies
    described,   // as it lies, by a datatype
    buffered,    // packed or unpacked by the backend
};

// Elements that go from one rank to another: a box of the whole array.
struct parcel {
    shape start;
    shape extents;
    memory_order wire;        // the order in which they travel
    bool unbuffered = false;  // at both ends, so that it may be larger than a buffer
    int peer = 0;

    // The strides of the elements as they travel.
    opslib::strides packed_strides() const {
        opslib::strides steps(extents);
        index_t product = 1;
        for (const std::uint8_t axis : std::span(wire.axes, extents.rank())) {
            steps[axis] = product;
            product *= extents[axis];
        }
        return steps;
    }

    // For a tensor with these strides.
    handling handling_in(const opslib::strides& steps, index_t element_size) const {
        index_t row = 1;
        for (const std::uint8_t axis : std::span(wire.axes, extents.rank())) {
            if (extents[axis] != 1 && steps[axis] != row)
                return unbuffered || row * element_size >= long_row_bytes ? handling::described
                                                                          : handling::buffered;
            row *= extents[axis];
        }
        return handling::contiguous;
    }

    // The offset of the first element in a part that starts at `part_start` on its split axis.
    index_t offset_in(const local_part& part, index_t part_start) const {
        index_t offset = 0;
        for (std::size_t axis = 0; axis < start.rank(); ++axis)
            offset += (start[axis] - (axis == part.split_axis ? part_start : 0)) * part.steps[axis];
        return offset;
    }
};

// All that the holder of `from` sends the holder of `to`. The receiver reorders it, unless it can
// take the share as one run: a kernel reads a buffer in the cache faster than it reads columns in
// memory.
inline parcel share_between(const local_call& call, const announced_part& from,
                            const announced_part& to) {
    parcel share{call.src.extents, call.src.extents, to.cut_outermost ? to.order : from.order};
    for (index_t& index : share.start) index = 0;
    share.start[call.src.split_axis] = from.start;
    share.extents[call.src.split_axis] = from.extent;
    const std::size_t axis = call.dst.split_axis;
    const index_t first = std::max(share.start[axis], to.start);
    const index_t end = axis == call.src.split_axis
                            ? std::min(from.start + from.extent, to.start + to.extent)
                            : to.start + to.extent;
    share.start[axis] = first;
    share.extents[axis] = std::max<index_t>(end - first, 0);
    return share;
}

// Whether a share has long rows in common at both ends.
inline bool has_long_rows(const local_call& call, const parcel& share, const announced_part& from,
                          const announced_part& to) {
    index_t row_bytes = call.element_size;
    for (std::size_t i = 0; i < std::min(from.dense_axes, to.dense_axes); ++i) {
        const std::size_t axis = from.order.axes[i];
        if (axis != to.order.axes[i]) break;
        row_bytes *= share.extents[axis];
        if (axis == call.src.split_axis || axis == call.dst.split_axis) break;
    }
    return row_bytes >= long_row_bytes;
}

constexpr index_t max_message_count(index_t element_size, bool unbuffered = false) {
    return std::max<index_t>((unbuffered ? max_unbuffered_bytes : max_message_bytes) / element_size,
                             1);
}

// The extents of the messages of a share that is not empty.
inline shape message_extents(const parcel& share, const memory_order& from, const memory_order& to,
                             index_t element_size) {
    const index_t most = max_message_count(element_size, share.unbuffered);
    if (share.extents.count() <= most) return share.extents;
    shape box = share.extents;
    for (index_t& extent : box) extent = 1;
    const auto lengthen_runs = [&](const memory_order& order, index_t wanted) {
        for (const std::uint8_t axis : std::span(order.axes, box.rank())) {
            const index_t room = most / (box.count() / box[axis]);
            box[axis] = std::max(box[axis], std::min({share.extents[axis], wanted, room}));
            if (box[axis] < share.extents[axis]) return;
            wanted = divide_up(wanted, box[axis]);
        }
    };
    lengthen_runs(from, divide_up(min_run_bytes, element_size));
    lengthen_runs(to, divide_up(min_run_bytes, element_size));
    lengthen_runs(share.wire, most);
    return box;
}

// The messages that a rank sends, or those that it receives. At step s each rank sends to the one
// s after it, so all ranks' messages fall into one order, and the first of them can always move.
class message_sequence {
public:
    enum direction { outgoing, incoming };

    message_sequence(const local_call& call, std::span<const announcement> ranks, int rank,
                     direction way)
        : call_(call), ranks_(ranks), rank_(rank), way_(way) {}

    // False after the last.
    bool next(parcel& message) {
        while (sent_ == count_)
            if (!next_share()) return false;
        message = share_;
        index_t number = sent_++;
        for (const std::uint8_t axis : std::span(share_.wire.axes, box_.rank())) {
            const index_t boxes = divide_up(share_.extents[axis], box_[axis]);
            const index_t skipped = number % boxes * box_[axis];
            number /= boxes;
            message.start[axis] += skipped;
            message.extents[axis] = std::min(box_[axis], share_.extents[axis] - skipped);
        }
        message.peer = static_cast<int>(peer_);
        return true;
    }

private:
    bool next_share() {
        const index_t size = as_index(ranks_.size());
        if (step_ + 1 == size) return false;
        ++step_;
        peer_ = (way_ == outgoing ? rank_ + step_ : rank_ + size - step_) % size;
        const announced_part& from = ranks_[as_size(way_ == outgoing ? rank_ : peer_)].src;
        const announced_part& to = ranks_[as_size(way_ == outgoing ? peer_ : rank_)].dst;
        share_ = share_between(call_, from, to);
        sent_ = count_ = 0;
        if (share_.extents.count() == 0) return true;
        share_.unbuffered = has_long_rows(call_, share_, from, to);
        box_ = message_extents(share_, from.order, to.order, call_.element_size);
        count_ = 1;
        for (std::size_t axis = 0; axis < box_.rank(); ++axis)
            count_ *= divide_up(share_.extents[axis], box_[axis]);
        return true;
    }

    const local_call& call_;
    std::span<const announcement> ranks_;
    index_t rank_;
    direction way_;
    index_t step_ = 0;
    index_t peer_ = 0;
    parcel share_{};
    shape box_;
    index_t sent_ = 0;
    index_t count_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
