// The loop of every pass.
#pragma once

#include <tuple>

#include <opslib/cpu/convert/formulas.hpp>
#include <opslib/cpu/convert/line_queue.hpp>
#include <opslib/cpu/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// By the number of its dtype, the type of an element or of its two parts.
using part_types = std::tuple<void, float, std::uint8_t, std::int8_t, std::uint16_t, std::int16_t,
                              std::int32_t, std::int64_t, void, void, short_float<5>, double,
                              std::uint32_t, std::uint64_t, float, double, short_float<8>>;
static_assert(std::tuple_size_v<part_types> == static_cast<std::size_t>(dtypes.all.back()) + 1,
              "Teach rounds.hpp to load and store the new element type, and then list it here.");
template <dtype Type>
using part_of = std::tuple_element_t<static_cast<std::size_t>(Type), part_types>;

template <pass_rule Rule>
class row_pass {
    using from = part_of<Rule.from>;
    using work = part_of<Rule.work>;
    using to = part_of<Rule.to>;
    using vector = numbers<work>;

    static constexpr index_t parts = is_complex(Rule.work) ? 2 : 1;
    static constexpr index_t pair_size = parts * sizeof(work);
    static constexpr bool computes = Rule.kind != formula::cast;
    // Wider integers lie near a tie too often.
    static constexpr bool brackets = Rule.kind == formula::quantize && !Rule.varies &&
                                     Rule.work == dtype::f32 && sizeof(to) == 1;

public:
    static constexpr index_t round = round_vectors * number_width / pair_size;
    static_assert(round <= max_round);

    static void run(const pass_rows& rows, line_queue& queue) {
        // Copies, which no store can alias.
        pass_rows row = rows;
        line_queue ahead = queue;
        for (;;) {
            convert(row, ahead);
            if (--row.rows == 0) break;
            row.src += rows.src_pitch;
            row.dst += rows.dst_pitch;
            row.pairs.a += rows.pairs.pitch;
        }
        queue.next = ahead.next;
        queue.credit = ahead.credit;
    }

private:
    OPSLIB_INLINE static vector broadcast(const std::byte* number) {
        work part[parts];
        std::memcpy(part, number, sizeof part);
        if constexpr (parts == 1) return part[0] - vector{};
        return shuffle<sizeof(work), zip_pattern<0>>(part[0] - vector{},
                                                     part[parts - 1] - vector{});
    }

    OPSLIB_INLINE static void convert(const pass_rows& row, line_queue& ahead) {
        const row_coefficients& pairs = row.pairs;
        vector a{}, b{};
        if constexpr (computes && !Rule.varies) {
            a = broadcast(pairs.a);
            b = broadcast(pairs.a + pairs.to_b);
        }
        const index_t last = row.count - round;
        for (index_t i = 0, place = pairs.phase;; i = last) {
            do {
                if constexpr (Rule.varies)
                    place = place < pairs.period ? place : place - pairs.period;
                convert_round(row, i, a, b, Rule.varies ? pairs.a + place * pair_size : nullptr);
                keep_pace(ahead);
                place += round;
            } while ((i += round) <= last);
            if (i == row.count) return;
            place -= i - last;
        }
    }

    OPSLIB_INLINE static void convert_round(const pass_rows& row, index_t first, vector a, vector b,
                                            const std::byte* table) {
        std::byte* const dst = row.dst + first * index_t{parts * sizeof(to)};
        const std::byte* const src = row.src + first * index_t{parts * sizeof(from)};
        prefetch_lines<round * parts * sizeof(from)>(src, row.src_ahead);
        round_of<work> x;
        load_round<from, work, (!computes && sizeof(to) < sizeof(work))>(src, x);
        if constexpr (brackets) {
            round_of<std::int32_t> whole;
            if (!quotient_bracket(a, b).quantize(x, whole)) [[unlikely]] {
                OPSLIB_UNROLL
                for (index_t k = 0; k < round_vectors; ++k)
                    whole[k] = round_to_ints<to>(evaluate<Rule.kind, work, false>(x[k], a, b, b));
            }
            return store_round<to, std::int32_t>(dst, whole, row.streaming);
        } else if constexpr (computes) {
            round_of<work> held = {};
            if constexpr (Rule.kind == formula::accumulate) load_round<to, work>(dst, held);
            OPSLIB_UNROLL
            for (index_t k = 0; k < round_vectors; ++k) {
                if constexpr (Rule.varies) {
                    a = load_numbers<vector>(table + k * number_width);
                    b = load_numbers<vector>(table + row.pairs.to_b + k * number_width);
                }
                x[k] = evaluate<Rule.kind, work, parts == 2>(x[k], a, b, held[k]);
            }
        }
        store_round<to, work>(dst, x, Rule.kind != formula::accumulate && row.streaming);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
