/// Scales and zero points that follow their tensor through an op.
#pragma once

#include <numeric>
#include <optional>
#include <vector>

#include <opslib/call/describe.hpp>
#include <opslib/ops/coefficients.hpp>

namespace opslib {

/// How a tensor's integers stand for real numbers: `(q - zero_point) * scale`, with one pair for
/// the whole tensor or one per index of an axis. Narrower numbers are held exactly.
class quantization {
public:
    /// One pair for the whole tensor.
    OPSLIB_INLINE explicit quantization(double scale, detail::integer zero_point = 0)
        : scales_{scale}, zero_points_{zero_point.value}, saturated_(zero_point.saturated) {}

    /// One pair per index of `axis`; a negative one counts from the end. No zero points means 0s.
    OPSLIB_INLINE static quantization along(index_t axis, const detail::coefficient_list& scales,
                                            const detail::extent_list& zero_points = {}) {
        quantization made(
            axis, std::vector<double>(scales.size()),
            std::vector<index_t>(zero_points.size() == 0 ? scales.size() : zero_points.size()));
        if (!scales.is_whole() || !zero_points.is_whole())
            status(errc::out_of_memory, "there is no memory for {} scales", scales.size()).check();
        for (std::size_t i = 0; i < scales.size(); ++i) made.scales_[i] = scales[i].real;
        for (std::size_t i = 0; i < zero_points.size(); ++i) made.zero_points_[i] = zero_points[i];
        made.saturated_ = zero_points.is_saturated();
        return made;
    }

    OPSLIB_INLINE quantization(const quantization&) = default;
    OPSLIB_INLINE quantization(quantization&&) noexcept = default;
    OPSLIB_INLINE quantization& operator=(const quantization&) = default;
    OPSLIB_INLINE quantization& operator=(quantization&&) noexcept = default;
    OPSLIB_INLINE ~quantization() = default;

    /// Empty if there is one pair for the whole tensor.
    OPSLIB_INLINE std::optional<index_t> axis() const { return axis_; }
    OPSLIB_INLINE const std::vector<double>& scales() const { return scales_; }
    OPSLIB_INLINE const std::vector<index_t>& zero_points() const { return zero_points_; }

    OPSLIB_INLINE friend bool operator==(const quantization&, const quantization&) = default;

private:
    friend detail::internals;

    OPSLIB_INLINE bool inner() const { return saturated_; }

    OPSLIB_INLINE quantization(index_t axis, std::vector<double>&& scales,
                               std::vector<index_t>&& zero_points)
        : axis_(axis), scales_(std::move(scales)), zero_points_(std::move(zero_points)) {}

    std::optional<index_t> axis_;
    std::vector<double> scales_;
    std::vector<index_t> zero_points_;
    bool saturated_ = false;  // a zero point was past `index_t`
};

namespace detail::inline OPSLIB_ISA {

// The quantised axis of a tensor, counted from the front.
inline result<std::size_t> quantized_axis(const shape& extents, const quantization& given) {
    std::size_t axis = 0;
    if (!find_axis(*given.axis(), extents.rank(), axis))
        return status(errc::invalid_argument, "the quantised axis {} is out of range for rank {}",
                      *given.axis(), extents.rank());
    const std::size_t pairs = given.scales().size();
    if (given.zero_points().size() != pairs)
        return status(errc::invalid_argument, "there are {} scales but {} zero points", pairs,
                      given.zero_points().size());
    if (extents[axis] != unknown && extents[axis] != as_index(pairs))
        return status(errc::invalid_argument,
                      "the quantised axis {} has extent {}, but there are {} scales", axis,
                      extents[axis], pairs);
    return axis;
}

// Follows a quantised axis through windows and steps.
class pair_tracker {
public:
    pair_tracker(std::size_t axis, std::size_t pairs) : axis_(axis) {
        if (index_t* const first = pairs_.append(pairs)) std::iota(first, first + pairs, 0);
    }

    status follow(const pipeline& call) {
        status outcome = pairs_.failed() ? no_room : through_window(call.from);
        for (const step& next : call.steps) {
            if (outcome && axis_ != no_axis) outcome = through_step(next);
            if (outcome && axis_ != no_axis) outcome = through_window(next.after);
        }
        return outcome;
    }

    quantization chosen_from(const quantization& given) const {
        std::vector<double> scales;
        std::vector<index_t> zero_points;
        for (const index_t pair : pairs_) {
            scales.push_back(given.scales()[as_size(pair)]);
            zero_points.push_back(given.zero_points()[as_size(pair)]);
        }
        if (axis_ == no_axis) return quantization(scales[0], zero_points[0]);
        return quantization::along(as_index(axis_), scales, zero_points);
    }

private:
    static constexpr status no_room{errc::out_of_memory, "there is no memory for the scales"};

    // Index `i` of the new axis takes the pair at index `before(i)` of the old one.
    template <class Before>
    status move_to(std::size_t axis, index_t extent, Before before) {
        heap_list<index_t> moved;
        if (extent > max_span_bytes / 8 || (moved.append(as_size(extent)), moved.failed()))
            return no_room;
        for (index_t i = 0; i < extent; ++i) moved[as_size(i)] = pairs_[as_size(before(i))];
        pairs_ = std::move(moved);
        axis_ = axis;
        return {};
    }

    status through_window(const window& view) {
        const index_t origin = view.origin[axis_];
        if (origin == unknown)
            return {errc::not_known,
                    "a deferred bound on the quantised axis {} has no value: bind it first", axis_};
        for (std::size_t axis = 0; axis < view.axes.size(); ++axis)
            if (const window_axis& kept = view.axes[axis]; kept.source == axis_)
                return move_to(axis, kept.extent,
                               [&](index_t i) { return origin + i * kept.step; });
        return move_to(no_axis, 1, [&](index_t) { return origin; });
    }

    status through_step(const step& next) {
        switch (next.kind) {
            case step_kind::reshape: return through_reshape(next);
            case step_kind::pad: return through_pad(next);
            case step_kind::convert: break;
        }
        return {errc::unsupported, "a conversion changes what the elements stand for"};
    }

    status through_pad(const step& pad) {
        if (pad.out[axis_] == pad.in[axis_]) return {};
        if (!repeats_elements(pad.mode))
            return {errc::unsupported, "a constant pads the quantised axis {}, and has no scale",
                    axis_};
        return move_to(axis_, pad.out[axis_], [&](index_t i) {
            return repeated_index(pad.mode, i - pad.before[axis_], pad.in[axis_]);
        });
    }

    // Looks for an axis of the result that holds the whole of the quantised one. Either the axes
    // after the two or those before them tell, so one side may have `unknown` extents.
    status through_reshape(const step& reshape) {
        const index_t count = as_index(pairs_.size());
        if (count == 1) return move_to(no_axis, 1, [](index_t) { return 0; });
        for (std::size_t axis = 0; count != 0 && axis < reshape.out.rank(); ++axis) {
            const index_t extent = reshape.out[axis];
            for (const bool after : {true, false}) {
                const index_t old_side = count_beside(reshape.in, axis_, after);
                const index_t new_side = count_beside(reshape.out, axis, after);
                if (extent <= 0 || old_side <= 0 || new_side <= 0 || old_side % new_side != 0)
                    continue;
                const index_t joined = old_side / new_side;
                if (extent % joined != 0 || extent / joined % count != 0) continue;
                const index_t run = after ? joined : extent / joined / count;
                return move_to(axis, extent, [&](index_t i) { return i / run % count; });
            }
        }
        if (!check_known(reshape.in) || !check_known(reshape.out))
            return {errc::not_known, "unknown extents hide where the quantised axis {} goes",
                    axis_};
        return {errc::unsupported, "no one axis of the result holds the quantised axis {}", axis_};
    }

    static index_t count_beside(const shape& extents, std::size_t axis, bool after) {
        const std::span<const index_t> all(extents);
        return shape(after ? all.subspan(axis + 1) : all.first(axis)).count();
    }

    std::size_t axis_;          // `no_axis` once one pair is left for the whole tensor
    heap_list<index_t> pairs_;  // for each index of the axis, one of those given
};

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// The quantisation of an op's output, whose shape `infer_shape` gives, from that of its input.
///
/// One pair for the whole tensor passes through. Pairs along an axis are moved, sliced, reversed
/// and repeated with it, and one is left if the axis is indexed away. Conversions, splitting the
/// axis and padding it with a constant are `unsupported`. Extents may be `unknown`; what hides the
/// quantised axis, such as a `deferred` bound on it, gets `not_known`.
template <fusable_op Op>
result<quantization> infer_quantization(const Op& operation, const shape& in,
                                        const quantization& given) {
    const std::string_view& name = detail::name_of<Op>;
    if (const result<shape> out = opslib::infer_shape(operation, in); !out) return out.error();
    if (detail::has_conversion<Op>)
        return detail::blame(
            status(errc::unsupported, "a conversion changes what the elements stand for"), name);
    if (detail::internals::of(given)) return detail::blame(detail::huge_zero_point, name);
    if (!given.axis()) return given;
    const result<std::size_t> axis = detail::quantized_axis(in, given);
    if (!axis) return detail::blame(axis.error(), name);

    shape extents = in;
    extents[*axis] = detail::as_index(given.scales().size());
    detail::pipeline call;
    call.is_sketch = true;
    detail::pair_tracker tracker(*axis, given.scales().size());
    status outcome = detail::record_steps<index_t>(operation, extents, call);
    if (outcome) outcome = tracker.follow(call);
    if (!outcome) return detail::blame(outcome, name);
    return tracker.chosen_from(given);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
