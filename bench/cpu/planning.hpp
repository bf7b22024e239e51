// Planning a problem on any host backend.
#pragma once

#include <memory>

#include <opslib/openmp.hpp>
#include <opslib/run.hpp>

#include "cpu/native.hpp"
#include "support/element_sizes.hpp"
#include "support/operation.hpp"

namespace bench {

template <class T, class Backend>
planned plan_as(const Backend& backend, const problem& task, buffers memory,
                const std::string& kernel) {
    const auto* src = reinterpret_cast<const T*>(memory.src);
    auto* dst = reinterpret_cast<T*>(memory.dst);
    const opslib::view in(src, task.shape, any_layout_of(task.text.from));
    const opslib::view out(dst, task.output.extents, any_layout_of(task.text.to));
    const auto plan = *make_plan(backend, operation_of(task), in, out, {.kernel = kernel});
    const auto able = *kernels_for(backend, operation_of(task), in, out);
    return {repeated([=] { plan.run(src, dst).check(); }),
            std::string(plan.kernel_name()),
            {able.begin(), able.end()}};
}

// Gives nothing for an element size that is not among `Sizes`.
template <std::size_t... Sizes, class Backend>
planned plan_on(const Backend& backend, const problem& task, buffers memory,
                const plan_request& request) {
    return visit_size<Sizes...>(task.element_size, [&](auto size) {
        if (request.threads == 1)
            return plan_as<element<size>>(backend, task, memory, request.kernel);
        const auto executor = std::make_shared<opslib::openmp_executor>(request.threads);
        planned made = plan_as<element<size>>(backend.on(*executor), task, memory, request.kernel);
        made.run = [executor, run = made.run](index_t times) { run(times); };  // keeps it alive
        return made;
    });
}

}  // namespace bench
