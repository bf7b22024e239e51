#include <opslib/opslib.hpp>

#include "chains/cases.hpp"
#include "chains/op_case.hpp"

namespace bench {
namespace {

constexpr index_t part_count = 3;

// The parts lie one after another in memory.
template <class T>
std::vector<T*> parts_from(T* first, index_t part_size) {
    std::vector<T*> parts;
    for (index_t i = 0; i < part_count; ++i) parts.push_back(first + i * part_size);
    return parts;
}

// Concat and split along the last axis.
std::vector<chain_case> join_cases(const std::string& suffix, index_t rows, index_t width) {
    const opslib::view<float> whole(nullptr, {rows, part_count * width});
    const std::vector parts(part_count, opslib::view<float>(nullptr, {rows, width}));
    const storage each_side = storage_of<float>(whole.storage_size());
    const auto concat = [=](buffers memory, const std::string& kernel) {
        return planned_call(
            *make_concat_plan(opslib::cpu, parts, whole, 1, opslib::copy_op{}, {.kernel = kernel}),
            parts_from(reinterpret_cast<const float*>(memory.src), rows * width),
            reinterpret_cast<float*>(memory.dst));
    };
    const auto split = [=](buffers memory, const std::string& kernel) {
        return planned_call(
            *make_split_plan(opslib::cpu, whole, parts, 1, opslib::copy_op{}, {.kernel = kernel}),
            reinterpret_cast<const float*>(memory.src),
            parts_from(reinterpret_cast<float*>(memory.dst), rows * width));
    };
    return {{"concat" + suffix, each_side, each_side, each_side.bytes, concat},
            {"split" + suffix, each_side, each_side, each_side.bytes, split}};
}

}  // namespace

std::vector<chain_case> row_cases(index_t bytes) {
    using opslib::pad_op;
    std::vector<chain_case> cases;
    for (const index_t row_bytes : {256, 1000, 8192}) {
        const std::string suffix = '_' + std::to_string(row_bytes) + 'B';
        const index_t width = row_bytes / index_t{sizeof(float)};
        const auto rows = [&](index_t parts) {
            return std::max<index_t>(bytes / 2 / row_bytes / parts, 3);
        };
        for (const chain_case& call : join_cases(suffix, rows(part_count), width))
            cases.push_back(call);
        cases.insert(
            cases.end(),
            {op_case<float>("pad_constant" + suffix, pad_op::constant({1, 1}, {1, 1}, 114),
                            {rows(1), width}),
             op_case<float>("pad_reflect" + suffix,
                            pad_op({2, 2}, {2, 2}, opslib::pad_mode::reflect), {rows(1), width}),
             op_case<float>("tile" + suffix, opslib::tile_op({2, 3}), {rows(6), width})});
    }
    return cases;
}

}  // namespace bench
