// Which passes are compiled for a set of element types.
#pragma once

#include <opslib/cpu/convert/block_pass.hpp>
#include <opslib/cpu/convert/channel_passes.hpp>
#include <opslib/cpu/convert/nibble_pass.hpp>
#include <opslib/cpu/convert/nibble_tile_pass.hpp>
#include <opslib/cpu/convert/pass_selector.hpp>
#include <opslib/cpu/convert/row_pass.hpp>
#include <opslib/cpu/convert/tile_passes.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Every conversion can be made of these: a cast to its work type, its formula, and a cast back.
constexpr bool is_needed(const pass_rule& rule) {
    using enum dtype;
    const auto& [from, work, to, kind, varies, truncates, swaps, keeps_fraction] = rule;
    if (swaps) return false;
    if (kind == formula::accumulate) return from == work && needs_double(to) == needs_double(work);
    if (kind != formula::cast) return from == work && to == work;
    if (is_integer(work) && !(is_integer(from) && is_integer(to))) return false;
    if (work == i16 || work == i32) return work == work_of_cast(from, to);
    if (from != work && to != work)  // through a double, these would round twice
        return work == f64 && (from == i64 || from == u64) &&
               (to == f32 || to == bf16 || to == f8_e8m0);
    const dtype other = from == work ? to : from;
    if (work == f32) return size_of(other) < 8 || (truncates && to == i64);
    return work != c64;
}

// Those of a rule with an 8-bit float. Weights are nearly always `f8_e4m3fn`.
constexpr bool is_float8_shortcut(const pass_rule& rule) {
    using enum dtype;
    const dtype other = is_float8(rule.from) ? rule.to : rule.from;
    if (rule.work != f32 || rule.swaps || (other != f32 && other != f16 && other != bf16))
        return false;
    if (rule.kind == formula::quantize) return rule.keeps_fraction && rule.to == f8_e4m3fn;
    if (rule.kind == formula::dequantize) return rule.from == f8_e4m3fn;
    return rule.kind == formula::cast;
}

// The conversions that are common enough to be worth a single pass.
constexpr bool is_shortcut(const pass_rule& rule) {
    using enum dtype;
    const auto& [from, work, to, kind, varies, truncates, swaps, keeps_fraction] = rule;
    if (is_float8(from) || is_float8(to)) return is_float8_shortcut(rule);
    if (keeps_fraction || (swaps && to != f32)) return false;
    if (swaps && kind != formula::cast)
        return from == i16 && work == f32 && kind == formula::dequantize;
    if (swaps && work == f64) return from == f64;
    if (swaps) return work == f32 && (size_of(from) == 2 || size_of(from) == 4);
    if (truncates && kind != formula::cast) return from == f32 && work == f32 && to == u8;
    if (work == f64) return from == i32 && is_floating(to) && kind == formula::dequantize;
    if (work != f32 || needs_double(from) || needs_double(to)) return false;
    const bool to_real = is_integer(from) && is_floating(to);
    const bool to_whole = is_floating(from) && is_integer(to);
    switch (kind) {
        case formula::cast: return is_floating(from) || is_floating(to);
        case formula::quantize: return to_whole;
        case formula::dequantize: return to_real;
        case formula::affine:
            return (to_real && size_of(from) == 1) || from == f32 || to == f32 || from == to;
        case formula::accumulate: return from == to && (from == u8 || is_floating(from));
        case formula::conjugate:
        case formula::truncate:
        case formula::unpack:
        case formula::pack:
        case formula::wrap:
        case formula::to_bool:
        case formula::from_bool:
        case formula::byteswap: break;
    }
    return false;
}

#if defined(__OPTIMIZE__)
inline constexpr bool is_optimised = true;
#else
inline constexpr bool is_optimised = false;  // so fusing would only lengthen the build
#endif

// Fused passes are compiled for only the commonest rules.
constexpr bool may_rearrange(const pass_rule& rule) {
    return !rule.varies && !rule.swaps && !works_on_bits(rule.kind) && !rule.keeps_fraction &&
           !is_float8(rule.from) && !is_float8(rule.to) &&
           (!rule.truncates || rule.to == dtype::u8);
}

constexpr bool has_tiles(const pass_rule& rule) {
    using enum dtype;
    const auto& [from, work, to, kind, varies, truncates, swaps, keeps_fraction] = rule;
    const bool to_float = to == f32 || to == f16;
    switch (kind) {
        case formula::cast:
            if (from == f32 || to == f32)
                return is_floating(from == f32 ? to : from) || from == u8 || to == u8;
            return from == u8 && to == f16;
        case formula::affine:
            return (from == u8 || from == f32) && (to_float || (from == f32 && to == u8));
        case formula::quantize: return from == f32 && size_of(to) == 1;
        case formula::dequantize: return size_of(from) == 1 && to_float;
        case formula::accumulate: return from == to && (to == f32 || to == f64);
        case formula::conjugate: return true;
        case formula::truncate:
        case formula::unpack:
        case formula::pack:
        case formula::wrap:
        case formula::to_bool:
        case formula::from_bool:
        case formula::byteswap: break;
    }
    return false;
}

constexpr bool has_dense_tiles(const pass_rule& rule) {
    if (!has_tiles(rule)) return false;
    if (rule.kind == formula::cast) return is_floating(rule.from) && is_floating(rule.to);
    return rule.from == rule.to;
}

constexpr bool has_planes(const pass_rule& rule) {
    using enum dtype;
    if (rule.work != f32 || rule.kind == formula::quantize) return false;
    return rule.from == u8 ? rule.to == f32 || rule.to == f16
                           : (rule.from == i16 || rule.from == u16) && rule.to == f32;
}

constexpr bool has_pixels(const pass_rule& rule) {
    using enum dtype;
    if (rule.from != f32 || rule.work != f32 || rule.kind == formula::accumulate) return false;
    return rule.to == u8 || rule.to == f16 || rule.to == i16 ||
           (rule.to == i8 && rule.kind == formula::quantize);
}

constexpr bool has_blocks(const pass_rule& rule) {
    return has_pixels(rule) && rule.kind == formula::quantize && size_of(rule.to) == 1;
}

template <pass_rule Rule, bool Shortcuts>
    requires(Rule.work == nibbles)
constexpr pass pass_for() {
    pass made{Rule, nibble_pass<Rule>::round, &nibble_pass<Rule>::run};
    if constexpr (Rule.kind == formula::dequantize && !Rule.varies)
        made.nibble_tiles = &nibble_tile_pass<Rule.to>::run;
    return made;
}

template <pass_rule Rule, bool Shortcuts>
constexpr pass pass_for() {
    pass made{Rule, row_pass<Rule>::round, &row_pass<Rule>::run};
    if constexpr (Shortcuts && is_optimised && may_rearrange(Rule)) {
        constexpr bool looks_up = number_registers::has_lookup;
        using tiles =
            std::conditional_t<size_of(Rule.from) == 1, byte_tile_pass<Rule>, tile_pass<Rule>>;
        if constexpr (has_tiles(Rule)) made.tiles = &tiles::run;
        if constexpr (has_dense_tiles(Rule)) made.dense_tiles = &dense_tile_pass<Rule>::run;
        if constexpr (looks_up && has_planes(Rule)) made.planes = &plane_pass<Rule>::run;
        if constexpr (looks_up && has_pixels(Rule)) made.pixels = &pixel_pass<Rule>::run;
        if constexpr (looks_up && has_blocks(Rule)) made.blocks = &block_pass<Rule>::run;
    }
    return made;
}

// Whether a formula is ever computed in a work type. `consider` must list each that is here.
constexpr bool is_possible(const pass_rule& rule, bool has_integers, bool has_float8) {
    switch (rule.kind) {
        case formula::cast: return rule.from != rule.to;
        case formula::affine:
        case formula::accumulate: return !is_integer(rule.work);
        case formula::quantize:
            return is_floating(rule.work) && (rule.keeps_fraction ? has_float8 : has_integers);
        case formula::dequantize: return is_floating(rule.work) && (has_integers || has_float8);
        case formula::conjugate: return is_complex(rule.work);
        case formula::truncate:  // a cast that truncates
        case formula::unpack:    // from here on, none has a work type
        case formula::pack:
        case formula::wrap:
        case formula::to_bool:
        case formula::from_bool:
        case formula::byteswap: break;
    }
    return false;
}

struct wanted_passes {
    pass_rule rules[480] = {};
    std::size_t count = 0;

    constexpr wanted_passes(type_set types, bool shortcuts) : shortcuts_(shortcuts) {
        using enum dtype;
        const auto& all = dtypes.all;
        if (types & set_of(f8_e8m0)) types |= set_of(f32);  // see `goes_through_f32`
        add_bit_rules(types);
        types = with_signed_twins(types) & ~set_of(boolean);
        type_set integers = 0;
        has_float8_ = (types & (set_of(float4_values) | set_of(nibbles))) != 0;
        for (const dtype type : all) {
            if ((types & set_of(type)) == 0) continue;
            if (is_integer(type)) integers |= set_of(type);
            has_float8_ |= is_signed_float8(type);
            works_ |= set_of(is_complex(type) ? type : needs_double(type) ? f64 : f32);
            if (size_of(type) == 4) works_ |= set_of(f32);
        }
        if ((integers & (integers - 1)) != 0)
            works_ |= set_of(i16) | set_of(i32) |
                      (integers & (set_of(i64) | set_of(u64)) ? set_of(i64) : 0);
        for (const dtype work : all) {
            if ((works_ & set_of(work)) == 0) continue;
            const type_set ends = work == i16 || work == i32 ? types : types | set_of(work);
            for (const dtype from : all)
                for (const dtype to : all)
                    if ((ends & set_of(from)) && (ends & set_of(to)))
                        consider(from, work, to, integers != 0);
        }
        if (types & set_of(nibbles)) add_nibble_rules(types);
    }

private:
    // A cast that wraps a signed integer to a wider unsigned one runs as a cast to its signed twin.
    static constexpr type_set with_signed_twins(type_set types) {
        type_set narrower = 0;
        for (index_t size = 1; size <= 8; size *= 2) {
            if ((types & narrower) && (types & set_of(unsigned_type_of(size))))
                types |= set_of(signed_type_of(size));
            narrower |= set_of(signed_type_of(size));
        }
        return types;
    }

    constexpr void add_bit_rules(type_set types) {
        using enum formula;
        const bool has_bool = (types & set_of(dtype::boolean)) != 0;
        type_set sizes = 0, integers = 0, swapped = 0;  // each by the type that stands for it
        for (const dtype type : dtypes.all) {
            if ((types & set_of(type)) == 0) continue;
            sizes |= set_of(bits_of_size(size_of(type)));
            if (is_integer(type)) integers |= set_of(bits_of_size(size_of(type)));
            if (size_of(type) > 1) swapped |= set_of(bit_rule({byteswap, type, type}).from);
        }
        for (const dtype from : dtypes.all) {
            for (const dtype to : dtypes.all) {
                const auto add_if = [&](formula kind, type_set among, bool fits) {
                    if (fits && (among & set_of(from)) && (among & set_of(to)))
                        rules[count++] = {from, opaque, to, kind};
                };
                add_if(wrap, integers, size_of(to) < size_of(from));
                add_if(to_bool, sizes, has_bool && to == dtype::u8);
                add_if(from_bool, sizes, has_bool && from == dtype::u8);
                add_if(byteswap, swapped, from == to);
            }
        }
    }

    constexpr void add_nibble_rules(type_set types) {
        using enum dtype;
        const auto add_scaling = [&](dtype from, dtype to, formula kind, dtype real) {
            if (!shortcuts_ || (types & set_of(real)) == 0 ||
                (real != f32 && real != f16 && real != bf16))
                return;
            for (const bool varies : {false, true})
                rules[count++] = {from, nibbles, to, kind, varies};
        };
        type_set sizes = 0;
        for (const dtype from : dtypes.all) {
            if ((types & set_of(from)) == 0) continue;
            sizes |= set_of(bits_of_size(size_of(from)));
            add_scaling(from, nibbles, formula::quantize, from);
            if (from == u8 || from == f32 || from == f64)
                rules[count++] = {from, nibbles, nibbles, formula::pack};
        }
        for (const dtype to : dtypes.all) {
            add_scaling(nibbles, to, formula::dequantize, to);
            if ((sizes & set_of(to)) && size_of(to) <= 4)
                rules[count++] = {nibbles, nibbles, to, formula::unpack};
        }
    }

    constexpr void consider(dtype from, dtype work, dtype to, bool has_integers) {
        using enum formula;
        if (is_complex(from) != is_complex(work) || is_complex(to) != is_complex(work)) return;
        for (const formula kind : {cast, affine, quantize, dequantize, accumulate, conjugate}) {
            pass_rule rule{from, work, to, kind};
            if (is_possible(rule, has_integers, has_float8_)) add_variants(rule);
            if (kind != quantize) continue;
            rule.keeps_fraction = true;
            if (is_possible(rule, has_integers, has_float8_)) add_if_wanted(rule);
        }
    }

    constexpr void add_variants(const pass_rule& rule) {
        using enum formula;
        const auto& [from, work, to, kind, varies, truncates, swaps, keeps_fraction] = rule;
        add_if_wanted(rule);
        if ((kind == cast || kind == affine) && is_floating(from) && is_floating(work) &&
            is_integer(to))
            add_if_wanted({from, work, to, kind, false, true});
        if (to == dtype::f32) add_if_wanted({from, work, to, kind, false, false, true});
    }

    constexpr void add_if_wanted(pass_rule rule) {
        using enum formula;
        if (!is_needed(rule) && !(shortcuts_ && is_shortcut(rule))) return;
        rules[count++] = rule;
        rule.varies = true;
        if (!rule.swaps &&
            (rule.kind == affine || rule.kind == quantize || rule.kind == dequantize))
            rules[count++] = rule;
    }

    bool shortcuts_;
    bool has_float8_ = false;  // with a sign
    type_set works_ = 0;
};

template <type_set Types, bool Shortcuts = true,
          class = std::make_index_sequence<wanted_passes(Types, Shortcuts).count>>
struct pass_table;

template <type_set Types, bool Shortcuts, std::size_t... Index>
struct pass_table<Types, Shortcuts, std::index_sequence<Index...>> {
    static constexpr wanted_passes wanted{Types, Shortcuts};
    static constexpr pass passes[] = {pass_for<wanted.rules[Index], Shortcuts>()...};
};

}  // namespace opslib::detail::inline OPSLIB_ISA
