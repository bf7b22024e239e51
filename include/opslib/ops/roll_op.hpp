#pragma once

#include <opslib/ops/pad_op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// Wraps the end of each axis around to its front, and then leaves the end out.
constexpr status roll_trace(const amounts& shifts, const axes& named, trace& view) {
    if (given_size(named) > max_rank)
        return {errc::invalid_argument, "{} axes are listed, but the most is {}", given_size(named),
                max_rank};
    if (given_size(shifts) != 1 && given_size(shifts) != named.size())
        return {errc::invalid_argument, "there are {} shifts for {} axes", given_size(shifts),
                named.size()};
    if (saturation::is_in(shifts))
        return {errc::overflow, "an unsigned shift overflows a 64-bit index: negate a signed one"};
    const shape extents = view.extents();
    amounts after;
    while (after.size() < extents.rank()) after.push_back(0);
    amounts before = after;
    for (std::size_t i = 0; i < named.size(); ++i) {
        std::size_t axis = 0;
        if (const status found = find_axis(named[i], extents.rank(), axis); !found) return found;
        const index_t extent = extents[axis];
        if (extent == unknown || extent == 0) continue;
        if (extent > max_span_bytes)
            return {errc::overflow, "axis {} of extent {} is too large to roll", axis, extent};
        const index_t shift = shifts[shifts.size() == 1 ? 0 : i];
        before[axis] = (before[axis] + shift % extent + extent) % extent;
    }
    if (const status padded = pad_trace(before, after, pad_mode::wrap, {}, view); !padded)
        return padded;
    for (std::size_t axis = 0; axis < extents.rank(); ++axis)
        view.axes[axis].extent = extents[axis];
    return {};
}

}  // namespace detail::inline OPSLIB_ISA

/// Shifts elements towards higher indices, and those that leave an axis enter at its other end, as
/// in NumPy's `roll`. A shift may be negative or exceed the extent.
class roll_op : public detail::built_in_op<roll_op> {
public:
    static constexpr std::string_view name = "roll";

    /// One shift for each listed axis, or one for all. The shifts of a repeated axis add up.
    OPSLIB_INLINE constexpr roll_op(const detail::amounts& shifts, const axes& on_axes)
        : shifts_(shifts), axes_(on_axes) {}
    template <detail::whole_number Shift, detail::whole_number Axis>
    OPSLIB_INLINE constexpr roll_op(Shift shift, Axis axis) : shifts_{shift}, axes_{axis} {}
    OPSLIB_COPYABLE(roll_op);

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::spliced({name, "(", to_string(shifts_), " on axes ", to_string(axes_), ")"});
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return detail::roll_trace(shifts_, axes_, view);
    }

    detail::amounts shifts_;
    axes axes_;
};

}  // namespace opslib
