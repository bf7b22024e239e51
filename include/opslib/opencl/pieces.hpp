// From nests to pieces: the widest words that alignment allows, and no more than a launch can hold.
#pragma once

#include <opslib/lower/steps.hpp>
#include <opslib/opencl/constants.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// What divides the address of every element on one side.
template <class Nest>
constexpr index_t common_alignment(const Nest& work, index_t loop::*side, index_t first) {
    for (const loop& level : work.loops) first |= level.*side;
    return alignment_of(first);
}

template <class Nest>
constexpr Nest in_words(const Nest& work, alignments base) {
    const index_t word =
        alignment_of(work.element | common_alignment(work, &loop::dst, base.dst | work.dst_offset) |
                     common_alignment(work, &loop::src, base.src | work.src_offset));
    Nest words = work;
    words.element = word;
    words.loops.clear();
    if (work.element > word) {
        words.loops.push_back({});
        static_cast<loop&>(words.loops[0]) = {work.element / word, word, word};
    }
    for (const auto& level : work.loops) words.loops.push_back(level);
    return words;
}

// The loop to halve so that a nest comes closer to fitting one launch; `max_loops` if it fits. The
// source's words have `in_size` bytes.
template <class Nest>
constexpr std::size_t loop_to_halve(const Nest& work, index_t in_size,
                                    const device_limits& limits) {
    const auto largest = [&](auto measure) {
        std::size_t found = 0;
        for (std::size_t i = 1; i < work.loops.size(); ++i)
            if (measure(work.loops[i]) > measure(work.loops[found])) found = i;
        return found;
    };
    for (const auto side : {&loop::dst, &loop::src}) {
        const auto reach = [=](const loop& level) {
            return (level.extent - 1) * magnitude(level.*side);
        };
        index_t span = 0;
        for (const loop& level : work.loops) span += reach(level);
        if (span / (side == &loop::src ? in_size : work.element) >= limits.span)
            return largest(reach);
    }
    // A scatter's loops can stay in place on both sides.
    if (work.count() > limits.span) return largest([](const loop& level) { return level.extent; });
    if (work.loops.size() <= max_piece_loops) return max_loops;
    return largest([&](const loop& level) {
        return std::min(magnitude(level.src) / in_size, level.dst / work.element);
    });
}

constexpr index_t half_of(index_t extent) {
    constexpr index_t whole_tiles = 64;
    return extent > 2 * whole_tiles ? round_up(extent / 2, whole_tiles) : extent / 2;
}

// Calls `emit` for parts of a nest that each fit one launch.
template <class Nest, class Emit>
void cut_to_fit(const Nest& work, index_t in_size, const device_limits& limits, const Emit& emit) {
    const std::size_t position = loop_to_halve(work, in_size, limits);
    if (position == max_loops) return emit(work);
    const index_t extent = work.loops[position].extent;
    const index_t half = half_of(extent);
    for (const index_t first : {index_t{0}, half}) {
        Nest part = work;
        shift(part, work.loops[position], first);
        part.loops[position].extent = first == 0 ? half : extent - half;
        if (part.loops[position].extent == 1) erase(part.loops, position);
        cut_to_fit(part, in_size, limits, emit);
    }
}

// Of a nest that fits one launch.
inline piece piece_of(const nest& words) {
    piece work{words};
    if (work.loops.empty()) work.loops.push_back({1, work.element, work.element});
    return work;
}

// Of the nest that the piece was made from.
inline void add_indices(piece& made, const table_nest& part, const index_format& format) {
    made.indices = format;
    made.index_offset = bits_of(part.table_offset[index_table]);
    for (std::size_t i = 0; i < part.loops.size(); ++i)
        made.index_strides[i] = bits_of(part.loops[i].table[index_table]);
}

using piece_sink = callback<void(const piece&)>;

constexpr bool repays_second_launch(index_t row_bytes, index_t all_bytes) {
    return row_bytes >= 256 && all_bytes >= index_t{64} * 1024;
}

// The bytes at the end of each row that keep it from moving in wide words.
constexpr index_t odd_tail(const nest& work, alignments base) {
    if (!repays_second_launch(work.element, work.bytes())) return 0;
    return work.element % common_alignment(work, &loop::dst, base.dst | work.dst_offset);
}

// The elements at the end of each row that keep it from being converted in packs.
constexpr index_t odd_elements(const table_nest& work, index_t in_size) {
    if (work.loops.empty()) return 0;
    const loop& row = work.loops[0];
    index_t bits = work.src_offset / in_size | work.dst_offset / work.element;
    for (const loop& level : list_view(work.loops).from(1))
        bits |= level.src / in_size | level.dst / work.element;
    const bool packs = row.src == in_size && row.dst == work.element && bits % longest_pack == 0;
    const bool repays = repays_second_launch(row.extent * work.element, work.bytes());
    return packs && repays ? row.extent % longest_pack : 0;
}

inline void for_each_moving_piece(nest work, alignments base, const device_limits& limits,
                                  piece_sink emit) {
    if (work.padding != 0) for_each_moving_piece(split_off_padding(work), base, limits, emit);
    if (work.writes_zeros) {
        base.src = widest_word;
        work.src_offset = 0;
    }
    const auto emit_words = [&] {
        const nest words = in_words(work, base);
        cut_to_fit(words, words.element, limits, [&](const nest& part) {
            piece made = piece_of(part);
            made.base = base;
            emit(made);
        });
    };
    const index_t tail = odd_tail(work, base);
    work.element -= tail;
    emit_words();
    if (tail == 0) return;
    work.src_offset += work.element;
    work.dst_offset += work.element;
    work.element = tail;
    emit_words();
}

// They leave out the nest's padding. `format` has no use unless the nest is a pick's.
inline void for_each_converting_piece(const pipeline& whole, const table_nest& full,
                                      const index_format& format, alignments base,
                                      const device_limits& limits, piece_sink emit) {
    const index_t in_size = size_of(conversion_from(whole, full.first_step)->rule.from);
    const bool picks = format.use != index_use::none;
    const nibbles_written written = nibbles_of(whole, full);
    const bool has_nibble_loop = whole.packing() && written == nibbles_written::both;
    const auto emit_piece = [&](const table_nest& part) {
        nest elements = plain_nest(part);
        elements.element = 1;
        for (loop& level : elements.loops)
            level = {level.extent, level.src / in_size, level.dst / part.element};
        piece made = piece_of(elements);
        made.base = base;
        made.in_size = in_size;
        made.out_size = part.element;
        made.table_offset = joined_tables(whole, full.first_step, part.table_offset);
        for (std::size_t i = 0; i < part.loops.size(); ++i)
            made.tables[i] = joined_tables(whole, full.first_step, part.loops[i].table);
        made.has_scales = takes_scales(whole, full.first_step);
        made.packs = whole.packing() != nullptr;
        made.keeps_low_nibbles = written == nibbles_written::high;
        if (has_nibble_loop) {
            made.nibble_src = full.loops[0].src / in_size;
            made.nibble_table = joined_tables(whole, full.first_step, full.loops[0].table);
        }
        if (picks) add_indices(made, part, format);
        emit(made);
    };
    table_nest rows = full;
    if (has_nibble_loop) erase(rows.loops, 0);
    const index_t tail =
        limits.is_cpu || picks || whole.packing() ? 0 : odd_elements(full, in_size);
    if (tail != 0) rows.loops[0].extent -= tail;
    cut_to_fit(rows, in_size, limits, emit_piece);
    if (tail == 0) return;
    shift(rows, rows.loops[0], rows.loops[0].extent);
    rows.loops[0].extent = tail;
    if (tail == 1) erase(rows.loops, 0);
    cut_to_fit(rows, in_size, limits, emit_piece);
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
