#pragma once

#include <opslib/core/op.hpp>
#include <opslib/ops/slice_dialects.hpp>
#include <opslib/ops/slice_text.hpp>

namespace opslib {

/// Selects part of a tensor by NumPy's rules for basic indexing, or by ONNX's or TensorFlow's.
class slice_op : public detail::built_in_op<slice_op> {
public:
    static constexpr std::string_view name = "slice";

    /// Selects everything.
    OPSLIB_INLINE constexpr slice_op() {}  // NOLINT: `= default` would zero every entry
    OPSLIB_COPYABLE(slice_op);

    OPSLIB_INLINE constexpr slice_op(std::initializer_list<slice_entry> entries) {
        for (const slice_entry& given : entries)
            spec_.entries.push_back(detail::internals::of(given));
    }
    /// From a range of `slice_entry`, of `range` or of indices.
    template <std::ranges::input_range R>
        requires(std::convertible_to<std::ranges::range_reference_t<R>, slice_entry> &&
                 !std::convertible_to<R, std::string_view>)
    OPSLIB_INLINE constexpr slice_op(R&& entries) {
        for (const slice_entry given : entries)
            spec_.entries.push_back(detail::internals::of(given));
    }

    /// Reads what stands between NumPy's brackets, such as "2:5, ..., None, ::-1".
    OPSLIB_INLINE static constexpr result<slice_op> parse(std::string_view text) {
        slice_op parsed;
        parsed.spec_.fault = detail::parse_slice(text, parsed.spec_);
        if (const status checked = detail::check_spec(parsed.spec_); !checked)
            return detail::blame(checked, name);
        return parsed;
    }

    /// ONNX Slice. An empty `on_axes` or `steps` is an omitted input.
    OPSLIB_INLINE static constexpr slice_op from_onnx(const detail::entry_bounds& starts,
                                                      const detail::entry_bounds& ends,
                                                      const detail::entry_numbers& on_axes = {},
                                                      const detail::entry_numbers& steps = {}) {
        slice_op made;
        made.spec_.fault = detail::read_onnx(starts, ends, on_axes, steps, made.spec_);
        return made;
    }

    /// TensorFlow StridedSlice. Empty `steps` are all 1.
    OPSLIB_INLINE static constexpr slice_op from_tensorflow(const detail::entry_bounds& begin,
                                                            const detail::entry_bounds& end,
                                                            const detail::entry_numbers& steps = {},
                                                            const tensorflow_masks& masks = {}) {
        slice_op made;
        made.spec_.fault = detail::read_tensorflow(begin, end, steps, masks, made.spec_);
        return made;
    }

    /// A copy with its deferred starts (indices among them) and its deferred stops filled in order.
    /// Each list needs one value per `deferred`, those that a mask hides included.
    [[nodiscard]] OPSLIB_INLINE constexpr slice_op bind(
        const detail::entry_numbers& starts, const detail::entry_numbers& stops = {}) const {
        slice_op bound = *this;
        detail::bind_side(bound.spec_, &detail::entry::start, starts, "starts");
        detail::bind_side(bound.spec_, &detail::entry::stop, stops, "stops");
        return bound;
    }

private:
    friend detail::internals;
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const { return detail::text_of_slice(name, spec_); }
    OPSLIB_INLINE constexpr status map_source(detail::window& view) const {
        return detail::slice_window(spec_, view);
    }
    OPSLIB_INLINE constexpr const detail::slice_spec& inner() const { return spec_; }

    detail::slice_spec spec_;
};

}  // namespace opslib
