// Moving one element or one run of bytes, and choosing code by an element's size.
#pragma once

#include <algorithm>
#include <cstring>

#include <opslib/cpu/kernel.hpp>
#include <opslib/cpu/primitives.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <index_t Value>
using constant = std::integral_constant<index_t, Value>;

// `choose(constant<size>)` if `size` is listed, else null. Sizes that are no multiple of `Granule`
// cannot occur, and are not compiled.
template <class Function, index_t Granule, index_t... Sizes, class Choose>
OPSLIB_INLINE constexpr Function* for_size(index_t size, Choose choose) {
    Function* chosen = nullptr;
    const auto consider = [&](auto candidate) {
        if constexpr (candidate != 0)
            if (size == candidate) chosen = choose(candidate);
    };
    (consider(constant<(Sizes % Granule == 0 ? Sizes : 0)>{}), ...);
    return chosen;
}

// For a positive limit. GCC leaves std::bit_floor out of line in lightly optimised code, and files
// for different processors would share it.
constexpr index_t power_of_two_within(index_t limit) {
    return index_t{1} << (63 - __builtin_clzll(as_size(limit)));
}

// The bytes from an address to the next multiple of `unit`, a power of two.
OPSLIB_INLINE index_t bytes_to_boundary(const std::byte* address, index_t unit) {
    return static_cast<index_t>((0 - address_of(address)) & as_size(unit - 1));
}

template <index_t Size>
struct exact_move {
    static constexpr index_t most = Size;  // bytes, here and in the other movers
    OPSLIB_INLINE static void move(std::byte* to, const std::byte* from, index_t) {
        std::memcpy(to, from, Size);
    }
};

template <index_t Size>
struct streamed_move {
    static constexpr index_t most = Size;
    OPSLIB_INLINE static void move(std::byte* to, const std::byte* from, index_t) {
        stream_word<Size>(to, from);
    }
};

// Any size from `Part` to twice that, as two parts that may overlap.
template <index_t Part>
struct paired_move {
    static constexpr index_t most = 2 * Part - 1;
    OPSLIB_INLINE static void move(std::byte* to, const std::byte* from, index_t size) {
        std::memcpy(to, from, Part);
        std::memcpy(to + size - Part, from + size - Part, Part);
    }
};

// Any size from a cache line up.
template <class V>
struct long_move {
    static constexpr index_t most = max_index;
    OPSLIB_INLINE static void move_line(std::byte* to, const std::byte* from) {
        OPSLIB_UNROLL
        for (index_t i = 0; i < cache_line; i += V::width) V::store(to + i, V::load(from + i));
    }
    OPSLIB_INLINE static void move(std::byte* to, const std::byte* from, index_t size) {
        for (index_t done = 0; done < size - cache_line; done += cache_line)
            move_line(to + done, from + done);
        move_line(to + size - cache_line, from + size - cache_line);
    }
};

// Any size from one cache line to `Lines`, which is 1 or 2.
template <class V, index_t Lines>
struct line_move {
    static constexpr index_t most = Lines * cache_line;
    OPSLIB_INLINE static void move(std::byte* to, const std::byte* from, index_t size) {
        long_move<V>::move_line(to, from);
        if constexpr (Lines > 1)
            long_move<V>::move_line(to + size - cache_line, from + size - cache_line);
    }
};

// `choose(mover)`, with the mover that suits elements of `size` bytes.
template <class Function, class V, index_t Granule, class Choose>
OPSLIB_INLINE constexpr Function* for_mover(index_t size, Choose choose) {
    if (Function* exact = for_size<Function, Granule, 1, 2, 4, 8, 16, 32>(
            size, [&](auto bytes) { return choose(exact_move<bytes>{}); }))
        return exact;
    if (size == cache_line) return choose(line_move<V, 1>{});
    if (size > 2 * cache_line) return choose(long_move<V>{});
    if (size > cache_line) return choose(line_move<V, 2>{});
    return for_size<Function, 2 * Granule, 2, 4, 8, 16, 32>(
        power_of_two_within(size), [&](auto part) { return choose(paired_move<part>{}); });
}

// Up to a cache line.
OPSLIB_INLINE void copy_short(std::byte* to, const std::byte* from, index_t size) {
    if (size >= 32)
        paired_move<32>::move(to, from, size);
    else if (size >= 16)
        paired_move<16>::move(to, from, size);
    else if (size >= 8)
        paired_move<8>::move(to, from, size);
    else if (size >= 4)
        paired_move<4>::move(to, from, size);
    else if (size >= 2)
        paired_move<2>::move(to, from, size);
    else if (size == 1)
        *to = *from;
}

// Fills `bytes` with copies of an element, by doubling them.
OPSLIB_INLINE void repeat_element(std::byte* to, index_t bytes, const std::byte* element,
                                  index_t size) {
    std::memcpy(to, element, as_size(size));
    for (index_t done = size; done < bytes; done *= 2)
        std::memcpy(to + done, to, as_size(std::min(done, bytes - done)));
}

template <index_t Bytes, auto Prefetch = prefetch>
OPSLIB_INLINE void prefetch_lines(const std::byte* base, index_t ahead) {
    OPSLIB_UNROLL
    for (index_t line = 0; line < Bytes; line += cache_line)
        Prefetch(address_of(base, ahead + line));
}

// Stores a vector, or streams it lane by lane, for which `to` need only be aligned to a lane.
template <class V>
OPSLIB_INLINE void put(std::byte* to, typename V::vector bytes, bool streaming) {
    if (!streaming) return V::store(to, bytes);
    OPSLIB_UNROLL
    for (index_t i = 0; i < V::width / lane_bytes; ++i)
        V::narrow::stream(to + i * lane_bytes, lane_of(bytes, i));
}

template <class V>
OPSLIB_INLINE void copy_bytes(std::byte* to, const std::byte* from, index_t size) {
    if (size >= cache_line) return long_move<V>::move(to, from, size);
    copy_short(to, from, size);
}

// Copies 32 bytes or more, and calls `each_line(offset)` as it goes. Where the ends are aligned to
// a lane, no store straddles two cache lines.
template <class V, class EachLine>
OPSLIB_INLINE void copy_aligned(std::byte* to, const std::byte* from, index_t size,
                                EachLine each_line) {
    const auto move_edge = [&](index_t wide_at, index_t narrow_at, index_t bytes) {
        if (V::width > lane_bytes && bytes > lane_bytes)
            V::store(to + wide_at, V::load(from + wide_at));
        else if (bytes > 0)
            V::narrow::store(to + narrow_at, V::narrow::load(from + narrow_at));
    };
    index_t done = bytes_to_boundary(to, V::width);
    move_edge(0, 0, done);
    OPSLIB_NO_UNROLL
    for (; done <= size - 2 * cache_line; done += 2 * cache_line) {
        each_line(done);
        each_line(done + cache_line);
        constexpr index_t count = 2 * cache_line / V::width;
        typename V::vector read[count];
        OPSLIB_UNROLL
        for (index_t i = 0; i < count; ++i) read[i] = V::load(from + done + i * V::width);
        OPSLIB_UNROLL
        for (index_t i = 0; i < count; ++i) V::store(pinned(to + done) + i * V::width, read[i]);
    }
    if (done <= size - cache_line) {
        each_line(done);
        long_move<V>::move_line(to + done, from + done);
        done += cache_line;
    }
    each_line(size - 1);
    OPSLIB_UNROLL
    for (index_t i = V::width; i < cache_line; i += V::width) {
        if (done + V::width > size) break;
        V::store(to + done, V::load(from + done));
        done += V::width;
    }
    move_edge(size - V::width, size - lane_bytes, size - done);
}

// Copies a cache line or more, and prefetches both sides. A short row is not worth aligning.
template <class V>
OPSLIB_INLINE void copy_row_ahead(std::byte* to, const std::byte* from, index_t size,
                                  lookahead ahead, bool aligns) {
    const auto each_line = [&](index_t done) {
        prefetch_to_read(address_of(from + done, ahead.src));
        prefetch_to_write(address_of(to + done, ahead.dst));
    };
    if (aligns) return copy_aligned<V>(to, from, size, each_line);
    const std::byte* const last_from = from + (size - cache_line);
    std::byte* const last_to = to + (size - cache_line);
    OPSLIB_NO_UNROLL
    for (; to < last_to; to = pinned(to + cache_line), from = pinned(from + cache_line)) {
        each_line(0);
        long_move<V>::move_line(to, from);
    }
    from = last_from;
    to = last_to;
    each_line(0);
    long_move<V>::move_line(to, from);
}

// Streams whole lanes, so that the end of one run and the start of the next leave as one line.
template <class V, class EachLine>
OPSLIB_INLINE void stream_lanes(std::byte* to, const std::byte* from, index_t size,
                                EachLine each_line) {
    using narrow = typename V::narrow;
    index_t done = 0;
    OPSLIB_NO_UNROLL
    for (; done <= size - cache_line; done += cache_line) {
        each_line(done);
        OPSLIB_UNROLL
        for (index_t i = done; i < done + cache_line; i += lane_bytes)
            narrow::stream(to + i, narrow::load(from + i));
    }
    if (done != size) each_line(size - 1);
    OPSLIB_NO_UNROLL
    for (; done < size; done += lane_bytes) narrow::stream(to + done, narrow::load(from + done));
}

// Whether lines that are streamed in turn, this far apart, go to like addresses and so queue up.
OPSLIB_INLINE bool streams_queue_up(index_t pitch) { return pitch % 2048 == 0; }

// Copies a run, its whole cache lines past the caches, and calls `each_line()` as it goes.
template <class V, class EachLine>
OPSLIB_INLINE void stream_bytes(std::byte* to, const std::byte* from, index_t size,
                                EachLine each_line) {
    index_t done = std::min(size, bytes_to_boundary(to, cache_line));
    if (done != 0) copy_short(to, from, done);
    for (; done + cache_line <= size; done += cache_line) {
        OPSLIB_UNROLL
        for (index_t i = 0; i < cache_line; i += V::width)
            V::stream(to + done + i, V::load(from + done + i));
        each_line();
    }
    if (done != size) copy_short(to + done, from + done, size - done);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
