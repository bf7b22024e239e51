#include <cmath>

#include <opslib/any.hpp>

#include "chains/cases.hpp"
#include "chains/op_case.hpp"

namespace bench {
namespace {

// A line of elements that is read and written in so many bytes.
chain_case line_case(const std::string& name, opslib::dtype from, const opslib::any_op& operation,
                     index_t bytes) {
    using namespace opslib;
    const dtype to = *infer_dtype(operation, from);
    const auto size = [](dtype type) { return static_cast<index_t>(*dtype_size(type)); };
    const index_t count = std::max<index_t>(bytes / (size(from) + size(to)), 1);
    const auto line_of = [&](dtype type) {
        // The bytes of a `bool` are filled as numbers from 1 up, all of which are true.
        if (type == dtype::boolean) return storage_of<std::uint8_t>(count);
        return *visit_all(type,
                          [&]<class T>(std::type_identity<T>) { return storage_of<T>(count); });
    };
    const storage src = line_of(from), dst = line_of(to);
    return {name, src, dst, (src.bytes + dst.bytes) / 2,
            [=](buffers memory, const std::string& kernel) {
                return planned_call(
                    *make_plan(cpu, operation, any_const_view(nullptr, from, {count}),
                               any_view(nullptr, to, {count}), {.kernel = kernel}),
                    memory.src, memory.dst);
            }};
}

}  // namespace

// Each group starts with the rounding cast of the same sizes.
std::vector<chain_case> cast_cases(index_t bytes) {
    using enum opslib::dtype;
    using opslib::any_op, opslib::dtype;
    const auto round = [](dtype to) { return any_op::cast(to); };
    const auto truncate = [](dtype to) { return any_op::cast(to, opslib::cast_mode::truncate); };
    const any_op swap = opslib::byteswap_op{};

    return {line_case("round_f32_u8", f32, round(u8), bytes),
            line_case("truncate_f32_u8", f32, truncate(u8), bytes),
            line_case("wrap_i32_u8", i32, truncate(u8), bytes),
            line_case("f32_to_bool", f32, round(boolean), bytes),

            line_case("round_f32_i32", f32, round(i32), bytes),
            line_case("truncate_f32_i32", f32, truncate(i32), bytes),
            line_case("swap_f32", f32, swap, bytes),

            line_case("round_f32_i64", f32, round(i64), bytes),
            line_case("truncate_f32_i64", f32, truncate(i64), bytes),

            line_case("round_i64_i32", i64, round(i32), bytes),
            line_case("wrap_i64_i32", i64, truncate(i32), bytes),

            line_case("round_u8_f32", u8, round(f32), bytes),
            line_case("bool_to_f32", boolean, round(f32), bytes),

            line_case("round_i16_f32", i16, round(f32), bytes),
            line_case("swap_i16_to_f32", i16, swap | round(f32), bytes)};
}

std::vector<chain_case> float8_cases(index_t bytes) {
    using namespace opslib;
    using enum dtype;
    std::vector<chain_case> cases;
    const auto add = [&](const std::string& verb, dtype from, const any_op& operation) {
        const std::string types = to_string(from) + "_" + to_string(*infer_dtype(operation, from));
        cases.push_back(line_case(verb + "_" + types, from, operation, bytes));
    };
    for (const dtype narrow : {f8_e4m3fn, f8_e4m3fnuz, f8_e5m2, f8_e5m2fnuz, f8_e8m0})
        for (const dtype wide : {f32, f16}) {
            add("round", wide, any_op::cast(narrow));
            add("widen", narrow, any_op::cast(wide));
        }
    add("round", bf16, any_op::cast(f8_e4m3fn));
    add("widen", f8_e4m3fn, any_op::cast(bf16));
    add("quantize", f32, quantize_op<float8_e4m3fn>(0.3));
    add("dequantize", f8_e4m3fn, dequantize_op<half>(0.3));

    const auto side = static_cast<index_t>(std::sqrt(bytes / 5)) + 1;
    const auto turn = permute_op({1, 0});
    for (chain_case each :
         {op_case<float>("transpose_f32_f8_e4m3fn", turn | cast_op<float8_e4m3fn>{}, {side, side}),
          op_case<float8_e4m3fn>("transpose_f8_e4m3fn_f32", turn | cast_op<float>{},
                                 {side, side})}) {
        each.copy_bytes = (each.src.bytes + each.dst.bytes) / 2;
        cases.push_back(each);
    }
    return cases;
}

}  // namespace bench
