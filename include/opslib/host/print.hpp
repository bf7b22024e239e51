// The text of a plan for host memory.
#pragma once

#include <opslib/host/plan.hpp>
#include <opslib/print/jobs.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline std::string text_of_schedule(const schedule& decisions) {
    std::string text = text_of_call(decisions.call(), decisions.kernel_name());
    for (const job& task : decisions.jobs()) text += text_of_job(task);
    if (decisions.jobs().empty() && decisions.kernel_name() != reference_kernel)
        text += "\n  too many nests to store: each run plans them anew";
    return text;
}

template <class Backend, class In, class Out>
    requires std::same_as<typename Backend::memory_space, host_memory>
struct printer<plan<Backend, In, Out>> {
    static std::string text(const plan<Backend, In, Out>& made) {
        return made.pipeline_ ? made.pipeline_->text() : text_of_schedule(made.schedule_);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
