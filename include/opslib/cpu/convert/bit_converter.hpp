// One round of a rule that needs no arithmetic. Only the sizes of its types matter, so that many
// conversions share each pass.
#pragma once

#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/convert/rounds.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Has what `row_pass` needs of a `converter`.
template <pass_rule Rule>
class bit_converter {
public:
    static constexpr index_t in_size = size_of(Rule.from);
    static constexpr index_t out_size = size_of(Rule.to);
    static constexpr index_t round =
        std::clamp(round_vectors * number_width / std::max(in_size, out_size),
                   number_width / std::min(in_size, out_size), max_round);

    using loaded = const std::byte*;  // the widest rounds would not fit the registers
    using finished = finished_round<round * out_size>;

    // A cast from or to `bool` has a lane of bits at `a`: see `keep_bool_pattern`.
    OPSLIB_INLINE bit_converter(const std::byte* a, index_t /*to_b*/) {
        if constexpr (Rule.kind == formula::to_bool || Rule.kind == formula::from_bool)
            pattern_ = ints(number_registers::broadcast(a));
        else if constexpr (Rule.kind == formula::wrap)
            pattern_ = ints(numbers<unsigned_of_size<in_size>>{} +
                            std::numeric_limits<unsigned_of_size<out_size>>::max());
    }

    OPSLIB_INLINE static void load(const std::byte* src, loaded& x) { x = src; }

    OPSLIB_INLINE void compute(loaded src, const std::byte* /*dst*/, finished& out) const {
        OPSLIB_UNROLL
        for (index_t k = 0; k < round * out_size / number_width; ++k) out[k] = result(src, k);
    }

private:
    // Vector `k` of a round's results.
    OPSLIB_INLINE ints result(const std::byte* src, index_t k) const {
        constexpr index_t ratio = in_size / out_size;
        if constexpr (Rule.kind == formula::byteswap) {
            return swap_bytes<part_size_of(Rule.from)>(load_numbers<ints>(src + k * number_width));
        } else if constexpr (Rule.kind == formula::from_bool) {
            return ~are_false<out_size>(src, k) & pattern_;
        } else if constexpr (Rule.kind == formula::to_bool) {
            using byte = std::uint8_t;
            return ints(at_most<byte>(1, numbers<byte>(narrowed<ratio>(src, k))));
        } else {
            static_assert(Rule.kind == formula::wrap, "Write the new formula for vectors.");
            return narrowed<ratio>(src, k);
        }
    }

    // Vector `k` of the elements, masked by the pattern and then `Ratio` times narrower.
    template <index_t Ratio>
    OPSLIB_INLINE ints narrowed(const std::byte* src, index_t k) const {
        if constexpr (Ratio == 1) {
            const ints bits = load_numbers<ints>(src + k * number_width);
            return out_size == 4 ? bits : bits & pattern_;
        } else if constexpr (Ratio == 2) {
            return join_lanes<2>(halved<1>(src, 2 * k));
        } else {
            return join_lanes<4>(
                halve_lanes(halved<Ratio / 4>(src, 4 * k), halved<Ratio / 4>(src, 4 * k + 2)));
        }
    }

    template <index_t Ratio>
    OPSLIB_INLINE ints halved(const std::byte* src, index_t k) const {
        return halve_lanes(narrowed<Ratio>(src, k), narrowed<Ratio>(src, k + 1));
    }

    // Whatever the size of the elements, saturating with a sign leaves only zero as zero, and
    // without one it keeps low bytes that the mask has left alone.
    OPSLIB_INLINE static ints halve_lanes(ints a, ints b) {
        if constexpr (Rule.kind == formula::to_bool)
            return saturate_lanes<std::int8_t>(a, b);
        else if constexpr (out_size < 4)
            return saturate_lanes<unsigned_of_size<out_size>>(a, b);
        else
            return shuffle<4, unzip_pattern<0>>(a, b);
    }

    // Vector `k` of elements of `Size` bytes, which are all ones where the source has a zero.
    template <index_t Size>
    OPSLIB_INLINE static ints are_false(const std::byte* src, index_t k) {
        using byte = std::uint8_t;
        if constexpr (Size == 1) {
            return ints(load_numbers<numbers<byte>>(src + k * number_width) == 0);
        } else if constexpr (Size == 2) {
            return ints(load_as_shorts<byte>(src + k * number_width / 2) == 0);
        } else if constexpr (Size == 4) {
            return load_widened<byte>(src + k * number_width / 4) == 0;
        } else {
            const ints halves = join_lanes<2>(are_false<Size / 2>(src, k / 2));
            return k % 2 == 0 ? shuffle<4, zip_pattern<0>>(halves, halves)
                              : shuffle<4, zip_pattern<1>>(halves, halves);
        }
    }

    ints pattern_{};
};

}  // namespace opslib::detail::inline OPSLIB_ISA
