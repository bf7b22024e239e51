// The lines of a plan's text for one job.
#pragma once

#include <opslib/core/printer.hpp>
#include <opslib/cpu/weave.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline std::string text_of_loops(const nest& work) {
    if (work.loops.empty()) return "none";
    return joined(work.loops, [](const loop& level) {
        return spliced({std::to_string(level.extent), " x (", std::to_string(level.src), ", ",
                        std::to_string(level.dst), ")"});
    });
}

inline std::string text_of_runs(index_t read, index_t written) {
    if (read == 0 && written == 0) return "none";
    return std::to_string(read) + " bytes read and " + std::to_string(written) +
           " written in a row";
}

inline std::string text_of_blocking(const job& task) {
    const std::string text = text_of_runs(task.read_run, task.write_run);
    if (task.level == residence::core) return text + ", for one core's caches";
    return text + (task.level == residence::shared ? ", for the last cache" : ", for main memory");
}

OPSLIB_TEXT inline std::string text_of_job(const job& task) {
    std::string text = "\n  ";
    text.append(task.kernel_name).append(task.work.writes_zeros ? " zeroes " : " moves ");
    text += std::to_string(task.work.element) + "-byte elements";
    if (task.work.padding != 0)
        text.append(", with " + std::to_string(task.work.padding) + " zero bytes after each " +
                    std::to_string(task.work.run));
    text.append("\n    loops: ").append(text_of_loops(task.work));
    return text.append("\n    blocking: ").append(text_of_blocking(task));
}

OPSLIB_TEXT inline std::string text_of_weave(const job& task) {
    const weave& work = task.notes<weave>();
    return "\n  weave moves " + std::to_string(task.units) + " rows of " +
           std::to_string(work.row_bytes) + " bytes, each in " + std::to_string(work.size) +
           " parts";
}

}  // namespace opslib::detail::inline OPSLIB_ISA
