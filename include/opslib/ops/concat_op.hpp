#pragma once

#include <opslib/ops/copy_op.hpp>
#include <opslib/ops/into_op.hpp>  // programs may count on it
#include <opslib/schedule/steps.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

template <class Backend, class Sources, class Dst, class Op>
OPSLIB_NOINLINE result<shared_schedule<Backend>> schedule_concat(
    const Backend& backend, const Sources& sources, const Dst& dst, index_t axis, const Op& each,
    const plan_options& options, bool runs_once) {
    static_assert(explain_part<Backend, Op, first_view_t<Sources>, Dst>());
    static_assert(!writes_part<Op>, "into_op must be the last op of its chain.");
    const any_arrangement& to = dst;
    return schedule_call(backend, needs_of<Op, first_view_t<Sources>, Dst>{},
                         {.kind = call_kind::concat,
                          .kernel = options.kernel,
                          .runs_once = runs_once,
                          .operation = detail::refer_to(each),
                          .dst = &to,
                          .parts = detail::list_of(sources),
                          .axis = axis});
}

template <class Backend, class Sources, class Dst, class Op>
status run_concat(const Backend& backend, const Sources& sources, const Dst& dst, index_t axis,
                  const Op& each) {
    return detail::run_on_views<Backend>(
        concat_name, detail::schedule_concat(backend, sources, dst, axis, each, {}, true), sources,
        std::tie(dst));
}

}  // namespace detail::inline OPSLIB_ISA

/// Joins one input or more along an axis, on which alone their extents may differ. With `run`, the
/// inputs go as `std::tie(a, b)` and may differ in layout.
class concat_op {
public:
    static constexpr std::string_view name = detail::concat_name;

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
