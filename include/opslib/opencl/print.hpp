// The text of a plan for a device: a line for the call, and four for each launch.
#pragma once

#include <opslib/opencl/plan.hpp>
#include <opslib/print/host_plan.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline std::string text_of_launch(const ocl::launch& task) {
    const index_t word = task.work.element;
    std::string text = "\n  ";
    text.append(task.chosen->name).append(task.work.writes_zeros ? " zeroes " : " moves ");
    text += std::to_string(word) + "-byte elements";
    if (task.lanes > 1) text += ", " + std::to_string(task.lanes) + " at a time";
    text.append("\n    loops: ").append(text_of_loops(task.work)).append("\n    blocking: ");
    text += task.read_run == 0 ? "none"
                               : std::to_string(task.read_run * word) + " bytes read and " +
                                     std::to_string(task.write_run * word) + " written in a row";
    return text + "\n    work-groups: " + std::to_string(task.groups) + " of size " +
           std::to_string(task.group_size) + ", with " + std::to_string(task.local_bytes) +
           " bytes of local memory";
}

template <class In, class Out>
struct printer<plan<opencl, In, Out>> {
    static std::string text(const plan<opencl, In, Out>& made) {
        const ocl::schedule& decisions = schedule_of(made);
        std::string text = text_of_call(decisions.call(), decisions.kernel_name());
        for (const ocl::launch& task : decisions.launches()) text += text_of_launch(task);
        if (decisions.launches().empty() && decisions.kernel_name() != reference_kernel)
            text += "\n  too many launches to store: each run plans them anew";
        return text;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
