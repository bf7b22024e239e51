// All of the engine that is the same for every instruction set. Compiled for the oldest processor.
#include <opslib/dispatch/engine.hpp>
#include <opslib/host/picks.hpp>
#include <opslib/host/steps.hpp>

namespace opslib::detail {

using oldest = engine_for<cpu_t>;

// They move bytes and shuffle none, so wider vectors have nothing to add.
kernel_list dispatched_engine::picking() { return oldest::picking(); }

bool dispatched_engine::move_if_small(const transfer& call, const std::byte* src, std::byte* dst) {
    return oldest::move_if_small(call, src, dst);
}

status dispatched_engine::move(const host_kernels& kernels, const transfer& call,
                               const std::byte* src, std::byte* dst) {
    return oldest::move(kernels, call, src, dst);
}

host_result dispatched_engine::plan_linear(const host_kernels& kernels, const transfer& call,
                                           std::string_view kernel) {
    return oldest::plan_linear(kernels, call, kernel);
}

host_result dispatched_engine::plan_steps(const host_kernels& kernels,
                                          const call_arguments& given) {
    return oldest::plan_steps(kernels, given);
}

host_result dispatched_engine::plan_picks(const host_kernels& kernels,
                                          const call_arguments& given) {
    return oldest::plan_picks(kernels, given);
}

}  // namespace opslib::detail
