/// Scales and zero points that follow their tensor through an op.
#pragma once

#include <numeric>
#include <vector>

#include <opslib/call/describe.hpp>
#include <opslib/ops/quantization.hpp>

namespace opslib {

namespace detail::inline OPSLIB_ISA {

inline constexpr status changes_values{errc::unsupported,
                                       "a conversion changes what the elements stand for"};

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

    // Sets `refused` if a step is at fault.
    status follow(const pipeline& call, std::size_t& refused) {
        status outcome = pairs_.failed() ? no_room : through_window(call.from);
        for (std::size_t i = 0; outcome && axis_ != no_axis && i < call.steps.size(); ++i) {
            if (outcome = through_step(call.steps[i]); !outcome) refused = i;
            if (outcome && axis_ != no_axis) outcome = through_window(call.steps[i].after);
        }
        return outcome;
    }

    // A template, as the vectors are slow to compile.
    template <class Quantization>
    Quantization chosen_from(const Quantization& given) const {
        std::remove_cvref_t<decltype(given.scales())> scales;
        std::remove_cvref_t<decltype(given.zero_points())> zero_points;
        for (const index_t pair : pairs_) {
            scales.push_back(given.scales()[as_size(pair)]);
            zero_points.push_back(given.zero_points()[as_size(pair)]);
        }
        if (axis_ == no_axis) return Quantization(scales[0], zero_points[0]);
        return Quantization::along(as_index(axis_), scales, zero_points);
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
        std::size_t found = no_axis;
        window_axis kept{1, 0, no_axis};
        for (std::size_t axis = 0; axis < view.axes.size(); ++axis) {
            const window_axis& next = view.axes[axis];
            if (next.source != axis_ || (found != no_axis && next.extent == 1)) continue;
            if (kept.extent != 1)
                return {errc::unsupported, "windows spread the quantised axis {} over two axes",
                        axis_};
            found = axis;
            kept = next;
        }
        return move_to(found, kept.extent, [&](index_t i) { return origin + i * kept.step; });
    }

    status through_step(const step& next) {
        switch (next.kind) {
            case step_kind::reshape: return through_reshape(next);
            case step_kind::pad: return through_pad(next);
            case step_kind::repeat:
                return move_to(axis_, next.out[axis_],
                               [&](index_t i) { return i / copies_along(next, axis_); });
            case step_kind::convert: break;
        }
        return changes_values;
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
        shape side;
        for (std::size_t i = 0; i < extents.rank(); ++i)
            if (after ? i > axis : i < axis) side.push_back(extents[i]);
        return side.count();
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
    const detail::op_ref erased = detail::refer_to(operation);
    const std::string_view& name = *erased.name;
    if (const result<shape> out = opslib::infer_shape(operation, in); !out) return out.error();
    detail::trace moves;
    moves.is_sketch = true;
    moves.on_conversion = &detail::changes_values;
    moves.cover(in);
    if (const status kept = erased.map_source(moves); !kept) return kept;
    if (detail::internals::of(given)) return detail::blame(detail::huge_zero_point, name);
    if (!given.axis()) return given;
    const result<std::size_t> axis = detail::quantized_axis(in, given);
    if (!axis) return detail::blame(axis.error(), name);

    shape extents = in;
    extents[*axis] = detail::as_index(given.scales().size());
    detail::pair_tracker tracker(*axis, given.scales().size());
    const status outcome =
        detail::follow_steps(erased, dtype::i64, sizeof(index_t), extents, moves,
                             [&](const detail::pipeline& call, std::size_t& refused) {
                                 return tracker.follow(call, refused);
                             });
    if (!outcome) return detail::blame(outcome, name);
    return tracker.chosen_from(given);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
