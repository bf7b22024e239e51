// From nests to pieces: the widest words that alignment allows, and no more than a launch can hold.
#pragma once

#include <opslib/opencl/launch.hpp>
#include <opslib/plan/lower.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// What divides the address of every element on one side.
constexpr index_t common_alignment(const nest& work, index_t loop::*side, index_t first) {
    for (const loop& level : work.loops) first |= level.*side;
    return alignment_of(first);
}

constexpr nest in_words(const nest& work, alignments base) {
    const index_t word =
        alignment_of(work.element | common_alignment(work, &loop::dst, base.dst | work.dst_offset) |
                     common_alignment(work, &loop::src, base.src | work.src_offset));
    nest words = work;
    words.element = word;
    words.loops.clear();
    if (work.element > word) words.loops.push_back({work.element / word, word, word});
    for (const loop& level : work.loops) words.loops.push_back(level);
    return words;
}

// The loop to halve so that a nest comes closer to fitting one launch; `max_loops` if it fits.
constexpr std::size_t loop_to_halve(const nest& work, const device_limits& limits) {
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
        if (span / work.element >= limits.span) return largest(reach);
    }
    if (work.loops.size() <= max_piece_loops) return max_loops;
    return largest([](const loop& level) { return std::min(magnitude(level.src), level.dst); });
}

constexpr index_t half_of(index_t extent) {
    constexpr index_t whole_tiles = 64;
    return extent > 2 * whole_tiles ? round_up(extent / 2, whole_tiles) : extent / 2;
}

// Some indices of one loop of a nest or a strand.
template <class Work>
constexpr Work part_of(Work work, std::size_t position, index_t first, index_t count) {
    auto& level = work.loops[position];
    shift(work, level, first);
    level.extent = count;
    if (count == 1) erase(work.loops, position);
    return work;
}

template <class Emit>
constexpr bool cut_to_fit(const nest& words, alignments base, const device_limits& limits,
                          Emit& emit) {
    const std::size_t position = loop_to_halve(words, limits);
    if (position == max_loops) {
        piece work{
            words,
            {alignment_of(base.src | words.src_offset), alignment_of(base.dst | words.dst_offset)}};
        if (work.loops.empty()) work.loops.push_back({1, work.element, work.element});
        return emit(work);
    }
    const index_t extent = words.loops[position].extent;
    const index_t half = half_of(extent);
    return cut_to_fit(part_of(words, position, 0, half), base, limits, emit) &&
           cut_to_fit(part_of(words, position, half, extent - half), base, limits, emit);
}

// The bytes at the end of each row that keep it from moving in wide words, where they are worth a
// launch of their own.
constexpr index_t odd_tail(const nest& work, alignments base) {
    constexpr index_t long_row = 256;
    constexpr index_t worthwhile = index_t{64} * 1024;
    if (work.element < long_row || work.bytes() < worthwhile) return 0;
    return work.element % common_alignment(work, &loop::dst, base.dst | work.dst_offset);
}

template <class Emit>
constexpr bool emit_pieces(nest work, alignments base, const device_limits& limits, Emit& emit) {
    if (work.writes_zeros) {
        base.src = widest_word;
        work.src_offset = 0;
    }
    const index_t tail = odd_tail(work, base);
    work.element -= tail;
    if (!cut_to_fit(in_words(work, base), base, limits, emit)) return false;
    if (tail == 0) return true;
    work.src_offset += work.element;
    work.dst_offset += work.element;
    work.element = tail;
    return cut_to_fit(in_words(work, base), base, limits, emit);
}

// These call `emit(const piece&)` until it returns false, and return whether it never did.
template <class Emit>
constexpr bool for_each_piece(nest work, alignments base, const device_limits& limits, Emit emit) {
    if (work.padding != 0 && !emit_pieces(split_off_padding(work), base, limits, emit))
        return false;
    return emit_pieces(work, base, limits, emit);
}

template <class Emit>
constexpr bool for_each_piece(const transfer& call, alignments base, const device_limits& limits,
                              Emit emit) {
    return lower(call, [&](const nest& work) { return for_each_piece(work, base, limits, emit); });
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
