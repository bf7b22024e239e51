// Whether many destinations have a byte in common, in n log n steps.
#pragma once

#include <algorithm>

#include <opslib/call/checked_call.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Where an operand's element (0, 0, ...) lies. Operands in different memories cannot meet.
struct position {
    std::uintptr_t memory;
    index_t offset;
};

inline bool may_collide(const operand& first, position here, const operand& second,
                        position there) {
    return here.memory == there.memory &&
           may_collide(first.touched, second.touched, there.offset - here.offset);
}

// A destination, and the span of those of its axes that still count.
struct placed_span {
    position origin;
    index_t lowest;
    index_t end;
    std::size_t number;
};

// Sorts the spans, and compares only those that intersect. The columns of one matrix all do, so it
// first leaves out the outer axes that such a cluster has in common, and looks again.
class separation {
public:
    explicit separation(list_view<const operand> destinations) : destinations_(destinations) {}

    // `room` has an entry for each destination.
    OPSLIB_PLANNING status check(const auto& position_of, placed_span* room) {
        placed_span* last = room;
        for (std::size_t i = 0; i < destinations_.size(); ++i) {
            const footprint& bytes = destinations_[i].touched;
            if (bytes.empty()) continue;
            const position at = position_of(i);
            *last++ = {at, at.offset + bytes.lowest, at.offset + bytes.end, i};
        }
        const auto is_before = [](const placed_span& a, const placed_span& b) {
            return a.origin.memory != b.origin.memory ? a.origin.memory < b.origin.memory
                                                      : a.lowest < b.lowest;
        };
        if (!std::is_sorted(room, last, is_before)) {
            std::make_heap(room, last, is_before);  // quicker to compile than std::sort
            std::sort_heap(room, last, is_before);
        }
        return check_sorted({room, as_size(last - room)}, max_index);
    }

    // How many pairs were searched for a common byte.
    std::size_t searches = 0;

private:
    // Axes with strides above `widest` have been left out.
    OPSLIB_PLANNING status check_sorted(list_view<placed_span> spans, index_t widest) {
        for (std::size_t first = 0, last = 0; first < spans.size(); first = last) {
            index_t end = spans[first].end;
            while (++last < spans.size() && spans[last].lowest < end &&
                   spans[last].origin.memory == spans[first].origin.memory)
                end = std::max(end, spans[last].end);
            if (last - first == 1) continue;
            if (const status apart = check_cluster(spans.first(last).from(first), widest); !apart)
                return apart;
        }
        return {};
    }

    // If the outer strides are multiples of a period, and all the rest fits into one period, then
    // two destinations can meet only where the rest does.
    status check_cluster(list_view<placed_span> spans, index_t widest) {
        const index_t spread = spans.back().lowest - spans.front().lowest;
        index_t period = 0;
        index_t end = 0;
        for (const placed_span& each : spans) {
            end = std::max(end, end_within(each, spread) - spans.front().lowest);
            for (const footprint::axis& axis : destinations_[each.number].touched.axes)
                if (axis.stride > spread && axis.stride <= widest)
                    period = common_divisor(axis.stride, period);
        }
        if (end > period) return check_pairs(spans);
        for (placed_span& each : spans) each.end = end_within(each, spread);
        return check_sorted(spans, spread);
    }

    index_t end_within(const placed_span& whole, index_t widest) const {
        index_t end = whole.lowest + 1;
        for (const footprint::axis& axis : destinations_[whole.number].touched.axes)
            if (axis.stride <= widest) end += axis.stride * axis.steps;
        return end;
    }

    status check_pairs(list_view<const placed_span> spans) {
        for (auto a = spans.begin(); a != spans.end(); ++a) {
            for (auto b = a + 1; b != spans.end() && b->lowest < a->end; ++b) {
                ++searches;
                if (may_collide(destinations_[a->number], a->origin, destinations_[b->number],
                                b->origin))
                    return {errc::aliased_destination, "destinations {} and {} may overlap",
                            std::min(a->number, b->number), std::max(a->number, b->number)};
            }
        }
        return {};
    }

    list_view<const operand> destinations_;
};

// Room to sort a call's destinations in, so that running allocates nothing. A run that finds it
// taken by another allocates its own.
class sorting_room {
public:
    explicit sorting_room(std::size_t destinations) {
        if (destinations > few) spans_.append(destinations);
    }

    bool failed() const { return spans_.failed(); }

    OPSLIB_PLANNING status check_apart(list_view<const operand> destinations,
                                       const auto& position_of) const {
        separation search(destinations);
        placed_span on_stack[few];
        if (spans_.empty()) return search.check(position_of, on_stack);
        if (__atomic_exchange_n(&taken_, true, __ATOMIC_ACQUIRE)) {
            heap_list<placed_span> own;
            return own.append(spans_.size()) ? search.check(position_of, own.data()) : no_memory;
        }
        const status apart = search.check(position_of, spans_.data());
        __atomic_store_n(&taken_, false, __ATOMIC_RELEASE);
        return apart;
    }

private:
    static constexpr std::size_t few = 256;

    mutable heap_list<placed_span> spans_;
    mutable bool taken_ = false;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
