// The passes, and which of them are compiled for a set of element types.
#pragma once

#include <tuple>

#include <opslib/cpu/convert/formulas.hpp>
#include <opslib/cpu/convert/line_queue.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A complex element is two `Parts` of the types given.
template <class From, class Work, class To, index_t Parts>
struct row_pass {
    static constexpr index_t round = round_vectors * number_width / sizeof(Work) / Parts;
    static constexpr index_t pair_size = Parts * sizeof(Work);

    OPSLIB_INLINE static void broadcast(const std::byte* from, round_of<Work>& all) {
        Work parts[Parts];
        std::memcpy(parts, from, sizeof parts);
        numbers<Work> each = parts[0] - numbers<Work>{};
        if constexpr (Parts == 2)
            each = shuffle<sizeof(Work), zip_pattern<0>>(each, parts[1] - numbers<Work>{});
        all[0] = all[1] = all[2] = all[3] = each;
    }

    OPSLIB_INLINE static void convert_row(const pass_rows& given, line_queue& ahead) {
        constexpr bool computes = std::is_floating_point_v<Work>;
        const row_coefficients& pairs = given.pairs;
        round_of<Work> a, b;
        if constexpr (computes) {
            broadcast(pairs.a, a);
            broadcast(pairs.a + pairs.to_b, b);
        }
        const index_t last = given.count - round;
        for (index_t i = 0, place = pairs.phase;;) {
            std::byte* const dst = given.dst + i * index_t{Parts * sizeof(To)};
            round_of<Work> x;
            load_round<From, Work>(given.src + i * index_t{Parts * sizeof(From)}, x,
                                   sizeof(To) < sizeof(Work) && given.kind == formula::cast);
            if constexpr (computes) {
                if (given.kind != formula::cast) {
                    if (pairs.period != 0) {
                        if (place >= pairs.period) place -= pairs.period;
                        load_round<Work, Work>(pairs.a + place * pair_size, a);
                        load_round<Work, Work>(pairs.a + pairs.to_b + place * pair_size, b);
                        place += last - i < round ? last - i : round;
                    }
                    if constexpr (Parts == 2)
                        apply_complex<Work, To>(given.kind, x, a, b, dst);
                    else
                        apply_real<From, Work, To>(given.kind, x, a, b, dst);
                }
            }
            store_round<To, Work>(dst, x, given.streaming);
            keep_pace(ahead);
            if (i == last) return;
            i = i + round < last ? i + round : last;
        }
    }

    static void run(const pass_rows& rows, line_queue& queue) {
        // Copies, which no store can alias.
        pass_rows given = rows;
        line_queue ahead = queue;
        for (;;) {
            convert_row(given, ahead);
            if (--given.rows == 0) break;
            given.src += rows.src_pitch;
            given.dst += rows.dst_pitch;
            given.pairs.a += rows.pairs.pitch;
        }
        queue.next = ahead.next;
        queue.credit = ahead.credit;
    }
};

// By the number of its dtype, the type of an element or of its two parts.
template <dtype Type>
using part_of = std::tuple_element_t<
    static_cast<std::size_t>(Type),
    std::tuple<void, float, std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::int32_t,
               std::int64_t, void, void, short_float<5>, double, std::uint32_t, std::uint64_t,
               float, double, short_float<8>>>;

template <dtype From, dtype Work, dtype To>
constexpr pass make_pass() {
    using made = row_pass<part_of<From>, part_of<Work>, part_of<To>, is_complex(From) ? 2 : 1>;
    static_assert(made::round <= max_round);
    return {{From, Work, To}, made::round, &made::run};
}

// Any other conversion takes two passes, to its work type and from it.
constexpr bool has_pass(pass_types types) {
    using enum dtype;
    const auto [from, work, to] = types;
    if (is_complex(from) || is_complex(to))
        return is_complex(from) && is_complex(to) &&
               (work == f64 || (work == f32 && from == c64 && to == c64));
    if (!is_floating(work))
        return !is_floating(from) && !is_floating(to) && from != to &&
               (work == i64 ? from == i64 || to == i64 : size_of(from) < 8 && size_of(to) < 8);
    if (work == f32)
        return (!needs_double(from) && !needs_double(to)) || (from == i32 && to == f32) ||
               (from == f32 && to == i32);
    // 64-bit integers would round twice on their way through a double.
    return from == f64 || to == f64 || (size_of(from) == 8 && (to == f32 || to == bf16)) ||
           (from == i32 && (to == f32 || to == i32));
}

struct wanted_passes {
    pass_types list[160] = {};
    std::size_t count = 0;

    constexpr explicit wanted_passes(type_set types) {
        using enum dtype;
        constexpr dtype all[] = {f32, u8,  i8,  f16, bf16, u16, i16,
                                 i32, f64, i64, u32, u64,  c64, c128};
        type_set integers = 0;
        bool computes_in_double = false;
        for (const dtype type : all) {
            if ((types & set_of(type)) == 0) continue;
            if (is_integer(type)) integers |= set_of(type);
            computes_in_double |= needs_double(type);
        }
        const bool casts_integers = (integers & (integers - 1)) != 0;
        for (const dtype work : {f32, f64, i32, i64}) {
            if (work == f64 && !computes_in_double) continue;
            if (!is_floating(work) && !casts_integers) continue;
            if (work == i64 && (types & (set_of(i64) | set_of(u64))) == 0) continue;
            const type_set ends = work == i32 ? types : types | set_of(work);
            for (const dtype from : all)
                for (const dtype to : all)
                    if ((ends & set_of(from)) && (ends & set_of(to)) && has_pass({from, work, to}))
                        list[count++] = {from, work, to};
        }
    }
};

template <type_set Types, class = std::make_index_sequence<wanted_passes(Types).count>>
struct pass_table;

template <type_set Types, std::size_t... Index>
struct pass_table<Types, std::index_sequence<Index...>> {
    static constexpr wanted_passes wanted{Types};
    static constexpr pass passes[] = {
        make_pass<wanted.list[Index].from, wanted.list[Index].work, wanted.list[Index].to>()...};
};

}  // namespace opslib::detail::inline OPSLIB_ISA
