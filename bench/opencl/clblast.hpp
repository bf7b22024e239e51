// CLBlast's omatcopy, for the problems that are one matrix transposition.
#pragma once

#include <complex>
#include <functional>

#include <opslib/opencl/boost_compute.hpp>

#include "support/problem.hpp"

#ifdef OPSLIB_BENCH_CLBLAST
#include <clblast.h>
#endif

namespace bench {

// The output's axes, without those of extent 1 and with neighbours joined where they can be.
inline window merged(const window& output) {
    window axes{output.offset, {}, {}};
    for (std::size_t i = 0; i < output.extents.size(); ++i) {
        if (output.extents[i] == 1) continue;
        if (!axes.extents.empty() && axes.strides.back() == output.strides[i] * output.extents[i]) {
            axes.extents.back() *= output.extents[i];
            axes.strides.back() = output.strides[i];
        } else {
            axes.extents.push_back(output.extents[i]);
            axes.strides.push_back(output.strides[i]);
        }
    }
    return axes;
}

// Enqueues the transposition. Empty if CLBlast is absent or has no routine for the problem.
inline std::function<void()> clblast_call([[maybe_unused]] const problem& task,
                                          [[maybe_unused]] cl_command_queue queue,
                                          [[maybe_unused]] cl_mem src,
                                          [[maybe_unused]] cl_mem dst) {
#ifdef OPSLIB_BENCH_CLBLAST
    const window axes = merged(task.output);
    if (axes.extents.size() != 2 || axes.strides[0] != 1 || axes.strides[1] < axes.extents[0])
        return {};
    const auto size = [](index_t value) { return static_cast<std::size_t>(value); };
    const auto call_with = [&](auto one) -> std::function<void()> {
        return [=]() mutable {
            // A failure leaves the output wrong, which the check reports.
            clblast::Omatcopy(clblast::Layout::kRowMajor, clblast::Transpose::kYes,
                              size(axes.extents[1]), size(axes.extents[0]), one, src,
                              size(axes.offset), size(axes.strides[1]), dst, 0,
                              size(axes.extents[1]), &queue);
        };
    };
    const boost::compute::device device = boost::compute::command_queue(queue).get_device();
    constexpr cl_half half_one = 0x3c00;
    if (task.element_size == 2 && device.supports_extension("cl_khr_fp16"))
        return call_with(half_one);
    if (task.element_size == 4) return call_with(1.0F);
    if (!device.supports_extension("cl_khr_fp64")) return {};
    if (task.element_size == 8) return call_with(1.0);
    if (task.element_size == 16) return call_with(std::complex<double>(1));
#endif
    return {};
}

}  // namespace bench
