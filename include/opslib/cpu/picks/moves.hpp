// The inner loops of a gather or a scatter whose slices are single elements or rows. Each writes
// the slices of one repeat in order, so that the last of equal indices wins.
#pragma once

#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/picks/index_reader.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// How many entries follow a table of offsets, for prefetching.
inline constexpr index_t pick_lookahead = 32;

// Moves `count` slices of `size` bytes, once for each step of `repeats`.
struct picks {
    const std::byte* src;
    std::byte* dst;
    const index_t* from;
    const index_t* to;
    index_t count;
    index_t size;
    loop repeats;
    index_t first;  // of all the slices, the number of the first
    index_t pace;   // in bytes per slice, at which the next row of the chosen tensor is prefetched
};
using pick_function = void(picks);

// The same from one array of indices, without tables, for slices that are neighbours on the other
// side.
struct direct_picks {
    const std::byte* src;
    std::byte* dst;
    const std::byte* indices;
    index_t count;
    loop repeats;
    index_t index_pitch;  // from repeat to repeat
    index_reader::member axis;
    index_t step;  // from slice to slice on the chosen side, besides what the index gives
    index_t first;
    index_t pace;
};
using direct_function = void(const direct_picks&);

inline constexpr index_t pick_group = 8;

// Moves so many elements between neighbouring places and those at `offset_of(k)`.
template <index_t Size, bool Scatters, class Offset>
OPSLIB_INLINE void move_group(const std::byte* src, std::byte* dst, Offset offset_of) {
    if constexpr (Scatters) {
        OPSLIB_UNROLL
        for (index_t k = 0; k < pick_group; ++k)
            std::memcpy(dst + offset_of(k), src + k * Size, Size);
    } else {
        std::byte group[pick_group * Size];  // so that no store stands between the loads
        OPSLIB_UNROLL
        for (index_t k = 0; k < pick_group; ++k)
            std::memcpy(group + k * Size, src + offset_of(k), Size);
        std::memcpy(dst, group, sizeof group);
    }
}

// The indices jump about in a row of the chosen tensor, so the next row is fetched in order.
template <bool Scatters>
OPSLIB_INLINE void fetch_next_row(const std::byte* src, const std::byte* dst, const loop& rows,
                                  index_t offset) {
    prefetch(address_of(Scatters ? dst : src, chosen_side(Scatters, rows) + offset));
}

// For neighbouring elements on the other side, for which the first entry of its table will do.
template <index_t Size, bool Scatters>
void pick_adjacent(picks work) {
    const loop rows = work.repeats;
    const index_t grouped = round_down(work.count, pick_group);
    const index_t* const chosen = Scatters ? work.to : work.from;
    const std::byte* const first_src = work.src + (Scatters ? work.from[0] : 0);
    std::byte* const first_dst = work.dst + (Scatters ? 0 : work.to[0]);
    for (index_t row = 0; grouped != 0 && row < rows.extent; ++row) {
        const std::byte* const src = first_src + row * rows.src;
        std::byte* const dst = first_dst + row * rows.dst;
        for (index_t i = 0; i < grouped; i += pick_group) {
            fetch_next_row<Scatters>(src, dst, rows, (work.first + i) * work.pace);
            move_group<Size, Scatters>(src + (Scatters ? i * Size : 0),
                                       dst + (Scatters ? 0 : i * Size),
                                       [&](index_t k) { return chosen[i + k]; });
        }
    }
    // The last few go down the rows, which keeps the inner loop long when they are all there is.
    OPSLIB_NO_UNROLL
    for (index_t i = grouped; i < work.count; ++i) {
        const std::byte* const src = first_src + (Scatters ? i * Size : chosen[i]);
        std::byte* const dst = first_dst + (Scatters ? chosen[i] : i * Size);
        for (index_t row = 0; row < rows.extent; ++row)
            std::memcpy(pinned(dst + row * rows.dst), src + row * rows.src, Size);
    }
}

// `Dense` is for a chosen axis that is contiguous, and no `step`.
template <index_t Size, class Index, bool Scatters, bool Dense>
void pick_directly(const direct_picks& given) {
    const direct_picks work = given;  // where no store can change it
    const index_t stride = Dense ? Size : work.axis.stride, step = Dense ? 0 : work.step;
    const index_t src_step = Scatters ? Size : step, dst_step = Scatters ? step : Size;
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* src = work.src + row * work.repeats.src;
        std::byte* dst = work.dst + row * work.repeats.dst;
        const std::byte* next = work.indices + row * work.index_pitch;
        const auto index = [&](index_t k) {
            return index_t{load_index<Index>(next + k * as_index(sizeof(Index)))};
        };
        const auto advance = [&](index_t steps) {
            src = pinned(src, steps * src_step);
            dst = const_cast<std::byte*>(pinned(dst, steps * dst_step));
            next += steps * as_index(sizeof(Index));
        };
        const auto move_each = [&](index_t count) {
            OPSLIB_NO_UNROLL
            for (; count > 0; --count, advance(1)) {
                const index_t offset = from_front(index(0), work.axis.extent) * stride;
                std::memcpy(dst + (Scatters ? offset : 0), src + (Scatters ? 0 : offset), Size);
            }
        };
        index_t done = 0;
        for (; done + pick_group <= work.count; done += pick_group) {
            if constexpr (Dense)
                fetch_next_row<Scatters>(src, dst, work.repeats, (work.first + done) * work.pace);
            index_t held[pick_group], signs = 0;
            OPSLIB_UNROLL
            for (index_t k = 0; k < pick_group; ++k) signs |= held[k] = in_register(index(k));
            if (signs < 0) [[unlikely]] {
                OPSLIB_UNROLL
                for (index_t& each : held) each += each >> 63 & work.axis.extent;
            }
            move_group<Size, Scatters>(src, dst,
                                       [&](index_t k) { return held[k] * stride + k * step; });
            advance(pick_group);
        }
        move_each(work.count - done);
    }
}

// Elements of up to a cache line.
template <class Mover, bool Scatters>
void pick_scattered(picks work) {
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* const src = work.src + row * work.repeats.src;
        std::byte* const dst = work.dst + row * work.repeats.dst;
        for (index_t i = 0; i < work.count; ++i) {
            const std::uintptr_t later = Scatters ? address_of(dst, work.to[i + pick_lookahead])
                                                  : address_of(src, work.from[i + pick_lookahead]);
            prefetch(later);
            if constexpr (Mover::most > 32) prefetch(later + as_size(work.size - 1));
            Mover::move(dst + work.to[i], src + work.from[i], work.size);
        }
    }
}

// How many slices of a size lie between the one that moves and the one that is prefetched.
inline index_t slices_ahead(index_t size) {
    return std::min(divide_up(4096, size), pick_lookahead);
}

// Rows of a cache line or more. Each line that moves prefetches one of a later row.
template <class V, bool Streaming>
void gather_rows(picks work) {
    const index_t size = work.size;
    const index_t ahead = slices_ahead(size);
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* const src = work.src + row * work.repeats.src;
        std::byte* const dst = work.dst + row * work.repeats.dst;
        for (index_t i = 0; i < work.count; ++i) {
            const std::byte* const from = src + work.from[i];
            std::byte* const to = dst + work.to[i];
            const std::uintptr_t later = address_of(src, work.from[i + ahead]);
            // Lane by lane, the end of a row and the start of the next stream as one line.
            const bool streams = Streaming && (address_of(to) | as_size(size)) % lane_bytes == 0;
            index_t done = 0;
            for (; done + cache_line <= size; done += cache_line) {
                prefetch(later + as_size(done));
                OPSLIB_UNROLL
                for (index_t k = done; k < done + cache_line; k += V::width)
                    put<V>(to + k, V::load(from + k), streams);
            }
            prefetch(later + as_size(size - 1));
            if (streams)
                for (; done < size; done += lane_bytes)
                    V::narrow::stream(to + done, V::narrow::load(from + done));
            else if (done != size)
                long_move<V>::move_line(to + size - cache_line, from + size - cache_line);
        }
    }
}

// The same for a scatter. If it streams, it fetches only the lines that a row writes a part of.
template <class V, bool Streaming>
void scatter_rows(picks work) {
    const index_t size = work.size;
    const index_t ahead = slices_ahead(size);
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* const src = work.src + row * work.repeats.src;
        std::byte* const dst = work.dst + row * work.repeats.dst;
        for (index_t i = 0; i < work.count; ++i) {
            const std::byte* const from = src + work.from[i];
            std::byte* const to = dst + work.to[i];
            const lookahead later{work.from[i + ahead] - work.from[i],
                                  work.to[i + ahead] - work.to[i]};
            if constexpr (Streaming) {
                const std::uintptr_t start = address_of(to, later.dst), end = start + as_size(size);
                if (start % cache_line != 0) prefetch_to_write(start);
                if (end % cache_line != 0) prefetch_to_write(end);
                index_t fetched = later.src;
                stream_bytes<V>(to, from, size, [&] {
                    prefetch_to_read(address_of(from, fetched));
                    fetched += cache_line;
                });
                prefetch_to_read(address_of(from, fetched));
            } else {
                copy_row_ahead<V>(to, from, size, later, size >= 1024);
                prefetch_to_write(address_of(to, later.dst + size - 1));
            }
        }
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
