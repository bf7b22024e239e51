// The pairs of a table, written out so that there is one for each element of a row.
#pragma once

#include <opslib/cpu/convert/chunk.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/lower/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class expansion {
public:
    static constexpr index_t to_b = 2048;

    // The longest period or strip that fits.
    static constexpr index_t capacity(const bound_pass& user) {
        return (to_b - overshoot) / user.pair_size - max_round;
    }

    // For `count` elements from `first` on, of a row whose first element takes the pair at `a`.
    row_coefficients pairs(const bound_pass& user, const chunk_shape& chunk, const std::byte* a,
                           index_t first, index_t count) {
        if (chunk.spreads[user.table] == spread::irregular) {
            write(user, chunk, a, first, count < max_round ? max_round : count);
            chunk_ = nullptr;
            return {bytes_, to_b, 0, max_index, 0};
        }
        const index_t period = chunk.periods[user.table];
        if (&chunk != chunk_ || a != a_) write(user, chunk, a, 0, period + max_round);
        chunk_ = &chunk;
        a_ = a;
        return {bytes_, to_b, 0, period, first < period ? first : first % period};
    }

    // For a `scale_reader`, whose table this then never has.
    std::byte* room() { return bytes_; }

    // It may write up to four lanes too far.
    template <index_t Size>
    OPSLIB_INLINE static void write_run(std::byte* to, const std::byte* from, index_t step,
                                        index_t length) {
        if (step == 0) {
            OPSLIB_NO_UNROLL
            for (index_t done = 0; done < length * Size; done += overshoot)
                spread_out<Size, overshoot>(to + done, from);
            return;
        }
        OPSLIB_NO_UNROLL
        for (index_t i = 0; i < length; ++i) std::memcpy(to + i * Size, from + i * step, Size);
    }

private:
    static constexpr index_t overshoot = 4 * lane_bytes;

    void write(const bound_pass& user, const chunk_shape& chunk, const std::byte* a, index_t first,
               index_t count) {
        if (user.pair_size == 4) return write<4>(user, chunk, a, first, count);
        if (user.pair_size == 8) return write<8>(user, chunk, a, first, count);
        write<16>(user, chunk, a, first, count);
    }

    // Past the end of the row, it starts again. A run is the row's first loop.
    template <index_t Size>
    OPSLIB_NOINLINE void write(const bound_pass& user, const chunk_shape& chunk, const std::byte* a,
                               index_t first, index_t count) {
        const list_view<const loop> loops = chunk.table_rows[user.table];
        const index_t extent = loops[0].extent, step = loops[0].src * Size;
        const index_t runs = loops[1].extent, pitch = loops[1].src * Size;
        const index_t from_b = user.to_b;
        odometer outer(loops.from(2), first / extent / runs);
        std::byte* to = bytes_;
        index_t i = first % extent;
        for (index_t run = first / extent % runs; count > 0; run = 0, outer.advance()) {
            const std::byte* const base = a + outer.src * Size;
            for (; run < runs && count > 0; ++run, i = 0) {
                if (i == 0 && extent * Size <= overshoot) {
                    // All but the last, which goes the usual way.
                    const index_t whole = std::min(runs - run, count / extent) - 1;
                    if (whole > 0) {
                        write_short_runs<Size>(to, base + run * pitch, from_b,
                                               {extent, step, pitch}, whole);
                        to += whole * extent * Size;
                        count -= whole * extent;
                        run += whole;
                    }
                }
                const index_t length = extent - i < count ? extent - i : count;
                const std::byte* const from = base + run * pitch + i * step;
                write_run<Size>(to, from, step, length);
                write_run<Size>(to + to_b, from + from_b, step, length);
                to += length * Size;
                count -= length;
            }
        }
    }

    struct run_shape {
        index_t extent;
        index_t step;   // from pair to pair
        index_t pitch;  // from run to run
    };

    template <index_t Size>
    OPSLIB_INLINE static void write_short_runs(std::byte* to, const std::byte* from, index_t from_b,
                                               run_shape each, index_t count) {
        const index_t bytes = each.extent * Size;
        const auto repeat = [&](auto width) {
            OPSLIB_NO_UNROLL
            for (index_t run = 0; run < count; ++run) {
                spread_out<Size, width>(to + run * bytes, from + run * each.pitch);
                spread_out<Size, width>(to + run * bytes + to_b, from + run * each.pitch + from_b);
            }
        };
        if (each.step == 0 && bytes <= lane_bytes) return repeat(constant<lane_bytes>{});
        if (each.step == 0) return repeat(constant<overshoot>{});
        for (index_t i = 0; i < each.extent; ++i) {
            OPSLIB_NO_UNROLL
            for (index_t run = 0; run < count; ++run) {
                const std::byte* const pair = from + i * each.step + run * each.pitch;
                std::memcpy(to + i * Size + run * bytes, pair, Size);
                std::memcpy(to + i * Size + run * bytes + to_b, pair + from_b, Size);
            }
        }
    }

    // Fills some lanes with one number.
    template <index_t Size, index_t Bytes>
    OPSLIB_INLINE static void spread_out(std::byte* to, const std::byte* from) {
        std::conditional_t<Size == lane_bytes, vector_type<std::uint64_t, lane_bytes>::type,
                           unsigned_of_size<Size>>
            one;
        std::memcpy(&one, from, Size);
        const auto many = one + typename vector_type<unsigned_of_size<Size>, lane_bytes>::type{};
        OPSLIB_UNROLL
        for (index_t k = 0; k < Bytes; k += lane_bytes) std::memcpy(to + k, &many, lane_bytes);
    }

    const chunk_shape* chunk_ = nullptr;
    const std::byte* a_ = nullptr;
    alignas(cache_line) std::byte bytes_[2 * to_b];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
