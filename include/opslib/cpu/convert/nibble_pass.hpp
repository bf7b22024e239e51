// The loop of a pass from or to nibbles.
#pragma once

#include <opslib/cpu/convert/line_queue.hpp>
#include <opslib/cpu/convert/wide_nibble_rounds.hpp>
#include <opslib/cpu/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A round has `in_size`, `out_size` and `convert<WholeBytes, Streams>(src, dst, a, to_b)`.
template <pass_rule Rule>
using nibble_round = std::conditional_t<
    has_wide_rounds && !works_on_nibbles(Rule.kind),
    std::conditional_t<Rule.from == nibbles, wide_dequantizing_round<Rule>,
                       wide_quantizing_round<Rule>>,
    std::conditional_t<Rule.from != nibbles, packing_round<Rule>,
                       std::conditional_t<Rule.kind == formula::unpack, unpacking_round<Rule>,
                                          dequantizing_round<Rule>>>>;

template <pass_rule Rule>
class nibble_pass {
    using rule = nibble_round<Rule>;

public:
    static constexpr index_t round = number_width;

    static void run(const pass_rows& rows, line_queue& queue) {
        if constexpr (Rule.kind != formula::quantize)
            run_rows(rows, queue);
        else if constexpr (Rule.varies)
            run_by_columns(rows, queue);
        else
            run_by_rows(rows, queue);
    }

private:
    // Its strides count bytes.
    struct walk {
        index_t extent;
        index_t src;
        index_t dst;
        index_t pairs;
    };

    static walk along_row(const pass_rows& rows, index_t extent, index_t step) {
        const bool whole_bytes = rows.nibbles.whole_bytes;
        return {extent, step * rule::in_size >> (whole_bytes && Rule.from == nibbles),
                step * rule::out_size >> (whole_bytes && Rule.to == nibbles),
                Rule.varies ? step * index_t{sizeof(float)} : 0};
    }

    // These two divide ahead, into a `quotient_table` with an entry for each row or each column.
    static void run_by_rows(const pass_rows& rows, line_queue& queue) {
        const auto [a, to_b, pitch, period, phase] = rows.pairs;
        const bool is_dense = pitch == sizeof(float);
        quotient_table table;
        pass_rows part = rows;
        part.pairs = {table.first(), table.to_next, is_dense ? pitch : 0, 0, 0};
        for (index_t row = 0; row < rows.rows; row += part.rows) {
            part.rows = is_dense     ? std::min(rows.rows - row, table.capacity)
                        : pitch == 0 ? rows.rows
                                     : 1;
            if (!is_dense) table.set_first(a + row * pitch, to_b);
            for (index_t i = 0; is_dense && i < part.rows; i += round)
                table.set_round(i, a + (row + i) * pitch, to_b);
            part.src = rows.src + row * rows.src_pitch;
            part.dst = rows.dst + row * rows.dst_pitch;
            run_rows(part, queue);
        }
    }

    static void run_by_columns(const pass_rows& rows, line_queue& queue) {
        quotient_table table;
        pass_rows part = rows;
        part.rows = rows.pairs.pitch == 0 ? rows.rows : 1;
        part.pairs = {table.first(), table.to_next, 0, max_index, 0};
        for (index_t row = 0; row < rows.rows; row += part.rows) {
            for (index_t at = 0; at < rows.count; at += part.count) {
                at = std::min(at, rows.count - round);
                part.count = round_down(std::min(rows.count - at, table.capacity), round);
                for (index_t i = 0; i < part.count; i += round)
                    table.set_round(i, pairs_at(rows, at + i) + row * rows.pairs.pitch,
                                    rows.pairs.to_b);
                const walk start = along_row(rows, 1, at);
                part.src = rows.src + row * rows.src_pitch + start.src;
                part.dst = rows.dst + row * rows.dst_pitch + start.dst;
                run_rows(part, queue);
            }
        }
    }

    static const std::byte* pairs_at(const pass_rows& rows, index_t at) {
        if (!Rule.varies) return rows.pairs.a;
        const index_t place = rows.pairs.phase + at, period = rows.pairs.period;
        return rows.pairs.a + (place < period ? place : place % period) * index_t{sizeof(float)};
    }

    // Rounds go down the rows if there is one to a row, as for a block with a scale of its own, or
    // if pairs repeat along them. So does a last one, which overlaps.
    OPSLIB_INLINE static void run_rows(const pass_rows& rows, line_queue& queue) {
        const walk down{rows.rows, rows.src_pitch, rows.dst_pitch, rows.pairs.pitch};
        const bool repeats = Rule.varies && rows.pairs.period != max_index;
        for (index_t at = 0; at < rows.count;) {
            at = std::min(at, rows.count - round);
            const walk across = along_row(rows, repeats ? 1 : (rows.count - at) / round, round);
            const bool is_column = across.extent == 1;
            (rows.nibbles.whole_bytes ? run_rounds<true>
                                      : run_rounds<false>)(rows, queue, at,
                                                           is_column ? down : across,
                                                           is_column ? across : down);
            at += across.extent * round;
        }
    }

    template <bool WholeBytes>
    OPSLIB_NOINLINE static void run_rounds(const pass_rows& rows, line_queue& queue, index_t at,
                                           const walk& inner, const walk& outer) {
        if (Rule.from == nibbles && rows.streaming)
            loop_over<WholeBytes, Rule.from == nibbles, true>(rows, queue, at, inner, outer);
        else if (queue.next != queue.end)
            loop_over<WholeBytes, false, true>(rows, queue, at, inner, outer);
        else
            loop_over<WholeBytes, false, false>(rows, queue, at, inner, outer);
    }

    // It works on copies, which no store can change.
    template <bool WholeBytes, bool Streams, bool HasQueue>
    OPSLIB_INLINE static void loop_over(const pass_rows& rows, line_queue& queue, index_t at,
                                        walk inner, const walk& outer) {
        const rule rounds(rows);
        const walk start = along_row(rows, 1, at);
        const std::byte* const pairs = pairs_at(rows, at);
        const index_t to_b = rows.pairs.to_b;
        const lookahead ahead = rows.ahead;
        line_queue lines = queue;
        for (index_t k = 0; k < outer.extent; ++k) {
            const std::byte* src = rows.src + start.src + k * outer.src;
            std::byte* dst = rows.dst + start.dst + k * outer.dst;
            const std::byte* a = pairs + k * outer.pairs;
            for (index_t left = inner.extent;;
                 src += inner.src, dst += inner.dst, a += inner.pairs) {
                if constexpr (HasQueue) {
                    keep_pace(lines);
                } else {
                    prefetch_lines<round * rule::in_size, prefetch_to_read>(src, ahead.src);
                    prefetch_lines<round * rule::out_size, prefetch_to_write>(dst, ahead.dst);
                }
                rounds.template convert<WholeBytes, Streams>(pinned(src), pinned(dst), pinned(a),
                                                             to_b);
                if (--left == 0) break;
            }
        }
        if constexpr (HasQueue) queue.next = lines.next, queue.credit = lines.credit;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
