// From the conversions of a strand to the fewest passes that give the same bits.
#pragma once

#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/convert/request.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::size_t no_table = max_tables;

// A pass with its formula.
struct stage {
    pass_types types;
    formula kind;
    std::size_t step;  // whose coefficients it takes

    const pass* code = nullptr;
    index_t in_size = 0;
    index_t out_size = 0;
    std::size_t table = no_table;  // of the strand, if the pairs vary along an axis
    index_t pair_size = 0;         // of an `a` or a `b`
    const std::byte* a = nullptr;  // those of the strand's first element
    index_t to_b = 0;
};

// The significant bits of a number, or of a complex number's parts.
constexpr index_t digits_of(dtype type) {
    using enum dtype;
    if (type == f16 || type == bf16) return type == f16 ? 11 : 8;
    if (is_floating(type) || is_complex(type)) return needs_double(type) ? 53 : 24;
    return 8 * size_of(type) - (is_unsigned(type) ? 0 : 1);
}

constexpr bool holds_every(dtype from, dtype to) {
    if (digits_of(from) > digits_of(to)) return false;
    if (is_integer(to)) return is_integer(from) && (is_unsigned(from) || !is_unsigned(to));
    return is_integer(from) || size_of(from) < size_of(to);
}

// The cheapest work type in which a cast still rounds once.
constexpr dtype work_of_cast(dtype from, dtype to) {
    using enum dtype;
    if (is_integer(from) && is_integer(to)) return size_of(from) < 8 && size_of(to) < 8 ? i32 : i64;
    // A half overflows before a float has to round an integer.
    const bool fits_float =
        (!needs_double(from) || (from == i32 && to != bf16)) && (!needs_double(to) || to == i32);
    return fits_float ? f32 : f64;
}

class stage_planner {
public:
    stage_planner(pass_list passes, const conversion_request& request, job_store& store)
        : passes_(passes), call_(request.call), piece_(request.piece), store_(store) {}

    // Empty if there is no memory.
    OPSLIB_PLANNING std::span<const stage> plan() {
        stages_ = store_.keep<stage>(2 * call_.steps.size());
        if (!stages_) return {};
        std::size_t i = next_conversion(piece_.first_step);
        stage open = stage_at(i);
        while ((i = next_conversion(i + 1)) < call_.steps.size()) {
            const stage next = stage_at(i);
            if (fuse(open, next)) continue;
            add(open);
            open = next;
        }
        add(open);
        return {stages_, store_.failed() ? 0 : count_};
    }

private:
    std::size_t next_conversion(std::size_t i) const {
        while (i < call_.steps.size() && call_.steps[i].kind != step_kind::convert) ++i;
        return i;
    }

    stage stage_at(std::size_t i) const {
        const conversion& rule = call_.steps[i].rule;
        const dtype computed_in = works_in_double(rule) ? dtype::f64 : dtype::f32;
        const bool casts = rule.kind == formula::cast;
        return {{rule.from, casts ? work_of_cast(rule.from, rule.to) : computed_in, rule.to},
                rule.kind,
                i};
    }

    const pass* find(pass_types wanted) const {
        for (const pass& candidate : passes_)
            if (const auto [from, work, to] = candidate.types;
                from == wanted.from && work == wanted.work && to == wanted.to)
                return &candidate;
        return nullptr;
    }

    // Makes `open` do the work of `next` too, if nothing between them rounds.
    bool fuse(stage& open, const stage& next) const {
        const auto [from, work, between] = open.types;
        const dtype to = next.types.to;
        if (open.kind != formula::cast) {
            const bool holds_work = !is_integer(between) && digits_of(between) == digits_of(work);
            if (next.kind != formula::cast || !holds_work) return false;
            if (!find({is_complex(to) ? between : work, work, to})) return false;
            open.types.to = to;
        } else if (next.kind == formula::cast) {
            if (!holds_every(from, between) || from == to) return false;
            open.types = {from, work_of_cast(from, to), to};
        } else {
            // Loading as the work type is itself a cast to it.
            const bool loads =
                between == next.types.work && find({from, between, between}) && work == between;
            if (!holds_every(from, between) && !loads) return false;
            open = next;
            open.types.from = from;
        }
        return true;
    }

    OPSLIB_PLANNING void add(const stage& whole) {
        const auto [from, work, to] = whole.types;
        if (find(whole.types)) return add_pass(whole);
        const bool late = whole.kind == formula::quantize || whole.kind == formula::accumulate;
        add_pass({{from, work, work}, late ? formula::cast : whole.kind, whole.step});
        add_pass({{work, work, to}, late ? whole.kind : formula::cast, whole.step});
    }

    OPSLIB_PLANNING void add_pass(const stage& given) {
        stage& added = stages_[count_++] = given;
        added.code = find(added.types);
        added.in_size = size_of(added.types.from);
        added.out_size = size_of(added.types.to);
        added.pair_size = size_of(added.types.work) * (is_complex(added.types.from) ? 2 : 1);
        if (added.kind != formula::cast && call_.steps[added.step].axis != no_axis)
            added.table = table_at(call_, added.step);
        keep_coefficients(added);
    }

    // Only the pairs that the strand takes, and then a round of zeros for passes to read.
    void keep_coefficients(stage& added) {
        const coefficient_pair* first = &call_.pairs[call_.steps[added.step].first_pair];
        index_t below = 0;
        index_t above = 0;
        if (added.table != no_table) {
            first += piece_.table_offset[added.table];
            for (const strand_loop& level : piece_.loops)
                (level.table[added.table] < 0 ? below : above) +=
                    magnitude(level.table[added.table]) * (level.extent - 1);
        }
        const index_t size = added.pair_size;
        added.to_b = (below + 1 + above) * size;
        const index_t spare = below + above == 0 ? 0 : max_round * size;
        std::byte* const kept = store_.keep<std::byte>(as_size(2 * added.to_b + spare));
        if (!kept) return;
        std::memset(kept + 2 * added.to_b, 0, as_size(spare));
        std::byte* const a = kept + below * size;
        for (index_t i = -below; i <= above; ++i) {
            store_coefficient(added, first[i].a, a + i * size);
            store_coefficient(added, first[i].b, a + i * size + added.to_b);
        }
        added.a = a;
    }

    static void store_coefficient(const stage& user, const coefficient& value, std::byte* to) {
        const auto store_as = [&](auto real) {
            const decltype(real) imaginary = static_cast<decltype(real)>(value.imaginary);
            std::memcpy(to, &real, sizeof real);
            if (is_complex(user.types.from)) std::memcpy(to + sizeof real, &imaginary, sizeof real);
        };
        if (needs_double(user.types.work) && user.types.work != dtype::i32)
            store_as(value.real);
        else
            store_as(static_cast<float>(value.real));
    }

    pass_list passes_;
    const pipeline& call_;
    const strand& piece_;
    job_store& store_;
    stage* stages_ = nullptr;
    std::size_t count_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
