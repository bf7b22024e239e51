// From the conversions of a pipeline to the fewest passes that give the same bits.
#pragma once

#include <opslib/call/pipeline.hpp>
#include <opslib/core/callback.hpp>
#include <opslib/cpu/convert/pass.hpp>
#include <opslib/numeric/conversion.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

constexpr bool holds_every(dtype from, dtype to) {
    if (digits_of(from) > digits_of(to)) return false;
    if (from == dtype::f8_e8m0 && to == dtype::f16) return false;
    if (is_integer(to)) return is_integer(from) && (is_unsigned(from) || !is_unsigned(to));
    return is_integer(from) || size_of(from) < size_of(to);
}

// The cheapest work type in which a cast still rounds once.
constexpr dtype work_of_cast(dtype from, dtype to, bool truncates = false) {
    using enum dtype;
    if (is_complex(from)) return c128;
    if (is_integer(from) && is_integer(to)) {
        const index_t size = std::max(size_of(from), size_of(to));
        return size <= 2 ? i16 : size == 4 ? i32 : i64;
    }
    if (truncates && to == i64 && from != f64) return f32;
    // The other narrow floats overflow before a float has to round an integer.
    const bool rounds_twice = needs_double(from) && (to == bf16 || to == f8_e8m0);
    return size_of(from) < 8 && size_of(to) < 8 && !rounds_twice ? f32 : f64;
}

// The type that stands for all of a size, in the formulas that work on bits.
constexpr dtype bits_of_size(index_t size) {
    return size == 16 ? dtype::c128 : unsigned_type_of(size);
}

constexpr pass_rule bit_rule(const conversion& rule) {
    const auto [kind, from, to, mode] = rule;
    if (kind == formula::byteswap && is_complex(from)) return {from, opaque, to, kind};
    return {bits_of_size(size_of(from)), opaque, bits_of_size(size_of(to)), kind};
}

// A formula, with the casts around it that change no result by being part of it.
struct fused_rule : pass_rule {
    std::size_t step;  // that has the coefficients
    float8_mode mode = {};
};

class pass_selector {
public:
    using sink = callback<void(const fused_rule&)>;

    pass_selector(pass_list passes, const pipeline& call) : passes_(passes), call_(call) {}

    // For the conversions among the steps [first_step, end). Emits only listed passes.
    OPSLIB_PLANNING void select(std::size_t first_step, std::size_t end, sink emit) const {
        std::size_t i = next_conversion(first_step);
        if (i >= end) return;
        fused_rule open = fused_at(i);
        while ((i = next_conversion(i + 1)) < end) {
            const fused_rule next = fused_at(i);
            if (fuse(open, next)) continue;
            add(open, emit);
            open = next;
        }
        add(open, emit);
    }

    OPSLIB_PLANNING const pass* find(const pass_rule& wanted) const {
        std::size_t low = 0;
        for (std::size_t high = passes_.size(); low < high;) {
            const std::size_t middle = (low + high) / 2;
            if (passes_[middle].rule.rank() < wanted.rank())
                low = middle + 1;
            else
                high = middle;
        }
        const bool found = low < passes_.size() && passes_[low].rule.rank() == wanted.rank();
        return found ? &passes_[low] : nullptr;
    }

    std::size_t next_conversion(std::size_t i) const {
        while (i < call_.steps.size() && call_.steps[i].kind != step_kind::convert) ++i;
        return i;
    }

private:
    fused_rule fused_at(std::size_t i) const {
        const conversion& rule = call_.steps[i].rule;
        if (works_on_bits(rule.kind)) return {bit_rule(rule), i};
        if (rule.kind == formula::truncate)
            return {{.from = rule.from,
                     .work = work_of_cast(rule.from, rule.to, true),
                     .to = rule.to,
                     .truncates = true},
                    i};
        dtype work = works_in_double(rule) ? dtype::f64 : dtype::f32;
        if (is_complex(rule.from)) work = rule.from;
        if (rule.kind == formula::cast) work = work_of_cast(rule.from, rule.to);
        return {{.from = rule.from,
                 .work = work,
                 .to = rule.to,
                 .kind = rule.kind,
                 .varies = call_.steps[i].axis != no_axis,
                 .keeps_fraction = rule.kind == formula::quantize && is_floating(rule.to)},
                i,
                rule.mode};
    }

    // Makes `open` do the work of `next` too, if it can.
    bool fuse(fused_rule& open, const fused_rule& next) const {
        if (works_on_bits(next.kind)) return false;
        if (open.kind == formula::byteswap) {
            open = next;
            open.swaps = true;
            return true;
        }
        // A wrapping cast may have changed the sign between the two, which takes no step.
        if (works_on_bits(open.kind) || open.to != next.from) return false;
        if (open.kind != formula::cast) {
            if (next.kind != formula::cast || open.to != open.work) return false;
            // A pass has either a pair or a mode.
            if (next.mode != float8_mode{} || !find(cast_from(open.work, next))) return false;
            open.to = next.to;
            open.truncates = next.truncates;
            return true;
        }
        const fused_rule widening = open;
        if (!holds_every(widening.from, widening.to)) return false;
        if (next.kind == formula::cast && widening.from == next.to) return false;
        open = next;
        open.from = widening.from;
        open.swaps = widening.swaps;
        open.truncates = next.truncates && is_floating(open.from);
        if (open.kind == formula::cast)
            open.work = work_of_cast(open.from, open.to, open.truncates);
        return true;
    }

    // From a work type, to end as `last` does.
    static pass_rule cast_from(dtype work, const pass_rule& last) {
        return {.from = work, .work = work, .to = last.to, .truncates = last.truncates};
    }

    // In one pass if there is one. Else the cast from the work type is a pass apart, or the cast to
    // it, or both.
    OPSLIB_PLANNING void add(fused_rule whole, sink emit) const {
        if (works_on_bits(whole.kind)) {
            if (find(whole)) emit(whole);
            return;
        }
        // These have the same bits.
        if (whole.work == dtype::i64 && whole.to == dtype::u64 && is_unsigned(whole.from) &&
            size_of(whole.from) < 8)
            whole.to = dtype::i64;
        const bool swaps = std::exchange(whole.swaps, false);
        for (const int apart : {0, 1, 2, 3}) {
            fused_rule middle = whole;
            if (apart & 1) {
                middle.to = whole.work;
                middle.truncates = false;
            }
            if (apart & 2) middle.from = whole.work;
            // It reads the destination, so nothing can come after it.
            if (whole.kind == formula::accumulate && middle.to != whole.to) continue;
            if (!find(middle)) continue;
            const bool widens_apart = middle.from != whole.from;
            add_first(widens_apart ? fused_rule{{whole.from, whole.work, whole.work}, 0} : middle,
                      swaps, emit);
            if (widens_apart) emit(middle);
            if (middle.to != whole.to)
                emit(fused_rule{cast_from(whole.work, whole), 0, whole.mode});
            return;
        }
    }

    // Swapping is a pass apart, unless the first can do it.
    void add_first(fused_rule first, bool swaps, sink emit) const {
        first.swaps = swaps;
        if (swaps && !find(first)) {
            emit(fused_rule{bit_rule({formula::byteswap, first.from, first.from}), 0});
            first.swaps = false;
        }
        emit(first);
    }

    pass_list passes_;
    const pipeline& call_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
