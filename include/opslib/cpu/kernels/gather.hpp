// Any nest, one element at a time, in the order of the destination.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class Mover>
OPSLIB_INLINE void gather_row(const std::byte* src, std::byte* dst, const loop& row, index_t size) {
    index_t i = 0;
    for (; i + 4 <= row.extent; i += 4) {
        OPSLIB_UNROLL
        for (index_t k = i; k < i + 4; ++k) Mover::move(dst + k * row.dst, src + k * row.src, size);
    }
    for (; i < row.extent; ++i) Mover::move(dst + i * row.dst, src + i * row.src, size);
}

// Takes two loops, so that a short inner one costs no call.
template <class Mover>
void gather_stretch(const job& task, const std::byte* src, std::byte* dst, index_t count) {
    const index_t size = task.work.element;
    const bool nested = task.notes<stretch_notes>().along == 1;
    loop inner = task.work.loops[0];
    const loop outer =
        nested ? loop{count, task.work.loops[1].src, task.work.loops[1].dst} : loop{1, 0, 0};
    if (!nested) inner.extent = count;
    for (index_t i = 0; i < outer.extent; ++i)
        gather_row<Mover>(src + i * outer.src, dst + i * outer.dst, inner, size);
}

template <class V, index_t Granule>
struct gather_kernel {
    static constexpr std::string_view name = "gather";

    static fit rate(const job& task) { return only_moves(task.work) ? fit::good : fit::cannot; }

    static void prepare(job& task) {
        loop_list& loops = task.work.loops;
        if (loops.empty()) loops.push_back({1, 0, 0});
        const bool nested = loops.size() > 1 && loops[0].extent * task.work.element < 4096;
        prepare_stretches(
            task, task.start_notes<stretch_notes>(),
            for_mover<stretch_function, V, Granule>(
                task.work.element, [](auto mover) { return &gather_stretch<decltype(mover)>; }),
            nested ? 1 : 0, nested || task.work.element >= cache_line ? 1 : cache_line);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
