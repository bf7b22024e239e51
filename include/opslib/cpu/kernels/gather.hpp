// Any nest, one element at a time.
#pragma once

#include <cstring>

#include <opslib/cpu/kernel.hpp>
#include <opslib/plan/odometer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct gather_kernel {
    static constexpr std::string_view name = "gather";

    static fit rate(const job& task) { return task.work.padding == 0 ? fit::good : fit::cannot; }

    static void prepare(job& task) {
        task.units = task.work.count();
        task.run = &run;
    }

    static void run(const job& task, const std::byte* src, std::byte* dst, index_t first,
                    index_t last) {
        odometer at(task.work.loops, first);
        for (index_t i = first; i < last; ++i, at.advance()) {
            if (task.work.writes_zeros)
                std::memset(dst + at.dst, 0, as_size(task.work.element));
            else
                std::memcpy(dst + at.dst, src + at.src, as_size(task.work.element));
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
