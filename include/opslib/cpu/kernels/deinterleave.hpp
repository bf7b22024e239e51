// From pixels to planes. Taking every second, third or fourth element is the case of one plane.
#pragma once

#include <opslib/cpu/networks.hpp>
#include <opslib/cpu/stretches.hpp>
#include <opslib/lower/simplify.hpp>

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
    static constexpr index_t line = cache_line / Size;

    OPSLIB_INLINE void operator()(stretch part) const {
        const loop& to = this->planes;
        index_t whole = to.extent == Channels ? part.count : part.count - 1;
        if (whole < network::pixels) whole = 0;
        // Whole lines of each plane stream. With one plane, most of the network falls away.
        const bool streams = part.hints.streaming && Channels <= 4 &&
                             (address_of(part.dst) | as_size(to.dst)) % lane_bytes == 0;
        if (streams && whole >= 16 * line) {
            const index_t first = bytes_to_boundary(part.dst, cache_line) / Size;
            const index_t last = first + round_down(whole - first, line);
            if constexpr (Channels <= 4) move<Channels, line, true>(part, first, last);
            this->finish({part.src, part.dst, first, {}}, 0);
            return this->finish(part, last);
        }
        if (to.extent == 1 && whole >= line)
            cover<1, line>(part, whole);
        else if (whole != 0)
            cover<Channels, network::pixels>(part, whole);
        this->finish(part, whole);
    }

    template <index_t Planes, index_t Step>
    OPSLIB_INLINE void cover(stretch part, index_t count) const {
        step_ranges range(count, Step,
                          count < 16 * Step ? 0 : bytes_to_boundary(part.dst, V::width) / Size);
        do move<Planes, Step, false>(part, range.first, range.last);
        while (range.advance());
    }

    // Up to `Planes` planes, `Step` pixels at a time.
    template <index_t Planes, index_t Step, bool Streaming>
    OPSLIB_INLINE void move(stretch part, index_t first, index_t last) const {
        constexpr index_t rounds = Step / network::pixels;
        constexpr index_t bytes = Step * Channels * Size;
        const loop& to = this->planes;
        const std::byte* src = part.src + first * Channels * Size;
        std::byte* dst = part.dst + first * Size;
        OPSLIB_NO_UNROLL
        for (const std::byte* const end = part.dst + last * Size; dst != end;
             src = pinned(src + bytes), dst = pinned(dst + Step * Size)) {
            if (part.hints.prefetches()) {
                prefetch_lines<bytes, prefetch_to_read>(src, part.hints.src_ahead);
                OPSLIB_UNROLL
                for (index_t plane = 0; !Streaming && plane < Planes; ++plane)
                    if (plane == 0 || plane < to.extent)
                        prefetch_to_write(address_of(dst, part.hints.dst_ahead + plane * to.dst));
            }
            typename V::vector v[rounds][network::count];
            OPSLIB_UNROLL
            for (index_t k = 0; k < rounds; ++k)
                load_planes<Planes>(src + k * bytes / rounds, v[k]);
            OPSLIB_UNROLL
            for (index_t plane = 0; plane < Planes; ++plane) {
                if (plane != 0 && plane >= to.extent) break;
                OPSLIB_UNROLL
                for (index_t k = 0; k < rounds * network::depth; ++k)
                    put<V>(dst + plane * to.dst + k * V::width,
                           v[k / network::depth][plane * network::depth + k % network::depth],
                           Streaming);
            }
        }
    }

    template <index_t Planes>
    OPSLIB_INLINE static void load_planes(const std::byte* src,
                                          typename V::vector (&v)[network::count]) {
        if constexpr (Planes == 1 && Channels == 4 && Size == 1 && V::has_lookup) {
            v[0] = every_fourth_byte<V>(src);
        } else {
            OPSLIB_UNROLL
            for (index_t k = 0; k < network::count; ++k)
                v[k] = load_lanes<V>(src + k * lane_bytes, network::count * lane_bytes);
            network::to_planes(v);
        }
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
            for (index_t line = 0; part.hints.src_ahead != 0 && line < step * stride;
                 line += cache_line)
                prefetch_to_read(address_of(src, part.hints.src_ahead + line));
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

// Pixels of three elements, each of which shares its last with the next: windows of 3 at a step
// of 2.
template <class V, index_t Size>
struct deinterleave_overlapping_row {
    static constexpr index_t step = V::width / Size;

    index_t pitch;  // of the planes

    explicit deinterleave_overlapping_row(const job& task) : pitch(task.work.loops[0].dst) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        const index_t last = part.count - step;
        OPSLIB_NO_UNROLL
        for (index_t at = 0; at <= last; at = std::min(at + step, last)) {
            const std::byte* const src = part.src + 2 * at * Size;
            std::byte* const dst = part.dst + at * Size;
            if (part.hints.prefetches()) {
                prefetch_to_read(address_of(src, part.hints.src_ahead));
                OPSLIB_UNROLL
                for (index_t plane = 0; plane < 3; ++plane)
                    prefetch_to_write(address_of(dst, part.hints.dst_ahead + plane * pitch));
            }
            typename V::vector v[3];
            load_overlapping_pixels<V, Size>(src, v);
            OPSLIB_UNROLL
            for (index_t plane = 0; plane < 3; ++plane) V::store(dst + plane * pitch, v[plane]);
            if (at == last) return;
        }
    }
};

template <class V, index_t Granule>
struct deinterleave_kernel {
    static constexpr std::string_view name = "deinterleave";
    static constexpr cost planning = 0;

    // The position of the loop over neighbouring channels, or 0 if one channel is taken.
    OPSLIB_PLANNING static std::size_t plane_loop(const nest& work) {
        for (std::size_t i = 1; i < work.loops.size(); ++i)
            if (magnitude(work.loops[i].src) == work.element) return i;
        return 0;
    }

    static bool has_network(index_t size, index_t pitch) {
        return pitch == 2 * size || pitch == 3 * size || pitch == 4 * size ||
               (size == 1 && pitch == 8);
    }

    OPSLIB_PLANNING static stretch_function* for_overlapping(const nest& work) {
        const index_t row = work.loops[0].extent * work.element;
        if (row < lane_bytes) return nullptr;
        return for_size<stretch_function, Granule, 1, 2, 4>(work.element, [&](auto size) {
            return row < V::width
                       ? &repeat_stretch<deinterleave_overlapping_row<typename V::narrow, size>>
                       : &repeat_stretch<deinterleave_overlapping_row<V, size>>;
        });
    }

    OPSLIB_PLANNING static stretch_function* function(const nest& work) {
        if (!only_moves(work) || work.loops.empty() || work.loops[0].dst != work.element)
            return nullptr;
        const index_t pitch = work.loops[0].src;
        const std::size_t plane = plane_loop(work);
        const index_t used = (plane == 0 ? 1 : work.loops[plane].extent) * work.element;
        if (pitch == 2 * work.element && used == 3 * work.element) return for_overlapping(work);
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

    OPSLIB_PLANNING static void put_planes_first(nest& work) {
        std::size_t plane = plane_loop(work);
        if (plane == 0) {
            plane = work.loops.size();
            work.loops.push_back({1, work.element, 0});
        }
        bring_forward(work.loops, plane, 0);
        if (work.loops[0].src < 0) flip(work, work.loops[0]);
    }

    static bool streams_planes(const job& arranged) {
        const loop& planes = arranged.work.loops[0];
        return planes.extent == 1 || !arranged.policy.streams_queue ||
               !streams_queue_up(planes.dst);
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        if (!function(task.work)) return cannot;
        job arranged = task.unprepared();
        put_planes_first(arranged.work);
        const index_t size = task.work.element;
        const loop& planes = arranged.work.loops[0];
        const loop& pixels = arranged.work.loops[1];
        const bool networked = has_network(size, pixels.src);
        const index_t used = planes.extent * size;
        if (used > pixels.src)
            return stretches_cost(arranged.work, 1,
                                  5 * as_cost(divide_up(pixels.extent * size, V::width)) + 3) +
                   traffic_in_order(arranged, false);
        const index_t spare =
            networked ? index_t{used != pixels.src} : divide_up(lane_bytes - used, pixels.src);
        const index_t step = V::width / size;
        const index_t steps =
            pixels.extent - spare < step ? 0 : divide_up(pixels.extent - spare, step);
        const cost loads =
            networked ? 0.4 * as_cost(pixels.src / size) : as_cost(lane_bytes / size);
        const index_t singles = (steps == 0 ? pixels.extent : spare) * planes.extent;
        const cost row =
            as_cost(steps) * (loads + 1.25 * as_cost(planes.extent)) + 1.7 * as_cost(singles) + 17;
        const bool streams = networked && pixels.extent * size >= 16 * cache_line &&
                             planes.dst % lane_bytes == 0 && streams_planes(arranged) &&
                             streams_from(task, 0);
        return stretches_cost(arranged.work, 1, row) + traffic_in_order(arranged, streams);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        stretch_function* const chosen = function(task.work);
        put_planes_first(task.work);
        auto& notes = task.start_notes<stretch_notes>();
        prepare_stretches(task, notes, chosen, 1, 4 * cache_line);
        notes.hints.streaming &= streams_planes(task);
        if (task.work.loops[0].extent * task.work.element > task.work.loops[1].src)
            prefetch_in_place_of_streaming(task, notes.hints);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
