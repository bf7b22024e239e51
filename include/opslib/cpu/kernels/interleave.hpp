// From planes to pixels, with the zeros that complete a partial block.
#pragma once

#include <opslib/cpu/networks.hpp>
#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Loop 0 is the planes, and loop 1 the pixels.
template <class V, index_t Size>
struct plane_source {
    loop planes;
    index_t pitch;

    explicit plane_source(const job& task)
        : planes(task.work.loops[0]), pitch(task.work.loops[1].dst) {}

    // Planes past the last are the padding.
    OPSLIB_INLINE typename V::vector load(const std::byte* src, index_t plane,
                                          index_t ahead) const {
        if (plane != 0 && plane >= planes.extent) return typename V::vector{};
        const std::byte* const from = src + plane * planes.src;
        prefetch(address_of(from, ahead));
        return V::load(from);
    }

    OPSLIB_INLINE void finish(stretch part, index_t first) const {
        if (first < part.count)
            move_pixels(part.src + first * Size, part.dst + first * pitch, part.count - first,
                        planes.src, planes.extent, pitch);
    }

    OPSLIB_PLANNING static void move_pixels(const std::byte* src, std::byte* dst, index_t count,
                                            index_t src_pitch, index_t channels,
                                            index_t dst_pitch) {
        for (index_t i = 0; i < count; ++i) {
            for (index_t plane = 0; plane * Size < dst_pitch; ++plane) {
                unsigned_of_size<Size> element = 0;
                if (plane < channels)
                    std::memcpy(&element, src + plane * src_pitch + i * Size, Size);
                std::memcpy(dst + plane * Size + i * dst_pitch, &element, Size);
            }
        }
    }
};

template <class V, index_t Size, index_t Channels>
struct interleave_row : plane_source<V, Size> {
    using plane_source<V, Size>::plane_source;
    using network = channel_network<V, Size, Channels>;

    OPSLIB_INLINE void operator()(stretch part) const {
        if (part.count < network::pixels) return this->finish(part, 0);
        const bool streaming = part.hints.streaming && address_of(part.dst) % lane_bytes == 0 &&
                               (part.count % network::pixels == 0 || part.count >= 1024);
        for (index_t i = 0; i < part.count; i += network::pixels) {
            const index_t at = std::min(i, part.count - network::pixels);
            typename V::vector v[network::count];
            OPSLIB_UNROLL
            for (index_t k = 0; k < network::count; ++k)
                v[k] = this->load(pinned(part.src + at * Size) + k % network::depth * V::width,
                                  k / network::depth, part.hints.src_ahead);
            network::to_pixels(v);
            std::byte* const dst = pinned(part.dst + at * Channels * Size);
            if (streaming && at == i) {
                put_pixels(dst, v, true);
            } else {
                prefetch_lines<network::count * V::width>(dst, part.hints.dst_ahead);
                put_pixels(dst, v, false);
            }
        }
    }

    OPSLIB_INLINE static void put_pixels(std::byte* dst,
                                         const typename V::vector (&v)[network::count],
                                         bool streaming) {
        OPSLIB_UNROLL
        for (index_t part = 0; part < V::width / lane_bytes; ++part) {
            OPSLIB_UNROLL
            for (index_t k = 0; k < network::count; ++k)
                put<typename V::narrow>(dst + (part * network::count + k) * lane_bytes,
                                        lane_of(v[k], part), streaming);
        }
    }
};

// Any number of channels, a lane of them at a time. A pixel's last lane may reach into the next
// pixel, so it is written first, and pixels in rising order.
template <class V, index_t Size>
struct interleave_any_row : plane_source<V, Size> {
    using plane_source<V, Size>::plane_source;

    OPSLIB_INLINE void operator()(stretch part) const {
        constexpr index_t side = lane_bytes / Size;
        constexpr index_t step = V::width / Size;
        const index_t stride = this->pitch;
        const index_t last_lane = (stride - 1) / lane_bytes * lane_bytes;
        index_t whole = part.count;
        for (index_t writable = stride; writable < last_lane + lane_bytes; writable += stride)
            --whole;
        if (whole < step) whole = 0;
        for (index_t i = 0; i < whole; i += step) {
            const index_t at = std::min(i, whole - step);
            for (index_t line = 0; line < step * stride; line += cache_line)
                prefetch(address_of(part.dst, at * stride + line + part.hints.dst_ahead));
            for (index_t offset = last_lane; offset >= 0; offset -= lane_bytes) {
                typename V::vector v[side] = {};
                if (offset < this->planes.extent * Size) {
                    OPSLIB_UNROLL
                    for (index_t k = 0; k < side; ++k)
                        v[k] = this->load(pinned(part.src + at * Size), offset / Size + k,
                                          part.hints.src_ahead);
                    transpose_lanes<Size>(v);
                }
                std::byte* pixel = part.dst + at * stride + offset;
                OPSLIB_UNROLL
                for (index_t half = 0; half < V::width / lane_bytes; ++half) {
                    OPSLIB_UNROLL
                    for (index_t k = 0; k < side; ++k)
                        V::narrow::store(half + k == 0 ? pixel : pixel = pinned(pixel + stride),
                                         lane_of(v[k], half));
                }
            }
        }
        this->finish(part, whole);
    }
};

template <class V, index_t Granule>
struct interleave_kernel {
    static constexpr std::string_view name = "interleave";

    OPSLIB_PLANNING static stretch_function* function(const nest& work) {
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
                if (pitch == 2 * bytes) return &repeat_stretch<interleave_row<V, bytes, 2>>;
                if (pitch == 3 * bytes) return &repeat_stretch<interleave_row<V, bytes, 3>>;
                if (pitch == 4 * bytes) return &repeat_stretch<interleave_row<V, bytes, 4>>;
                if constexpr (bytes == 1)
                    if (pitch == 8) return &repeat_stretch<interleave_row<V, 1, 8>>;
                return &repeat_stretch<interleave_any_row<V, bytes>>;
            });
    }

    OPSLIB_PLANNING static fit rate(const job& task) {
        const nest& work = task.work;
        if (!function(work)) return fit::cannot;
        if (work.padding != 0) return fit::good;
        const bool few = work.loops[0].extent <= 4 || work.loops[1].dst < V::width;
        return few && work.loops[1].extent * work.element >= 2 * V::width ? fit::good : fit::poor;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        prepare_stretches(task, task.start_notes<stretch_notes>(), function(task.work), 1,
                          4 * cache_line);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
