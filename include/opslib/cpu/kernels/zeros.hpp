// The padding of a blocked destination, where no other kernel writes it in passing.
#pragma once

#include <opslib/cpu/stretches.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct zero_row {
    index_t size;
    index_t pitch;

    explicit zero_row(const job& task) : size(task.work.element), pitch(task.work.loops[0].dst) {}

    OPSLIB_INLINE void operator()(stretch part) const {
        static constexpr std::byte zeros[cache_line] = {};
        for (index_t i = 0; i < part.count; ++i) {
            if (size <= cache_line)
                copy_short(part.dst + i * pitch, zeros, size);
            else
                std::memset(part.dst + i * pitch, 0, as_size(size));
        }
    }
};

template <class V, index_t Granule>
struct zeros_kernel {
    static constexpr std::string_view name = "zeros";
    static constexpr cost planning = 0;

    OPSLIB_PLANNING static cost rate(const job& task) {
        return task.work.writes_zeros ? 0 : cannot;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        prepare_stretches(task, task.start_notes<stretch_notes>(), &repeat_stretch<zero_row>, 0, 1);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
