/// Setting every element of a tensor to one value.
#pragma once

#include <opslib/host/program.hpp>
#include <opslib/ops/copy_op.hpp>
#include <opslib/run.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

inline constexpr std::string_view fill_name = "fill";

// Any number for elements that are numbers, and otherwise an element.
template <class T>
using fill_value = std::conditional_t<numeric<T>, number, T>;

// A fill pads an empty source with the constant, and broadcasts that. Gives the constant's room.
inline std::byte* describe_fill(const geometry& tensor, dtype type, index_t size, bundle& whole) {
    whole.op = &fill_name;
    pipeline* const call = whole.parts.append();
    step* const pad = call ? call->steps.append() : nullptr;
    if (!pad) return nullptr;
    call->output_type = type;
    call->output_size = call->element_size = size;
    call->op = whole.op;
    call->count = tensor.count;
    call->dst = tensor;
    call->to.cover(tensor.extents());
    pad->kind = step_kind::pad;
    pad->in = {0};
    pad->out = {1};
    pad->before.push_back(0);
    set_extents(pad->in, call->src);
    call->from.cover(pad->in);
    pad->after.cover(pad->out);
    pad->after.axes = call->to.axes;
    for (window_axis& axis : pad->after.axes) axis.source = no_axis;
    return add_constant(*call);
}

template <class Backend, class Dst, class T = typename Dst::value_type>
result<program_for<Backend>> plan_fill(const Backend& backend, const Dst& dst,
                                       const fill_value<T>& value, const plan_options& options) {
    static_assert(explain_call<Backend, copy_op, Dst, Dst>());
    geometry placed;
    if (const status valid = place_destination(dst, placed); !valid) return blame(valid, fill_name);
    bundle whole;
    std::byte* const constant = describe_fill(placed, dtype_of<T>, sizeof(T), whole);
    if (!constant) return blame(no_memory, fill_name);
    if constexpr (numeric<T>) {
        if (const status fits = check_constant(value, dtype_of<T>); !fits)
            return blame(fits, fill_name);
        store_number(dtype_of<T>, value, constant);
    } else {
        std::memcpy(constant, &value, sizeof(T));
    }
    return program_for<Backend>::template make<T, T, 0>(backend, std::move(whole), options);
}

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// Every decision for one call of `fill`, its value too, and no tensor's address.
template <class Backend, class T>
class fill_plan {
public:
    /// Safe from many threads.
    status run(const detail::pointer_for<Backend, T>& dst) const {
        const detail::pointer_for<Backend, const T> nothing{};
        return detail::run_program(program_, 1, detail::only(nothing), 1, detail::only(dst));
    }

    /// The kernel that writes most of the bytes.
    std::string_view kernel_name() const { return program_.kernel_name(); }

private:
    friend detail::plan_access;
    friend detail::internals;

    const detail::program_for<Backend>& inner() const { return program_; }

    explicit fill_plan(const detail::program_for<Backend>& made) : program_(made) {}

    detail::program_for<Backend> program_;
};

/// Plans a call of `fill`. The pointer may be null.
template <detail::backend Backend, detail::tensor_view Dst>
result<fill_plan<Backend, typename Dst::value_type>> make_fill_plan(
    const Backend& backend, const Dst& dst,
    const detail::fill_value<typename Dst::value_type>& value, const plan_options& options = {}) {
    return detail::adopt<fill_plan<Backend, typename Dst::value_type>>(
        detail::plan_fill(backend, dst, value, options));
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
