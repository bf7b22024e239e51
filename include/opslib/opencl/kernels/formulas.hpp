// The OpenCL C of a chain's conversions, which follows numeric/conversion.hpp. It depends on their
// types and formulas alone.
#pragma once

#include <algorithm>
#include <vector>

#include <opslib/call/steps.hpp>
#include <opslib/core/list_view.hpp>
#include <opslib/opencl/kernels/float8.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

struct conversion_form {
    formula kind;
    dtype from;
    dtype to;
    bool along_axis;
    bool saturates = true;  // these two are its `float8_mode`
    e8m0_rounding rounding = e8m0_rounding::up;
    dtype scales = opaque;  // unless it is blocked
    bool has_zero_points = false;

    constexpr conversion rule() const { return {kind, from, to, {saturates, rounding}}; }
    constexpr bool has_pairs() const { return has_coefficients(kind); }
    constexpr bool has_float8() const {
        return is_float8(from) || is_float8(to) || is_float8(scales);
    }
    constexpr bool has_nibbles() const { return works_on_nibbles(kind); }

    constexpr bool needs_doubles() const {
        const auto holds_double = [](dtype type) {
            return needs_double(type) && !is_integer(type);
        };
        return has_pairs() ? works_in_double(rule()) : holds_double(from) || holds_double(to);
    }

    friend auto operator<=>(const conversion_form&, const conversion_form&) = default;
};

using signature = std::vector<conversion_form>;

inline signature signature_of(const pipeline& call, std::size_t first_step = 0) {
    signature forms;
    for (const step& next : list_view(call.steps).from(first_step)) {
        if (next.kind != step_kind::convert) continue;
        forms.push_back({next.rule.kind, next.rule.from, next.rule.to, next.axis != no_axis,
                         next.rule.mode.saturate, next.rule.mode.rounding});
        if (next.block_size == 0) continue;
        forms.back().scales = call.scaling->tensors[0].type;
        forms.back().has_zero_points = call.scaling->count == 2;
    }
    return forms;
}

inline bool needs_doubles(const signature& forms) {
    return std::ranges::any_of(forms, &conversion_form::needs_doubles);
}

// Halves are converted on their bits, which needs no extension, vectorises on a CPU, and does not
// depend on subnormal floats. What is wider than a float is first rounded to odd, after which a
// second rounding to 16 bits gives what a single one would.
inline constexpr std::string_view rounding_source = R"CL(
#pragma OPENCL FP_CONTRACT OFF
#define INLINE static inline __attribute__((always_inline))

// Rusticl 22.3 crashes on copying a struct from a cast pointer.
#if RUSTICL
#define COMPLEX(part) typedef part##2 complex_##part __attribute__((aligned(sizeof(part))))
#define real s0
#define imaginary s1
#define ZERO_ELEMENT 0
#else
// Not float2 and double2, which would need twice the alignment.
#define COMPLEX(part) typedef struct { part real, imaginary; } complex_##part
#define ZERO_ELEMENT {0}
#endif
COMPLEX(float);
// Nor vectors here, and passed by address: a loop that loads a vector is not vectorised.
typedef struct __attribute__((aligned(8))) { float a, b; } float_pair;
typedef struct { complex_float a, b; } complex_float_pair;

// A GPU has an instruction for each. The embedded profile need not round to nearest.
#if FOR_GPUS && !defined(__EMBEDDED_PROFILE__)
INLINE float from_f16(ushort x) { return vload_half(0, (const half*)&x); }

INLINE ushort to_f16(float x) {
    ushort bits;
    vstore_half(x, 0, (half*)&bits);
    return bits;
}
#else
INLINE float from_f16(ushort x) {
    const uint size = (uint)(x & 0x7fff) << 13;
    const uint subnormal = as_uint(as_float(size + 0x38800000u) - 0x1p-14f);
    const uint bits = size >= 0x0f800000u ? size + 0x70000000u
                      : size < 0x00800000u ? subnormal : size + 0x38000000u;
    return as_float(bits | (uint)(x & 0x8000) << 16);
}

INLINE ushort to_f16(float x) {
    const uint size = as_uint(x) & 0x7fffffffu;
    const uint subnormal = as_uint(as_float(size) + 0.5f) - 0x3f000000u;
    const uint normal = (size - 0x38000000u + 0xfffu + (size >> 13 & 1)) >> 13;
    const uint bits = size > 0x7f800000u ? 0x7e00u : size >= 0x47800000u ? 0x7c00u
                      : size < 0x38800000u ? subnormal : normal;
    return (ushort)(bits | (as_uint(x) >> 16 & 0x8000u));
}
#endif

INLINE float from_bf16(ushort x) { return as_float((uint)x << 16); }

INLINE ushort to_bf16(float x) {
    const uint bits = as_uint(x);
    const bool is_nan = (bits & 0x7fffffffu) > 0x7f800000u;
    return (ushort)((is_nan ? bits | 0x00400000u : bits + 0x7fffu + (bits >> 16 & 1)) >> 16);
}

INLINE float odd_ulong(ulong x) {
    const ulong dropped = (1ul << max(40 - (int)clz(x), 0)) - 1;
    return (float)((x | ((x & dropped) + dropped)) & ~dropped);
}

INLINE float odd_long(long x) {
    const bool is_negative = (int)(x >> 32) < 0;  // Rusticl 22.3 never finds a widened int below 0
    const float size = odd_ulong(is_negative ? 0 - (ulong)x : (ulong)x);
    return is_negative ? -size : size;
}

INLINE ushort swapped_ushort(ushort x) { return (ushort)(x << 8 | x >> 8); }

INLINE uint swapped_uint(uint x) {
    return x << 24 | (x << 8 & 0xff0000u) | (x >> 8 & 0xff00u) | x >> 24;
}

INLINE ulong swapped_ulong(ulong x) {
    return (ulong)swapped_uint((uint)x) << 32 | swapped_uint((uint)(x >> 32));
}

// On PoCL, `rint` has branches and does not vectorise.
INLINE float whole_float(float x) {
    if (FOR_GPUS) return rint(x);
    const float shift = x < 0 ? -0x1p23f : 0x1p23f;
    return fabs(x) < 0x1p23f ? x + shift - shift : x;
}

// The limit of an integer type may round up to a power of two, hence >=.
#define SATURATED(type, least, most, x) \
    ((x) != (x) ? 0 : (x) <= (least) ? (least) : (x) >= (most) ? (most) : (type)(x))

// How many times a scale goes into x.
#define STEPS(x, scale) ((scale) == 0 ? 0 : (x) / (scale))

#define REAL_PRODUCT(x, y) ((x).real * (y).real - (x).imaginary * (y).imaginary)
#define IMAGINARY_PRODUCT(x, y) ((x).imaginary * (y).real + (x).real * (y).imaginary)

#ifdef NEEDS_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
COMPLEX(double);
typedef struct __attribute__((aligned(16))) { double a, b; } double_pair;
typedef struct { complex_double a, b; } complex_double_pair;

INLINE double whole_double(double x) {
    const double shift = x < 0 ? -0x1p52 : 0x1p52;
    return fabs(x) < 0x1p52 ? x + shift - shift : x;
}

INLINE float odd_double(double x) {
    const float nearest = (float)x;
    const double size = fabs((double)nearest);
    const uint truncated = as_uint(nearest) - (size > fabs(x) ? 1 : 0);
    return size == fabs(x) ? nearest : as_float(truncated | 1);
}
#endif
)CL";

struct type_spelling {
    std::string_view name;
    std::string_view limits = {};   // of an integer: the least and the most
    std::string_view packing = {};  // of a float that is held as bits: its `from_` and `to_`
};

inline type_spelling spelling_of(dtype type) {
    switch (type) {
        case dtype::i8: return {"char", "CHAR_MIN, CHAR_MAX"};
        case dtype::u8: return {"uchar", "0, UCHAR_MAX"};
        case dtype::i16: return {"short", "SHRT_MIN, SHRT_MAX"};
        case dtype::u16: return {"ushort", "0, USHRT_MAX"};
        case dtype::i32: return {"int", "INT_MIN, INT_MAX"};
        case dtype::u32: return {"uint", "0, UINT_MAX"};
        case dtype::i64: return {"long", "LONG_MIN, LONG_MAX"};
        case dtype::u64: return {"ulong", "0, ULONG_MAX"};
        case dtype::f32: return {"float"};
        case dtype::f64: return {"double"};
        case dtype::c64: return {"complex_float"};
        case dtype::c128: return {"complex_double"};
        case dtype::f16: return {"ushort", {}, "f16"};
        case dtype::bf16: return {"ushort", {}, "bf16"};
        case dtype::f8_e4m3fn:
        case dtype::f8_e4m3fnuz:
        case dtype::f8_e5m2:
        case dtype::f8_e5m2fnuz: return {"uchar", {}, "float8"};
        case dtype::f8_e8m0: return {"uchar", {}, "e8m0"};
        case dtype::boolean: return {"uchar"};
    }
    return {};
}

inline std::string_view work_type(const conversion& rule) {
    return works_in_double(rule) ? "double" : "float";
}

// The value of a real element, in a type that has arithmetic.
inline std::string value_of(dtype type, std::string_view element) {
    const std::string_view packing = spelling_of(type).packing;
    return packing.empty() ? std::string(element)
                           : spliced({"from_", packing, "(", element, format_arguments(type), ")"});
}

// A float or a double as an integer type, without its fraction.
inline std::string saturated_text(dtype type, std::string_view real) {
    const type_spelling target = spelling_of(type);
    // By way of int: llvmpipe on LLVM 15 crashes on a float that is clamped and made a char.
    const std::string_view name = type == dtype::i8 ? "int" : target.name;
    return spliced({"SATURATED(", name, ", ", target.limits, ", ", real, ")"});
}

// `y`, a float or a double, without its fraction.
inline std::string truncated_y(dtype to) {
    if (to != dtype::i8) return saturated_text(to, "y");
    // Directly, Rusticl 22.3 would take a half above 127 to 0.
    return spliced({"convert_char_sat(", saturated_text(dtype::i32, "y"), ")"});
}

// `y`, a value of the real type `from`, rounded to the type `to`.
inline std::string rounded_y(dtype from, dtype to, float8_mode mode = {}) {
    const type_spelling target = spelling_of(to);
    if (is_integer(to) && is_integer(from)) return spliced({"convert_", target.name, "_sat(y)"});
    if (is_integer(to))
        return saturated_text(to, from == dtype::f64 ? "whole_double(y)" : "whole_float(y)");
    if (target.packing.empty()) return spliced({"(", target.name, ")y"});
    const std::string_view as_float = !needs_double(from)  ? "(float)y"
                                      : from == dtype::f64 ? "odd_double(y)"
                                      : from == dtype::u64 ? "odd_ulong(y)"
                                                           : "odd_long(y)";
    return spliced({"to_", target.packing, "(", as_float, format_arguments(to),
                    mode_arguments(to, mode), ")"});
}

// These take an element of a type, or a part if that is complex. They go by its bits, which no
// device flushes.
inline std::string bits_text(dtype type, std::string_view part) {
    return spliced({"as_", spelling_of(unsigned_type_of(part_size_of(type))).name, "(", part, ")"});
}

inline std::string is_nonzero_text(dtype type, std::string_view part) {
    if (!has_minus_zero(type)) return spliced({"(", part, " != 0)"});
    const std::string_view bits = spelling_of(unsigned_type_of(part_size_of(type))).name;
    return spliced({"((", bits, ")(", bits_text(type, part), " << 1) != 0)"});
}

inline std::string swapped_text(dtype type, std::string_view part) {
    const dtype real = type == dtype::c64 ? dtype::f32 : type == dtype::c128 ? dtype::f64 : type;
    return spliced({"as_", spelling_of(real).name, "(swapped_",
                    spelling_of(unsigned_type_of(size_of(real))).name, "(", bits_text(type, part),
                    "))"});
}

inline std::string statements(std::string_view type, std::string_view y, std::string_view result) {
    return spliced({"const ", type, " y = ", y, ";\n    return ", result, ";"});
}

// These two give the statements that convert `x`, with the coefficients `pair` and what the
// destination holds in `held`.
inline std::string real_statements(const conversion& rule) {
    const std::string_view work = work_type(rule);
    const std::string x = spliced({"(", work, ")", value_of(rule.from, "x")});
    const std::string result = rounded_y(works_in_double(rule) ? dtype::f64 : dtype::f32, rule.to);
    const type_spelling from = spelling_of(rule.from);
    const std::string_view exact = from.packing.empty() ? from.name : "float";
    const std::string_view type = spelling_of(rule.to).name;
    switch (rule.kind) {
        case formula::cast:
            return statements(exact, value_of(rule.from, "x"),
                              rounded_y(rule.from, rule.to, rule.mode));
        case formula::truncate:
            return statements(exact, value_of(rule.from, "x"), truncated_y(rule.to));
        case formula::wrap: return statements(type, spliced({"(", type, ")x"}), "y");
        case formula::to_bool: return statements(type, is_nonzero_text(rule.from, "x"), "y");
        case formula::from_bool:
            return statements("uchar", "x != 0", rounded_y(dtype::u8, rule.to));
        case formula::byteswap: return statements(type, swapped_text(rule.from, "x"), "y");
        case formula::affine: return statements(work, spliced({x, " * pair->a + pair->b"}), result);
        case formula::quantize:
            if (is_floating(rule.to))
                return statements(work, spliced({"STEPS(", x, ", pair->a) + pair->b"}), result);
            return statements(work,
                              spliced({"whole_", work, "(STEPS(", x, ", pair->a)) + pair->b"}),
                              saturated_text(rule.to, "y"));
        case formula::unpack:
            return statements(type, spliced({"unpacked_", type, "(x >> (uint)pair->a & 15)"}), "y");
        case formula::pack:
            return statements("uint", spliced({"packed_", from.name, "(x, (uint)pair->b)"}),
                              "y << (uint)pair->a");
        case formula::dequantize:
            return statements(work, spliced({"(", x, " - pair->b) * pair->a"}), result);
        case formula::accumulate:
            return statements(
                work,
                spliced({x, " * pair->a + pair->b * (", work, ")", value_of(rule.to, "held")}),
                result);
        case formula::conjugate: break;
    }
    return "return x;";
}

inline std::string complex_statements(const conversion& rule) {
    const std::string_view type = spelling_of(rule.to).name;
    switch (rule.kind) {
        case formula::cast: return statements(type, "{x.real, x.imaginary}", "y");
        case formula::conjugate: return statements(type, "{x.real, -x.imaginary}", "y");
        case formula::affine:
            return statements(type,
                              "{REAL_PRODUCT(x, pair->a) + pair->b.real, "
                              "IMAGINARY_PRODUCT(x, pair->a) + pair->b.imaginary}",
                              "y");
        case formula::accumulate:
            return statements(type,
                              "{REAL_PRODUCT(x, pair->a) + REAL_PRODUCT(held, pair->b), "
                              "IMAGINARY_PRODUCT(x, pair->a) + IMAGINARY_PRODUCT(held, pair->b)}",
                              "y");
        case formula::to_bool:
            return statements(type,
                              spliced({is_nonzero_text(rule.from, "x.real"), " | ",
                                       is_nonzero_text(rule.from, "x.imaginary")}),
                              "y");
        case formula::from_bool: return statements(type, "{x != 0 ? 1.0f : 0.0f, 0.0f}", "y");
        case formula::byteswap:
            return statements(type,
                              spliced({"{", swapped_text(rule.from, "x.real"), ", ",
                                       swapped_text(rule.from, "x.imaginary"), "}"}),
                              "y");
        case formula::quantize:  // from here on, none takes complex numbers
        case formula::dequantize:
        case formula::truncate:
        case formula::unpack:
        case formula::pack:
        case formula::wrap: break;
    }
    return "return x;";
}

// A conversion without coefficients ignores its pair. That is as wide as the others, because
// Rusticl 22.3 assigns a struct with padding wrongly.
inline std::string pair_type(const conversion_form& form) {
    if (!form.has_pairs()) return "float_pair";
    return spliced({is_complex(form.from) ? "complex_" : "", work_type(form.rule()), "_pair"});
}

// Defines the function `name(x, pair, held)`, where `held` has the type `output`.
inline std::string function_source(std::string_view name, const conversion_form& form,
                                   dtype output) {
    const auto body =
        is_complex(form.from) || is_complex(form.to) ? complex_statements : real_statements;
    return spliced({"INLINE ", spelling_of(form.to).name, " ", name, "(",
                    spelling_of(form.from).name, " x, const ", pair_type(form), "* pair, ",
                    spelling_of(output).name, " held) {\n    ", body(form.rule()), "\n}\n"});
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
