#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <random>

#include <opslib/opslib.hpp>

#include "chains/cases.hpp"
#include "chains/op_case.hpp"

namespace bench {
namespace {

using namespace opslib;
using index_list = std::shared_ptr<const std::vector<index_t>>;

// Tuples, each member within its extent.
index_list random_indices(index_t tuples, const std::vector<index_t>& extents) {
    std::mt19937_64 random(1);
    auto all = std::make_shared<std::vector<index_t>>();
    for (index_t i = 0; i < tuples; ++i)
        for (const index_t extent : extents)
            all->push_back(static_cast<index_t>(random() >> 1) % extent);
    return all;
}

// No row comes twice, so none is found in a cache.
index_list shuffled_indices(index_t count) {
    auto all = std::make_shared<std::vector<index_t>>(count);
    std::iota(all->begin(), all->end(), 0);
    std::ranges::shuffle(*all, std::mt19937_64(1));
    return all;
}

// `make(src, indices, dst, options)` plans it. It reads and writes `moved` elements.
template <class In, class Out = In, class Make>
chain_case pick_case(const std::string& name, const shape& from, const shape& of_indices,
                     const shape& to, index_t moved, const index_list& indices, Make make) {
    const index_t bytes = moved * index_t{sizeof(In) + sizeof(Out)} + std::ssize(*indices) * 8;
    return {name, storage_of<In>(from.count()), storage_of<Out>(to.count()), bytes / 2,
            [=](buffers memory, const std::string& kernel) -> planned {
                const any_const_view src = view<const In>(nullptr, from);
                const any_view dst = view<Out>(nullptr, to);
                const auto made = *make(src, view(*indices, of_indices), dst, plan_options{kernel});
                return {
                    repeated([=] { made.run(memory.src, indices->data(), memory.dst).check(); }),
                    std::string(made.kernel_name())};
            }};
}

template <class In, class Out>
void add_row_cases(const std::string& suffix, index_t bytes, index_t row_bytes,
                   std::vector<chain_case>& cases) {
    const index_t width = row_bytes / index_t{std::min(sizeof(In), sizeof(Out))};
    const index_t rows = std::max<index_t>(bytes / width / index_t{sizeof(In) + sizeof(Out)}, 1);
    const shape extents{rows, width};
    any_op operation;
    if (!std::same_as<In, Out>) operation = cast_op<Out>{};
    const std::string name = "_rows_" + std::to_string(row_bytes) + 'B' + suffix;
    const auto add = [&](const std::string& verb, auto make) {
        cases.push_back(pick_case<In, Out>(verb + name, extents, {rows}, extents, extents.count(),
                                           shuffled_indices(rows), make));
    };
    add("gather", [=](auto src, auto indices, auto dst, plan_options options) {
        return make_gather_plan(cpu, src, indices, dst, 0, operation, options);
    });
    add("scatter", [=](auto src, auto indices, auto dst, plan_options options) {
        return make_scatter_plan(cpu, src, indices, dst, 0, operation, options);
    });
}

// What a runtime's author would write for one case: every index is checked, and then
// `offset_of(row, column, index)` gives each slice's place, where `index(member)` is not negative.
// `width` counts floats, and may be a constant.
template <bool Scatters, std::size_t Members, class Width, class Offset>
runner plain_loop(buffers memory, const index_list& indices,
                  const std::array<index_t, Members>& extents, index_t columns, Width width,
                  Offset offset_of) {
    return repeated([=] {
        const auto* const src = reinterpret_cast<const float*>(memory.src);
        auto* const dst = reinterpret_cast<float*>(memory.dst);
        const std::array<index_t, Members> limits = extents;
        const std::span<const index_t> all = *indices;
        for (auto at = all.begin(); at != all.end();)
            for (const index_t limit : limits)
                if (const index_t index = *at++; index < -limit || index >= limit)
                    throw std::out_of_range("an index is out of range");
        const index_t* tuple = all.data();
        const index_t length = width, across = columns;
        const Offset place_of = offset_of;
        for (index_t row = 0, i = 0; tuple != all.data() + all.size(); ++row) {
            for (index_t column = 0; column < across; ++column, ++i, tuple += Members) {
                const index_t place = place_of(row, column, [&](std::size_t member) {
                    return tuple[member] < 0 ? tuple[member] + limits[member] : tuple[member];
                });
                std::memcpy(dst + (Scatters ? place : i) * length,
                            src + (Scatters ? i : place) * length,
                            static_cast<std::size_t>(length) * sizeof(float));
            }
        }
    });
}

// The loop for slices of any length, and the one that is compiled for theirs.
template <bool Scatters, index_t Width>
std::vector<chain_peer> plain_loops(const index_list& indices, auto extents, index_t columns,
                                    auto offset_of) {
    const auto peer = [=](const char* name, auto width) -> chain_peer {
        return {name,
                [=](buffers memory) {
                    return plain_loop<Scatters>(memory, indices, extents, columns, width,
                                                offset_of);
                },
                0};
    };
    constexpr std::integral_constant<index_t, Width> fixed;
    if constexpr (Width == 1)
        return {peer("loop", fixed)};
    else
        return {peer("loop", Width), peer("fixed_loop", fixed)};
}

// A gather and the scatter that is its inverse, of `Width` floats for each index or tuple.
template <bool Tuples, index_t Width, std::size_t Members, class Offset>
void add_both(const std::string& name, const shape& tensor, index_t axis, index_t rows,
              index_t columns, const std::array<index_t, Members>& extents, Offset offset_of,
              std::vector<chain_case>& cases) {
    const index_list indices = random_indices(rows * columns, {extents.begin(), extents.end()});
    const shape of_indices = Tuples ? shape{rows, columns, Members} : shape{rows, columns};
    const shape selected = Width > 1 ? shape{rows, columns, Width} : shape{rows, columns};
    cases.push_back(pick_case<float>(
        "gather_" + name, tensor, of_indices, selected, selected.count(), indices,
        [=](auto src, auto chosen, auto dst, plan_options options) {
            return Tuples ? make_gather_nd_plan(cpu, src, chosen, dst, axis, options)
                          : make_gather_elements_plan(cpu, src, chosen, dst, axis, options);
        }));
    cases.back().peers = plain_loops<false, Width>(indices, extents, columns, offset_of);
    if (Tuples && axis != 0) return;  // ScatterND has no batch axes
    cases.push_back(pick_case<float>(
        "scatter_" + name, selected, of_indices, tensor, selected.count(), indices,
        [=](auto src, auto chosen, auto dst, plan_options options) {
            return Tuples ? make_scatter_nd_plan(cpu, src, chosen, dst, options)
                          : make_scatter_elements_plan(cpu, src, chosen, dst, axis, options);
        }));
    cases.back().peers = plain_loops<true, Width>(indices, extents, columns, offset_of);
}

}  // namespace

std::vector<chain_case> pick_cases(index_t bytes) {
    std::vector<chain_case> cases;
    for (const index_t row_bytes : {256, 1000, 8192}) {
        add_row_cases<float, float>("", bytes, row_bytes, cases);
        add_row_cases<float, half>("_to_f16", bytes, row_bytes, cases);
        add_row_cases<half, float>("_to_f32", bytes, row_bytes, cases);
    }

    const auto rows_of = [&](index_t row_bytes) { return std::max<index_t>(bytes / row_bytes, 1); };
    const auto along_rows = [&](const std::string& name, index_t width, index_t taken) {
        const index_t rows = rows_of(4 * width + 12 * taken);
        add_both<false, 1, 1>(
            name, {rows, width}, 1, rows, taken, {width},
            [=](index_t row, index_t, auto index) { return row * width + index(0); }, cases);
    };
    along_rows("elements_last_axis", 1000, 1000);
    along_rows("elements_5_of_80", 80, 5);
    const index_t width = 300, rows = rows_of(16 * width);
    add_both<false, 1, 1>(
        "elements_first_axis", {rows, width}, 0, rows, width, {rows},
        [=](index_t, index_t column, auto index) { return index(0) * width + column; }, cases);

    const index_t planes = rows_of(24 * width);
    add_both<true, 1, 2>(
        "nd_pairs", {planes, width}, 0, planes, width, {planes, width},
        [=](index_t, index_t, auto index) { return index(0) * width + index(1); }, cases);
    const index_t depth = rows_of(48 * 20 * 30);
    add_both<true, 3, 3>(
        "nd_triples_of_3", {depth, 20, 30, 3}, 0, depth, 20 * 30, {depth, 20, 30},
        [=](index_t, index_t, auto index) { return (index(0) * 20 + index(1)) * 30 + index(2); },
        cases);
    const index_t batch = rows_of(50 * 512);
    add_both<true, 64, 2>(
        "nd_pairs_of_64", {batch, 50, 64}, 0, batch, 50, {batch, 50},
        [=](index_t, index_t, auto index) { return index(0) * 50 + index(1); }, cases);
    add_both<true, 64, 1>(
        "nd_batches_of_64", {batch, 50, 64}, 1, batch, 50, {50},
        [=](index_t row, index_t, auto index) { return row * 50 + index(0); }, cases);
    return cases;
}

}  // namespace bench
