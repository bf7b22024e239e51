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
planned plan_on(const Backend& backend, const problem& task, buffers memory,
                const std::string& kernel = {}) {
    const auto* src = reinterpret_cast<const T*>(memory.src);
    auto* dst = reinterpret_cast<T*>(memory.dst);
    const auto plan_with = [&](const auto& from, const auto& to) {
        return opslib::make_plan(backend, operation_of(task), opslib::view(src, task.shape, from),
                                 opslib::view(dst, task.output.extents, to), {.kernel = kernel});
    };
    const auto plan = (task.has_formats() ? plan_with(layout_of(task.text.from, task.shape.size()),
                                                      layout_of(task.text.to, task.order.size()))
                                          : plan_with(opslib::row_major{}, opslib::row_major{}))
                          .value();
    return {repeated([=] { plan.run(src, dst).check(); }), std::string(plan.kernel_name())};
}

template <std::size_t... Sizes>
planned plan_on_cpu(const problem& task, buffers memory, const plan_request& request) {
    return visit_size<Sizes...>(task.element_size, [&](auto size) {
        if (request.threads == 1)
            return plan_on<element<size>>(opslib::cpu, task, memory, request.kernel);
        const auto executor = std::make_shared<opslib::openmp_executor>(request.threads);
        planned made =
            plan_on<element<size>>(opslib::cpu.on(*executor), task, memory, request.kernel);
        made.run = [executor, run = made.run](index_t times) { run(times); };  // keeps it alive
        return made;
    });
}

}  // namespace bench
