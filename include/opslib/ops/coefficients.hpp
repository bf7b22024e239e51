// The numbers that a conversion holds, and recording it as a step.
#pragma once

#include <opslib/call/scales.hpp>

namespace opslib {
class quantization;
}

namespace opslib::detail {

OPSLIB_INLINE constexpr coefficient held_as(const number& given) {
    return {given.real, given.imaginary};
}

// The `a` and `b` of a formula: one pair for the whole tensor, or one for each index of an axis.
struct coefficients {
    coefficient_list a;
    coefficient_list b;  // zeros, if empty
    bool per_axis = false;
    index_t axis = 0;
    bool saturated = false;   // a `quantization` could not hold its zero points
    bool is_blocked = false;  // the call then has the pairs
    index_t block_size = 0;

    OPSLIB_INLINE constexpr coefficients(const number& first = 1, const number& second = 0)
        : a{first}, b{second} {}
    OPSLIB_INLINE constexpr coefficients(index_t along, const coefficient_list& first,
                                         const coefficient_list& second)
        : a(first), b(second), per_axis(true), axis(along) {}
    template <std::same_as<quantization> Given>
    OPSLIB_INLINE explicit coefficients(const Given& given)
        : a(given.scales()),
          b(given.zero_points()),
          per_axis(given.axis().has_value()),
          axis(given.axis().value_or(0)),
          saturated(internals::of(given)) {}
    OPSLIB_COPYABLE(coefficients);
    OPSLIB_INLINE constexpr ~coefficients() = default;

    OPSLIB_INLINE static constexpr coefficients blocked(index_t along, index_t size) {
        coefficients made;
        made.axis = along;
        made.is_blocked = true;
        made.block_size = size;
        return made;
    }
};

inline namespace OPSLIB_ISA {

// "(a, b)", "(axis 1, (a...), (b...))" or "(axis 1, blocks of 32)".
inline std::string text_of(const coefficients& given) {
    if (given.is_blocked)
        return spliced({"(axis ", std::to_string(given.axis), ", blocks of ",
                        std::to_string(given.block_size), ")"});
    if (!given.per_axis)
        return spliced({"(", text_of_number(given.a[0]), ", ", text_of_number(given.b[0]), ")"});
    std::string text = text_of_held(given.a, text_of_number);
    if (given.b.size() != 0) text.append(", ").append(text_of_held(given.b, text_of_number));
    return spliced({"(axis ", std::to_string(given.axis), ", ", text, ")"});
}

inline std::string text_with_type(std::string_view name, dtype type) {
    if (type == opaque) return std::string(name);
    return spliced(
        {name, "<", type == float4_values ? format_name(dtype::f32) : text_of(type), ">"});
}

inline constexpr status huge_zero_point{errc::invalid_argument,
                                        "a zero point overflows a 64-bit index"};

inline bool is_value_of(dtype type, double value) {
    std::byte stored[max_number_size];
    store_number(type, value, stored);
    return load_number(type, stored).real == value;
}

OPSLIB_INLINE std::uint64_t bits_of(double value) {
    return __builtin_bit_cast(std::uint64_t, value);
}

// Whether all have one zero point and a scale that is a normal float, so that the first pair speaks
// for them. There may be millions.
inline bool are_alike(const pair_list& pairs) {
    const std::uint64_t least = bits_of(0x1p-126) << 1, most = bits_of(0x1p127) << 1;
    const std::uint64_t zero_point = pairs.b.size() == 0 ? 0 : bits_of(pairs.b[0].real);
    return pairs.a.all_of([&](std::size_t, const coefficient& a) {
        return bits_of(a.imaginary) == 0 && (bits_of(a.real) << 1) - least < most - least;
    }) && pairs.b.all_of([&](std::size_t, const coefficient& b) {
        return bits_of(b.imaginary) == 0 && bits_of(b.real) == zero_point;
    });
}

OPSLIB_NOINLINE inline status check_pairs(const conversion& rule, const pair_list& pairs) {
    const bool is_real = !is_complex(rule.from), in_double = works_in_double(rule);
    const bool quantizes = rule.kind == formula::quantize;
    const bool is_scale = quantizes || rule.kind == formula::dequantize;
    std::uint64_t valid_zero_point = 0;
    const std::size_t count = pairs.a.size() > 1 && are_alike(pairs) ? 1 : pairs.a.size();
    for (index_t i = 0; i < as_index(count); ++i) {
        const auto [a, b] = pairs[i];
        if (is_real && (a.imaginary != 0 || b.imaginary != 0))
            return {errc::invalid_argument, "coefficient {} is complex, but the elements are real",
                    i};
        if (!is_scale) continue;
        const double scale = in_double ? a.real : static_cast<float>(a.real);
        // By its bits, since -ffast-math takes every number for finite.
        const bool is_finite = (~bits_of(scale) & binary64::infinity) != 0;
        if (!is_finite || (quantizes && scale == 0))
            return with_text(status(errc::invalid_argument, "scale {} is {text}", i),
                             is_finite ? "0" : "not finite");
        const auto zero_point = bits_of(b.real);
        if (zero_point != valid_zero_point && !is_value_of(quantized_type_of(rule), b.real))
            return {errc::invalid_argument, "zero point {} is not a value of the quantised type",
                    i};
        valid_zero_point = zero_point;
    }
    return {};
}

OPSLIB_PLANNING inline status why_not_defined(const conversion& rule) {
    const auto refusal = [&](const char* pattern) {
        return with_copied_text({errc::unsupported, pattern},
                                {text_of(rule.from), " to ", text_of(rule.to)});
    };
    if (rule.kind == formula::unpack)
        return with_text({errc::unsupported, "takes bytes (u8), not {text}"}, text_of(rule.from));
    if (!is_number(rule.from))
        return with_text({errc::unsupported, "takes numbers, not {text}"}, text_of(rule.from));
    if (!is_number(rule.to))
        return with_text({errc::unsupported, "gives numbers, not {text}"}, text_of(rule.to));
    const bool has_float8 = is_float8(rule.from) || is_float8(rule.to);
    if (rule.kind == formula::quantize)
        return refusal(has_float8 ? "takes reals to integers or signed 8-bit floats, not {text}"
                                  : "takes reals to integers, not {text}");
    if (rule.kind == formula::dequantize)
        return refusal(has_float8
                           ? "takes integers or signed 8-bit floats to wider floats, not {text}"
                           : "takes integers to floats, not {text}");
    return refusal("takes real numbers to real ones and complex to complex, not {text}");
}

// Turns the element type before a conversion into the one after. `to` is `opaque` for the same.
constexpr status convert_type(formula kind, dtype to, dtype& type) {
    const conversion rule{kind, unmarked(type), unmarked(to == opaque ? type : to)};
    conversion alike = rule;
    if (kind == formula::quantize && to == float4_values) alike.to = dtype::i8;
    if (kind == formula::dequantize && type == float4_values) alike.from = dtype::i8;
    if (!is_defined(alike)) return why_not_defined(rule);
    type = rule.to;
    return {};
}

// The element type after the steps so far, with its mark.
inline dtype marked_type(const pipeline& call) {
    for (std::size_t i = call.steps.size(); call.output_type == dtype::f32 && i-- > 0;)
        if (call.steps[i].kind == step_kind::convert)
            return call.steps[i].rule.kind == formula::unpack ? float4_values : dtype::f32;
    return call.output_type;
}

// What would change nothing is left out, and so keeps every bit.
inline status record_conversion(formula kind, dtype to, const coefficients& given, std::size_t axis,
                                trace& view, float8_mode mode) {
    pipeline& call = *view.call;
    const dtype from = call.output_type;
    dtype type = marked_type(call);
    if (const status defined = convert_type(kind, to, type); !defined) return defined;
    call.output_type = type;
    const conversion rule = simplified({kind, from, call.output_type, mode});
    if (changes_nothing(rule)) return {};
    if (!given.a.is_whole() || !given.b.is_whole())
        return {errc::out_of_memory, "there was no memory for the op's {} coefficients",
                given.a.size()};
    const shape extents = view.extents();
    if (const status added = add_step(view, step_kind::convert, extents); !added) return added;
    call.steps.back().rule = rule;
    call.steps.back().axis = axis;
    call.steps.back().block_size = given.block_size;
    if (given.is_blocked && !view.is_sketch)
        if (const status taken = take_scales(call); !taken) return taken;
    if (!call.pairs) call.pairs = share_new<pair_table>();
    if (!call.pairs) return no_memory;
    call.steps.back().pairs = call.pairs->list.size();
    pair_list* const pairs = call.pairs->list.append();
    if (!pairs) return no_memory;
    pairs->a = given.a;
    pairs->b = given.b;
    if (const status valid = check_pairs(rule, *pairs); !valid) return valid;
    call.output_size = size_of(rule.to);
    view.cover(extents);
    return {};
}

constexpr status convert_trace(formula kind, dtype to, const coefficients& given, trace& view,
                               float8_mode mode = {}) {
    if (view.on_conversion) return *view.on_conversion;
    if (given.saturated) return huge_zero_point;
    std::size_t axis = no_axis;
    if (given.per_axis || given.is_blocked)
        if (const status found = find_axis(given.axis, view.axes.size(), axis); !found)
            return found;
    if (given.is_blocked && given.block_size < 1)
        return {errc::invalid_argument, "the block size is {}, but must be 1 or more",
                given.block_size};
    if (given.per_axis) {
        const std::size_t count = given.a.size();
        if (given.b.size() != 0 && given.b.size() != count)
            return with_text(status(errc::invalid_argument, "there are {} scales but {} {text}",
                                    count, given.b.size()),
                             kind == formula::affine ? "shifts" : "zero points");
        const index_t extent = view.axes[axis].extent;
        if (extent != unknown && extent != as_index(count))
            return {errc::invalid_argument, "axis {} has extent {}, but there are {} scales", axis,
                    extent, count};
    }
    if (!view.call) return {};
    if (const conversion rule{kind, view.call->output_type, to};
        goes_through_f32(rule) && is_defined(rule))
        if (const status first =
                record_conversion(formula::cast, dtype::f32, given, axis, view, {});
            !first)
            return first;
    return record_conversion(kind, to, given, axis, view, mode);
}

}  // namespace OPSLIB_ISA

namespace bases {

// An op that holds the coefficients of a formula. `To` is `opaque` for the same type.
template <class Op, formula Kind, dtype To>
class scaling_op : public built_in_op<Op> {
public:
    /// A scale, and a shift or zero point, for each index of an axis. No `offsets` means 0s.
    OPSLIB_INLINE static constexpr Op along(index_t axis, const coefficient_list& scales,
                                            const coefficient_list& offsets = {}) {
        Op made(1);
        made.given_ = {axis, scales, offsets};
        return made;
    }
    /// ONNX's blocked form: `block_size` neighbours along the axis share a scale, and the last
    /// block may be short. The call takes `std::tie(source, scales)`, or `zero_points` too. Both
    /// have the shape that this op is given, with the number of blocks on the axis.
    OPSLIB_INLINE static constexpr Op blocked(index_t axis, index_t block_size)
        requires(Kind != formula::affine)
    {
        Op made(1);
        made.given_ = coefficients::blocked(axis, block_size);
        return made;
    }
    OPSLIB_COPYABLE(scaling_op);
    OPSLIB_INLINE constexpr ~scaling_op() = default;

protected:
    OPSLIB_INLINE constexpr explicit scaling_op(const coefficients& given) : given_(given) {}

private:
    friend internals;
    friend op_access;

    static constexpr type_set further_types = To == float4_values ? set_of(To) : 0;

    OPSLIB_INLINE const coefficients& inner() const { return given_; }
    OPSLIB_INLINE std::string text() const {
        return text_with_type(Op::name, To) + text_of(given_);
    }
    OPSLIB_INLINE constexpr status map_source(trace& view) const {
        return convert_trace(Kind, To, given_, view);
    }
    OPSLIB_INLINE static constexpr status map_type(dtype& type) {
        return convert_type(Kind, To, type);
    }

    coefficients given_;
};

}  // namespace bases
using bases::scaling_op;

}  // namespace opslib::detail
