// From three by three planes to pixels of nine elements, such as the neighbourhoods in a picture.
#pragma once

#include <opslib/cpu/networks.hpp>
#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Loops 0 and 1 are the planes, and loop 2 the pixels, which lie `Step` elements apart. With a step
// of 2, loop 0 goes to neighbouring elements.
template <class V, index_t Size, index_t Step>
struct nines_row {
    static constexpr index_t step = V::width / Size;

    index_t across;
    index_t down;

    explicit nines_row(const job& task)
        : across(task.work.loops[0].src), down(task.work.loops[1].src) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        const index_t last = part.count - step;
        OPSLIB_NO_UNROLL
        for (index_t at = 0; at <= last; at = std::min(at + step, last)) {
            std::byte* const dst = pinned(part.dst + at * 9 * Size);
            const std::byte* const src = part.src + at * Step * Size;
            if (part.hints.prefetches()) {
                prefetch_to_read(address_of(src, part.hints.src_ahead + down));
                prefetch_to_read(address_of(src, part.hints.src_ahead + 2 * (down + across)));
                prefetch_lines<9 * V::width, prefetch_to_write>(dst, part.hints.dst_ahead);
            }
            move_pixels(src, dst, std::make_index_sequence<9>{});
            if (at == last) return;
        }
    }

    template <std::size_t... K>
    OPSLIB_INLINE void move_pixels(const std::byte* src, std::byte* dst,
                                   std::index_sequence<K...>) const {
        typename V::vector v[9];
        OPSLIB_UNROLL
        for (index_t row = 0; row < 3; ++row) load_planes(pinned(src + row * down), v + 3 * row);
        ((v[K] = shuffle<Size, spread_channel_pattern<K, 9>>(v[K], v[K])), ...);
        join_spread_planes<Size>(v);
        (V::store(dst + K * V::width, lanes_in_turn<K * V::width / lane_bytes>(v)), ...);
    }

    OPSLIB_INLINE void load_planes(const std::byte* src, typename V::vector* three) const {
        if constexpr (Step == 2) {
            load_overlapping_pixels<V, Size>(src, three);
        } else {
            OPSLIB_UNROLL
            for (index_t k = 0; k < 3; ++k) three[k] = V::load(src + k * across);
        }
    }
};

template <class V, index_t Granule>
struct nines_kernel {
    static constexpr std::string_view name = "nines";
    static constexpr cost planning = 0;

    // The position of the loop whose steps write nine elements; 0 if there is none.
    OPSLIB_PLANNING static std::size_t pixel_loop(const nest& work) {
        if (!only_moves(work) || work.loops.size() < 2 || work.loops[0].dst != work.element)
            return 0;
        const loop &first = work.loops[0], &second = work.loops[1];
        if (second.dst != first.extent * first.dst) return 0;
        if (first.extent == 9 || (first.extent == 3 && work.element % 3 == 0)) return 1;
        const bool has_two = first.extent == 3 && second.extent == 3 && work.loops.size() > 2;
        return has_two && work.loops[2].dst == 3 * second.dst ? 2 : 0;
    }

    static index_t pixels_per_step(const loop& pixels) {
        const index_t size = pixels.dst / 9;
        return (pixels.extent * size < V::width ? lane_bytes : V::width) / size;
    }

    OPSLIB_PLANNING static stretch_function* function(const nest& work) {
        const std::size_t along = pixel_loop(work);
        if (along == 0 || work.loops[along].extent * work.loops[along].dst < 9 * lane_bytes)
            return nullptr;
        const loop& pixels = work.loops[along];
        return for_size<stretch_function, Granule, 1, 2, 4>(
            pixels.dst / 9, [&](auto size) -> stretch_function* {
                constexpr index_t bytes = size;
                if constexpr (V::has_lookup) {
                    if (pixels.src == bytes) return for_length<bytes, 1>(pixels);
                    if (pixels.src == 2 * bytes && work.element == 3 * bytes)
                        return for_length<bytes, 2>(pixels);
                }
                return nullptr;
            });
    }

    template <index_t Size, index_t Step>
    OPSLIB_INLINE static stretch_function* for_length(const loop& pixels) {
        if (pixels.extent * Size >= V::width) return &repeat_stretch<nines_row<V, Size, Step>>;
        return &repeat_stretch<nines_row<typename V::narrow, Size, Step>>;
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        if (!function(task.work)) return cannot;
        const std::size_t along = pixel_loop(task.work);
        const loop& pixels = task.work.loops[along];
        const index_t size = pixels.dst / 9;
        const cost step = (size == 1 ? 20 : size == 2 ? 16 : 14) + (pixels.src == size ? 0 : 6);
        const cost steps = as_cost(divide_up(pixels.extent, pixels_per_step(pixels)));
        return stretches_cost(task.work, along, steps * step + 3) + traffic_in_order(task, false);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        nest& work = task.work;
        stretch_function* const chosen = function(work);
        if (pixel_loop(work) == 1) {
            const index_t size = work.loops[1].dst / 9;
            const index_t across = work.element == size ? work.loops[0].src : size;
            if (work.element == size) work.loops[0] = {3, 3 * across, 3 * size};
            work.element = size;
            work.loops.push_back({3, across, size});
            bring_forward(work.loops, work.loops.size() - 1, 0);
        }
        auto& notes = task.start_notes<stretch_notes>();
        prepare_stretches(task, notes, chosen, 2, 4 * cache_line);
        prefetch_in_place_of_streaming(task, notes.hints);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
