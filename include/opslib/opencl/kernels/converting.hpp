// What the kernels that convert share. Their programs are for one signature, with IN and OUT (the
// element types), ACCUMULATES, and EACH_CONVERSION(DO), which gives DO(k, k + 1) for conversion k.
// That takes `element_k` and `pair_k` through `convert_k`; HAS_PAIRS_k and ALONG_AXIS_k describe
// it.
//
// Their strides count elements. A loop's third stride steps through all tables of coefficients at
// once: each has its own bits of that offset.
#pragma once

#include <opslib/opencl/kernels/formulas.hpp>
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

#define CONVERTING_ARGUMENTS , global const uchar* restrict constants, long first_field

// Read once: a conversion's one pair, or where its table lies.
#define TABLE(k, next) global const pair_##k* first_##k; uint shift_##k, mask_##k; pair_##k only_##k;
typedef struct { EACH_CONVERSION(TABLE) } tables;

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
#define GET_TABLES const tables all_tables = tables_at(constants, first_field)
#define PAIR_AT(all, k, index) (ALONG_AXIS_##k ? (all).first_##k[index] : (all).only_##k)

#define MEMBER(k, next) pair_##k of_##k;
typedef struct { EACH_CONVERSION(MEMBER) } pairs;

#define FETCH(k, next) \
    found.of_##k = PAIR_AT(*all, k, TABLES == 1 ? offset : offset >> all->shift_##k & all->mask_##k);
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

// Not for an empty signature.
inline std::string source_of_conversions(const signature& forms) {
    std::string text = needs_doubles(forms) ? "#define NEEDS_DOUBLES\n" : "";
    text.append(rounding_source);
    if (std::ranges::any_of(forms, &conversion_form::has_float8)) text.append(float8_source);
    const auto define = [&](std::string_view name, std::string_view value) {
        text += definition(name, value);
    };
    define("element_0", spelling_of(forms[0].from).name);
    std::string each;
    for (std::size_t i = 0; i < forms.size(); ++i) {
        const std::string k = std::to_string(i);
        const std::string next = std::to_string(i + 1);
        define("element_" + next, spelling_of(forms[i].to).name);
        define("pair_" + k, pair_type(forms[i]));
        define("HAS_PAIRS_" + k, forms[i].has_pairs() ? "1" : "0");
        define("ALONG_AXIS_" + k, forms[i].along_axis ? "1" : "0");
        text += function_source("convert_" + k, forms[i], forms.back().to);
        each += spliced({"DO(", k, ", ", next, ") "});
    }
    define("EACH_CONVERSION(DO)", each);
    define("TABLES", std::to_string(std::ranges::count(forms, true, &conversion_form::along_axis)));
    define("IN", "element_0");
    define("IN_BYTES", std::to_string(size_of(forms[0].from)));
    define("OUT", "JOIN(element_, CONVERSIONS)");
    define("ACCUMULATES", forms.back().kind == formula::accumulate ? "1" : "0");
    return text.append(converting_prelude);
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
