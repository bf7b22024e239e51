// Runs a weave, with a pair of tensors for each of its nests.
#pragma once

#include <opslib/cpu/kernels/repeat.hpp>
#include <opslib/cpu/weave_notes.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// No struct is passed to a call, which would wait for every store that missed the cache.
template <class V>
class weaver {
public:
    static void run(const job& task, const std::byte* const* sources,
                    std::byte* const* destinations, index_t first, index_t last) {
        const auto& work = task.notes<weave_notes>();
        weaver state(work, task.policy);
        if (work.way == weave_way::cells || work.way == weave_way::bordered)
            state.fill_fixed(sources);
        const list_view<const loop> outer = row_form(work.nests[0], work.side).rows;
        const index_t height = outer[0].extent;
        const index_t depth = outer.size() > 1 ? outer[1].extent : 1;
        index_t row = first % height;
        for (index_t unit = first, planes_left = 0; unit < last; row = 0) {
            if (planes_left-- == 0) {
                planes_left = depth - 1 - unit / height % depth;
                state.start(sources, destinations, unit - row);
            } else {
                state.next_plane();
            }
            const index_t end = std::min(height, row + last - unit);
            unit += end - row;
            for (; row < end; row += state.batch_)
                state.run_batch(row, std::min(state.batch_, end - row));
        }
        if (state.streams_) finish_streaming();
    }

private:
    static constexpr index_t page = 4096;

    // One nest on a plane of rows.
    struct member {
        const std::byte* src;
        std::byte* dst;
        index_t element;
        index_t bytes;  // in a row
        loop within;
        loop down;
        loop across;
        std::byte* target = nullptr;  // of the batch: in the buffer, if buffered
        bool buffered = false;
    };

    weaver(const weave_notes& work, const memory_policy& policy)
        : work_(work),
          streams_(policy.streams_runs),
          longest_unaligned_(policy.joining->longest_unaligned),
          joins_(work.side == shared_side::destination) {
        const auto rows_in = [&](index_t bytes) {
            return std::max<index_t>(std::min(bytes, weave::max_row_bytes) / work.row_bytes, 1);
        };
        const row_joining& turns = *policy.joining;
        step_ = rows_in(work.has_border()
                            ? std::max(turns.bordered_rows * work.row_bytes, turns.bordered_bytes)
                            : turns.turn_bytes);
        // Each destination streams about a page at a time.
        batch_ = std::max(step_, rows_in(!streams_ ? weave::max_row_bytes
                                         : joins_  ? page
                                                   : page * as_index(work.size)));
        lead_ = std::max(step_, rows_in(turns.lead_bytes));
        if (work.way == weave_way::cells)
            batch_ = round_down(batch_, work.lookups.rows * weave_lookups::cells_at_once);
    }

    OPSLIB_NOINLINE void start(const std::byte* const* sources, std::byte* const* destinations,
                               index_t unit) {
        for (std::size_t i = 0; i < work_.size; ++i) {
            const nest_view& whole = work_.nests[i];
            const row_form form(whole, work_.side);
            const odometer at(form.rows, unit);
            members_[i] = {sources[i] + whole.src_offset + at.src,
                           destinations[i] + whole.dst_offset + at.dst,
                           whole.element,
                           form.bytes,
                           form.within,
                           form.rows[0],
                           form.rows.size() > 1 ? form.rows[1] : loop{}};
        }
    }

    OPSLIB_NOINLINE void fill_fixed(const std::byte* const* sources) {
        std::memset(fixed_, 0, sizeof fixed_);
        for (std::size_t i = 0; i < work_.size; ++i) {
            const nest_view& whole = work_.nests[i];
            const row_form form(whole, work_.side);
            const bool has_cells = work_.way == weave_way::cells;
            if (!is_same_in_all_rows(form) || (!has_cells && i == work_.borders.body)) continue;
            const index_t to = has_cells ? whole.dst_offset - work_.nests[0].dst_offset
                                         : work_.borders.place_in_lane(work_, i) +
                                               (i > work_.borders.body ? lane_bytes : 0);
            move_columns<any_move>(sources[i] + whole.src_offset, fixed_ + to, whole.element,
                                   form.within,
                                   {has_cells ? work_.lookups.rows : 1, 0, work_.row_bytes});
        }
    }

    // Gives how many of the rows it has written.
    OPSLIB_NOINLINE index_t look_up(index_t row, index_t rows) const {
        const weave_lookups& table = work_.lookups;
        const index_t at_once = table.rows * weave_lookups::cells_at_once;
        const index_t pitch = work_.row_bytes;
        const index_t last =
            std::min(rows, members_[0].down.extent - table.spare_rows - row) - at_once;
        if (last < 0) return 0;
        if constexpr (V::has_lookup) {
            for (index_t done = 0; done < last + at_once; done += at_once)
                look_up_cells<V>(table, members_, row + std::min(done, last), fixed_,
                                 members_[0].target + std::min(done, last) * pitch,
                                 table.rows * pitch);
        }
        return last + at_once;
    }

    OPSLIB_NOINLINE void move_rows_of_runs(index_t row, index_t rows) const {
        const list_view<const member> parts(members_, work_.size);
        for (index_t i = 0; i < rows; ++i)
            for (const member& part : parts)
                copy_row_ahead<V>(part.target + i * part.down.dst,
                                  part.src + (row + i) * part.down.src, part.element,
                                  ahead_for(part), part.element > longest_unaligned_);
    }

    OPSLIB_NOINLINE void move_bordered_rows(index_t row, index_t rows) const {
        using N = typename V::narrow;
        const weave_borders borders = work_.borders;
        const member body = members_[borders.body];
        const lookahead ahead = ahead_for(body);
        // Borders give each row another alignment.
        const bool aligns = streams_ || body.element > short_turns.longest_unaligned;
        std::byte* const start = members_[0].target;
        const index_t last_lane = work_.row_bytes - lane_bytes;
        const lane fixed[] = {N::load(fixed_), N::load(fixed_ + lane_bytes)};
        if constexpr (V::has_lookup) {
            for (index_t i = 0; i < rows; ++i) {
                const std::byte* const src = body.src + (row + i) * body.down.src;
                OPSLIB_UNROLL
                for (index_t k = 0; k < 2; ++k) {
                    const auto& [picks, from] = borders.ends[k];
                    N::store(start + (i * body.down.dst + k * last_lane),
                             N::lookup(N::load(src + from), N::load(picks)) | fixed[k]);
                }
                copy_row_ahead<V>(body.target + i * body.down.dst, src, body.element, ahead,
                                  aligns);
            }
        }
    }

    OPSLIB_INLINE lookahead ahead_for(const member& part) const {
        return {lead_ * part.down.src, part.buffered ? 0 : lead_ * part.down.dst};
    }

    OPSLIB_INLINE void next_plane() {
        for (std::size_t i = 0; i < work_.size; ++i) {
            members_[i].src += members_[i].across.src;
            members_[i].dst += members_[i].across.dst;
        }
    }

    OPSLIB_INLINE void run_batch(index_t row, index_t rows) {
        const bool streams = streams_;
        std::byte* const joined = members_[0].dst + row * members_[0].down.dst;
        const bool buffers_all = streams && joins_ && members_[0].down.dst == work_.row_bytes;
        std::byte* room = buffers_all ? in_phase(buffer_, joined) : buffer_;
        for (member& part : list_view(members_, work_.size)) {
            std::byte* const dst = part.dst + row * part.down.dst;
            part.buffered = buffers_all || (streams && !joins_ && part.down.dst == part.bytes);
            part.target = !part.buffered ? dst : joins_ ? room : in_phase(room, dst);
            if (part.buffered) room = part.target + (joins_ ? 1 : rows) * part.bytes;
        }
        index_t done = work_.way == weave_way::turns ? 0 : rows;
        if (work_.way == weave_way::runs) move_rows_of_runs(row, rows);
        if (work_.way == weave_way::bordered) move_bordered_rows(row, rows);
        if (work_.way == weave_way::cells) done = look_up(row, rows);
        for (; done < rows; done += step_)
            for (const member& part : list_view(members_, work_.size))
                move(part, part.src + (row + done) * part.down.src,
                     part.target + done * part.down.dst, std::min(step_, rows - done));
        if (buffers_all) return flush(joined, members_[0].target, rows * work_.row_bytes);
        for (const member& part : list_view(members_, streams ? work_.size : 0))
            if (part.buffered)
                flush(part.dst + row * part.down.dst, part.target, rows * part.bytes);
    }

    OPSLIB_INLINE void move(const member& part, const std::byte* src, std::byte* dst,
                            index_t rows) const {
        const loop down{rows, part.down.src, part.down.dst};
        const index_t size = part.element;
        if (part.within.extent == 1 && size >= cache_line)
            return move_runs(src, dst, size, down, ahead_for(part));
        if (part.within.extent > 3 && part.within.src == 0 && lane_bytes % size == 0) {
            for (index_t i = 0, count = part.within.extent; i < rows; ++i)
                repeat_row<V>{size}({src + i * down.src, dst + i * down.dst, count, {}});
            return;
        }
        if (size == 8) return move_columns<exact_move<8>>(src, dst, size, part.within, down);
        if (size == 4) return move_columns<exact_move<4>>(src, dst, size, part.within, down);
        if (size == 2) return move_columns<exact_move<2>>(src, dst, size, part.within, down);
        if (size == 1) return move_columns<exact_move<1>>(src, dst, size, part.within, down);
        move_columns<any_move>(src, dst, size, part.within, down);
    }

    struct any_move {
        OPSLIB_INLINE static void move(std::byte* to, const std::byte* from, index_t size) {
            copy_bytes<V>(to, from, size);
        }
    };

    template <class Mover>
    OPSLIB_INLINE static void move_columns(const std::byte* src, std::byte* dst, index_t size,
                                           loop within, loop down) {
        OPSLIB_NO_UNROLL
        for (index_t column = 0; column < within.extent; ++column) {
            const std::byte* const from = src + column * within.src;
            std::byte* const to = dst + column * within.dst;
            OPSLIB_NO_UNROLL
            for (index_t i = 0; i < down.extent; ++i)
                Mover::move(pinned(to + i * down.dst), from + i * down.src, size);
        }
    }

    OPSLIB_INLINE void move_runs(const std::byte* src, std::byte* dst, index_t size, loop down,
                                 lookahead ahead) const {
        for (index_t i = 0; i < down.extent; ++i)
            copy_row_ahead<V>(dst + i * down.dst, src + i * down.src, size, ahead,
                              size > longest_unaligned_);
    }

    // The first place from `room` on that lies in its cache line as `dst` does.
    OPSLIB_INLINE static std::byte* in_phase(std::byte* room, const std::byte* dst) {
        return room + (address_of(dst) - address_of(room)) % cache_line;
    }

    // A line that two batches share is stored plainly, and so is fetched in advance.
    OPSLIB_INLINE static void flush(std::byte* to, const std::byte* from, index_t bytes) {
        prefetch(address_of(to, 2 * bytes));
        stream_bytes<V>(to, from, bytes, [] {});
    }

    // Rows that stream are put together here, and leave as whole lines.
    alignas(cache_line) std::byte buffer_[weave::max_row_bytes + weave::max_nests * cache_line];
    member members_[weave::max_nests];
    alignas(lane_bytes) std::byte fixed_[weave_lookups::max_bytes];
    const weave_notes& work_;
    bool streams_;
    index_t longest_unaligned_;
    bool joins_;
    index_t step_;   // rows that a member moves in its turn
    index_t batch_;  // rows between flushes
    index_t lead_;   // rows between one that is moved and one that is prefetched
};

template <class V>
struct weave_kernel {
    static constexpr std::string_view name = "weave";
    static constexpr cost planning = 0;

    static cost rate(const job&) { return 0; }

    static void prepare(job& task) {
        const weave work = task.notes<weave>();
        auto& notes = task.start_notes<weave_notes>();
        static_cast<weave&>(notes) = work;
        notes.choose_way(V::has_lookup);
        if (notes.way != weave_way::cells) task.notes_size -= std::uint32_t{sizeof notes.lookups};
        if (task.policy.streams_runs && notes.is_too_fine_to_stream()) {
            task.policy.streams_runs = false;
            task.policy.joining = &short_turns;
        }
        task.units = count_of(row_form(work.nests[0], work.side).rows);
        task.run_jointly = &weaver<V>::run;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
