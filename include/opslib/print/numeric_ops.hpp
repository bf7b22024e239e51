// The text of the ops that hold numbers: the conversions and `pad_op`. Each is compiled where it is
// used, so this header needs none of their definitions.
#pragma once

#include <cstdio>

#include <opslib/call/steps.hpp>
#include <opslib/print/op_parameters.hpp>

namespace opslib {

class affine_op;
class pad_op;
template <class U>
class cast_op;
template <class F>
class dequantize_op;
template <class Q>
class quantize_op;

namespace detail::inline OPSLIB_ISA {

// Six digits.
inline std::string text_of_number(coefficient value) {
    char text[48];
    if (value.imaginary == 0)
        std::snprintf(text, sizeof text, "%g", value.real);
    else
        std::snprintf(text, sizeof text, "%g%+gi", value.real, value.imaginary);
    return text;
}

// "(a, b)", or "(axis 1, (a...), (b...))".
template <class Coefficients>
std::string text_of_coefficients(const Coefficients& given) {
    if (!given.per_axis)
        return std::string("(")
            .append(text_of_number(given.a[0]))
            .append(", ")
            .append(text_of_number(given.b[0]))
            .append(")");
    std::string text = "(axis " + std::to_string(given.axis) + ", ";
    text += text_of_held(given.a, text_of_number);
    if (given.b.size() != 0) text.append(", ").append(text_of_held(given.b, text_of_number));
    return text + ")";
}

// "name<type>".
template <class Op, class T>
std::string text_with_type() {
    return std::string(Op::name).append("<").append(facts_of(dtype_of<T>).name).append(">");
}

template <class U>
struct printer<cast_op<U>> {
    static std::string text(const cast_op<U>&) { return text_with_type<cast_op<U>, U>(); }
};

template <class Q>
struct printer<quantize_op<Q>> {
    static std::string text(const quantize_op<Q>& quantize) {
        return text_with_type<quantize_op<Q>, Q>() + text_of_coefficients(quantize.given_);
    }
};

template <class F>
struct printer<dequantize_op<F>> {
    static std::string text(const dequantize_op<F>& dequantize) {
        return text_with_type<dequantize_op<F>, F>() + text_of_coefficients(dequantize.given_);
    }
};

template <op Op>
    requires std::same_as<Op, affine_op>
struct printer<Op> {
    static std::string text(const Op& affine) {
        return "affine" + text_of_coefficients(affine.given_);
    }
};

template <op Op>
    requires std::same_as<Op, accumulate_op>
struct printer<Op> {
    static std::string text(const Op& sum) {
        return text_with<Op>(text_of_number({sum.alpha_.real, sum.alpha_.imaginary}) + ", " +
                             text_of_number({sum.beta_.real, sum.beta_.imaginary}));
    }
};

template <op Op>
    requires std::same_as<Op, pad_op>
struct printer<Op> {
    static std::string text(const Op& pad) {
        std::string text =
            opslib::to_string(pad.before_) + ", " + opslib::to_string(pad.after_) + ", ";
        const auto& constant = pad.constant_;
        switch (pad.mode_) {
            case pad_mode::constant:
                text.append("constant ")
                    .append(constant.size != 0
                                ? "of " + std::to_string(constant.size) + " bytes"
                                : text_of_number({constant.value.real, constant.value.imaginary}));
                break;
            case pad_mode::edge: return text_with<Op>(text + "edge");
            case pad_mode::reflect: return text_with<Op>(text + "reflect");
            case pad_mode::wrap: return text_with<Op>(text + "wrap");
        }
        return text_with<Op>(text);
    }
};

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
