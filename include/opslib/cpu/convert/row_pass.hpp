// The loop of a pass over contiguous rows.
#pragma once

#include <opslib/cpu/convert/converter.hpp>
#include <opslib/cpu/convert/line_queue.hpp>
#include <opslib/cpu/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <pass_rule Rule>
class row_pass {
    using rule = converter<Rule>;

public:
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
    OPSLIB_INLINE static void convert(const pass_rows& row, line_queue& ahead) {
        constexpr index_t round = rule::round;
        const row_coefficients& pairs = row.pairs;
        const rule rounds(pairs.a, pairs.to_b);
        const index_t last = row.count - round;
        for (index_t i = 0, place = pairs.phase;; i = last) {
            const std::byte* src = row.src + i * rule::in_size;
            std::byte* dst = row.dst + i * rule::out_size;
            do {
                if constexpr (Rule.varies)
                    place = place < pairs.period ? place : place - pairs.period;
                prefetch_lines<round * rule::in_size, prefetch_to_read>(src, row.ahead.src);
                if (!row.streaming) [[likely]]
                    prefetch_lines<round * rule::out_size, prefetch_to_write>(dst, row.ahead.dst);
                rounds.convert(src, dst, row.streaming, place);
                keep_pace(ahead);
                place += round;
                src = pinned(src + round * rule::in_size);
                dst = pinned(dst + round * rule::out_size);
            } while ((i += round) <= last);
            if (i == row.count) return;
            place -= i - last;
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
