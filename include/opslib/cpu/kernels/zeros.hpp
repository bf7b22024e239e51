// The padding of a blocked destination, where no other kernel writes it in passing.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline void zero_stretch(const job& task, const std::byte*, std::byte* dst, index_t count) {
    static constexpr std::byte zeros[cache_line] = {};
    const index_t size = task.work.element;
    const index_t pitch = task.work.loops[0].dst;
    for (index_t i = 0; i < count; ++i) {
        if (size <= cache_line)
            copy_short(dst + i * pitch, zeros, size);
        else
            std::memset(dst + i * pitch, 0, as_size(size));
    }
}

template <class V, index_t Granule>
struct zeros_kernel {
    static constexpr std::string_view name = "zeros";

    static fit rate(const job& task) { return task.work.writes_zeros ? fit::good : fit::cannot; }

    static void prepare(job& task) {
        if (task.work.loops.empty()) task.work.loops.push_back({1, 0, 0});
        prepare_stretches(task, task.start_notes<stretch_notes>(), &zero_stretch, 0, 1);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
