/// Scales and zero points that follow their tensor through an op.
#pragma once

#include <optional>
#include <vector>

#include <opslib/core/op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

// Braces or any range of numbers, copied.
template <class T, class Given = T>
struct number_list {
    std::vector<T> numbers;

    number_list(std::initializer_list<Given> given) { append(given); }
    template <std::ranges::input_range R>
        requires std::convertible_to<std::ranges::range_reference_t<R>, Given>
    number_list(R&& given) {
        append(given);
    }

private:
    template <class R>
    void append(R& given) {
        for (const auto& number : given) {
            if constexpr (std::same_as<Given, integer>)
                numbers.push_back(integer(number).value);
            else
                numbers.push_back(static_cast<T>(number));
        }
    }
};

}  // namespace detail::inline OPSLIB_ISA

/// How a tensor's integers stand for real numbers: `(q - zero_point) * scale`, with one pair for
/// the whole tensor or one per index of an axis. Narrower numbers are held exactly.
class quantization {
public:
    /// One pair for the whole tensor.
    OPSLIB_INLINE explicit quantization(double scale, detail::integer zero_point = 0)
        : scales_{scale}, zero_points_{zero_point.value} {}

    /// One pair per index of `axis`; a negative one counts from the end. No zero points means 0s.
    OPSLIB_INLINE static quantization along(
        index_t axis, detail::number_list<double> scales,
        detail::number_list<index_t, detail::integer> zero_points = {}) {
        if (zero_points.numbers.empty()) zero_points.numbers.resize(scales.numbers.size());
        return {axis, std::move(scales.numbers), std::move(zero_points.numbers)};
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
    OPSLIB_INLINE quantization(index_t axis, std::vector<double>&& scales,
                               std::vector<index_t>&& zero_points)
        : axis_(axis), scales_(std::move(scales)), zero_points_(std::move(zero_points)) {}

    std::optional<index_t> axis_;
    std::vector<double> scales_;
    std::vector<index_t> zero_points_;
};

namespace detail::inline OPSLIB_ISA {

// The quantised axis of a tensor, counted from the front.
inline result<std::size_t> quantized_axis(const shape& extents, const quantization& given,
                                          index_t named) {
    const index_t rank = as_index(extents.rank());
    if (named < -rank || named >= rank)
        return status(errc::invalid_argument, "the quantised axis {} is out of range for rank {}",
                      named, rank);
    const std::size_t axis = as_size(named < 0 ? named + rank : named);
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

// The pairs that a window leaves of those on `axis`, where its origin is known.
inline quantization quantization_in(const window& view, const quantization& given,
                                    std::size_t axis) {
    const index_t origin = view.origin[axis];
    for (std::size_t position = 0; position < view.axes.size(); ++position) {
        const window_axis& kept = view.axes[position];
        if (kept.source != axis) continue;
        std::vector<double> scales;
        std::vector<index_t> zero_points;
        for (index_t i = 0; i < kept.extent; ++i) {
            scales.push_back(given.scales()[as_size(origin + i * kept.step)]);
            zero_points.push_back(given.zero_points()[as_size(origin + i * kept.step)]);
        }
        return quantization::along(as_index(position), scales, zero_points);
    }
    return quantization(given.scales()[as_size(origin)], given.zero_points()[as_size(origin)]);
}

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// The quantisation of an op's output, whose shape `infer_shape` gives, from that of its input.
///
/// One pair for the whole tensor passes through. Pairs along an axis are moved, sliced and reversed
/// with it, and one is left if the axis is indexed away. Extents may be `unknown`; a `deferred`
/// bound on the quantised axis gets `not_known`.
template <fusable_op Op>
result<quantization> infer_quantization(const Op& operation, const shape& in,
                                        const quantization& given) {
    if (const result<shape> out = opslib::infer_shape(operation, in); !out) return out.error();
    const std::optional<index_t> named = given.axis();
    if (!named) return given;
    const result<std::size_t> axis = detail::quantized_axis(in, given, *named);
    if (!axis) return blame(axis.error(), detail::name_of<Op>);

    shape extents = in;
    extents[*axis] = detail::as_index(given.scales().size());
    detail::window view;
    view.cover(extents);
    if (const status mapped = detail::map_source(operation, view); !mapped) return mapped;
    if (view.origin[*axis] == unknown)
        return blame(
            status(errc::not_known,
                   "a deferred bound on the quantised axis {} has no value: bind it first", *axis),
            detail::name_of<Op>);
    return detail::quantization_in(view, given, *axis);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
