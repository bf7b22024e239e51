// From pixels to planes. Taking every second, third or fourth element is the case of one plane.
#pragma once

#include <opslib/cpu/networks.hpp>
#include <opslib/cpu/stretches.hpp>
#include <opslib/plan/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Loop 0 is the planes, and loop 1 the pixels.
template <index_t Size>
struct pixel_source {
    loop planes;
    index_t pitch;

    explicit pixel_source(const job& task)
        : planes(task.work.loops[0]), pitch(task.work.loops[1].src) {}

    // Vectors read whole pixels, and more, so the last few pixels go element by element.
    OPSLIB_INLINE void finish(stretch part, index_t first) const {
        OPSLIB_NO_UNROLL
        for (index_t i = first; i < part.count; ++i) {
            OPSLIB_NO_UNROLL
            for (index_t plane = 0; plane < planes.extent; ++plane)
                std::memcpy(pinned(part.dst + plane * planes.dst + i * Size),
                            part.src + plane * Size + i * pitch, Size);
        }
    }
};

template <class V, index_t Size, index_t Channels>
struct deinterleave_row : pixel_source<Size> {
    using pixel_source<Size>::pixel_source;
    using network = channel_network<V, Size, Channels>;

    OPSLIB_INLINE void operator()(stretch part) const {
        constexpr index_t step = network::pixels;
        const loop& to = this->planes;
        // Memory takes streams badly that stand at the same place in their pages.
        const bool streaming = part.hints.streaming && Channels <= 4 && to.extent == Channels &&
                               to.dst % 2048 != 0 &&
                               (address_of(part.dst) | as_size(to.dst)) % lane_bytes == 0;
        index_t whole = to.extent == Channels ? part.count : part.count - 1;
        if (whole < step) whole = 0;
        index_t i = 0;
        // With one plane, most of the network falls away, so small ones take two steps at once.
        constexpr index_t steps = network::count * V::width > cache_line ? 1 : 2;
        for (; to.extent == 1 && i + steps * step <= whole; i += steps * step) {
            const std::byte* const src = pinned(part.src + i * Channels * Size);
            prefetch_lines<steps * network::count * V::width>(src, part.hints.src_ahead);
            prefetch(address_of(part.dst, i * Size + part.hints.dst_ahead));
            OPSLIB_UNROLL
            for (index_t k = 0; k < steps * step; k += step) {
                typename V::vector v[network::count];
                load_planes(src + k * Channels * Size, v);
                OPSLIB_UNROLL
                for (index_t d = 0; d < network::depth; ++d)
                    V::store(part.dst + (i + k) * Size + d * V::width, v[d]);
            }
        }
        for (; i < whole; i += step) {
            const index_t at = std::min(i, whole - step);
            const std::byte* const src = pinned(part.src + at * Channels * Size);
            prefetch_lines<network::count * V::width>(src, part.hints.src_ahead);
            typename V::vector v[network::count];
            load_planes(src, v);
            if (streaming && at == i)
                put_planes<true>(part.dst + at * Size, v);
            else
                put_planes<false>(part.dst + at * Size, v);
        }
        this->finish(part, whole);
    }

    OPSLIB_INLINE static void load_planes(const std::byte* src,
                                          typename V::vector (&v)[network::count]) {
        OPSLIB_UNROLL
        for (index_t k = 0; k < network::count; ++k)
            v[k] = load_lanes<V>(src + k * lane_bytes, network::count * lane_bytes);
        network::to_planes(v);
    }

    template <bool Streaming>
    OPSLIB_INLINE void put_planes(std::byte* dst,
                                  const typename V::vector (&v)[network::count]) const {
        OPSLIB_UNROLL
        for (index_t k = 0; k < network::count; ++k)
            if (const index_t plane = k / network::depth;
                Streaming || plane == 0 || plane < this->planes.extent)
                put<V>(dst + plane * this->planes.dst + k % network::depth * V::width, v[k],
                       Streaming);
    }
};

// Any pitch, for pixels that fit a lane: a square tile of which only some columns are kept.
template <class V, index_t Size>
struct deinterleave_any_row : pixel_source<Size> {
    using pixel_source<Size>::pixel_source;

    OPSLIB_INLINE void operator()(stretch part) const {
        constexpr index_t side = lane_bytes / Size;
        constexpr index_t step = V::width / Size;
        const loop& to = this->planes;
        const index_t stride = this->pitch;
        index_t whole = part.count;
        for (index_t readable = to.extent * Size; readable < lane_bytes; readable += stride)
            --whole;
        if (whole < step) whole = 0;
        for (index_t i = 0; i < whole; i += step) {
            const index_t at = std::min(i, whole - step);
            const std::byte* src = part.src + at * stride;
            for (index_t line = 0; line < step * stride; line += cache_line)
                prefetch(address_of(src, part.hints.src_ahead + line));
            typename V::vector v[side];
            OPSLIB_UNROLL
            for (index_t row = 0; row < side; ++row)
                v[row] = load_lanes<V>(row == 0 ? src : src = pinned(src + stride), side * stride);
            transpose_lanes<Size>(v);
            std::byte* dst = part.dst + at * Size;
            OPSLIB_UNROLL
            for (index_t plane = 0; plane < side - 1; ++plane)
                if (plane < to.extent)
                    V::store(plane == 0 ? dst : dst = pinned(dst + to.dst), v[plane]);
        }
        this->finish(part, whole);
    }
};

template <class V, index_t Granule>
struct deinterleave_kernel {
    static constexpr std::string_view name = "deinterleave";

    // The position of the loop over neighbouring channels, or 0 if one channel is taken.
    OPSLIB_PLANNING static std::size_t plane_loop(const nest& work) {
        for (std::size_t i = 1; i < work.loops.size(); ++i)
            if (magnitude(work.loops[i].src) == work.element) return i;
        return 0;
    }

    OPSLIB_PLANNING static stretch_function* function(const nest& work) {
        if (!only_moves(work) || work.loops.empty() || work.loops[0].dst != work.element)
            return nullptr;
        const index_t pitch = work.loops[0].src;
        const std::size_t plane = plane_loop(work);
        const index_t used = (plane == 0 ? 1 : work.loops[plane].extent) * work.element;
        if (pitch < used || pitch == work.element || pitch - used >= cache_line) return nullptr;
        return for_size<stretch_function, Granule, 1, 2, 4, 8>(
            work.element, [&](auto size) -> stretch_function* {
                constexpr index_t bytes = size;
                if (pitch == 2 * bytes) return &repeat_stretch<deinterleave_row<V, bytes, 2>>;
                if (pitch == 3 * bytes) return &repeat_stretch<deinterleave_row<V, bytes, 3>>;
                if (pitch == 4 * bytes) return &repeat_stretch<deinterleave_row<V, bytes, 4>>;
                if constexpr (bytes == 1)
                    if (pitch == 8) return &repeat_stretch<deinterleave_row<V, 1, 8>>;
                if constexpr (bytes < 8)
                    if (used < lane_bytes) return &repeat_stretch<deinterleave_any_row<V, bytes>>;
                return nullptr;
            });
    }

    OPSLIB_PLANNING static fit rate(const job& task) {
        const nest& work = task.work;
        if (!function(work)) return fit::cannot;
        const loop& pixels = work.loops[0];
        if (pixels.extent * work.element < 2 * V::width) return fit::poor;
        if (plane_loop(work) != 0) return fit::good;
        // With one plane, another loop may hold the skipped elements, or vectors may be mostly
        // waste.
        return pixels.src <= 4 * work.element && reads_in_order(work) ? fit::good : fit::poor;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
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
