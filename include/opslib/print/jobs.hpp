// The lines of a plan's text: one for the call, and three for each job.
#pragma once

#include <opslib/core/transfer.hpp>
#include <opslib/cpu/kernel.hpp>
#include <opslib/print/values.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline std::string text_of_call(const transfer& call, std::string_view kernel_name) {
    std::string text(*call.op);
    text.append(" from ").append(opslib::to_string(call.src.extents()));
    text.append(" to ").append(opslib::to_string(call.dst.extents()));
    return text.append(", kernel ").append(kernel_name);
}

inline std::string text_of_loops(const nest& work) {
    if (work.loops.empty()) return "none";
    return joined(work.loops, [](const loop& level) {
        return std::to_string(level.extent) + " x " +
               opslib::to_string(strides{level.src, level.dst});
    });
}

inline std::string text_of_blocking(const job& task) {
    std::string text = "none";
    if (task.read_run != 0 || task.write_run != 0)
        text = std::to_string(task.read_run) + " bytes read and " + std::to_string(task.write_run) +
               " written in a row";
    if (task.level == residence::core) return text + ", for one core's caches";
    return text + (task.level == residence::shared ? ", for the last cache" : ", for main memory");
}

inline std::string text_of_job(const job& task) {
    std::string text = "\n  ";
    text.append(task.kernel_name).append(task.work.writes_zeros ? " zeroes " : " moves ");
    text += std::to_string(task.work.element) + "-byte elements";
    if (task.work.padding != 0)
        text.append(", with " + std::to_string(task.work.padding) + " zero bytes after each " +
                    std::to_string(task.work.run));
    text.append("\n    loops: ").append(text_of_loops(task.work));
    return text.append("\n    blocking: ").append(text_of_blocking(task));
}

}  // namespace opslib::detail::inline OPSLIB_ISA
