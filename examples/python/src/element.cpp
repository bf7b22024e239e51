#include "element.hpp"

namespace binding {
namespace {

struct named_type {
    std::string_view name;
    opslib::dtype type;
};

using enum opslib::dtype;
constexpr named_type named_types[] = {
    {"bool", boolean},
    {"int8", i8},
    {"int16", i16},
    {"int32", i32},
    {"int64", i64},
    {"uint8", u8},
    {"uint16", u16},
    {"uint32", u32},
    {"uint64", u64},
    {"float16", f16},
    {"float32", f32},
    {"float64", f64},
    {"complex64", c64},
    {"complex128", c128},
    {"bfloat16", bf16},
    {"float8_e4m3fn", f8_e4m3fn},
    {"float8_e4m3fnuz", f8_e4m3fnuz},
    {"float8_e5m2", f8_e5m2},
    {"float8_e5m2fnuz", f8_e5m2fnuz},
    {"float8_e8m0fnu", f8_e8m0},
};

}  // namespace

opslib::dtype type_named(std::string_view name) {
    for (const named_type& entry : named_types)
        if (entry.name == name) return entry.type;
    return opaque;
}

const char* name_of(opslib::dtype type) {
    for (const named_type& entry : named_types)
        if (entry.type == type) return entry.name.data();
    return "opaque";
}

}  // namespace binding
