#pragma once

#include <opslib/ops/broadcast_op.hpp>
#include <opslib/ops/pad_op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// Gives a window the rank of its repeats, and `out` its extents when the last ones are repeated.
constexpr status multiply_extents(const amounts& repeats, window& view, shape& out) {
    if (given_size(repeats) > max_rank)
        return {errc::invalid_argument, "there are repeats for {} axes, but the most is {}",
                given_size(repeats), max_rank};
    raise_rank(view, repeats.size());
    const std::size_t untouched = view.axes.size() - repeats.size();
    for (std::size_t axis = 0; axis < view.axes.size(); ++axis) {
        const index_t times = axis < untouched ? 1 : repeats[axis - untouched];
        if (times < 0)
            return {errc::invalid_argument, "axis {} cannot be repeated {} times", axis, times};
        index_t& extent = view.axes[axis].extent;
        if (times == 0) extent = 0;
        index_t whole = extent;
        if (extent != unknown && (!multiply(whole, times) || whole > max_span_bytes))
            return {errc::overflow, "axis {} of extent {} is too large to repeat {} times", axis,
                    extent, times};
        out.push_back(whole);
    }
    return {};
}

// The repeats are a pad that wraps around.
constexpr status tile_trace(const amounts& repeats, trace& view) {
    shape out;
    if (const status counted = multiply_extents(repeats, view, out); !counted) return counted;
    amounts before, after;
    for (std::size_t axis = 0; axis < out.size(); ++axis) {
        before.push_back(0);
        after.push_back(out[axis] - view.axes[axis].extent);
    }
    return pad_trace(before, after, pad_mode::wrap, {}, view);
}

}  // namespace detail::inline OPSLIB_ISA

/// Repeats a whole tensor along each axis, as NumPy's `tile` does. The counts belong to the last
/// axes, and more counts than axes add axes in front.
class tile_op : public detail::built_in_op<tile_op> {
public:
    static constexpr std::string_view name = "tile";

    OPSLIB_INLINE constexpr explicit tile_op(const detail::amounts& repeats) : repeats_(repeats) {}
    OPSLIB_INLINE constexpr explicit tile_op(std::initializer_list<detail::integer> repeats)
        : repeats_(repeats) {}
    OPSLIB_COPYABLE(tile_op);

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const { return detail::spliced({name, to_string(repeats_)}); }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::tile_trace(repeats_, view);
    }

    detail::amounts repeats_;
};

}  // namespace opslib
