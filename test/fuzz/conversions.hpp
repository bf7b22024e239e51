// Ops that change values, drawn to suit a shape and an element type.
#pragma once

#include "fuzz/parameters.hpp"

namespace opslib::fuzz {

struct drawn_conversion {
    any_op operation;
    const element_type* to;  // null if it does not take the elements, or its type is not listed
    bool has_axis = false;
    bool has_bad_value = false;  // which only a call finds, and no inference
};

// Multipliers are powers of two, so a multiply-add gives the same whether or not it fuses.
inline std::complex<double> draw_exact_factor(input& in, const element_type& type) {
    const double real = in.pick({2.0, 1.0, -1.0, 0.25});
    return {real, type.is_complex() ? in.pick({0.0, 1.0, -2.0}) : 0};
}

// A period that is no power of two tells the lanes of a vector apart.
template <class Draw>
auto draw_periodic(index_t count, index_t period, Draw next) {
    std::vector<decltype(next())> all(as_size(count));
    for (std::size_t i = 0; i < all.size(); ++i)
        all[i] = i < as_size(period) ? next() : all[i - as_size(period)];
    return all;
}

inline drawn_conversion draw_affine(parameters& draw, const element_type& type) {
    const element_type* const to = type.is_number() ? &type : nullptr;
    const auto scale = [&] { return draw_exact_factor(draw.in, type); };
    const auto shift = [&] { return draw.in.pick({1.0, 0.0, -0.5, 100.0}); };
    if (!type.is_complex() && draw.errs())
        return {affine_op(std::complex(1.0, 1.0)), to, false, true};
    if (draw.rank() == 0 || draw.in.one_in(2)) {
        const std::complex<double> first = scale();
        return {affine_op(first, shift()), to};
    }
    const index_t axis = draw.axis();
    const auto scales = draw_periodic(draw.extent_of(axis), 3, scale);
    return {affine_op::along(axis, scales, draw_periodic(draw.extent_of(axis), 5, shift)), to,
            true};
}

// Twice the largest `f8_e8m0` overflows, unless the multiply-add fuses.
inline drawn_conversion draw_accumulate(input& in, const element_type& type, bool has_powers) {
    const auto factor = [&] { return draw_exact_factor(in, type) / (has_powers ? 2.0 : 1.0); };
    const std::complex<double> alpha = factor();
    return {accumulate_op(alpha, in.one_in(4) ? 0 : factor()), type.is_number() ? &type : nullptr};
}

inline drawn_conversion draw_cast(parameters& draw, const element_type& from) {
    if (draw.errs() && draw.in.one_in(2))
        return {any_op::cast(draw_unlisted_dtype(draw.in)), nullptr};
    input& in = draw.in;
    const element_type& to = from.is_bool() || draw.errs() ? draw_listed_type(in)
                             : in.one_in(10) ? draw_type(in, family::boolean, family::boolean)
                                             : draw_type_like(in, from);
    const bool takes = (from.is_real() && to.is_real()) || (from.is_complex() && to.is_complex()) ||
                       from.is_bool() || (from.is_number() && to.is_bool());
    const cast_mode mode =
        draw.errs() ? cast_mode{2} : in.pick({cast_mode::round, cast_mode::truncate});
    const float8_mode float8{
        !in.one_in(3), in.pick({e8m0_rounding::up, e8m0_rounding::down, e8m0_rounding::nearest})};
    return {to.number == dtype::f16   ? any_op(cast_op<half>(mode))
            : to.number == dtype::i16 ? any_op(cast_op<std::int16_t>(mode))
                                      : any_op::cast(to.number, mode, float8),
            takes ? &to : nullptr};
}

inline drawn_conversion draw_byteswap(const element_type& type) {
    return {byteswap_op{}, type.kind == family::opaque ? nullptr : &type};
}

// A quantisation if `quantizes`, and else its inverse.
inline drawn_conversion draw_scaling(parameters& draw, const element_type& from, bool quantizes) {
    input& in = draw.in;
    const element_type& to = draw.errs() ? draw_listed_type(in)
                             : quantizes ? draw_type(in, family::float8, family::integer)
                                         : draw_type(in, family::floating, family::floating);
    const dtype label = draw.errs() ? draw_unlisted_dtype(in) : to.number;
    const bool takes =
        label == to.number && (quantizes ? from.is_real() && to.is_quantized()
                                         : from.is_quantized() && to.kind == family::floating);
    const auto make = [&](const quantization& given) {
        return quantizes ? any_op::quantize(label, given) : any_op::dequantize(label, given);
    };
    const auto scale = [&] { return in.pick({0.5, 0.37, -3.0, 1.0}); };
    const bool is_float8 = (quantizes ? to : from).kind == family::float8;
    const auto zero_point = [&] { return in.between(0, is_float8 ? 8 : 100); };

    drawn_conversion made{{}, takes ? &to : nullptr};
    if (draw.errs()) {
        const bool is_narrow = (quantizes ? to : from).size < 8;
        made.operation = make(is_narrow && in.one_in(2) ? quantization(1, index_t{1} << 32)
                                                        : quantization(HUGE_VAL));
        made.has_bad_value = true;
    } else if (draw.rank() == 0 || in.one_in(2)) {
        const double first = scale();
        made.operation = make(quantization(first, zero_point()));
    } else {
        const index_t axis = draw.axis();
        const auto scales = draw_periodic(draw.extent_of(axis), 3, scale);
        const index_t zero_points = in.one_in(4) ? 0 : draw.extent_of(axis);
        made.operation =
            make(quantization::along(axis, scales, draw_periodic(zero_points, 5, zero_point)));
        made.has_axis = true;
    }
    return made;
}

inline drawn_conversion draw_conversion(parameters& draw, const element_type& from) {
    if (from.is_bool() && !draw.errs()) return draw_cast(draw, from);
    const index_t kind = draw.in.between(0, 9);
    if (kind < 2 && (from.is_quantized() || draw.errs())) return draw_scaling(draw, from, false);
    if (kind < 3 && (from.is_real() || draw.errs())) return draw_scaling(draw, from, true);
    if (kind < 4 && (!from.is_real() || draw.in.one_in(4)))
        return {conjugate_op{}, from.is_number() ? &from : nullptr};
    return kind < 6 ? draw_affine(draw, from) : draw_cast(draw, from);
}

}  // namespace opslib::fuzz
