#pragma once

#include <algorithm>

#include <opslib/call/steps.hpp>

namespace opslib {
namespace detail {

// One amount per axis.
class amounts : public integer_list<amounts> {
public:
    OPSLIB_INTEGER_LIST(amounts);
};

// ONNX's list: the amounts before some axes, and then those after them.
class amounts_in_halves : public integer_list<amounts_in_halves, 2 * max_rank> {
public:
    OPSLIB_INTEGER_LIST(amounts_in_halves);
};

// A number, which takes the element type that it meets, or the bytes of any other element.
struct pad_constant {
    static constexpr std::size_t max_size = 64;

    number value;
    index_t size = 0;  // 0 for a number
    std::byte bytes[max_size] = {};

    OPSLIB_INLINE constexpr pad_constant() = default;
};

inline namespace OPSLIB_ISA {

inline std::string text_of(pad_mode mode, const pad_constant& given) {
    switch (mode) {
        case pad_mode::constant:
            if (given.size != 0)
                return spliced({"constant of ", std::to_string(given.size), " bytes"});
            return spliced(
                {"constant ", text_of_number({given.value.real, given.value.imaginary})});
        case pad_mode::edge: return "edge";
        case pad_mode::reflect: return "reflect";
        case pad_mode::wrap: return "wrap";
        case pad_mode::symmetric: return "symmetric";
    }
    return {};
}

// Crops an axis by its negative amounts, and gives its extent when padded.
constexpr status pad_axis(std::size_t position, index_t before, index_t after, pad_mode mode,
                          window& view, index_t& padded) {
    window_axis& axis = view.axes[position];
    for (const index_t amount : {before, after, axis.extent == unknown ? 0 : axis.extent})
        if (amount < -max_span_bytes || amount > max_span_bytes)
            return {errc::overflow, "axis {} is too large to pad by {} and {}", position, before,
                    after};
    padded = unknown;
    if (axis.extent == unknown) return {};
    const index_t cropped = std::max<index_t>(-before, 0) + std::max<index_t>(-after, 0);
    if (cropped > axis.extent)
        return {errc::invalid_argument, "axis {} has extent {}, but {} elements are to be cropped",
                position, axis.extent, cropped};
    padded = axis.extent + before + after;
    axis.extent -= cropped;
    if (before < 0 && axis.extent > 0) move_origin(view, axis, -before);
    if (mode != pad_mode::constant && axis.extent == 0 && padded != 0)
        return {errc::invalid_argument, "axis {} is empty, so only a constant can pad it",
                position};
    return {};
}

inline status record_pad_constant(const pad_constant& given, pipeline& call) {
    if (given.size == 0) return add_constant(call, given.value);
    if (given.size == call.output_size && !is_number(call.output_type))
        return add_constant(call, given.bytes);
    return {errc::invalid_argument,
            "the constant, of {} bytes, is neither a number nor of the element type, of {} bytes",
            given.size, call.output_size};
}

inline status record_pad(const amounts& before, pad_mode mode, const pad_constant& constant,
                         const shape& out, const trace& view) {
    if (const status added = add_step(view, step_kind::pad, out); !added) return added;
    step& pad = view.call->steps.back();
    pad.mode = mode;
    for (const index_t amount : before) pad.before.push_back(std::max<index_t>(amount, 0));
    return mode == pad_mode::constant ? record_pad_constant(constant, *view.call) : status();
}

constexpr status pad_trace(const amounts& before, const amounts& after, pad_mode mode,
                           const pad_constant& constant, trace& view) {
    if (given_size(before) != view.axes.size() || given_size(after) != view.axes.size())
        return {errc::invalid_argument,
                "there are {} amounts before and {} after, but the tensor has {} axes",
                given_size(before), given_size(after), view.axes.size()};
    if (mode < pad_mode::constant || mode > pad_mode::symmetric)
        return {errc::invalid_argument, "{} is not a pad_mode", static_cast<int>(mode)};
    shape out = view.extents();
    for (std::size_t axis = 0; axis < out.size(); ++axis)
        if (const status padded = pad_axis(axis, before[axis], after[axis], mode, view, out[axis]);
            !padded)
            return padded;
    if (view.call)
        if (const status added = record_pad(before, mode, constant, out, view); !added)
            return added;
    view.cover(out);
    return {};
}

// The amounts belong to the listed axes, or to all if there are none.
constexpr status onnx_pad_trace(const amounts& before, const amounts& after, const axes& named,
                                pad_mode mode, const pad_constant& constant, trace& view) {
    const std::size_t rank = view.axes.size();
    axis_set listed = 0;
    if (const status found = find_axes(named, rank, listed); !found) return found;
    const std::size_t count = named.empty() ? rank : named.size();
    if (given_size(before) != count || given_size(after) != count)
        return {errc::invalid_argument, "there are {} pads, but {} axes take {}",
                given_size(before) + given_size(after), count, 2 * count};
    amounts all_before;
    while (all_before.size() < rank) all_before.push_back(0);
    amounts all_after = all_before;
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t axis = named.empty() ? i : as_size(named[i]) + (named[i] < 0 ? rank : 0);
        all_before[axis] = before[i];
        all_after[axis] = after[i];
    }
    return pad_trace(all_before, all_after, mode, constant, view);
}

}  // namespace OPSLIB_ISA
}  // namespace detail

/// Adds elements before and after each axis, as NumPy's `pad` does. A negative amount crops, and
/// cropping comes first. The amounts may exceed the extent.
class pad_op : public detail::built_in_op<pad_op> {
public:
    static constexpr std::string_view name = "pad";

    /// `pad_mode::constant` pads with 0.
    OPSLIB_INLINE constexpr pad_op(const detail::amounts& before, const detail::amounts& after,
                                   pad_mode mode = pad_mode::constant)
        : before_(before), after_(after), mode_(mode) {}
    OPSLIB_COPYABLE(pad_op);

    /// Pads with a number, which is rounded as by `cast_op` to the element type at this place in
    /// the chain. For elements that are not numbers, it takes 0 or one of them, of up to 64 bytes.
    template <class T>
    OPSLIB_INLINE static constexpr pad_op constant(const detail::amounts& before,
                                                   const detail::amounts& after, const T& value) {
        pad_op made(before, after);
        made.set_constant(value);
        return made;
    }

    /// ONNX Pad. `pads` has the amounts before the listed axes, and then those after them. Without
    /// a list they belong to all axes. Only `pad_mode::constant` heeds `value`.
    template <class T = int>
    OPSLIB_INLINE static constexpr pad_op from_onnx(const detail::amounts_in_halves& pads,
                                                    const axes& on_axes = {},
                                                    pad_mode mode = pad_mode::constant,
                                                    const T& value = 0) {
        pad_op made({}, {}, mode);
        const std::size_t count = detail::given_size(pads);
        for (std::size_t i = 0; i < count; ++i)
            (i < count / 2 ? made.before_ : made.after_).push_back(i < pads.size() ? pads[i] : 0);
        made.is_onnx_ = true;
        made.axes_ = on_axes;
        made.set_constant(value);
        return made;
    }

private:
    friend detail::op_access;

    template <class T>
    OPSLIB_INLINE constexpr void set_constant(const T& value) {
        if constexpr (detail::numeric<T>) {
            constant_.value = value;
        } else {
            static_assert(
                std::is_trivially_copyable_v<T> && sizeof(T) <= detail::pad_constant::max_size,
                "Pad with a number, or with an element of up to 64 bytes.");
            constant_.size = sizeof(T);
            std::memcpy(constant_.bytes, &value, sizeof(T));
        }
    }

    OPSLIB_INLINE std::string text() const {
        return detail::spliced(
            {name, "(", to_string(before_), ", ", to_string(after_),
             axes_.empty() ? "" : detail::spliced({" on axes ", to_string(axes_)}), ", ",
             detail::text_of(mode_, constant_), ")"});
    }
    OPSLIB_INLINE constexpr status map_source(detail::trace& view) const {
        return is_onnx_ ? detail::onnx_pad_trace(before_, after_, axes_, mode_, constant_, view)
                        : detail::pad_trace(before_, after_, mode_, constant_, view);
    }

    detail::amounts before_;
    detail::amounts after_;
    axes axes_;
    bool is_onnx_ = false;
    pad_mode mode_;
    detail::pad_constant constant_;
};

}  // namespace opslib
