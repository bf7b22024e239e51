// The lines of a plan's text for one launch.
#pragma once

#include <opslib/cpu/job_text.hpp>
#include <opslib/opencl/launch.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline std::string text_of_launch(const ocl::launch& task) {
    const ocl::piece& work = task.work;
    const index_t read = work.read_size(), written = work.written_size();
    nest in_bytes = work;
    for (loop& level : in_bytes.loops)
        level = {level.extent, level.src / work.element * read, level.dst / work.element * written};

    using std::to_string;
    std::string text = spliced({"\n  ", task.chosen->name});
    if (work.indices.use == ocl::index_use::claim)
        return spliced({text, " for ", to_string(work.count()), " slices"});
    if (work.converts())
        text += spliced({" converts ", to_string(read), "-byte to "});
    else
        text += work.writes_zeros ? " zeroes " : " moves ";
    text += to_string(written) + "-byte elements";
    if (task.form.stored > 1) text += spliced({", ", to_string(task.form.stored), " at a time"});
    return spliced(
        {text, "\n    loops: ", text_of_loops(in_bytes),
         "\n    blocking: ", text_of_runs(task.read_run * read, task.write_run * written),
         "\n    work-groups: ", to_string(task.groups), " of size ", to_string(task.group_size),
         ", with ", to_string(task.local_bytes), " bytes of local memory"});
}

}  // namespace opslib::detail::inline OPSLIB_ISA
