// Running the patches of a matrix. While one moves, the next is prefetched.
#pragma once

#include <opslib/cpu/patch_buffer.hpp>
#include <opslib/cpu/route.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V>
class patch_runner {
public:
    OPSLIB_INLINE patch_runner(const job& task, const std::byte* src, std::byte* dst, index_t first,
                               patch_buffer<V>* buffer)
        : plan_(task.notes<blocking>()),
          work_(task.work),
          src_(src),
          dst_(dst),
          route_(choose_route(task, src, dst)),
          row_lap_(lap_of(plan_.shape.of_rows(work_))),
          column_lap_(lap_of(plan_.shape.of_columns(work_))),
          matrix_(first / (plan_.rows.parts * plan_.columns.parts)),
          batch_(plan_.shape.of_batch(work_), matrix_),
          buffer_(buffer) {
        const index_t within = first % (plan_.rows.parts * plan_.columns.parts);
        band_start_ = round_down(within / plan_.rows.parts, plan_.band);
        const index_t in_band = within - band_start_ * plan_.rows.parts;
        row_part_ = in_band / plan_.band_at(band_start_);
        column_part_ = band_start_ + in_band % plan_.band_at(band_start_);
    }

    OPSLIB_INLINE void run(index_t count) {
        patch* current = &patches_[0];
        patch* next = &patches_[1];
        take_next(*current);
        for (; count > 0; --count, std::swap(current, next)) {
            line_cursor ahead;
            if (count > 1) take_next(*next);
            if (count > 1 && plan_.prefetches_src) ahead = source_lines(*next);
            const bool writes_ahead = count > 1 && plan_.prefetches_dst && !route_.streams;
            move(*current, writes_ahead ? next->corner - current->corner : 0, ahead);
            ahead.finish();
        }
        if (route_.streams) finish_streaming();
    }

private:
    struct row_range {
        index_t first = 0;
        index_t count = 0;
        index_t wrapped = 0;  // the last of them, which come from the column that follows

        friend bool operator==(const row_range&, const row_range&) = default;
    };

    struct patch {
        index_t matrix;
        index_t src;  // to be added to those of its rows and columns
        index_t dst;
        index_t column;
        index_t columns;
        index_t row;
        index_t rows;
        index_t corner;  // where its first element goes
        row_range listed;
        index_t row_src[max_patch_rows];
    };

    static index_t shifted_edge(const partition& parts, index_t part, index_t shift) {
        return parts.edge(part) + (part == 0 || part == parts.parts ? 0 : shift);
    }

    OPSLIB_NOINLINE void take_next(patch& next) {
        next.matrix = matrix_;
        next.src = batch_.src;
        next.dst = batch_.dst;
        next.column = shifted_edge(plan_.columns, column_part_, route_.column_shift);
        next.columns =
            shifted_edge(plan_.columns, column_part_ + 1, route_.column_shift) - next.column;
        next.row =
            row_part_ == 0 ? route_.wrapped_rows : plan_.rows.edge(row_part_) + route_.row_shift;
        next.rows = shifted_edge(plan_.rows, row_part_ + 1, route_.row_shift) - next.row;
        if (row_part_ + 1 == plan_.rows.parts) next.rows += route_.wrapped_rows;
        if (plan_.prefetches_dst)
            next.corner = next.dst + next.row * work_.loops[0].dst +
                          odometer(plan_.shape.of_columns(work_), next.column).dst;
        list_rows(next);
        advance();
    }

    OPSLIB_INLINE void advance() {
        const index_t band_end = band_start_ + plan_.band_at(band_start_);
        if (++column_part_ < band_end) return;
        column_part_ = band_start_;
        if (++row_part_ < plan_.rows.parts) return;
        row_part_ = 0;
        column_part_ = band_start_ = band_end < plan_.columns.parts ? band_end : 0;
        if (band_start_ != 0) return;
        ++matrix_;
        batch_.advance();
    }

    OPSLIB_INLINE void list_rows(patch& next) const {
        const auto rows = plan_.shape.of_rows(work_);
        const index_t wrapped = std::max<index_t>(next.row + next.rows - plan_.shape.rows, 0);
        const index_t laps = wrapped == 0 ? next.row / row_lap_ : 0;
        const row_range wanted{next.row - laps * row_lap_, next.rows, wrapped};
        next.src += laps * rows.back().src;
        if (wanted == next.listed) return;
        next.listed = wanted;
        list_offsets(rows, &loop::src, wanted.first, next.rows - wrapped, next.row_src);
        if (wrapped == 0) return;
        index_t* const borrowed = next.row_src + next.rows - wrapped;
        list_offsets(rows, &loop::src, 0, wrapped, borrowed);
        for (index_t i = 0; i < wrapped; ++i) borrowed[i] += plan_.next_column.src;
    }

    OPSLIB_PLANNING line_cursor source_lines(const patch& next) {
        const auto columns = plan_.shape.of_columns(work_);
        const index_t first = odometer(columns, next.column).src;
        const index_t length =
            odometer(columns, next.column + next.columns - 1).src - first + work_.element;
        if (next.listed != listed_rows_ || length != listed_length_)
            segments_.make(next.row_src, next.rows, length);
        listed_rows_ = next.listed;
        listed_length_ = length;
        return segments_.cursor(address_of(src_, next.src + first));
    }

    OPSLIB_INLINE void move(const patch& current, index_t dst_ahead, line_cursor& ahead) {
        const auto columns = plan_.shape.of_columns(work_);
        const index_t laps = current.column / column_lap_;
        const index_t first = current.column - laps * column_lap_;
        if (first != listed_column_ || current.columns > listed_columns_) {
            list_offsets(columns, &loop::src, first, current.columns, column_src_);
            list_offsets(columns, &loop::dst, first, current.columns, column_dst_);
            listed_column_ = first;
            listed_columns_ = current.columns;
        }
        const index_t pitch = work_.loops[0].dst;
        const loop lap = laps == 0 ? loop{} : columns.back();
        const bool is_even = current.listed.wrapped == 0 && plan_.shape.row_loops == 1;
        panel whole{.src = src_ + current.src + laps * lap.src,
                    .dst = dst_ + current.dst + laps * lap.dst + current.row * pitch,
                    .row_src = current.row_src,
                    .column_src = column_src_,
                    .column_dst = column_dst_,
                    .rows = current.rows,
                    .columns = current.columns,
                    .row_pitch = pitch,
                    .element = work_.element,
                    .src_pitch = is_even ? work_.loops[0].src : 0,
                    .strip = plan_.strip,
                    .dst_ahead = dst_ahead,
                    .soon = {plan_.soon.src, route_.streams ? 0 : plan_.soon.dst},
                    .aligns = plan_.dst_alignment >= cache_line / 2,
                    .whole_lines = route_.streams || plan_.columns_collide,
                    .streaming = route_.streams,
                    .dense = plan_.dense,
                    .low_tiles = plan_.low_tiles};
        if (current.listed.wrapped != 0)
            move_wrapped(whole, current.matrix * plan_.shape.columns + current.column, ahead);
        else
            move_lines(whole, ahead);
    }

    OPSLIB_NOINLINE void move_lines(panel& part, line_cursor& ahead) {
        if (part.columns < plan_.mover.side) return move_singly(part);
        if (plan_.buffered != buffering::none && part.streaming)
            return buffer_->stream_through(plan_, part, ahead);
        const bool buffered =
            plan_.buffered == buffering::rows && part.columns >= plan_.columns.unit;
        if (buffered && !buffer_->holds(part)) {
            // Rounded down, so that the lower half is not left shorter than a tile.
            const index_t half =
                std::max(round_down(part.rows / 2, plan_.rows.unit), plan_.rows.unit);
            panel lower = part.rows_from(half, part.rows - half);
            part.rows = half;
            move_lines(part, ahead);
            return move_lines(lower, ahead);
        }
        if (buffered) buffer_->buffer_rows(part, plan_.prefetches_dst);
        plan_.mover.move(part, ahead);
    }

    void move_part_of_line(panel part, line_cursor& ahead) const {
        part.streaming = false;
        if (part.columns < plan_.mover.side)
            move_singly(part);
        else
            plan_.mover.move(part, ahead);
    }

    // The last patch of shifted columns. Those that no column follows end in part of a line, and
    // those that follow none start with one.
    OPSLIB_PLANNING void move_wrapped(const panel& whole, index_t first_column,
                                      line_cursor& ahead) {
        const auto [distance, extent, src_step] = plan_.next_column;
        const index_t period = distance * extent;
        const index_t full_rows = whole.rows - plan_.rows.unit;
        panel heads = whole.rows_from(whole.rows - route_.wrapped_rows, route_.wrapped_rows);
        index_t head_src[cache_line];
        for (index_t i = 0; i < route_.wrapped_rows; ++i) head_src[i] = heads.row_src[i] - src_step;
        heads.row_src = head_src;
        heads.dst -= plan_.shape.rows * whole.row_pitch;

        const panel tails = whole.rows_from(full_rows, plan_.rows.unit - route_.wrapped_rows);
        const panel bodies = whole.rows_from(0, full_rows);

        // Each pass takes a range of columns from every period that the patch has.
        enum class treatment { fetch, lines, rest };
        const struct {
            treatment what;
            const panel& part;
            index_t begin;
            index_t end;
        } passes[] = {{treatment::fetch, heads, 0, distance},
                      {treatment::fetch, tails, period - distance, period},
                      {treatment::lines, whole, 0, period - distance},
                      {treatment::lines, bodies, period - distance, full_rows == 0 ? 0 : period},
                      {treatment::rest, heads, 0, distance},
                      {treatment::rest, tails, period - distance, period}};
        const index_t first_start = -(first_column % period);
        for (const auto& pass : passes) {
            for (index_t start = first_start; start < whole.columns; start += period) {
                index_t from = std::max<index_t>(start + pass.begin, 0);
                const index_t to = std::min(start + pass.end, whole.columns);
                if (from >= to) continue;
                // Streaming some lines twice is quicker than storing one.
                if (&pass.part == &bodies)
                    from = std::max<index_t>(std::min(from, to - plan_.mover.side), 0);
                panel part = pass.part.columns_from(from, to - from);
                if (pass.what == treatment::fetch)
                    prefetch_tops(part);
                else if (pass.what == treatment::lines)
                    move_lines(part, ahead);
                else
                    move_part_of_line(part, ahead);
            }
        }
    }

    const blocking& plan_;
    const nest& work_;
    const std::byte* src_;
    std::byte* dst_;

    route route_;
    index_t row_lap_;
    index_t column_lap_;

    // The position of the patch to be taken next.
    index_t matrix_;
    index_t band_start_;
    index_t row_part_;
    index_t column_part_;
    odometer batch_;

    patch patches_[2];
    index_t listed_column_ = -1;
    index_t listed_columns_ = 0;
    index_t column_src_[max_patch_columns];
    index_t column_dst_[max_patch_columns];
    row_range listed_rows_;
    index_t listed_length_ = 0;
    segment_list segments_;
    patch_buffer<V>* buffer_;  // null unless the plan is buffered
};

template <class V>
OPSLIB_NOINLINE void run_through(const job& task, const std::byte* src, std::byte* dst,
                                 index_t first, index_t last, patch_buffer<V>* buffer) {
    const auto& plan = task.notes<blocking>();
    const index_t first_patch = first == 0 ? 0 : plan.patch_at(first);
    if (const index_t count = plan.patch_at(last) - first_patch; count > 0)
        patch_runner<V>(task, src, dst, first_patch, buffer).run(count);
}

// Only a buffered job has the buffer on its stack.
template <class V, bool Buffered>
void run_patches(const job& task, const std::byte* src, std::byte* dst, index_t first,
                 index_t last) {
    if constexpr (Buffered) {
        patch_buffer<V> buffer;
        run_through<V>(task, src, dst, first, last, &buffer);
    } else {
        run_through<V>(task, src, dst, first, last, nullptr);
    }
}

template <class V>
job::runner* runner_of(const blocking& plan) {
    return plan.buffered == buffering::none ? &run_patches<V, false> : &run_patches<V, true>;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
