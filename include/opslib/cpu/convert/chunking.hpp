// Choosing the sides on which a conversion rearranges, and the extents of its chunks.
#pragma once

#include <bit>

#include <opslib/cpu/convert/chunk.hpp>
#include <opslib/cpu/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

using loop_positions = inline_list<std::size_t, max_loops>;

// The loops of a nest, as one of its two tensors sees them.
struct side {
    index_t loop::*stride;
    index_t size;          // of an element
    loop_positions order;  // the finest stride first, and zero strides last

    OPSLIB_PLANNING side(const table_nest& work, index_t loop::*member, index_t element_size)
        : stride(member), size(element_size) {
        for (std::size_t i = 0; i < work.loops.size(); ++i) order.push_back(i);
        sort_loops(order.begin(), order.end(),
                   [&](std::size_t i) { return as_size(magnitude(work.loops[i].*stride)) - 1; });
    }
};

inline bool goes_through_nibbles(const table_loop& level, const bound_pass& user) {
    return user.nibble_table != no_table && level.table[user.nibble_table] != 0;
}

class chunking {
public:
    OPSLIB_PLANNING chunking(const conversion_request& request,
                             list_view<const bound_pass> sequence)
        : src(request.work, &loop::src,
              request.nibble_loop ? sequence.front().bytes_read(2, true)
                                  : sequence.front().in_size),
          dst(request.work, &loop::dst,
              request.nibble_loop ? sequence.back().bytes_written(2, true)
                                  : sequence.back().out_size),
          partial(request.work.run / dst.size),
          work_(request.work),
          sequence_(sequence),
          whole_bytes_(request.nibble_loop != nullptr) {
        choose_buffers(sequence.back().accumulates(), !request.copies.empty());
        lists_lines = policy_for(request.level).streams_runs;
        if (!cut_to_share_scales()) grow();
        for (std::size_t i = 0; i < work_.loops.size(); ++i) even_out(i);
    }

    // The side whose order the passes follow.
    const side& leader() const { return buffers_output && !buffers_input ? src : dst; }

    // A chunk has all of such a loop, and a row has none: it takes one nibble of each byte.
    bool picks_nibble(std::size_t i) const {
        return goes_through_nibbles(work_.loops[i], sequence_.front()) ||
               goes_through_nibbles(work_.loops[i], sequence_.back());
    }

    side src;
    side dst;
    // If not 0, the elements of a partial block.
    index_t partial;
    bool buffers_input = false;
    bool buffers_output = false;
    bool lists_lines = false;    // of the next chunk, to prefetch them
    index_t extents[max_loops];  // of a whole chunk

private:
    // The elements that lie in a row on one side, or in the same row on both.
    index_t row_length(const side& first, const side& second) const {
        index_t length = 1;
        for (const std::size_t i : first.order) {
            const loop& level = work_.loops[i];
            if (level.*first.stride != length * first.size || picks_nibble(i)) break;
            if (level.*second.stride != length * second.size) break;
            length *= level.extent;
        }
        return length;
    }

    // The elements that lie in a row of the source, taken in the order of the destination.
    index_t read_in_turn() const {
        index_t length = 1;
        for (const std::size_t i : dst.order) {
            if (work_.loops[i].src != length * src.size) break;
            length *= work_.loops[i].extent;
        }
        return length;
    }

    // The narrower type is the cheaper to rearrange.
    void choose_buffers(bool accumulates, bool has_copies) {
        const index_t enough = std::min(max_round, work_.count());
        const bool from_constant = work_.first_step != 0;
        const bool may_write = partial == 0 && !has_copies;
        if (!from_constant && may_write && row_length(dst, src) >= enough) return;
        const bool writes_rows = may_write && row_length(dst, dst) >= enough;
        const bool reads_rows = !from_constant && !accumulates && row_length(src, src) >= enough;
        buffers_input = !reads_rows || (writes_rows && src.size <= dst.size);
        buffers_output = !writes_rows || !buffers_input;
        // What is rearranged before it is copied is rearranged only once.
        if (has_copies && src.size <= dst.size) buffers_input |= read_in_turn() < enough;
    }

    struct frontier {
        index_t bytes;      // that a chunk covers without a wide gap
        std::size_t along;  // the loop that would lengthen them, or `max_loops`
    };

    frontier frontier_of(const side& seen) const {
        index_t bytes = seen.size;
        for (const std::size_t i : seen.order) {
            const index_t stride = magnitude(work_.loops[i].*seen.stride);
            if (stride == 0 || stride >= bytes + cache_line) break;
            bytes += stride * (extents[i] - 1);
            if (extents[i] < work_.loops[i].extent) return {bytes, i};
        }
        return {bytes, max_loops};
    }

    // Scales that change along a long row are read once for the rows of a block, so a chunk has
    // those.
    bool cut_to_share_scales() {
        constexpr index_t rows = 32, longest = 1792;
        if (buffers_input || buffers_output || work_.loops.size() < 2 ||
            work_.loops[0].extent < 128 || !scales_change_along(0) || scales_change_along(1))
            return false;
        for (std::size_t i = 0; i < work_.loops.size(); ++i) extents[i] = picks_nibble(i) ? 2 : 1;
        extents[0] = std::min(work_.loops[0].extent, longest >> whole_bytes_);
        extents[1] = std::min(work_.loops[1].extent, rows);
        return true;
    }

    bool scales_change_along(std::size_t i) const {
        for (const bound_pass& user : sequence_)
            if (!user.scales.empty() && work_.loops[i].table[user.table] != 0) return true;
        return false;
    }

    // Lengthens the shorter of the two sides' runs, until both are long or the buffers are full.
    // A loop that is cut is the frontier of a side, or both sides have none, so at most two are.
    void grow() {
        index_t count = std::max<index_t>(partial, 1);
        index_t read = 2 * src.size, written = 2 * dst.size;  // by two elements, so 1 for nibbles
        for (index_t& extent : extents) extent = 1;
        if (partial > 1) extents[0] = partial;
        for (std::size_t i = 0; i < work_.loops.size(); ++i) {
            if (!picks_nibble(i)) continue;
            count *= extents[i] = 2;
            if (work_.loops[i].src == 0) read = src.size;
            if (work_.loops[i].dst == 0) written = dst.size;
        }
        const index_t buffered = (buffers_input ? read : 0) + (buffers_output ? written : 0);
        const index_t most =
            buffered == 0
                ? (index_t{1} << (chunk_shape::max_count_bits - whole_bytes_)) / src.size
                : 2 * (chunk_buffer_bytes - (buffers_input && buffers_output ? cache_line : 0)) /
                      buffered;
        // Each chunk has its overhead, but what is prefetched must wait in the core's own caches.
        const index_t long_run = lists_lines ? 4 << 10 : 16 << 10;
        const index_t least_bytes = lists_lines ? 16 << 10 : 128 << 10;
        // Passes pay for each row, and far more of their bytes lie on the side without nibbles. But
        // the scales of a longer row would no longer stay in the first cache.
        const bool collects_scales =
            read == 1 && !work_.loops.empty() && scales_change_along(leader().order[0]);
        const index_t favour = collects_scales ? 4 : 16;
        for (;;) {
            frontier reading = frontier_of(src), writing = frontier_of(dst);
            if (reading.along == max_loops) reading.bytes = max_index;
            if (writing.along == max_loops) writing.bytes = max_index;
            if (std::min(reading.bytes, writing.bytes) >= long_run &&
                count * (src.size + dst.size) >= least_bytes)
                return;
            if (buffers_input && read == 1 && reading.along != max_loops) reading.bytes *= favour;
            if (buffers_output && written == 1 && writing.along != max_loops)
                writing.bytes *= favour;
            std::size_t i = reading.bytes < writing.bytes ? reading.along : writing.along;
            if (i == max_loops) i = first_unfinished();
            if (i == max_loops) return;
            const index_t others = count / extents[i];
            const index_t whole = work_.loops[i].extent;
            const index_t wanted = whole < 3 * extents[i] ? whole : 2 * extents[i];
            extents[i] = std::min(wanted, most / others);
            if (extents[i] < wanted) return;
            count = others * wanted;
        }
    }

    std::size_t first_unfinished() const {
        for (const std::size_t i : dst.order)
            if (extents[i] < work_.loops[i].extent) return i;
        return max_loops;
    }

    // Shortens chunks as far as no more are needed, but to whole rounds and cache lines.
    void even_out(std::size_t i) {
        const index_t whole = work_.loops[i].extent;
        if (extents[i] == whole) return;
        const index_t unit = std::min(as_index(std::bit_floor(as_size(extents[i]))), cache_line);
        const index_t chunks = divide_up(whole, round_down(extents[i], unit));
        extents[i] = round_up(divide_up(whole, chunks), unit);
    }

    const table_nest& work_;
    list_view<const bound_pass> sequence_;
    bool whole_bytes_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
