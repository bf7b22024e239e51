#pragma once

#include <opslib/ops/copy_op.hpp>
#include <opslib/ops/into_op.hpp>
#include <opslib/schedule/steps.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

inline constexpr std::string_view concat_name = "concat";

// The shape of the inputs that have been joined so far.
struct concatenation {
    index_t named_axis;
    std::size_t axis = 0;
    std::size_t inputs = 0;
    shape extents = {};

    constexpr status include(const shape& next) {
        if (inputs++ == 0) {
            extents = next;
            return find_axis(named_axis, next.rank(), axis);
        }
        if (next.rank() != extents.rank())
            return {errc::shape_mismatch, "input {} has {} axes, but those before it have {}",
                    inputs - 1, next.rank(), extents.rank()};
        for (std::size_t i = 0; i < next.rank(); ++i) {
            if (i == axis) continue;
            if (extents[i] == unknown) extents[i] = next[i];
            if (next[i] != unknown && next[i] != extents[i])
                return {errc::shape_mismatch,
                        "axis {} of input {} has extent {}, but in those before it {}",
                        i,
                        inputs - 1,
                        next[i],
                        extents[i]};
        }
        if (next[axis] == unknown) extents[axis] = unknown;
        if (extents[axis] != unknown && !add(extents[axis], next[axis]))
            return {errc::overflow, "the extent of axis {} overflows a 64-bit index", axis};
        return {};
    }

    constexpr status check_complete() const {
        return inputs != 0 ? status() : status(errc::invalid_argument, "there are no inputs");
    }
};

template <class Sources, class Dst, class Op>
status describe_concat(const Sources& sources, const Dst& dst, index_t axis, const Op& each,
                       checked_call& call) {
    concatenation joined{axis};
    status outcome = detail::check_each(sources, [&](const auto& src) {
        geometry placed;
        if (const status valid = place_source(src, placed); !valid) return valid;
        const result<shape> part = opslib::infer_shape(each, src.shape());
        return part ? joined.include(*part) : part.error();
    });
    geometry placed;
    if (outcome) outcome = joined.check_complete();
    if (outcome) outcome = place_destination(dst, placed);
    if (outcome) outcome = check_same_shape(joined.extents, dst.shape());
    if (!outcome) return outcome;

    window whole;
    whole.cover(dst.shape());
    call.set_operand(joined.inputs, role::destination, placed, whole,
                     sizeof(typename Dst::value_type), placed.count);
    index_t stop = 0;
    return detail::check_each(sources, [&](const auto& src) {
        const index_t start = stop;
        stop += (*opslib::infer_shape(each, src.shape()))[joined.axis];
        pipeline part;
        const status valid = detail::describe_pipeline(
            concat_name, each | into_op(slice_op::from_onnx({start}, {stop}, {axis})), src, dst,
            part);
        if (!valid) return valid;
        part.source = call.pipelines();
        part.destination = joined.inputs;
        part.clears_padding = true;  // together they write the whole destination
        call.set_source(part);
        call.add(part);
        return valid;
    });
}

template <class Backend, class Sources, class Dst, class Op>
OPSLIB_NOINLINE result<shared_schedule<Backend>> schedule_concat(const Backend& backend,
                                                                 const Sources& sources,
                                                                 const Dst& dst, index_t axis,
                                                                 const Op& each,
                                                                 const plan_options& options) {
    static_assert(explain_part<Backend, Op, first_view_t<Sources>, Dst>());
    checked_call call(concat_name, detail::count_views(sources), 1);
    if (const status valid = detail::describe_concat(sources, dst, axis, each, call); !valid)
        return blame(valid, concat_name);
    return detail::schedule_call<Op, typename first_view_t<Sources>::value_type>(
        backend, std::move(call), options);
}

template <class Backend, class Sources, class Dst, class Op>
status run_concat(const Backend& backend, const Sources& sources, const Dst& dst, index_t axis,
                  const Op& each) {
    return detail::run_on_views(detail::schedule_concat(backend, sources, dst, axis, each, {}),
                                sources, std::tie(dst));
}

}  // namespace detail::inline OPSLIB_ISA

/// Joins one input or more along an axis, on which alone their extents may differ. With `run`, the
/// inputs go as `std::tie(a, b)` and may differ in layout.
class concat_op {
public:
    static constexpr std::string_view name = "concat";

    OPSLIB_INLINE constexpr explicit concat_op(index_t axis) : axis_(axis) {}

    OPSLIB_INLINE constexpr index_t axis() const { return axis_; }

    OPSLIB_INLINE constexpr status infer_shapes(std::span<const shape> in,
                                                std::span<shape> out) const {
        if (out.size() != 1)
            return detail::blame(
                status(errc::invalid_argument, "has one output, but was given {}", out.size()),
                name);
        detail::concatenation joined{axis_};
        for (const shape& next : in) {
            const status valid = detail::check_shape(next);
            if (const status fits =
                    valid ? joined.include(next) : detail::with_text(valid, "source");
                !fits)
                return detail::blame(fits, name);
        }
        if (const status complete = joined.check_complete(); !complete)
            return detail::blame(complete, name);
        out[0] = joined.extents;
        return {};
    }

    /// The last view is the destination.
    template <detail::backend Backend, detail::tensor_view... Views>
        requires(sizeof...(Views) > 1 && detail::alike_on<Backend, Views...>)
    OPSLIB_INLINE status run(const Backend& backend, const Views&... tensors) const {
        return detail::run_concat(backend, detail::views_between<0, 1>(tensors...),
                                  std::get<sizeof...(Views) - 1>(std::tie(tensors...)), axis_,
                                  copy_op{});
    }

private:
    index_t axis_;
};

}  // namespace opslib
