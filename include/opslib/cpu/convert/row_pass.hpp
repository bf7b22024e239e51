// The loop of a pass over contiguous rows.
#pragma once

#include <opslib/cpu/convert/bit_converter.hpp>
#include <opslib/cpu/convert/converter.hpp>
#include <opslib/cpu/convert/float8_converter.hpp>
#include <opslib/cpu/convert/line_queue.hpp>
#include <opslib/cpu/convert/wide_float8_converter.hpp>
#include <opslib/cpu/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <pass_rule Rule>
class row_pass {
    using rule = std::conditional_t<
        works_on_bits(Rule.kind), bit_converter<Rule>,
        std::conditional_t<
            has_wide_float8_round(Rule), wide_float8_converter<Rule>,
            std::conditional_t<skips_work_type(Rule), float8_converter<Rule>, converter<Rule>>>>;

public:
    static constexpr index_t round = rule::round;

    static void run(const pass_rows& rows, line_queue& queue) {
        // One test a round, and no register, for all that only some tunings want.
        const bool is_plain = !rows.streaming && queue.next == queue.end;
        const std::byte* src = rows.src;
        std::byte* dst = rows.dst;
        const std::byte* a = rows.pairs.a;
        lookahead ahead = rows.ahead;
        for (index_t row = 0;; src += rows.src_pitch, dst += rows.dst_pitch) {
            if (const row_list& list = rows.listed; list.src) {
                src = rows.src + list.src[row];
                dst = rows.dst + list.dst[row];
                ahead = {list.src[row + list.ahead] - list.src[row],
                         list.dst[row + list.ahead] - list.dst[row]};
                prefetch_to_read(address_of(src, ahead.src + rows.count * rule::in_size - 1));
                if (is_plain)
                    prefetch_to_write(address_of(dst, ahead.dst + rows.count * rule::out_size - 1));
            }
            if constexpr (Rule.kind == formula::accumulate)
                accumulate(rows, src, dst, a, ahead, is_plain, queue);
            else
                convert(rows, src, dst, a, ahead, is_plain, queue);
            if (++row == rows.rows) return;
            a += rows.pairs.pitch;
        }
    }

private:
    // The last round overlaps the one before, and so must read before that writes.
    OPSLIB_INLINE static void accumulate(const pass_rows& rows, const std::byte* src,
                                         std::byte* dst, const std::byte* a, lookahead ahead,
                                         bool is_plain, line_queue& queue) {
        const rule rounds(a, rows.pairs.to_b);
        std::byte* const last = dst + (rows.count - round) * rule::out_size;
        typename rule::loaded x;
        typename rule::finished ending;
        rule::load(src + (rows.count - round) * rule::in_size, x);
        rounds.compute(x, last, ending);
        for (; dst < last; dst = pinned(dst + round * rule::out_size)) {
            prefetch_lines<round * rule::in_size, prefetch_to_read>(src, ahead.src);
            prefetch_lines<round * rule::out_size, prefetch_to_write>(dst, ahead.dst);
            rounds.convert(src, dst);
            if (!is_plain) keep_pace(queue);
            src = pinned(src + round * rule::in_size);
        }
        ending.store(last);
    }

    OPSLIB_INLINE static void convert(const pass_rows& rows, const std::byte* src, std::byte* dst,
                                      const std::byte* a, lookahead ahead, bool is_plain,
                                      line_queue& queue) {
        const index_t to_b = rows.pairs.to_b;
        const index_t period = rows.pairs.period;
        std::byte* const last = dst + (rows.count - round) * rule::out_size;
        rule rounds(a, to_b);
        for (index_t place = rows.pairs.phase;;) {
            do {
                if constexpr (Rule.varies) {
                    place = place < period ? place : place - period;
                    rounds = {pinned(a + place * rule::pair_size), to_b};
                }
                prefetch_lines<round * rule::in_size, prefetch_to_read>(src, ahead.src);
                typename rule::loaded x;
                typename rule::finished out;
                rule::load(src, x);
                rounds.compute(x, dst, out);
                if (is_plain) [[likely]] {
                    prefetch_lines<round * rule::out_size, prefetch_to_write>(dst, ahead.dst);
                    out.store(dst);
                } else {
                    rows.streaming ? out.stream(dst) : out.store(dst);
                    keep_pace(queue);
                }
                place += round;
                src = pinned(src + round * rule::in_size);
            } while ((dst = pinned(dst + round * rule::out_size)) <= last);
            const index_t back = (dst - last) / rule::out_size;
            if (back == round) return;
            dst = last;
            src -= back * rule::in_size;
            place -= back;
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
