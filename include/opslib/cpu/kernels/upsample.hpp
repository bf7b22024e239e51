// Each element twice in each of two rows: nearest upsampling by two.
#pragma once

#include <opslib/cpu/networks.hpp>
#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Loop 0 is the copies in a row, loop 1 the two rows, and loop 2 the elements.
template <class V, index_t Size>
struct upsample_row {
    static constexpr index_t step = V::width / Size;

    index_t pitch;

    explicit upsample_row(const job& task) : pitch(task.work.loops[1].dst) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        const index_t last = part.count - step;
        OPSLIB_NO_UNROLL
        for (index_t at = 0; at <= last; at = std::min(at + step, last)) {
            const std::byte* const src = part.src + at * Size;
            std::byte* const dst = part.dst + 2 * at * Size;
            if (part.hints.prefetches()) {
                prefetch_to_read(address_of(src, part.hints.src_ahead));
                prefetch_to_write(address_of(dst, part.hints.dst_ahead));
                prefetch_to_write(address_of(dst, part.hints.dst_ahead + pitch));
            }
            const auto read = zip_halves(V::load(src));
            typename V::vector v[2];
            zip<Size>(read, read, v[0], v[1]);
            OPSLIB_UNROLL
            for (index_t k = 0; k < 4; ++k)
                V::store(dst + k / 2 * pitch + k % 2 * V::width, v[k % 2]);
            if (at == last) return;
        }
    }
};

template <class V, index_t Granule>
struct upsample_kernel {
    static constexpr std::string_view name = "upsample";
    static constexpr cost planning = 0;

    OPSLIB_PLANNING static stretch_function* function(const nest& work) {
        const index_t size = work.element;
        if (!only_moves(work) || work.loops.size() < 3 || work.loops[0] != loop{2, 0, size} ||
            work.loops[1].src != size || work.loops[1].dst != 2 * size ||
            work.loops[2].extent != 2 || work.loops[2].src != 0)
            return nullptr;
        const index_t row = work.loops[1].extent * size;
        if (row < lane_bytes) return nullptr;
        return for_size<stretch_function, Granule, 1, 2, 4>(size, [&](auto bytes) {
            return row < V::width ? &repeat_stretch<upsample_row<typename V::narrow, bytes>>
                                  : &repeat_stretch<upsample_row<V, bytes>>;
        });
    }

    OPSLIB_PLANNING static cost rate(const job& task) {
        const nest& work = task.work;
        if (!function(work)) return cannot;
        const index_t count = work.loops[1].extent, row = count * work.element;
        // Memory is faster for `interleave`, which streams such rows one at a time.
        const bool could_stream = streams_from(task, 1) && (row % V::width == 0 || count >= 1024);
        return stretches_cost(work, 2, 4 * as_cost(divide_up(row, V::width)) + 3) +
               (could_stream ? 2 : 1) * traffic_in_order(task, false);
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        stretch_function* const chosen = function(task.work);
        bring_forward(task.work.loops, 2, 1);
        auto& notes = task.start_notes<stretch_notes>();
        prepare_stretches(task, notes, chosen, 2, 4 * cache_line);
        prefetch_in_place_of_streaming(task, notes.hints);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
