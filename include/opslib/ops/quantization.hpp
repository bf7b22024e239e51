// Scales and zero points as a value.
#pragma once

#include <optional>
#include <vector>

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

    OPSLIB_OWNING(quantization);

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

}  // namespace opslib
