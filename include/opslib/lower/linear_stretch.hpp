// Where a term of an index map is linear.
#pragma once

#include <numeric>

#include <opslib/lower/box.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Towards zero, by a positive number. Some processors take a hundred cycles to divide 64 bits.
OPSLIB_PLANNING inline index_t divided(index_t number, index_t divisor) {
    if (divisor == 1) return number;
    if (number < divisor && number > -divisor) return 0;
    if (as_size(number | divisor) >> 32 != 0) return number / divisor;
    return static_cast<std::uint32_t>(number) / static_cast<std::uint32_t>(divisor);
}

// A term on the stretch of its argument where a box starts: its argument has `room_below` and
// `room_above` there, and each step of a loop uses some of that up.
class linear_stretch {
public:
    OPSLIB_INLINE linear_stretch(const term& rule, index_t argument) : rule_(rule) {
        if (rule.kind == term_kind::quotient) {
            value = divided(argument, rule.bound);
            if (value * rule.bound > argument) --value;
            room_below = argument - value * rule.bound;
            room_above = rule.bound - 1 - room_below;
        } else if (argument < 0) {
            room_above = -1 - argument;
            value = -argument;
        } else if (rule.kind == term_kind::guard && argument >= rule.bound) {
            room_below = argument - rule.bound;
            value = 1;
        } else {
            room_below = argument;
            if (rule.kind == term_kind::guard) room_above = rule.bound - 1 - argument;
        }
    }

    OPSLIB_INLINE index_t drift(index_t stride) const {
        return rule_.kind == term_kind::quotient ? stride - slope(stride) * rule_.bound : stride;
    }
    // The term's stride in a loop in which its argument has `stride`.
    OPSLIB_INLINE index_t slope(index_t stride) const {
        if (rule_.kind == term_kind::quotient) return divided(stride, rule_.bound);
        return value == 0 ? 0 : -stride;
    }
    // How many indices of such a loop, from here on, stay in the stretch.
    OPSLIB_INLINE index_t steps_within(index_t stride) const {
        const index_t pace = drift(stride);
        if (pace == 0) return max_index;
        const index_t room = pace < 0 ? room_below : room_above;
        return std::min(divided(room, magnitude(pace)), max_index - 1) + 1;
    }
    // After how many steps of a loop a quotient is at the same place in a stretch.
    index_t period(index_t stride) const {
        if (rule_.kind != term_kind::quotient) return max_index;
        return stride == 0 ? 1 : divided(rule_.bound, std::gcd(rule_.bound, stride));
    }

    index_t value = 0;  // for a guard, nonzero outside
    index_t room_below = max_index;
    index_t room_above = max_index;

private:
    const term& rule_;
};

struct crossing {
    std::size_t steepest;  // the loop that drifts most
    index_t fitting;       // how many of its indices stay in the stretch; 1 if none does
    bool at_start;         // no cut would align the box better with the stretches
};

inline crossing first_crossing(const box& part, std::size_t t, linear_stretch here) {
    const auto drift = [&](std::size_t i) { return here.drift(part.loops[i].stride[t]); };
    std::size_t steepest = 0;
    for (std::size_t i = 0; i < part.loops.size(); ++i)
        if (magnitude(drift(i)) > magnitude(drift(steepest))) steepest = i;
    for (std::size_t i = 0; i < part.loops.size(); ++i)
        if (i != steepest)
            (drift(i) < 0 ? here.room_below : here.room_above) -=
                magnitude(drift(i)) * (part.loops[i].extent - 1);
    if (here.room_below < 0 || here.room_above < 0) return {steepest, 1, true};
    const index_t pace = magnitude(drift(steepest));
    if (pace == 0) return {steepest, max_index, true};
    if (drift(steepest) < 0) std::swap(here.room_below, here.room_above);
    return {steepest, std::min(divided(here.room_above, pace), max_index - 1) + 1,
            here.room_below < pace};
}

inline bool is_linear_on(const box& part, std::size_t t, const linear_stretch& here) {
    if (part.loops.empty()) return true;
    const crossing found = first_crossing(part, t, here);
    return found.fitting >= part.loops[found.steepest].extent;
}

// Puts a term that is linear on a box into the columns that depend on it.
inline void substitute(const index_map& map, std::size_t t, const linear_stretch& here, box& part) {
    index_t slopes[max_loops];
    index_t any = here.value;  // 0 inside a pad
    for (std::size_t i = 0; i < part.loops.size(); ++i)
        any |= slopes[i] = here.slope(part.loops[i].stride[t]);
    for (std::size_t c = t + 1; any != 0 && c < part.columns; ++c) {
        const index_t weight = map.weight(t, c);
        if (weight == 0) continue;
        part.origin[c] = add_product(part.origin[c], weight, here.value);
        for (std::size_t i = 0; i < part.loops.size(); ++i)
            part.loops[i].stride[c] = add_product(part.loops[i].stride[c], weight, slopes[i]);
    }
    part.clear_column(t);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
