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
        return *visit(type, [&]<class T>(std::type_identity<T>) { return storage_of<T>(count); });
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

}  // namespace bench
