// What the six operators that go by indices share: their calls and their plans.
#pragma once

#include <opslib/call/view_lists.hpp>
#include <opslib/ops/copy_op.hpp>
#include <opslib/schedule/picks.hpp>

namespace opslib::detail {
namespace bases {

template <class Backend, class In, class Index, class Out>
class pick_plan : public plan_base<Backend> {
    template <class Element>
    using pointer = pointer_for<Backend, Element>;

public:
    /// `src` is the source of a gather, or the updates of a scatter. Safe from many threads.
    OPSLIB_INLINE status run(const pointer<const In>& src, const pointer<const Index>& indices,
                             const pointer<Out>& dst) const {
        return detail::run_on(this->inner(), src, indices, dst);
    }

    /// On the host: as `plan::scratch_bytes`.
    OPSLIB_INLINE std::size_t scratch_bytes(const In* src, const Index* indices,
                                            const Out* dst) const
        requires on_host<Backend>
    {
        return detail::scratch_bytes_on(this->inner(), src, indices, dst);
    }

    /// On OpenCL: as `run`, once the events of `after` have completed. Gives the event of the
    /// work's end.
    template <class Queue = device_for<Backend>>
    OPSLIB_INLINE result<typename Queue::event> enqueue(
        const pointer<const In>& src, const pointer<const Index>& indices, const pointer<Out>& dst,
        const typename Queue::wait_list& after = {}) const {
        return detail::enqueue_on(this->inner(), after, src, indices, dst);
    }

    OPSLIB_OWNING(pick_plan);

protected:
    OPSLIB_INLINE explicit pick_plan(const shared_schedule<Backend>& made)
        : plan_base<Backend>(made) {}
};

}  // namespace bases

inline namespace OPSLIB_ISA {

// One untyped view makes both pointers untyped.
template <class Side, class Other>
using picked_t = std::conditional_t<untyped_view<Other>, void, typename Side::value_type>;

template <template <class...> class Plan, class Backend, class Src, class Indices, class Dst>
using pick_plan_for =
    Plan<Backend, picked_t<Src, Dst>, typename Indices::value_type, picked_t<Dst, Src>>;

template <class Backend, class Op, class Src, class Indices, class Dst>
OPSLIB_NOINLINE result<shared_schedule<Backend>> schedule_picking(
    const Backend& backend, const pick_rule& rule, const Op& operation, const Src& src,
    const Indices& indices, const Dst& dst, const plan_options& options, bool runs_once) {
    static_assert(std::same_as<typename Indices::memory_space, typename Backend::memory_space>,
                  "Pass device_view to the opencl backend, and view to the others.");
    static_assert(index_type<typename Indices::value_type>,
                  "Pass indices that are integers of 32 or 64 bits.");
    static_assert(explain_part<Backend, Op, Src, Dst>());
    using In = element_for<Op, Src, Dst, Src>;
    const any_arrangement &from = src, &picks = indices, &to = dst;
    return schedule_call(
        backend, pick_needs<In, element_for<Op, Src, Dst, Dst>, converted_types<Op, In>()>{},
        {.kind = call_kind::picks,
         .kernel = options.kernel,
         .runs_once = runs_once,
         .operation = detail::refer_to(operation),
         .src = &from,
         .indices = &picks,
         .dst = &to,
         .picking = rule});
}

template <class Backend, class Src, class Indices, class Dst, class Op = copy_op>
status run_picking(const Backend& backend, const pick_rule& rule, const Src& src,
                   const Indices& indices, const Dst& dst, const Op& operation = {}) {
    const auto made =
        detail::schedule_picking(backend, rule, operation, src, indices, dst, {}, true);
    return made ? detail::run_on(**made, src.data(), indices.data(), dst.data()) : made.error();
}

template <template <class...> class Plan, class Backend, class Src, class Indices, class Dst,
          class Op = copy_op>
result<pick_plan_for<Plan, Backend, Src, Indices, Dst>> plan_picking(
    const Backend& backend, const pick_rule& rule, const Src& src, const Indices& indices,
    const Dst& dst, const plan_options& options, const Op& operation = {}) {
    return plan_access::adopt<pick_plan_for<Plan, Backend, Src, Indices, Dst>>(
        detail::schedule_picking(backend, rule, operation, src, indices, dst, options, false));
}

// The inputs are ONNX's: the data, the indices and, for a scatter, the updates.
constexpr status infer_picking(const pick_rule& rule, std::span<const shape> in,
                               std::span<shape> out) {
    if (in.size() != (rule.scatters ? 3 : 2) || out.size() != 1)
        return with_text({errc::invalid_argument,
                          "takes {text} and one output, but was given {} inputs and {} outputs",
                          in.size(), out.size()},
                         rule.scatters ? "data, indices, updates" : "a source, indices");
    selection selected;
    status outcome = selected.select(rule, in[0], in[1]);
    if (outcome && rule.scatters) outcome = with_text(check_shape(in[2]), "source");
    if (outcome && rule.scatters) outcome = selected.check_updates(in[2]);
    if (outcome) out[0] = rule.scatters ? in[0] : selected.extents;
    return outcome;
}

}  // namespace OPSLIB_ISA

namespace bases {

template <index_form Form, bool Scatters>
class pick_op {
public:
    static constexpr std::string_view name = name_of_rule({Form, Scatters});

    OPSLIB_INLINE constexpr status infer_shapes(std::span<const shape> in,
                                                std::span<shape> out) const {
        const status inferred = infer_picking(inner(), in, out);
        return inferred ? inferred : blame(inferred, name);
    }

    /// Only a gather has it, as a scatter's destination is also an input.
    template <backend Backend, tensor_view Src, tensor_view Indices, tensor_view Dst>
        requires(!Scatters && index_type<typename Indices::value_type> && same_elements<Src, Dst>)
    OPSLIB_INLINE status run(const Backend& tag, const Src& src, const Indices& indices,
                             const Dst& dst) const {
        return detail::run_picking(tag, inner(), src, indices, dst);
    }

    OPSLIB_INLINE std::string to_string() const {
        if (Form == index_form::tuples && axis_ == 0) return spliced({name});
        return spliced({name, Form == index_form::tuples ? "(batch axes " : "(axis ",
                        std::to_string(axis_), ")"});
    }

protected:
    OPSLIB_INLINE constexpr explicit pick_op(index_t axis) : axis_(axis) {}

    OPSLIB_INLINE constexpr pick_rule inner() const { return {Form, Scatters, axis_}; }

private:
    friend internals;

    index_t axis_;
};

}  // namespace bases
}  // namespace opslib::detail
