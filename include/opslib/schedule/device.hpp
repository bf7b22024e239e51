// What a schedule needs of a kind of memory. A device is a small copyable value with:
//
// - `pointer<T>`, what a view's `data()` gives, and `address`, the same without a type;
// - `schedule_base`, which its schedules derive from, and `held`, the type that plans point to;
// - `any_plan`, its plan for element types that are known only at run time;
// - `force(name)`, which prefers a kernel and gives its name as a literal, or empty;
// - `budget_for(pipeline)`, and `kernels_for(task, call, emit)`, which names the best first;
// - `guard(body)`, which gives `body()`, or a failure of the driver as a status;
// - `submit(op, addresses, body)`, which gives `body(submission&)`, blamed on the op.
// One with a queue also has the types `event` and `wait_list`, and `enqueue`, which is `submit`
// with a pointer to a wait list, and gives a result of the event.
//
// Its `jobs` are made from (device, call), and have `add(task)`, `finish()`, which gives a status,
// `kernel_of(the task's number)` and `text()`. They may have `choose_way(pipeline, budget)`, which
// comes first for a call with one pipeline, and `reads_before_writing()`, which spares the detour.
//
// Its `submission` is one run. A `location` is a checked address, to which bytes can be added.
// - `resolve(operands)`, `at(number)`, `position_of(location)`, `check_indices`;
// - `allocate(bytes)`, once, for scratch memory that lasts as long as the work;
// - `run(jobs, location_of)`;
// - `move(transfer, src, dst)`, which chooses kernels as it goes, and allocates nothing.
// It may have `prepare_move`, with the same arguments, which does what can fail but writes nothing.
// One on the host also has `run_in_place`, which spares some overlaps the detour, and `rehearse`.
#pragma once

#include <opslib/core/backend.hpp>
#include <opslib/core/callback.hpp>
#include <opslib/core/shared.hpp>
#include <opslib/numeric/formula.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Each kind of memory specialises it with a `type`.
template <class MemorySpace>
struct device_in;

template <class Backend>
using device_for = typename device_in<typename Backend::memory_space>::type;

template <class Backend, class T>
using pointer_for = typename device_for<Backend>::template pointer<T>;

// The addresses of a call's operands, by their numbers.
template <class Device>
using address_list = callback<typename Device::address(std::size_t)>;

template <class Backend>
using shared_schedule = shared<typename device_for<Backend>::held>;

// What the kernels of a call must handle, with `void` for any element type.
// `schedule_call(backend, needs, call_arguments)` gives a result of the schedule, and is found by
// lookup: only the headers of the ops that need a family of kernels declare it.
template <class In, class Out, type_set ConvertedTypes>
struct step_needs {};
template <class In, class Out, type_set ConvertedTypes>
struct pick_needs {};

}  // namespace opslib::detail::inline OPSLIB_ISA
