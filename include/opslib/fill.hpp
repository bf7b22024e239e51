/// Setting every element of a tensor to one value.
#pragma once

#include <opslib/host/steps.hpp>
#include <opslib/ops/copy_op.hpp>
#include <opslib/run.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

inline constexpr std::string_view fill_name = "fill";

// Any number for elements that are numbers, and otherwise an element.
template <class T>
using fill_value = std::conditional_t<numeric<T>, number, T>;

// A fill pads an empty source with the constant, and broadcasts that. Gives the constant's room.
inline std::byte* describe_fill(dtype type, index_t size, pipeline& made) {
    step* const pad = made.steps.append();
    if (!pad) return nullptr;
    made.op = &fill_name;
    made.destination = 0;  // the call has no source
    made.output_type = type;
    made.output_size = made.element_size = size;
    made.count = made.dst.count;
    made.to.cover(made.dst.extents());
    pad->kind = step_kind::pad;
    pad->in = {0};
    pad->out = {1};
    pad->before.push_back(0);
    set_extents(pad->in, made.src);
    made.from.cover(pad->in);
    pad->after.cover(pad->out);
    pad->after.axes = made.to.axes;
    for (window_axis& axis : pad->after.axes) axis.source = no_axis;
    return add_constant(made);
}

template <class Backend, class Dst, class T = typename Dst::value_type>
OPSLIB_NOINLINE result<shared_schedule<Backend>> schedule_fill(const Backend& backend,
                                                               const Dst& dst,
                                                               const fill_value<T>& value,
                                                               const plan_options& options) {
    static_assert(explain_call<Backend, copy_op, Dst, Dst>());
    pipeline only;
    if (const status valid = place_destination(dst, only.dst); !valid)
        return blame(valid, fill_name);
    std::byte* const constant = describe_fill(dtype_of<T>, sizeof(T), only);
    if (!constant) return blame(no_memory, fill_name);
    if constexpr (numeric<T>) {
        if (const status fits = check_constant(value, dtype_of<T>); !fits)
            return blame(fits, fill_name);
        store_number(dtype_of<T>, value, constant);
    } else {
        std::memcpy(constant, &value, sizeof(T));
    }
    checked_call call(fill_name, 0, 1);
    call.set_destination(only);
    call.add(only);
    return detail::schedule_call<copy_op, T>(backend, std::move(call), options);
}

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// Every decision for one call of `fill`, its value too, and no tensor's address.
template <class Backend, class T>
class fill_plan : public detail::plan_base<Backend> {
public:
    /// Safe from many threads.
    status run(const detail::pointer_for<Backend, T>& dst) const {
        return detail::run_on(this->inner(), dst);
    }

private:
    friend detail::plan_access;

    explicit fill_plan(const detail::shared_schedule<Backend>& made)
        : detail::plan_base<Backend>(made) {}
};

/// Plans a call of `fill`. The pointer may be null.
template <detail::backend Backend, detail::tensor_view Dst>
result<fill_plan<Backend, typename Dst::value_type>> make_fill_plan(
    const Backend& backend, const Dst& dst,
    const detail::fill_value<typename Dst::value_type>& value, const plan_options& options = {}) {
    return detail::plan_access::adopt<fill_plan<Backend, typename Dst::value_type>>(
        detail::schedule_fill(backend, dst, value, options));
}

/// Sets every element to `value`. A number is rounded to the element type as by `cast_op`.
template <detail::backend Backend, detail::tensor_view Dst>
status fill(const Backend& backend, const Dst& dst,
            const detail::fill_value<typename Dst::value_type>& value) {
    const auto made = opslib::make_fill_plan(backend, dst, value);
    return made ? made->run(dst.data()) : made.error();
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
