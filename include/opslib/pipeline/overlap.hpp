// Whether the tensors of a bundle meet, and the detour that makes that harmless.
// `distance` is the second tensor's address less the first's, in bytes.
#pragma once

#include <algorithm>

#include <opslib/core/overlap.hpp>
#include <opslib/pipeline/pipeline.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The elements that a part reads or writes.
struct footprint {
    const geometry& tensor;
    const window& view;
    index_t element_size;
    bool empty;
};

inline footprint read_by(const pipeline& call) {
    return {call.src, call.from, call.element_size, !call.reads_source()};
}

inline footprint written_by(const pipeline& call) {
    const bool pads = call.clears_padding && call.dst.count != 0;
    return {call.dst, call.to, call.output_size,
            call.count == 0 && !(pads && !call.dst.blocks.empty())};
}

inline bool spans_meet(const footprint& first, const footprint& second, index_t distance) {
    return danger_zone(first.tensor, first.element_size, second.tensor, second.element_size)
        .holds(distance);
}

// False only if the two have no byte in common.
inline bool may_collide(const footprint& first, const footprint& second, index_t distance) {
    if (first.empty || second.empty || !spans_meet(first, second, distance)) return false;
    transfer both;
    both.element_size = first.element_size;
    both.src = first.tensor;
    both.from = first.view;
    both.dst = second.tensor;
    both.to = second.view;
    return first.element_size != second.element_size || may_collide(both, distance);
}

// Whether any part may write what any part reads. `distance(source, destination)` takes the numbers
// of the tensors, and gives `max_index` for those that cannot meet.
template <class Distance>
bool may_collide(const bundle& whole, Distance distance) {
    // One side is a single tensor. A part's own tensor that misses it meets no other part either.
    const bool joins = whole.destinations == 1;
    for (std::size_t part = 0; part < whole.parts.size(); ++part) {
        const pipeline& own = whole.parts[part];
        const index_t apart = distance(whole.source_of(part), whole.destination_of(part));
        if (!spans_meet(read_by(own), written_by(own), apart)) continue;
        for (const pipeline& other : whole.parts)
            if (may_collide(read_by(joins ? own : other), written_by(joins ? other : own), apart))
                return true;
    }
    return false;
}

// The bytes from the lowest to the highest of several tensors, as distances from one address.
class hull {
public:
    // Takes in a tensor that lies at `distance`, and tells whether it was all outside.
    bool extend(const footprint& added, index_t distance) {
        if (distance == max_index) return false;
        const index_t lowest = distance + added.tensor.lowest * added.element_size;
        const index_t end = distance + added.tensor.end * added.element_size;
        const bool outside = lowest >= end_ || end <= lowest_;
        lowest_ = std::min(lowest_, lowest);
        end_ = std::max(end_, end);
        return outside;
    }

private:
    index_t lowest_ = max_index;
    index_t end_ = -max_index;
};

// Refuses destinations that may share an element. `distance` takes the numbers of two of them.
// Only one that lies among those before it is compared with each of them.
template <class Distance>
status check_destinations_apart(const bundle& whole, Distance distance) {
    hull earlier;
    for (std::size_t second = 0; second < whole.destinations; ++second) {
        const footprint later = written_by(whole.parts[second]);
        if (later.empty || earlier.extend(later, distance(0, second))) continue;
        for (std::size_t first = 0; first < second; ++first)
            if (may_collide(written_by(whole.parts[first]), later, distance(first, second)))
                return {errc::aliased_destination, "destinations {} and {} may overlap", first,
                        second};
    }
    return {};
}

// Makes a part read a dense copy of its window of the source, and gives the transfer that makes
// the copy. What the window repeats is copied once: later steps may take little of a huge window.
inline transfer read_from_copy(pipeline& call) {
    transfer distinct = call;
    const auto repeats = [&](const window_axis& axis) {
        return axis.extent > 1 &&
               (axis.source == no_axis ||
                (distinct.src.blocks.empty() && distinct.src.axes[axis.source].stride == 0));
    };
    for (window_axis& axis : distinct.from.axes)
        if (repeats(axis)) axis.extent = 1;
    detour steps(distinct);
    for (std::size_t i = 0; i < distinct.from.axes.size(); ++i)
        if (const window_axis& axis = call.from.axes[i]; repeats(axis))
            steps.out.from.axes[i] = {axis.extent, 1, no_axis};
    steps.in.count = call.reads_source() ? steps.in.dst.count : 0;
    steps.in.clears_padding = true;
    static_cast<transfer&>(call) = steps.out;
    return steps.in;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
