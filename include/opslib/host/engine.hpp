// The one way from a call on host memory to the planner and the kernels.
//
// The members are defined outside their class, as `extern template` does not hold back inline ones,
// and each in the header of the ops that need it. A file compiles only those that it calls.
#pragma once

#include <opslib/host/device.hpp>
#include <opslib/host/instantiation_mark.hpp>
#include <opslib/host/references.hpp>
#include <opslib/host/small.hpp>
#include <opslib/host/tags.hpp>
#include <opslib/schedule/plans.hpp>

namespace opslib {
namespace detail {

struct any_op_code;
struct call_arguments;

using host_result = result<shared<host_schedule>>;

template <type_set Types>
using type_set_tag = std::integral_constant<type_set, Types>;

}  // namespace detail

inline namespace OPSLIB_ISA {

/// The planner and all kernels of `reference_t`, `cpu_t` or a `simd<Arch>`, on any threads. It is
/// there to be instantiated explicitly, in one file that includes <opslib/any.hpp>. A file that
/// declares `extern template class opslib::host_engine<opslib::cpu_t>;` then compiles none of it.
template <class Backend>
class host_engine {
    friend detail::internals;

    struct parts {
        // For elements of a `granule_of`. The reference has no kernels but its own.
        static detail::kernel_list moving(detail::constant<1>);
        static detail::kernel_list moving(detail::constant<2>);
        static detail::kernel_list moving(detail::constant<4>);
        static detail::kernel_list moving(detail::constant<8>);
        static detail::kernel_list moving(detail::constant<16>);
        static detail::kernel_list weaving();
        static detail::kernel_list converting();
        static detail::kernel_list picking();
        static detail::pass_list passes(detail::type_set_tag<detail::all_types>);
        template <detail::type_set Types>
        static detail::pass_list passes(detail::type_set_tag<Types>);

        // Whether it was small and simple enough to be moved.
        static bool move_if_small(const detail::transfer&, const std::byte* src, std::byte* dst);
        static status move(const detail::host_kernels&, const detail::transfer&,
                           const std::byte* src, std::byte* dst);
        static detail::host_result plan_linear(const detail::host_kernels&, const detail::transfer&,
                                               std::string_view kernel);
        static detail::host_result plan_steps(const detail::host_kernels&,
                                              const detail::call_arguments&);
        static detail::host_result plan_picks(const detail::host_kernels&,
                                              const detail::call_arguments&);
        static const detail::any_op_code& op_code();
    };

    static parts inner();

    // Nothing uses it, so only an explicit instantiation or its `extern` completes it.
    struct mark : detail::instantiation_mark<Backend> {};
};

}  // namespace OPSLIB_ISA

namespace detail::inline OPSLIB_ISA {

template <class Backend>
using engine_parts = decltype(internals::of(std::declval<host_engine<Backend>&>()));

// `engine_of(backend, engine_tag{})` has the type of a backend's engine. Being of this namespace,
// the tag lets overloads that are declared later be found.
struct engine_tag {};

template <class Arch>
engine_parts<simd<Arch>> engine_of(const simd<Arch>&, engine_tag);
engine_parts<cpu_t> engine_of(const cpu_t&, engine_tag);
engine_parts<reference_t> engine_of(const reference_t&, engine_tag);

template <class Backend>
using engine_for = decltype(engine_of(std::declval<const Backend&>(), engine_tag{}));

template <class Backend, index_t Granule>
constexpr kernel_list moving_kernels_of() {
    if constexpr (tuned<Backend>)
        return moving_kernels<architecture_t<Backend>, Granule>;
    else
        return {};
}

// Gives a new schedule its quicker ways to run.
template <class Schedule>
host_result hold(const result<shared<Schedule>>& made) {
    if (!made) return made.error();
    Schedule& planned = **made;
    const checked_call& call = planned.call();
    if (call.sources != 1 || call.destinations != 1 || !planned.jobs()) return {*made};
    planned.danger = {call.operands()[0].touched, 1, call.operands()[1].touched, 1};
    planned.only_job = planned.jobs()->only_job();
    planned.run_jobs = [](const host_schedule& self, const void* src, void* dst) {
        static_cast<const Schedule&>(self).jobs()->run([&](std::size_t number) {
            return static_cast<std::byte*>(number == 0 ? const_cast<void*>(src) : dst);
        });
    };
    return {*made};
}

}  // namespace detail::inline OPSLIB_ISA

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a template's
#define OPSLIB_MOVING(granule)                                                           \
    template <class Backend>                                                             \
    detail::kernel_list host_engine<Backend>::parts::moving(detail::constant<granule>) { \
        return detail::moving_kernels_of<Backend, granule>();                            \
    }
OPSLIB_MOVING(1)
OPSLIB_MOVING(2)
OPSLIB_MOVING(4)
OPSLIB_MOVING(8)
OPSLIB_MOVING(16)
#undef OPSLIB_MOVING

template <class Backend>
bool host_engine<Backend>::parts::move_if_small(const detail::transfer& call, const std::byte* src,
                                                std::byte* dst) {
    using mover = void(const detail::transfer&, const std::byte*, std::byte*);
    if constexpr (detail::tuned<Backend>) {
        mover* const sized = detail::for_size<mover, 1, 1, 2, 4, 8, 16>(
            call.element_size, [](auto size) { return &detail::move_small_transfer<size>; });
        if (!sized || !detail::is_small_and_simple(call, src, dst)) return false;
        sized(call, src, dst);
    }
    return detail::tuned<Backend>;
}

template <class Backend>
status host_engine<Backend>::parts::move(const detail::host_kernels& kernels,
                                         const detail::transfer& call, const std::byte* src,
                                         std::byte* dst) {
    return detail::host_device(kernels).submit(
        *call.op, [&](std::size_t number) { return number == 0 ? src : dst; },
        [&](detail::host_submission& work) { return detail::run_directly(work, call); });
}

template <class Backend>
detail::host_result host_engine<Backend>::parts::plan_linear(const detail::host_kernels& kernels,
                                                             const detail::transfer& call,
                                                             std::string_view kernel) {
    using namespace detail;
    dependent_t<host_device, Backend> device(kernels);
    device[family::reference] = kernel_table<dependent_t<linear_reference, Backend>>;
    return hold(schedule<decltype(device)>::make(device, checked_call(call), nullptr, kernel));
}

}  // namespace opslib
