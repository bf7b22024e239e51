// The outer loops of the kernels that work on matrices.
//
// A matrix is cut into blocks that fit the second cache. While one block moves, the next is
// prefetched in the order of the source, so that neither side of memory sees short runs. A block
// goes straight to the destination where that writes whole cache lines that do not collide, and
// otherwise through a small staging buffer.
#pragma once

#include <opslib/cpu/panel.hpp>
#include <opslib/plan/matrix.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct panel_functions {
    panel_function* storing;
    panel_function* streaming;  // may be null
    index_t stream_alignment;   // what `streaming` needs of every column's destination
    index_t side;               // the fewest rows and columns of a panel
    bool overruns;              // `storing` writes up to a lane past each column, so must be staged
};

struct blocking_notes {
    panel_functions functions;
    matrix shape;
    partition rows;
    partition columns;
    index_t dst_alignment;  // of the distances between columns, up to a cache line
    bool collides;          // neighbouring rows or columns share sets of the first cache
    bool packed;            // short columns follow each other in the destination
    bool compact;           // the columns of a row lie close together in the source
};

inline constexpr index_t max_block_side = 640;
inline constexpr index_t staging_bytes = 28 * 1024;

// The offsets of some consecutive rows or columns, from the first of them.
struct offset_table {
    index_t first = -1;
    index_t count = 0;
    index_t filled = 0;
    index_t src_base = 0;
    index_t dst_base = 0;
    index_t src[max_block_side];
    index_t dst[max_block_side];

    void cover(std::span<const loop> loops, index_t from, index_t length) {
        count = length;
        if (loops.size() == 1) {  // the same for every block
            for (; filled < length; ++filled) {
                src[filled] = filled * loops[0].src;
                dst[filled] = filled * loops[0].dst;
            }
            src_base = from * loops[0].src;
            dst_base = from * loops[0].dst;
        } else if (from != first || length > filled) {
            odometer at(loops, from);
            for (filled = 0; filled < length; ++filled, at.advance()) {
                src[filled] = at.src;
                dst[filled] = at.dst;
            }
        }
        first = from;
    }
};

template <class V>
class block_runner {
public:
    block_runner(const job& task, const std::byte* src, std::byte* dst, index_t first)
        : notes_(task.notes<blocking_notes>()),
          work_(task.work),
          src_(src),
          dst_(dst),
          level_(task.level),
          batch_(notes_.shape.of_batch(work_),
                 first == 0 ? 0 : first / (notes_.rows.parts * notes_.columns.parts)),
          row_part_(first == 0 ? 0 : first / notes_.columns.parts % notes_.rows.parts),
          column_part_(first == 0 ? 0 : first % notes_.columns.parts) {
        choose_route();
    }

    void run(index_t count) {
        block* current = &blocks_[0];
        block* next = &blocks_[1];
        take_next(*current);
        while (count-- > 0) {
            line_cursor ahead;
            if (level_ == residence::core) {
                move(*current, ahead);
                if (count > 0) take_next(*current);
                continue;
            }
            if (count > 0) {
                take_next(*next);
                ahead = source_lines(*next);
            }
            move(*current, ahead);
            ahead.prefetch_lines(max_index);
            std::swap(current, next);
        }
        if (streams_) finish_streaming();
    }

private:
    enum class route { store, stream, stage };

    struct block {
        offset_table rows;
        offset_table columns;
        index_t own_rows;  // the rest belong to the next block, and only complete cache lines
        panel whole;
    };

    void choose_route() {
        const panel_functions& functions = notes_.functions;
        const index_t size = work_.element;
        const index_t column_bytes = notes_.shape.rows * size;
        const bool contiguous = work_.loops[0].dst == size;
        const bool can_stage = contiguous && size <= 4 * cache_line;
        const index_t dst_lead = bytes_to_boundary(dst_, cache_line);
        const bool lines_align = notes_.dst_alignment == cache_line &&
                                 notes_.rows.unit * size % cache_line == 0 && dst_lead % size == 0;
        if (level_ != residence::core) {
            if (lines_align) row_shift_ = dst_lead / size;
            if (const index_t lead = bytes_to_boundary(src_, cache_line);
                lead % lane_bytes == 0 && lead % size == 0 &&
                notes_.columns.unit * size == cache_line)
                column_shift_ = lead / size;
        }
        streams_ =
            level_ == residence::memory && contiguous &&
            (notes_.packed || column_bytes >= 4 * cache_line || (lines_align && dst_lead == 0));
        const bool whole_lines =
            lines_align &&
            ((dst_lead == 0 && column_bytes % cache_line == 0) || column_bytes >= 2048);
        const bool aligned = functions.stream_alignment == cache_line
                                 ? whole_lines && (dst_lead | column_bytes) % lane_bytes == 0
                                 : (dst_lead | notes_.dst_alignment) % lane_bytes == 0;
        if (streams_ && functions.streaming && aligned && !notes_.collides) {
            route_ = route::stream;
        } else if (functions.overruns || (can_stage && (streams_ || notes_.collides))) {
            route_ = route::stage;
            if (streams_ && !lines_align) extra_rows_ = divide_up(cache_line - 1, size);
        } else {
            streams_ = false;
        }
    }

    void take_next(block& next) {
        const index_t row = notes_.rows.edge(row_part_, row_shift_);
        const index_t column = notes_.columns.edge(column_part_, column_shift_);
        next.own_rows = notes_.rows.edge(row_part_ + 1, row_shift_) - row;
        next.rows.cover(notes_.shape.of_rows(work_), row,
                        std::min(next.own_rows + extra_rows_, notes_.shape.rows - row));
        next.columns.cover(notes_.shape.of_columns(work_), column,
                           notes_.columns.edge(column_part_ + 1, column_shift_) - column);
        const index_t pitch = work_.loops[0].dst;
        next.whole = {src_ + batch_.src + next.rows.src_base + next.columns.src_base,
                      dst_ + batch_.dst + next.columns.dst_base + row * pitch,
                      next.rows.src,
                      next.columns.src,
                      next.columns.dst,
                      next.rows.count,
                      next.columns.count,
                      pitch,
                      work_.element};
        if (++column_part_ < notes_.columns.parts) return;
        column_part_ = 0;
        if (++row_part_ < notes_.rows.parts) return;
        row_part_ = 0;
        batch_.advance();
    }

    line_cursor source_lines(const block& next) const {
        if (!notes_.compact) return {};
        const panel& part = next.whole;
        const index_t length =
            part.column_src[part.columns - 1] - part.column_src[0] + part.element;
        const index_t spread = part.row_src[part.rows - 1] - part.row_src[0];
        const std::byte* const first = part.src + part.column_src[0];
        // Rows that lie close together are one run.
        if (notes_.shape.row_loops == 1 && spread > 0 &&
            spread <= (part.rows - 1) * std::max(length, cache_line))
            return {first, part.row_src, 1, spread + length};
        return {first, part.row_src, part.rows, length};
    }

    void move(const block& current, line_cursor& ahead) {
        const panel& whole = current.whole;
        if (route_ == route::store) return notes_.functions.storing(whole, ahead);
        if (route_ == route::stream) return notes_.functions.streaming(whole, ahead);

        const index_t column_bytes = whole.rows * whole.element;
        const index_t pitch =
            notes_.packed && !notes_.functions.overruns
                ? column_bytes
                : round_up(column_bytes + lane_bytes, 2 * cache_line) + cache_line;
        const index_t side = notes_.functions.side;
        const index_t unit = notes_.columns.unit;
        const index_t group = std::max(round_down(4096 / pitch, unit),
                                       std::min(unit, round_down(staging_bytes / pitch, side)));
        if (pitch != staged_pitch_)
            for (index_t i = 0; i < std::min(group, max_block_side); ++i)
                staged_dst_[i] = i * pitch;
        staged_pitch_ = pitch;
        index_t count = current.columns.first == 0 && column_shift_ != 0
                            ? std::min(column_shift_, group)
                            : group;
        for (index_t next = 0; next < whole.columns; next += count, count = group) {
            count = std::clamp(whole.columns - next, side, count);
            const index_t first = std::min(next, whole.columns - count);
            panel staged = whole.columns_from(first, count);
            staged.dst = staging_;
            staged.column_dst = staged_dst_;
            notes_.functions.storing(staged, ahead);
            drain(current, first, next, first + count, ahead);
        }
    }

    // Writes columns [begin, end) from the staging buffer, which starts at column `first`.
    void drain(const block& current, index_t first, index_t begin, index_t end,
               line_cursor& cursor) const {
        const panel& whole = current.whole;
        const index_t staged_bytes = whole.rows * whole.element;
        const index_t own_bytes = current.own_rows * whole.element;
        const bool trims = extra_rows_ != 0 && current.rows.first != 0;
        for (index_t column = begin; column < end;) {
            const std::byte* from = staging_ + (column - first) * staged_pitch_;
            std::byte* to = whole.dst + whole.column_dst[column];
            // A cache line that two blocks share belongs to the first.
            const index_t skipped = trims ? bytes_to_boundary(to, cache_line) : 0;
            index_t size =
                std::min(staged_bytes, own_bytes + bytes_to_boundary(to + own_bytes, cache_line));
            for (++column; staged_pitch_ == staged_bytes && column < end &&
                           whole.dst + whole.column_dst[column] == to + size;
                 ++column)
                size += staged_bytes;
            if (streams_)
                stream_bytes<V>(to + skipped, from + skipped, size - skipped, [] {});
            else if (size >= cache_line)
                long_move<V>::move(to, from, size);
            else
                copy_short(to, from, size);
        }
        (void)cursor;
    }

    const blocking_notes& notes_;
    const nest& work_;
    const std::byte* src_;
    std::byte* dst_;
    residence level_;
    route route_ = route::store;
    bool streams_ = false;
    index_t row_shift_ = 0;
    index_t column_shift_ = 0;
    index_t extra_rows_ = 0;
    odometer batch_;
    index_t row_part_;
    index_t column_part_;
    block blocks_[2];
    index_t staged_pitch_ = 0;
    index_t staged_dst_[max_block_side];
    alignas(cache_line) std::byte staging_[staging_bytes];
};

template <class V>
void run_blocks(const job& task, const std::byte* src, std::byte* dst, index_t first,
                index_t last) {
    block_runner<V>(task, src, dst, first).run(last - first);
}

// Whether more of the first `count` positions of some loops share a set than the first cache has
// ways.
inline bool sets_collide(std::span<const loop> loops, index_t odometer::*side, index_t count) {
    constexpr index_t sets = 64;
    std::uint8_t lines[sets] = {};
    odometer at(loops);
    index_t previous = -1;
    for (count = std::min(count, count_of(loops)); count > 0; --count, at.advance()) {
        const index_t line = at.*side >> 6;
        if (line != previous && ++lines[line & (sets - 1)] > 7) return true;
        previous = line;
    }
    return false;
}

inline void prepare_blocks(job& task, const matrix& shape, const panel_functions& functions,
                           job::runner* runner) {
    const nest& work = task.work;
    const index_t size = work.element;
    auto& notes = task.start_notes<blocking_notes>();
    notes.functions = functions;
    notes.shape = shape;

    const index_t line = size >= cache_line ? 1 : cache_line / std::min(size & -size, index_t{16});
    const index_t row_unit =
        size >= cache_line ? 1
        : std::has_single_bit(as_size(size))
            ? cache_line / size
            : std::max(functions.side, as_index(std::bit_floor(as_size(cache_line / size))));
    (void)line;
    const index_t block_bytes = 65536;
    const index_t most = max_block_side - 3 * cache_line;
    notes.collides =
        work.bytes() >= 16384 && functions.side > 1 &&
        (sets_collide(shape.of_columns(work), &odometer::dst, std::max<index_t>(row_unit, 16)) ||
         (task.level != residence::core &&
          sets_collide(shape.of_rows(work), &odometer::src, row_unit)));
    const index_t write_run = size >= cache_line ? 4096 : notes.collides ? 512 : 1024;
    notes.rows = partition::of(shape.rows, std::clamp<index_t>(write_run / size, 2 * row_unit, 256),
                               row_unit);
    const index_t rows = shape.rows / notes.rows.parts;
    notes.columns = partition::of(
        shape.columns, std::clamp(block_bytes / (rows * size), 2 * row_unit, most), row_unit);

    index_t strides = cache_line;
    for (const loop& level : std::span(work.loops).subspan(shape.row_loops)) strides |= level.dst;
    notes.dst_alignment = strides & -strides;
    const auto columns = shape.of_columns(work);
    notes.packed = notes.rows.parts == 1 && !columns.empty() && columns[0].dst == shape.rows * size;
    index_t span = 0;
    for (const loop& level : columns) span += level.src * (level.extent - 1);
    notes.compact = span <= shape.columns * std::max(2 * size, cache_line);

    task.read_run = shape.columns / notes.columns.parts * size;
    task.write_run = rows * size;
    task.units = notes.rows.parts * notes.columns.parts * count_of(shape.of_batch(work));
    task.run = runner;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
