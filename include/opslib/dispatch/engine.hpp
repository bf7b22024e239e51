// The engine of `opslib::dispatch`, with the members of a `host_engine`. The library defines them.
#pragma once

#include <opslib/dispatch/kernel_set.hpp>
#include <opslib/host/engine.hpp>

namespace opslib::detail {

struct dispatched_engine {
    OPSLIB_INLINE static kernel_list moving(index_t /*granule*/) {
        return dispatched_kernels().moving;
    }
    OPSLIB_INLINE static kernel_list weaving() { return dispatched_kernels().weaving; }

    // In conversions.ipp.
    static kernel_list converting();
    static pass_list passes(type_set);

    // In planner.ipp.
    static kernel_list picking();
    static bool move_if_small(const transfer&, const std::byte* src, std::byte* dst);
    static status move(const host_kernels&, const transfer&, const std::byte* src, std::byte* dst);
    static host_result plan_linear(const host_kernels&, const transfer&, std::string_view kernel);
    static host_result plan_steps(const host_kernels&, const call_arguments&);
    static host_result plan_picks(const host_kernels&, const call_arguments&);

    // In any_op.ipp.
    static const any_op_code& op_code();
};

template <class Later>
struct from_library;

template <class Later>
OPSLIB_INLINE const any_op_code& find_code(from_library<Later>) {
    return dispatched_engine::op_code();
}

}  // namespace opslib::detail
