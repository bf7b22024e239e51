// One round of a rule: what every loop that converts has at its centre.
#pragma once

#include <tuple>

#include <opslib/cpu/convert/formulas.hpp>
#include <opslib/cpu/convert/pass.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// By the number of its dtype, the type of an element or of its two parts.
using part_types =
    std::tuple<void, float, std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::int32_t,
               std::int64_t, void, void, short_float<5>, double, std::uint32_t, std::uint64_t,
               float, double, short_float<8>, byte_float<4, 7>, byte_float<4, 8>, byte_float<5, 15>,
               byte_float<5, 16>, void, void, void, byte_float<8, 127>>;
static_assert(std::tuple_size_v<part_types> == static_cast<std::size_t>(dtypes.all.back()) + 1,
              "Teach rounds.hpp to load and store the new element type, and then list it here.");
template <dtype Type>
using part_of = std::tuple_element_t<static_cast<std::size_t>(Type), part_types>;

template <pass_rule Rule>
class converter {
public:
    using from = part_of<Rule.from>;
    using work = part_of<Rule.work>;
    using to = part_of<Rule.to>;
    using vector = numbers<work>;

    static constexpr index_t parts = is_complex(Rule.work) ? 2 : 1;
    static constexpr index_t in_size = parts * sizeof(from);
    static constexpr index_t out_size = parts * sizeof(to);
    static constexpr index_t pair_size = parts * sizeof(work);
    static constexpr index_t round = index_t{sizeof(round_of<work>)} / pair_size;
    static_assert(round <= max_round);

    using loaded = round_of<work>;
    using finished = finished_round<round * out_size>;

    // With the pair at `a`, or the pairs from there on if the rule varies.
    OPSLIB_INLINE converter(const std::byte* a, index_t to_b) : pairs_(a), to_b_(to_b) {
        if constexpr (!computes) narrow_ = narrowing_at<Rule.to>(a);
        if constexpr (computes && !Rule.varies) {
            a_ = broadcast(a);
            b_ = broadcast(a + to_b);
        }
        if constexpr (multiplies) {
            factor_ = fixed_point_quotient::factor_for(a_);
            shift_ = fixed_point_quotient::shift_for(b_);
        }
    }

    OPSLIB_INLINE static vector broadcast(const std::byte* number) {
        work part[parts];
        std::memcpy(part, number, sizeof part);
        if constexpr (parts == 1) return part[0] - vector{};
        return shuffle<sizeof(work), zip_pattern<0>>(part[0] - vector{},
                                                     part[parts - 1] - vector{});
    }

    OPSLIB_INLINE static void load(const std::byte* src, round_of<work>& x) {
        constexpr bool to_odd = !computes && sizeof(to) < sizeof(work);
        if constexpr (Rule.swaps) {
            // In the parts that are then loaded, so that they stay in registers.
            constexpr index_t part = sizeof(from) == 2 ? lane_bytes : number_width;
            byte_vector<part> swapped[round * in_size / part];
            OPSLIB_UNROLL
            for (index_t k = 0; k < round * in_size / part; ++k)
                swapped[k] = swap_bytes<in_size>(load_numbers<byte_vector<part>>(src + k * part));
            load_round<from, work, to_odd>(reinterpret_cast<const std::byte*>(swapped), x);
        } else {
            load_round<from, work, to_odd>(src, x);
        }
    }

    // Only `accumulate` reads `dst`. A result that is not an integer also stays in `x`, unrounded.
    OPSLIB_INLINE void compute(round_of<work>& x, const std::byte* dst, finished& out) const {
        if constexpr (multiplies) {
            round_of<std::int32_t> whole;
            OPSLIB_UNROLL
            for (index_t k = 0; k < round_vectors; ++k)
                whole[k] = fixed_point_quotient::of(x[k], factor_, shift_);
            tie_watch ties;
            ties.add(whole);
            OPSLIB_UNROLL
            for (ints& each : whole) each >>= 16;
            if (ties.saw_any()) [[unlikely]] {
                OPSLIB_UNROLL
                for (index_t k = 0; k < round_vectors; ++k)
                    whole[k] =
                        round_to_ints<to>(evaluate<Rule.kind, work, false>(x[k], a_, b_, b_));
            }
            return out.template set<to, std::int32_t>(whole);
        } else if constexpr (computes) {
            round_of<work> held = {};
            if constexpr (Rule.kind == formula::accumulate) load_round<to, work>(dst, held);
            OPSLIB_UNROLL
            for (index_t k = 0; k < round_vectors; ++k) {
                vector a = a_, b = b_;
                if constexpr (Rule.varies) {
                    a = load_numbers<vector>(pairs_ + k * number_width);
                    b = load_numbers<vector>(pairs_ + to_b_ + k * number_width);
                }
                if constexpr (Rule.keeps_fraction)
                    x[k] = steps_of<work>(x[k], a) + b;
                else
                    x[k] = evaluate<Rule.kind, work, parts == 2>(x[k], a, b, held[k]);
            }
        }
        if constexpr (is_float8(Rule.to))
            out.template set<to, work>(x, narrow_);
        else
            out.template set<to, work, may_give_nan, Rule.truncates>(x);
    }

    OPSLIB_INLINE void convert(const std::byte* src, std::byte* dst) const {
        round_of<work> x;
        load(src, x);
        finished out;
        compute(x, dst, out);
        out.store(dst);
    }

private:
    static constexpr bool computes = Rule.kind != formula::cast;
    static constexpr bool may_give_nan = !is_integer(Rule.from) || computes;
    // Wider integers lie near a tie too often.
    static constexpr bool multiplies = Rule.kind == formula::quantize && !Rule.varies &&
                                       !Rule.keeps_fraction && Rule.work == dtype::f32 &&
                                       sizeof(to) == 1;

    const std::byte* pairs_;
    index_t to_b_;
    vector a_{};
    vector b_{};
    vector factor_{};  // these two if it multiplies
    vector shift_{};
    narrowing<Rule.to> narrow_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
