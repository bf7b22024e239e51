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
    OPSLIB_INLINE typename V::vector load(const std::byte* src, index_t plane) const {
        if (plane != 0 && plane >= planes.extent) return typename V::vector{};
        return V::load(src + plane * planes.src);
    }

    OPSLIB_INLINE void prefetch_planes(const std::byte* src, index_t ahead) const {
        OPSLIB_NO_UNROLL
        for (index_t plane = 0; plane < planes.extent; ++plane)
            prefetch_to_read(address_of(src, ahead + plane * planes.src));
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
struct interleave_steps : plane_source<V, Size> {
    using plane_source<V, Size>::plane_source;
    using network = channel_network<V, Size, Channels>;
    using vectors = typename V::vector[network::count];
    static constexpr index_t step = network::pixels;
    static constexpr index_t bytes = network::count * V::width;

    OPSLIB_INLINE void make_pixels(const std::byte* src, vectors& v) const {
        // Loads set the pace of doubling, since they straddle lines where the stores do not.
        if (Channels == 2 && this->planes.src == 0) {
            v[0] = v[1] = V::load(src);
            return network::to_pixels(v);
        }
        OPSLIB_UNROLL
        for (index_t k = 0; k < network::count; ++k) {
            const std::byte* const from = src + k % network::depth * V::width;
            const index_t plane = k / network::depth;
            v[k] =
                Channels < 4 ? V::load(from + plane * this->planes.src) : this->load(from, plane);
        }
        network::to_pixels(v);
    }

    // Unlike vectors, lanes straddle no cache line where the pixels are aligned as by `malloc`.
    template <auto Store>
    OPSLIB_INLINE static void put_lanes(std::byte* dst, const vectors& v) {
        OPSLIB_UNROLL
        for (index_t n = 0; n < bytes / lane_bytes; ++n)
            Store(dst + n * lane_bytes, lane_of(v[n % network::count], n / network::count));
    }

    OPSLIB_INLINE void prefetch_step(const std::byte* src, const std::byte* dst,
                                     memory_hints hints) const {
        OPSLIB_UNROLL
        for (index_t plane = 0; plane < Channels; ++plane)
            prefetch_to_read(address_of(src, hints.src_ahead + plane * this->planes.src));
        if (!hints.streaming) prefetch_lines<bytes, prefetch_to_write>(dst, hints.dst_ahead);
    }
};

// Rows of one step or a few.
template <class V, index_t Size, index_t Channels>
struct interleave_short_row : interleave_steps<V, Size, Channels> {
    using steps = interleave_steps<V, Size, Channels>;
    using steps::steps;

    OPSLIB_INLINE void operator()(stretch part) const {
        const index_t last = part.count - steps::step;
        OPSLIB_NO_UNROLL
        for (index_t at = 0; at <= last; at = std::min(at + steps::step, last)) {
            const std::byte* const src = pinned(part.src + at * Size);
            std::byte* const dst = pinned(part.dst + at * Channels * Size);
            if (part.hints.prefetches()) [[unlikely]]
                this->prefetch_step(src, dst, part.hints);
            typename steps::vectors v;
            this->make_pixels(src, v);
            steps::template put_lanes<&V::narrow::store>(dst, v);
            if (at == last) return;
        }
    }
};

template <class V, index_t Size, index_t Channels>
struct interleave_row : interleave_steps<V, Size, Channels> {
    using steps = interleave_steps<V, Size, Channels>;
    using steps::steps;

    OPSLIB_INLINE void operator()(stretch part) const {
        if (part.count < steps::step) return this->finish(part, 0);
        const bool streams = part.hints.streaming && address_of(part.dst) % lane_bytes == 0 &&
                             (part.count % steps::step == 0 || part.count >= 1024);
        // Times 11 divides by 3, modulo a vector's width.
        const index_t lead = streams ? 0 : bytes_to_boundary(part.dst, V::width);
        step_ranges range(part.count, steps::step,
                          (Channels == 3 ? lead * 11 % V::width : lead / Channels) / Size);
        do {
            const bool streaming = streams && range.is_aligned();
            const std::byte* src = part.src + range.first * Size;
            std::byte* dst = part.dst + range.first * Channels * Size;
            OPSLIB_NO_UNROLL
            for (const std::byte* const end = part.src + range.last * Size; src != end;
                 src = pinned(src + steps::step * Size), dst = pinned(dst + steps::bytes)) {
                if (part.hints.prefetches()) this->prefetch_step(src, dst, part.hints);
                typename steps::vectors v;
                this->make_pixels(src, v);
                if (streaming)
                    steps::template put_lanes<&V::narrow::stream>(dst, v);
                else
                    store_in_turn(dst, v, std::make_index_sequence<steps::network::count>{});
            }
        } while (range.advance());
    }

    template <std::size_t... K>
    OPSLIB_INLINE static void store_in_turn(std::byte* dst, const typename steps::vectors& v,
                                            std::index_sequence<K...>) {
        (V::store(dst + K * V::width, lanes_in_turn<K * V::width / lane_bytes>(v)), ...);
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
            if (part.hints.prefetches()) {
                this->prefetch_planes(part.src + at * Size, part.hints.src_ahead);
                for (index_t line = 0; line < step * stride; line += cache_line)
                    prefetch_to_write(
                        address_of(part.dst, at * stride + line + part.hints.dst_ahead));
            }
            for (index_t offset = last_lane; offset >= 0; offset -= lane_bytes) {
                typename V::vector v[side] = {};
                if (offset < this->planes.extent * Size) {
                    OPSLIB_UNROLL
                    for (index_t k = 0; k < side; ++k)
                        v[k] = this->load(pinned(part.src + at * Size), offset / Size + k);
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
    static constexpr cost planning = 0;

    template <index_t Size, index_t Channels>
    OPSLIB_INLINE static stretch_function* for_length(const job& task) {
        const index_t pixels = task.work.loops[1].extent;
        const index_t step = channel_network<V, Size, Channels>::pixels;
        if (pixels >= step && pixels < 8 * step && !task.policy.streams_runs)
            return &repeat_stretch<interleave_short_row<V, Size, Channels>>;
        return &repeat_stretch<interleave_row<V, Size, Channels>>;
    }

    OPSLIB_PLANNING static stretch_function* function(const job& task) {
        const nest& work = task.work;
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
                if (run == 2 * bytes && pitch == run) return for_length<bytes, 2>(task);
                if (run == 3 * bytes && pitch == run) return for_length<bytes, 3>(task);
                if (pitch == 4 * bytes) return for_length<bytes, 4>(task);
                if constexpr (bytes == 1)
                    if (pitch == 8) return &repeat_stretch<interleave_row<V, 1, 8>>;
                return &repeat_stretch<interleave_any_row<V, bytes>>;
            });
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        if (!function(task)) return cannot;
        const nest& work = task.work;
        const index_t size = work.element;
        const loop& pixels = work.loops[1];
        const index_t channels = pixels.dst / size;
        const index_t lanes = divide_up(pixels.dst, lane_bytes);
        const bool networked =
            channels == 4 || (size == 1 && channels == 8) || (channels < 4 && work.padding == 0);
        const index_t spare =
            networked ? 0 : divide_up(lanes * lane_bytes - pixels.dst, pixels.dst);
        const index_t step = V::width / size;
        const index_t steps =
            pixels.extent - spare < step ? 0 : divide_up(pixels.extent - spare, step);
        cost each = networked ? 1.1 * as_cost(channels) : 2.8 * as_cost(lanes * lane_bytes / size);
        // Memory serves only so many streams well.
        if (is_far(task) && work.loops[0].extent > 8) each += 7 * as_cost(channels);
        const index_t singles = (steps == 0 ? pixels.extent : spare) * channels;
        const bool streams = networked && (pixels.extent % step == 0 || pixels.extent >= 1024) &&
                             streams_from(task, 1);
        return stretches_cost(work, 1, as_cost(steps) * each + 2.3 * as_cost(singles) + 6) +
               traffic_in_order(task, streams);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        loop_list& loops = task.work.loops;
        // Where the processor is left to prefetch, it wants short rows of the planes read in order.
        const index_t row = loops[1].extent * task.work.element;
        const bool follows_source = task.policy.long_rows.src == 0 && row <= 2 * cache_line;
        for (std::size_t i = 3; follows_source && i < loops.size(); ++i)
            if (loops[i].src == row && loops[i].extent <= 64) bring_forward(loops, i, 2);
        auto& notes = task.start_notes<stretch_notes>();
        prepare_stretches(task, notes, function(task), 1, 4 * cache_line);
        if (follows_source) notes.hints = {};
        // A later row of all the planes would not stay in the first cache.
        if (row * loops[0].extent > first_cache_bytes)
            notes.hints.src_ahead = task.policy.long_rows.src;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
