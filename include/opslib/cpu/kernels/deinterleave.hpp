// From pixels to planes. Taking every second, third or fourth element is the case of one plane.
#pragma once

#include <opslib/cpu/networks.hpp>
#include <opslib/cpu/stretches.hpp>
#include <opslib/plan/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// In the stretch functions, loop 0 is the planes and loop 1 the pixels.

// Vectors read whole pixels, and more, so the last few pixels go element by element.
template <index_t Size>
void deinterleave_singly(const job& task, const std::byte* src, std::byte* dst, index_t first,
                         index_t last) {
    const loop planes = task.work.loops[0];
    const index_t pitch = task.work.loops[1].src;
    for (index_t plane = 0; plane < planes.extent; ++plane)
        for (index_t i = first; i < last; ++i)
            std::memcpy(dst + plane * planes.dst + i * Size, src + plane * Size + i * pitch, Size);
}

template <class V, index_t Size, index_t Channels>
OPSLIB_INLINE void deinterleave_step(const std::byte* src, std::byte* dst, const loop& planes,
                                     bool streaming) {
    using network = channel_network<V, Size, Channels>;
    typename V::vector v[network::count];
    OPSLIB_UNROLL
    for (index_t i = 0; i < network::count; ++i)
        v[i] = load_lanes<V>(src + i * lane_bytes, network::count * lane_bytes);
    network::to_planes(v);
    OPSLIB_UNROLL
    for (index_t i = 0; i < network::count; ++i)
        if (const index_t plane = i / network::depth; plane == 0 || plane < planes.extent)
            put<V>(dst + plane * planes.dst + i % network::depth * V::width, v[i], streaming);
}

template <class V, index_t Size, index_t Channels>
void deinterleave_stretch(const job& task, const std::byte* src, std::byte* dst, index_t count) {
    constexpr index_t step = channel_network<V, Size, Channels>::pixels;
    constexpr index_t pitch = Channels * Size;
    const loop planes = task.work.loops[0];
    const bool streaming = task.notes<stretch_notes>().streaming && Channels <= 4 &&
                           (address_of(dst) | as_size(planes.dst)) % lane_bytes == 0;
    index_t whole = planes.extent == Channels ? count : count - 1;
    if (whole < step) whole = 0;
    for (index_t i = 0; i < whole; i += step) {
        const index_t at = std::min(i, whole - step);
        OPSLIB_UNROLL
        for (index_t line = 0; line < step * pitch; line += cache_line)
            prefetch(address_of(src, at * pitch + line + 2048));
        deinterleave_step<V, Size, Channels>(src + at * pitch, dst + at * Size, planes,
                                             streaming && at == i);
    }
    if (whole < count) deinterleave_singly<Size>(task, src, dst, whole, count);
}

// Any pitch, for pixels that fit a lane: a square tile of which only some columns are kept.
template <class V, index_t Size>
void deinterleave_any_stretch(const job& task, const std::byte* src, std::byte* dst,
                              index_t count) {
    constexpr index_t side = lane_bytes / Size;
    constexpr index_t step = V::width / Size;
    const loop planes = task.work.loops[0];
    const index_t pitch = task.work.loops[1].src;
    index_t whole = count;
    for (index_t readable = planes.extent * Size; readable < lane_bytes; readable += pitch) --whole;
    if (whole < step) whole = 0;
    for (index_t i = 0; i < whole; i += step) {
        const index_t at = std::min(i, whole - step);
        typename V::vector v[side];
        OPSLIB_UNROLL
        for (index_t row = 0; row < side; ++row)
            v[row] = load_lanes<V>(src + (at + row) * pitch, side * pitch);
        for (index_t line = 0; line < step * pitch; line += cache_line)
            prefetch(address_of(src, at * pitch + line + 2048));
        transpose_lanes<Size>(v);
        OPSLIB_UNROLL
        for (index_t plane = 0; plane < side; ++plane)
            if (plane < planes.extent) V::store(dst + plane * planes.dst + at * Size, v[plane]);
    }
    deinterleave_singly<Size>(task, src, dst, whole, count);
}

template <class V, index_t Granule>
struct deinterleave_kernel {
    static constexpr std::string_view name = "deinterleave";

    // The position of the loop over neighbouring channels, or 0 if one channel is taken.
    static std::size_t plane_loop(const nest& work) {
        for (std::size_t i = 1; i < work.loops.size(); ++i)
            if (magnitude(work.loops[i].src) == work.element) return i;
        return 0;
    }

    static stretch_function* function(const nest& work) {
        if (!only_moves(work) || work.loops.empty() || work.loops[0].dst != work.element)
            return nullptr;
        const index_t pitch = work.loops[0].src;
        const std::size_t plane = plane_loop(work);
        const index_t used = (plane == 0 ? 1 : work.loops[plane].extent) * work.element;
        if (pitch < used || pitch == work.element || pitch - used >= cache_line) return nullptr;
        return for_size<stretch_function, Granule, 1, 2, 4, 8>(
            work.element, [&](auto size) -> stretch_function* {
                constexpr index_t bytes = size;
                if (pitch == 2 * bytes) return &deinterleave_stretch<V, bytes, 2>;
                if (pitch == 3 * bytes) return &deinterleave_stretch<V, bytes, 3>;
                if (pitch == 4 * bytes) return &deinterleave_stretch<V, bytes, 4>;
                if constexpr (bytes == 1)
                    if (pitch == 8) return &deinterleave_stretch<V, 1, 8>;
                if constexpr (bytes < 8)
                    if (used < lane_bytes) return &deinterleave_any_stretch<V, bytes>;
                return nullptr;
            });
    }

    static fit rate(const job& task) {
        const nest& work = task.work;
        if (!function(work)) return fit::cannot;
        const loop& pixels = work.loops[0];
        if (pixels.extent * work.element < 2 * V::width) return fit::poor;
        if (plane_loop(work) != 0) return fit::good;
        // With one plane, another loop may hold the skipped elements, or vectors may be mostly
        // waste.
        return pixels.src <= 4 * work.element && reads_in_order(work) ? fit::good : fit::poor;
    }

    static void prepare(job& task) {
        nest& work = task.work;
        stretch_function* const chosen = function(work);
        std::size_t plane = plane_loop(work);
        if (plane == 0) {
            plane = work.loops.size();
            work.loops.push_back({1, work.element, 0});
        }
        bring_forward(work.loops, plane, 0);
        if (work.loops[0].src < 0) flip(work, work.loops[0]);
        prepare_stretches(task, task.start_notes<stretch_notes>(), chosen, 1, 4 * cache_line);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
