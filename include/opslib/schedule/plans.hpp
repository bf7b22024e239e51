// What the public plan classes share, and how the calls in <opslib/run.hpp> reach them.
#pragma once

#include <opslib/core/runnable.hpp>
#include <opslib/schedule/schedule.hpp>

namespace opslib {
inline namespace OPSLIB_ISA {

template <class Backend, class In, class Out = In>
class plan;

}  // namespace OPSLIB_ISA

namespace detail {
namespace bases {

template <class Schedule>
class schedule_holder {
public:
    /// The kernel that writes most of the bytes.
    OPSLIB_INLINE std::string_view kernel_name() const { return schedule_->kernel_name(); }

    OPSLIB_OWNING(schedule_holder);

protected:
    OPSLIB_INLINE explicit schedule_holder(const shared<Schedule>& made) : schedule_(made) {}

    OPSLIB_INLINE const Schedule& inner() const { return *schedule_; }

private:
    friend internals;

    shared<Schedule> schedule_;
};

}  // namespace bases

inline namespace OPSLIB_ISA {

template <class Backend>
using plan_base = bases::schedule_holder<typename device_for<Backend>::held>;

template <class Backend>
concept on_host = std::same_as<typename Backend::memory_space, host_memory>;

// The element type that a call's kernels are compiled for on one side, or `void` for all.
template <class Op, class Src, class Dst, class Side>
using element_for = std::conditional_t<at_run_time<Op, Src, Dst>, void, typename Side::value_type>;

template <class Plan>
    requires requires(const Plan& made) { internals::of(made).text(); }
struct printer<Plan> {
    static std::string text(const Plan& made) { return internals::of(made).text(); }
};

// A linear call reaches the kernels through private members of its `plan`, which `extern template`
// can hold back.
struct plan_access {
    template <class Plan, class Schedule>
    static result<Plan> adopt(const result<Schedule>& made) {
        if (!made) return made.error();
        return Plan(*made);
    }

    template <class Plan, class Backend>
    static auto kernels(const Backend& backend) {
        return Plan::kernels(backend);
    }

    template <class Plan, class Backend>
    static auto make(const Backend& backend, const transfer& call, std::string_view kernel) {
        return Plan::make(backend, call, kernel);
    }

    template <class Plan, class Backend, class Src, class Dst>
    static status move(const Backend& backend, const transfer& call, const Src& src,
                       const Dst& dst) {
        return Plan::move(backend, call, src.data(), dst.data());
    }
};

// Runs a schedule on these pointers, which are its operands in order.
template <class Schedule, class... Pointers>
status run_on(const Schedule& made, const Pointers&... pointers) {
    const typename Schedule::address all[] = {pointers...};
    return made.run(sizeof...(Pointers) - 1, 1, [&](std::size_t number) { return all[number]; });
}

// What that would allocate, on the host.
template <class Schedule, class... Pointers>
std::size_t scratch_bytes_on(const Schedule& made, const Pointers&... pointers) {
    const typename Schedule::address all[] = {pointers...};
    return made.scratch_bytes(sizeof...(Pointers) - 1, 1,
                              [&](std::size_t number) { return all[number]; });
}

// Runs it after a wait list, for any number of destinations.
template <class Schedule, class WaitList, class... Pointers>
auto enqueue_on(const Schedule& made, const WaitList& after, const Pointers&... pointers) {
    const typename Schedule::address all[] = {pointers...};
    const std::size_t destinations = made.call().destinations;
    return made.enqueue(
        sizeof...(Pointers) - destinations, destinations,
        [&](std::size_t number) { return all[number]; }, after);
}

// These are defined in call/describe.hpp and schedule/steps.hpp, which linear ops on typed views do
// without.
template <class Op, class Src, class Dst>
status describe_at_run_time(const Op& operation, const Src& src, const Dst& dst, transfer& call);

template <class Op, class Dst, class... Src>
status check_steps(const Op& operation, const Dst& dst, const Src&... sources);

template <class Backend, class Op, class Dst, class Src, class... Scales>
OPSLIB_NOINLINE result<shared_schedule<Backend>> schedule_chain(
    const Backend& backend, const Op& operation, const plan_options& options, bool runs_once,
    const Dst& dst, const Src& src, const Scales&... scales);

}  // namespace OPSLIB_ISA
}  // namespace detail
}  // namespace opslib
