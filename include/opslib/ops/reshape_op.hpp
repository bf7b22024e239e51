#pragma once

#include <opslib/call/steps.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// A product of extents, of which some may be `unknown`.
struct element_count {
    index_t known = 1;
    bool complete = true;
    bool fits = true;
    bool empty = false;

    constexpr void include(index_t extent) {
        complete &= extent != unknown;
        empty |= extent == 0;
        if (extent > 0) fits &= multiply(known, extent);
    }
    constexpr bool overflows() const { return !fits && !empty; }
    constexpr index_t value() const { return empty ? 0 : complete ? known : unknown; }
};

// Axes that are copied cancel out, so they may be `unknown` and still leave a -1 known.
constexpr status infer_reshape(const shape& in, bool zero_copies, shape& out) {
    if (given_size(out) > max_rank) return with_text(check_shape(out), "result");
    element_count whole, have, need;
    std::size_t free_axis = no_axis;
    for (std::size_t axis = 0; axis < in.size(); ++axis) {
        whole.include(in[axis]);
        if (!zero_copies || axis >= out.size() || out[axis] != 0) have.include(in[axis]);
    }
    for (std::size_t axis = 0; axis < out.size(); ++axis) {
        if (zero_copies && out[axis] == 0) {
            if (axis >= in.size())
                return {errc::invalid_argument,
                        "axis {} is to keep its extent, but the tensor has {} axes", axis,
                        in.size()};
            out[axis] = in[axis];
        } else if (out[axis] == -1) {
            if (free_axis != no_axis)
                return {errc::invalid_argument, "axes {} and {} are both -1, but only one can be",
                        free_axis, axis};
            free_axis = axis;
        } else if (out[axis] < 0 && out[axis] != unknown) {
            return {errc::invalid_argument, "axis {} of the result has the negative extent {}",
                    axis, out[axis]};
        } else {
            need.include(out[axis]);
        }
    }
    if (whole.overflows() || have.overflows() || need.overflows())
        return {errc::overflow, "the number of elements overflows a 64-bit index"};
    const bool known = have.value() != unknown && need.value() != unknown;
    if (free_axis == no_axis) {
        if (!known || have.value() == need.value() || (whole.empty && out.count() == 0)) return {};
        return {errc::invalid_argument, "{} elements cannot take a shape that holds {}",
                have.value(), need.value()};
    }
    if (need.empty)
        return {errc::invalid_argument, "the -1 on axis {} could be anything beside an extent of 0",
                free_axis};
    if (known && have.value() % need.value() != 0)
        return {errc::invalid_argument,
                "the -1 on axis {} has no value: {} elements are not a multiple of {}", free_axis,
                have.value(), need.value()};
    out[free_axis] = known ? have.value() / need.value() : unknown;
    return {};
}

constexpr status reshape_trace(shape out, bool zero_copies, trace& view) {
    if (const status inferred = infer_reshape(view.extents(), zero_copies, out); !inferred)
        return inferred;
    if (saturation::is_in(out)) return with_text(check_shape(out), "result");
    if (view.call)
        if (const status added = add_step(view, step_kind::reshape, out); !added) return added;
    view.cover(out);
    return {};
}

}  // namespace detail::inline OPSLIB_ISA

/// Gives the elements, in row-major order of their logical indices, another shape, as NumPy's
/// `reshape` does. One extent may be -1, and is then worked out.
class reshape_op : public detail::built_in_op<reshape_op> {
public:
    static constexpr std::string_view name = "reshape";

    OPSLIB_INLINE constexpr explicit reshape_op(const shape& extents) : extents_(extents) {}
    OPSLIB_INLINE constexpr explicit reshape_op(std::initializer_list<detail::integer> extents)
        : extents_(extents) {}
    OPSLIB_COPYABLE(reshape_op);

    /// ONNX Reshape, in which an extent of 0 keeps the input's, unless `allow_zero` is set.
    OPSLIB_INLINE static constexpr reshape_op from_onnx(const shape& extents,
                                                        bool allow_zero = false) {
        reshape_op made(extents);
        made.zero_copies_ = !allow_zero;
        return made;
    }

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::spliced({name, zero_copies_ ? "::from_onnx" : "", to_string(extents_)});
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::reshape_trace(extents_, zero_copies_, view);
    }

    shape extents_;
    bool zero_copies_ = false;
};

}  // namespace opslib
