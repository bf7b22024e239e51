#pragma once

#include <opslib/core/held_list.hpp>
#include <opslib/core/printer.hpp>
#include <opslib/ops/copy_op.hpp>
#include <opslib/ops/slice_op.hpp>  // programs may count on it
#include <opslib/schedule/steps.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

template <class Backend, class Src, class Destinations, class Op>
OPSLIB_NOINLINE result<shared_schedule<Backend>> schedule_split(
    const Backend& backend, const Src& src, const Destinations& destinations, index_t axis,
    const Op& first, const plan_options& options, bool runs_once) {
    static_assert(explain_part<Backend, Op, Src, first_view_t<Destinations>>());
    static_assert(!writes_part<Op>, "into_op must be the last op of its chain.");
    static_assert(!accumulates<Op>, "accumulate_op must be the last op of its chain.");
    const any_arrangement& from = src;
    return schedule_call(backend, needs_of<Op, Src, first_view_t<Destinations>>{},
                         {.kind = call_kind::split,
                          .kernel = options.kernel,
                          .runs_once = runs_once,
                          .operation = detail::refer_to(first),
                          .src = &from,
                          .parts = detail::list_of(destinations),
                          .axis = axis});
}

template <class Backend, class Src, class Destinations, class Op>
status run_split(const Backend& backend, const Src& src, const Destinations& destinations,
                 index_t axis, const Op& first) {
    return detail::run_on_views<Backend>(
        split_name, detail::schedule_split(backend, src, destinations, axis, first, {}, true),
        std::tie(src), destinations);
}

constexpr status infer_equal_parts(const shape& in, std::size_t axis, std::span<shape> out) {
    const index_t extent = in[axis];
    const index_t each = extent == unknown ? unknown : divide_up(extent, as_index(out.size()));
    const index_t last = extent == unknown ? unknown : extent - each * as_index(out.size() - 1);
    if (extent != unknown && last < 0)
        return {errc::invalid_argument,
                "axis {} of extent {} does not make {} parts of {}",
                axis,
                extent,
                out.size(),
                each};
    for (shape& part : out) {
        part = in;
        part[axis] = &part == &out.back() ? last : each;
    }
    return {};
}

constexpr status infer_given_parts(const shape& in, std::size_t axis, const extent_list& sizes,
                                   std::span<shape> out) {
    if (sizes.size() != out.size())
        return {errc::invalid_argument, "there are {} sizes, but {} outputs", sizes.size(),
                out.size()};
    if (!sizes.is_whole())
        return {errc::out_of_memory, "there was no memory for the op's {} sizes", sizes.size()};
    index_t total = 0;
    bool known = in[axis] != unknown;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        known &= sizes[i] != unknown;
        if (sizes[i] == unknown) continue;
        if (sizes[i] < 0) return {errc::invalid_argument, "size {} is negative: {}", i, sizes[i]};
        if (!add(total, sizes[i]))
            return {errc::overflow, "the sum of the sizes overflows a 64-bit index"};
    }
    if (in[axis] != unknown && (known ? total != in[axis] : total > in[axis]))
        return {errc::shape_mismatch, "axis {} has extent {}, but the sizes add up to {}", axis,
                in[axis], total};
    if (sizes.is_saturated()) return {errc::overflow, "a size overflows a 64-bit index"};
    for (std::size_t i = 0; i < out.size(); ++i) {
        out[i] = in;
        out[i][axis] = sizes[i];
    }
    return {};
}

constexpr status infer_split(std::span<const shape> in, index_t named_axis,
                             const extent_list& sizes, std::span<shape> out) {
    if (in.size() != 1 || out.empty())
        return {errc::invalid_argument,
                "takes one input and one output or more, but was given {} and {}", in.size(),
                out.size()};
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `out` may hold it
    const shape whole = in[0];
    if (const status valid = check_shape(whole); !valid) return with_text(valid, "source");
    std::size_t axis = 0;
    if (const status found = find_axis(named_axis, whole.rank(), axis); !found) return found;
    return sizes.size() == 0 ? infer_equal_parts(whole, axis, out)
                             : infer_given_parts(whole, axis, sizes, out);
}

}  // namespace detail::inline OPSLIB_ISA

/// Cuts a tensor along an axis, as ONNX Split does. With `run`, the outputs go as `std::tie(a, b)`
/// and may differ in layout.
class split_op {
public:
    static constexpr std::string_view name = detail::split_name;

    /// Without sizes, the outputs get equal parts, rounded up, and the last gets what is left.
    OPSLIB_INLINE constexpr explicit split_op(index_t axis, const detail::extent_list& sizes = {})
        : axis_(axis), sizes_(sizes) {}
    OPSLIB_COPYABLE(split_op);
    OPSLIB_INLINE constexpr ~split_op() = default;

    OPSLIB_INLINE constexpr index_t axis() const { return axis_; }

    OPSLIB_INLINE constexpr status infer_shapes(std::span<const shape> in,
                                                std::span<shape> out) const {
        const status inferred = detail::infer_split(in, axis_, sizes_, out);
        return inferred ? inferred : detail::blame(inferred, name);
    }

    /// The first view is the source.
    template <detail::backend Backend, detail::tensor_view... Views>
        requires(sizeof...(Views) > 1 && detail::alike_on<Backend, Views...>)
    OPSLIB_INLINE status run(const Backend& backend, const Views&... tensors) const {
        return detail::run_split(backend, std::get<0>(std::tie(tensors...)),
                                 detail::views_between<1, 0>(tensors...), axis_, copy_op{});
    }

private:
    friend detail::printer<split_op>;

    index_t axis_;
    detail::extent_list sizes_;
};

}  // namespace opslib
