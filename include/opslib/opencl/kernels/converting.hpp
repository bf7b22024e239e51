// What the kernels that convert share. Their programs are for one signature, with IN and OUT (the
// element types), ACCUMULATES, and EACH_CONVERSION(DO), which gives DO(k, k + 1) for conversion k.
// That takes `element_k` and `pair_k` through `convert_k`; HAS_PAIRS_k and ALONG_AXIS_k describe
// it.
//
// Their strides count elements. A loop's third stride steps through all tables of coefficients at
// once: each has its own bits of that offset. Conversion BLOCKED, unless that is -1, has its pairs
// in two tensors, and the bits for its zero points are in a last field.
#pragma once

#include <opslib/opencl/kernels/formulas.hpp>
#include <opslib/opencl/kernels/nibbles.hpp>
#include <opslib/opencl/launch.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Where the pairs of a conversion lie in the buffer of constants, and its bits of the offset.
struct table_field {
    index_t position;
    std::uint32_t shift;
    std::uint32_t mask;
};

inline constexpr std::string_view converting_prelude = R"CL(
typedef struct { long position; uint shift, mask; } table_field;

#if BLOCKED < 0
#define SCALE_ARGUMENTS
#define SCALE_MEMBERS
#define FIND_SCALES(all)
#else
// The bytes lead to the lowest elements.
#define SCALE_ARGUMENTS , global const uchar* scale_buffer, long scale_byte, \
                        global const uchar* zero_buffer, long zero_byte
#define SCALE_MEMBERS global const SCALE* scales; global const ZERO_POINT* zero_points; \
                      uint zero_shift, zero_mask;
#define FIND_SCALES(all)                                                     \
    all.scales = (global const SCALE*)(scale_buffer + scale_byte);           \
    all.zero_points = (global const ZERO_POINT*)(zero_buffer + zero_byte);   \
    all.zero_shift = FIELDS[CONVERSIONS].shift, all.zero_mask = FIELDS[CONVERSIONS].mask
#endif
#define CONVERTING_ARGUMENTS , global const uchar* restrict constants, long first_field SCALE_ARGUMENTS

// Read once: a conversion's one pair, or where its table lies.
#define TABLE(k, next) global const pair_##k* first_##k; uint shift_##k, mask_##k; pair_##k only_##k;
typedef struct { EACH_CONVERSION(TABLE) SCALE_MEMBERS } tables;

// A single pair has a mask of 0. Rusticl 22.3 crashes on copying a struct from a constant index 0.
#define FIELDS ((global const table_field*)(constants + first_field))
#define FIND_TABLE(k, next)                                                      \
    if (HAS_PAIRS_##k) {                                                         \
        global const table_field* const field = FIELDS + k;                      \
        found.first_##k = (global const pair_##k*)(constants + field->position); \
        found.shift_##k = field->shift, found.mask_##k = field->mask;            \
        if (!ALONG_AXIS_##k) found.only_##k = found.first_##k[field->mask];      \
    }
INLINE tables tables_at(global const uchar* constants, long first_field) {
    tables found = {0};
    EACH_CONVERSION(FIND_TABLE)
    return found;
}
#define GET_TABLES tables all_tables = tables_at(constants, first_field); FIND_SCALES(all_tables)

// READ_k is one of these.
#define READ_TABLE(all, k, index, zero_index) (ALONG_AXIS_##k ? (all).first_##k[index] : (all).only_##k)
#define READ_BLOCK(all, k, index, zero_index) block_pair(&(all), index, zero_index)
#if BLOCKED >= 0
INLINE JOIN(pair_, BLOCKED) block_pair(const tables* all, long index, long zero_index) {
    JOIN(pair_, BLOCKED) found;
    found.a = SCALE_VALUE(all->scales[index]);
    found.b = ZERO_POINT_VALUE(all->zero_points[zero_index]);
    return found;
}
#endif

#define MEMBER(k, next) pair_##k of_##k;
typedef struct { EACH_CONVERSION(MEMBER) } pairs;

#define FETCH(k, next)                                                                              \
    found.of_##k = READ_##k(*all, k, TABLES == 1 ? offset : offset >> all->shift_##k & all->mask_##k, \
                            offset >> all->zero_shift & all->zero_mask);
INLINE pairs pairs_at(const tables* all, uint offset) {
    pairs found;
    EACH_CONVERSION(FETCH)
    return found;
}
#define PAIRS_AT(offset) pairs_at(&all_tables, offset)

#define APPLY(k, next) const element_##next x_##next = convert_##k(x_##k, &given->of_##k, held);
INLINE OUT converted(IN x_0, const pairs* given, OUT held) {
    EACH_CONVERSION(APPLY)
    return JOIN(x_, CONVERSIONS);
}
)CL";

inline std::string definition(std::string_view name, std::string_view value) {
    return spliced({"#define ", name, " ", value, "\n"});
}

inline std::string definitions_for_scales(const conversion_form& blocked) {
    // Not a constant: Rusticl 22.3 would drop its addition, which turns -0 into 0.
    const std::string zero = "(all->zero_mask >> 31)";
    const dtype quantized = quantized_type_of(blocked.rule());
    return spliced({definition("SCALE", spelling_of(blocked.scales).name),
                    definition("SCALE_VALUE(x)", value_of(blocked.scales, "x")),
                    definition("ZERO_POINT", spelling_of(quantized).name),
                    definition("ZERO_POINT_VALUE(x)",
                               blocked.has_zero_points ? value_of(quantized, "x") : zero)});
}

// Not for an empty signature.
inline std::string source_of_conversions(const signature& forms) {
    std::string text = needs_doubles(forms) ? "#define NEEDS_DOUBLES\n" : "";
    text.append(rounding_source);
    if (std::ranges::any_of(forms, &conversion_form::has_float8)) text.append(float8_source);
    if (std::ranges::any_of(forms, &conversion_form::has_nibbles)) text.append(nibble_source);
    const auto define = [&](std::string_view name, std::string_view value) {
        text += definition(name, value);
    };
    define("element_0", spelling_of(forms[0].from).name);
    std::string each, blocked = "-1", packing = "-1";
    index_t tables = 0;
    for (std::size_t i = 0; i < forms.size(); ++i) {
        const std::string k = std::to_string(i);
        const std::string next = std::to_string(i + 1);
        define("element_" + next, spelling_of(forms[i].to).name);
        define("pair_" + k, pair_type(forms[i]));
        define("HAS_PAIRS_" + k, forms[i].has_pairs() ? "1" : "0");
        define("ALONG_AXIS_" + k, forms[i].along_axis ? "1" : "0");
        define("READ_" + k, forms[i].scales == opaque ? "READ_TABLE" : "READ_BLOCK");
        tables += forms[i].along_axis + forms[i].has_zero_points;
        if (forms[i].scales != opaque) {
            blocked = k;
            text += definitions_for_scales(forms[i]);
        }
        if (forms[i].kind == formula::pack) packing = k;
        text += function_source("convert_" + k, forms[i], forms.back().to);
        each += spliced({"DO(", k, ", ", next, ") "});
    }
    define("EACH_CONVERSION(DO)", each);
    define("TABLES", std::to_string(tables));
    define("BLOCKED", blocked);
    define("PACKING", packing);
    define("IN", "element_0");
    define("IN_BYTES", std::to_string(size_of(forms[0].from)));
    define("OUT", "JOIN(element_, CONVERSIONS)");
    define("ACCUMULATES", forms.back().kind == formula::accumulate ? "1" : "0");
    return text.append(converting_prelude);
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
