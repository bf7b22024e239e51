// From the conversions of a nest to the fewest passes that give the same bits.
#pragma once

#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/job_store.hpp>
#include <opslib/lower/index_map.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct conversion_request {
    const pipeline& call;
    const table_nest& work;
    kernel_list movers;  // for the sizes of the pipeline's input and output
    residence level;
    bool reused;
    // Loops that only repeat, and are not in `work`: a chunk is converted once for all of them.
    list_view<const loop> copies = {};
};

inline constexpr std::size_t no_table = max_tables;

// A pass with its coefficients.
struct bound_pass {
    const pass* code = nullptr;  // for one pair per row
    const pass* varying_code = nullptr;
    index_t in_size = 0;
    index_t out_size = 0;
    std::size_t table = no_table;  // of the nest, if the pairs vary along an axis
    index_t pair_size = 0;         // of an `a` or a `b`
    const std::byte* a = nullptr;  // those of the nest's first element
    index_t to_b = 0;

    bool accumulates() const { return code->rule.kind == formula::accumulate; }
};

constexpr bool holds_every(dtype from, dtype to) {
    if (digits_of(from) > digits_of(to)) return false;
    if (is_integer(to)) return is_integer(from) && (is_unsigned(from) || !is_unsigned(to));
    return is_integer(from) || size_of(from) < size_of(to);
}

// The cheapest work type in which a cast still rounds once.
constexpr dtype work_of_cast(dtype from, dtype to) {
    using enum dtype;
    if (is_complex(from)) return c128;
    if (is_integer(from) && is_integer(to)) return size_of(from) < 8 && size_of(to) < 8 ? i32 : i64;
    // A half overflows before a float has to round an integer.
    const bool fits_float =
        (!needs_double(from) || (from == i32 && to != bf16)) && (!needs_double(to) || to == i32);
    return fits_float ? f32 : f64;
}

class sequence_planner {
public:
    sequence_planner(pass_list passes, const conversion_request& request, job_store& store)
        : passes_(passes), call_(request.call), work_(request.work), store_(store) {}

    // Empty if there is no memory.
    OPSLIB_PLANNING list_view<const bound_pass> plan() {
        std::size_t most = 0;
        for (const step& each : call_.steps) most += each.kind == step_kind::convert ? 3 : 0;
        sequence_ = store_.keep<bound_pass>(most);
        if (!sequence_) return {};
        std::size_t i = next_conversion(work_.first_step);
        fused open = fused_at(i);
        while ((i = next_conversion(i + 1)) < call_.steps.size()) {
            const fused next = fused_at(i);
            if (fuse(open, next)) continue;
            add(open);
            open = next;
        }
        add(open);
        return {sequence_, store_.failed() ? 0 : count_};
    }

private:
    // A formula, with the casts around it that change no result by being part of it.
    struct fused : pass_rule {
        std::size_t step;  // that has the coefficients
    };

    std::size_t next_conversion(std::size_t i) const {
        while (i < call_.steps.size() && call_.steps[i].kind != step_kind::convert) ++i;
        return i;
    }

    fused fused_at(std::size_t i) const {
        const conversion& rule = call_.steps[i].rule;
        dtype work = works_in_double(rule) ? dtype::f64 : dtype::f32;
        if (is_complex(rule.from)) work = rule.from;
        if (rule.kind == formula::cast) work = work_of_cast(rule.from, rule.to);
        return {{rule.from, work, rule.to, rule.kind, call_.steps[i].axis != no_axis}, i};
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

    // Makes `open` do the work of `next` too, if it can.
    bool fuse(fused& open, const fused& next) const {
        const dtype from = open.from;
        if (open.kind != formula::cast) {
            if (next.kind != formula::cast || open.to != open.work) return false;
            if (!find({open.work, open.work, next.to})) return false;
            open.to = next.to;
            return true;
        }
        if (!holds_every(from, open.to)) return false;
        if (next.kind == formula::cast && from == next.to) return false;
        open = next;
        open.from = from;
        if (open.kind == formula::cast) open.work = work_of_cast(from, open.to);
        return true;
    }

    // In one pass if there is one. Else the cast from the work type is a pass apart, or the cast to
    // it, or both.
    OPSLIB_PLANNING void add(const fused& whole) {
        for (const int apart : {0, 1, 2, 3}) {
            fused middle = whole;
            if (apart & 1) middle.to = whole.work;
            if (apart & 2) middle.from = whole.work;
            // It reads the destination, so nothing can come after it.
            if (whole.kind == formula::accumulate && middle.to != whole.to) continue;
            if (!find(middle)) continue;
            if (middle.from != whole.from) add_pass({{whole.from, whole.work, whole.work}, 0});
            add_pass(middle);
            if (middle.to != whole.to) add_pass({{whole.work, whole.work, whole.to}, 0});
            return;
        }
    }

    OPSLIB_PLANNING void add_pass(const fused& rule) {
        bound_pass& added = sequence_[count_++];
        added.code = find({rule.from, rule.work, rule.to, rule.kind});
        added.varying_code = rule.varies ? find(rule) : nullptr;
        added.in_size = size_of(rule.from);
        added.out_size = size_of(rule.to);
        added.pair_size = size_of(rule.work);
        if (rule.varies) added.table = table_at(call_, rule.step);
        if (rule.kind != formula::cast) keep_coefficients(rule, added);
    }

    // All jobs of a call share a table, which ends in a round of zeros for passes to read.
    void keep_coefficients(const fused& rule, bound_pass& added) {
        const step& converts = call_.steps[rule.step];
        const pair_list& pairs = call_.pairs_of(converts);
        const index_t count = rule.varies ? converts.out[converts.axis] : 1;
        const index_t size = added.pair_size;
        added.to_b = count * size;
        const auto make = [&] {
            const index_t spare = rule.varies ? max_round * size : 0;
            std::byte* const a = store_.keep<std::byte>(as_size(2 * added.to_b + spare));
            if (!a) return a;
            std::memset(a + 2 * added.to_b, 0, as_size(spare));
            (needs_double(rule.work) ? store_pairs<double> : store_pairs<float>)(pairs, count, size,
                                                                                 a);
            return a;
        };
        added.a = rule.varies ? store_.table_of(&pairs, rule.work, make) : make();
        if (added.a && rule.varies) added.a += work_.table_offset[added.table] * size;
    }

    template <class Part>
    static void store_pairs(const pair_list& pairs, index_t count, index_t size, std::byte* a) {
        const auto store = [&](const coefficient& value, std::byte* to) {
            const auto real = static_cast<Part>(value.real);
            std::memcpy(to, &real, sizeof real);
            if (size == sizeof real) return;
            const auto imaginary = static_cast<Part>(value.imaginary);
            std::memcpy(to + sizeof real, &imaginary, sizeof real);
        };
        for (index_t i = 0; i < count; ++i) {
            const coefficient_pair pair = pairs[i];
            store(pair.a, a + i * size);
            store(pair.b, a + (count + i) * size);
        }
    }

    pass_list passes_;
    const pipeline& call_;
    const table_nest& work_;
    job_store& store_;
    bound_pass* sequence_ = nullptr;
    std::size_t count_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
