// Usage: gpu_programs [--all]
// Prints the program of each variant of each GPU kernel, for resources.py. A NUL ends each field.
#include <iostream>

#include "opencl/variants.hpp"

namespace {

using namespace opslib;
using namespace detail::ocl;
using detail::formula;

struct conversions {
    std::string_view name;
    signature forms;
    bool is_lean = false;  // whether its instructions have a bound
};

// Unless asked, the first stands for all, and the second for all in gathers and scatters.
std::vector<conversions> chains() {
    using enum dtype;
    using enum formula;
    return {{"u8 along f16",
             {{cast, u8, f32, false}, {affine, f32, f32, true}, {cast, f32, f16, false}},
             true},
            {"f32 cast f16", {{cast, f32, f16, false}}},
            {"f32 quantize i8", {{quantize, f32, i8, true}}},
            {"c128 accumulate", {{accumulate, c128, c128, false}}},
            {"u8 along f32", {{cast, u8, f32, false}, {affine, f32, f32, true}}},
            {"i8 dequantize bf16", {{dequantize, i8, bf16, true}}},
            {"i8 requantize u8", {{dequantize, i8, f32, true}, {quantize, f32, u8, true}}},
            {"f16 cast f32", {{cast, f16, f32, false}}},
            {"f16 accumulate", {{accumulate, f16, f16, false}}},
            {"f32 cast bf16", {{cast, f32, bf16, false}}},
            {"f32 cast u8", {{cast, f32, u8, false}}},
            {"f64 cast f16", {{cast, f64, f16, false}}},
            {"f64 quantize i32", {{quantize, f64, i32, true}}},
            {"i16 cast i8", {{cast, i16, i8, false}}},
            {"i64 cast bf16", {{cast, i64, bf16, false}}},
            {"i32 along", {{affine, i32, i32, true}}},
            {"c64 along", {{affine, c64, c64, true}}},
            {"c64 conjugate c128", {{conjugate, c64, c64, false}, {cast, c64, c128, false}}}};
}

void print(const std::set<test::kernel_variant>& variants, const conversions& steps = {}) {
    for (const auto& [entry, form] : variants) {
        if (form.item_elements == 0) continue;  // for CPU devices
        std::cout << test::name_of({entry, form}) << (steps.name.empty() ? "" : ", ") << steps.name
                  << '\0' << form.item_elements << '\0'
                  << (steps.is_lean && form.indices == index_use::none && form.loaded > 1 &&
                      form.stored > 1)
                  << '\0' << program_source(*entry, form, steps.forms, {}) << '\0';
    }
}

}  // namespace

int main(int argc, char**) {
    print(test::moving_variants());
    print(test::picking_variants());
    const std::vector<conversions> all = chains();
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (argc > 1 || i == 0) print(test::converting_variants(all[i].forms), all[i]);
        if (argc > 1 || i == 1) print(test::picking_variants(all[i].forms), all[i]);
    }
}
