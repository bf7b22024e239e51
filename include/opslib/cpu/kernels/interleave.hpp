// From planes to pixels, with the zeros that complete a partial block.
#pragma once

#include <opslib/cpu/networks.hpp>
#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// In the stretch functions, loop 0 is the planes and loop 1 the pixels.

template <index_t Size>
void interleave_singly(const job& task, const std::byte* src, std::byte* dst, index_t first,
                       index_t last) {
    const loop planes = task.work.loops[0];
    const index_t pitch = task.work.loops[1].dst;
    if (task.work.padding != 0)
        std::memset(dst + first * pitch, 0, as_size((last - first) * pitch));
    for (index_t plane = 0; plane < planes.extent; ++plane)
        for (index_t i = first; i < last; ++i)
            std::memcpy(dst + plane * Size + i * pitch, src + plane * planes.src + i * Size, Size);
}

template <class V>
OPSLIB_INLINE typename V::vector load_plane(const std::byte* src, const loop& planes,
                                            index_t plane) {
    if (plane >= planes.extent) return typename V::vector{};
    prefetch(address_of(src, plane * planes.src + 512));
    return V::load(src + plane * planes.src);
}

template <class V, index_t Size, index_t Channels>
void interleave_stretch(const job& task, const std::byte* src, std::byte* dst, index_t count) {
    using network = channel_network<V, Size, Channels>;
    if (count < network::pixels) return interleave_singly<Size>(task, src, dst, 0, count);
    const loop planes = task.work.loops[0];
    const bool streaming =
        task.notes<stretch_notes>().streaming && address_of(dst) % lane_bytes == 0;
    for (index_t i = 0; i < count; i += network::pixels) {
        const index_t at = std::min(i, count - network::pixels);
        typename V::vector v[network::count];
        OPSLIB_UNROLL
        for (index_t k = 0; k < network::count; ++k)
            v[k] = load_plane<V>(src + at * Size + k % network::depth * V::width, planes,
                                 k / network::depth);
        network::to_pixels(v);
        OPSLIB_UNROLL
        for (index_t part = 0; part < V::width / lane_bytes; ++part) {
            OPSLIB_UNROLL
            for (index_t k = 0; k < network::count; ++k)
                put<typename V::narrow>(
                    dst + at * Channels * Size + (part * network::count + k) * lane_bytes,
                    lane_of(v[k], part), streaming && at == i);
        }
    }
}

// Any number of channels, a lane of them at a time. A pixel's last lane may reach into the next
// pixel, so it is written first, and pixels in rising order.
template <class V, index_t Size>
void interleave_any_stretch(const job& task, const std::byte* src, std::byte* dst, index_t count) {
    constexpr index_t side = lane_bytes / Size;
    constexpr index_t step = V::width / Size;
    const loop planes = task.work.loops[0];
    const index_t pitch = task.work.loops[1].dst;
    const index_t last_lane = (pitch - 1) / lane_bytes * lane_bytes;
    index_t whole = count;
    for (index_t writable = pitch; writable < last_lane + lane_bytes; writable += pitch) --whole;
    if (whole < step) whole = 0;
    for (index_t i = 0; i < whole; i += step) {
        const index_t at = std::min(i, whole - step);
        for (index_t line = 0; line < step * pitch; line += cache_line)
            prefetch(address_of(dst, at * pitch + line + 2048));
        for (index_t offset = last_lane; offset >= 0; offset -= lane_bytes) {
            typename V::vector v[side];
            OPSLIB_UNROLL
            for (index_t k = 0; k < side; ++k)
                v[k] = load_plane<V>(src + at * Size, planes, offset / Size + k);
            transpose_lanes<Size>(v);
            std::byte* pixel = dst + at * pitch + offset;
            OPSLIB_UNROLL
            for (index_t part = 0; part < V::width / lane_bytes; ++part) {
                OPSLIB_UNROLL
                for (index_t k = 0; k < side; ++k)
                    V::narrow::store(pixel + (part * side + k) * pitch, lane_of(v[k], part));
            }
        }
    }
    interleave_singly<Size>(task, src, dst, whole, count);
}

template <class V, index_t Granule>
struct interleave_kernel {
    static constexpr std::string_view name = "interleave";

    static stretch_function* function(const nest& work) {
        if (work.writes_zeros || work.loops.size() < 2) return nullptr;
        const index_t run = work.loops[0].extent * work.element;
        const index_t pitch = run + work.padding;
        if (work.loops[0].dst != work.element || (work.padding != 0 && work.run != run) ||
            work.loops[1].dst != pitch || work.loops[1].src != work.element ||
            pitch > 2 * cache_line)
            return nullptr;
        return for_size<stretch_function, Granule, 1, 2, 4, 8>(
            work.element, [&](auto size) -> stretch_function* {
                constexpr index_t bytes = size;
                if (pitch == 2 * bytes) return &interleave_stretch<V, bytes, 2>;
                if (pitch == 3 * bytes) return &interleave_stretch<V, bytes, 3>;
                if (pitch == 4 * bytes) return &interleave_stretch<V, bytes, 4>;
                if constexpr (bytes == 1)
                    if (pitch == 8) return &interleave_stretch<V, 1, 8>;
                return &interleave_any_stretch<V, bytes>;
            });
    }

    static fit rate(const job& task) {
        const nest& work = task.work;
        if (!function(work)) return fit::cannot;
        if (work.padding != 0) return fit::good;
        const bool few = work.loops[0].extent <= 4 || work.loops[1].dst < V::width;
        return few && work.loops[1].extent * work.element >= 2 * V::width ? fit::good : fit::poor;
    }

    static void prepare(job& task) {
        prepare_stretches(task, task.start_notes<stretch_notes>(), function(task.work), 1,
                          4 * cache_line);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
