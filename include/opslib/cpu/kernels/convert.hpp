// Converts chunk by chunk. It is safe in place, where each element of the destination lies on its
// own element of the source.
#pragma once

#include <opslib/cpu/convert/chunk_planner.hpp>
#include <opslib/cpu/convert/chunk_runner.hpp>
#include <opslib/cpu/convert/fused_planner.hpp>
#include <opslib/cpu/convert/nibble_tiles.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The loops that lead from chunk to chunk. They follow the source, but the destination's finest
// comes second at the latest.
OPSLIB_PLANNING inline loop_positions outer_loops(const table_nest& work, const chunking& cut) {
    loop_positions order;
    for (const std::size_t i : cut.src.order)
        if (cut.extents[i] < work.loops[i].extent) order.push_back(i);
    std::size_t finest = 0;
    for (std::size_t k = 1; k < order.size(); ++k)
        if (order[k] < order[finest]) finest = k;
    for (; finest > 1; --finest) std::swap(order[finest], order[finest - 1]);
    return order;
}

// Where each step along the source reaches new pages of the destination, a band has as many of them
// as the processor can remember the addresses of.
inline index_t band_of(const table_nest& work, const chunking& cut, const loop_positions& order) {
    constexpr index_t pages = 1024;
    if (order.size() < 2 || order[0] < order[1]) return 0;
    index_t runs = 1;
    for (std::size_t i = order[1] + 1; i < work.loops.size(); ++i) runs *= cut.extents[i];
    return pages / runs;
}

// Gives `plan` its outer loops and the shapes of its chunks.
OPSLIB_PLANNING inline void plan_chunks(const conversion_request& request, const chunking& cut,
                                        conversion_notes& plan, job_store& store) {
    const table_nest& work = request.work;
    const loop_positions order = outer_loops(work, cut);
    table_loop* const outer = store.keep<table_loop>(order.size());
    if (!outer) return;
    for (std::size_t k = 0; k < order.size(); ++k) {
        const table_loop& level = work.loops[order[k]];
        const index_t taken = cut.extents[order[k]];
        outer[k] = scaled(level, taken);
        outer[k].extent = divide_up(level.extent, taken);
        if (level.extent % taken != 0) plan.ragged[plan.ragged_count++] = k;
    }
    plan.outer = {outer, order.size()};
    plan.band = band_of(work, cut, order);

    const std::size_t count = std::size_t{1} << plan.ragged_count;
    chunk_shape* const shapes = store.keep<chunk_shape>(count);
    if (!shapes) return;
    for (std::size_t which = 0; which < count; ++which) {
        chunking part = cut;
        for (std::size_t k = 0; k < plan.ragged_count; ++k)
            if (const std::size_t i = order[plan.ragged[k]]; which >> k & 1)
                part.extents[i] = work.loops[i].extent % cut.extents[i];
        chunk_planner(request, plan.sequence, part, shapes[which], store).plan();
    }
    plan.shapes = shapes;
    plan.from_constant = work.first_step != 0;
    if (cut.buffers_input) plan.out_buffer = round_up(shapes[0].in_bytes, cache_line);
}

// One pass along rows that has nothing to pack or divide is as quick as a copy.
inline bool converts_once_for_copies(const table_nest& work, list_view<const bound_pass> sequence) {
    if (work.first_step != 0 || sequence.back().accumulates() || work.loops.empty()) return false;
    const table_loop& row = work.loops[0];
    if (work.padding != 0 && only_repeats(row)) return false;  // a chunk has all of a partial block
    const bound_pass& first = sequence.front();
    return sequence.size() > 1 || first.out_size < std::max<index_t>(first.in_size, 4) ||
           first.code->rule.kind == formula::quantize || row.src != first.in_size ||
           row.extent < 4 * max_round;
}

// Leaves part of a long loop, for threads to share.
OPSLIB_PLANNING inline void take_copies(table_nest& work, loop_list& copies) {
    constexpr index_t enough = 32;
    for (std::size_t i = 0; i < work.loops.size() && count_of(copies) < enough;) {
        table_loop& level = work.loops[i];
        if (!only_repeats(level)) {
            ++i;
            continue;
        }
        index_t taken = std::min(level.extent, 4 * enough);
        while (level.extent % taken != 0) --taken;
        if (taken < 8 || level.dst < 4096) taken = level.extent;
        copies.push_back({taken, 0, level.dst});
        level = scaled(level, taken);
        level.extent /= taken;
        if (level.extent == 1) erase(work.loops, i);
    }
}

// Runs the loops forwards in the source if passes can then read its rows, which leaves reversing
// to the narrower type. Gives where the nest then starts.
OPSLIB_PLANNING inline table_offsets read_forwards(const conversion_request& request,
                                                   list_view<const bound_pass> sequence,
                                                   table_nest& work) {
    const auto reverses = [](const loop& level) { return level.src < 0; };
    if (sequence.front().in_size <= sequence.back().out_size || work.padding != 0 ||
        !request.copies.empty() || std::none_of(work.loops.begin(), work.loops.end(), reverses) ||
        !chunking(request, sequence).buffers_input)
        return {};
    const table_nest given = work;
    table_offsets origin;
    for (table_loop& level : work.loops) {
        if (!reverses(level)) continue;
        origin.step(level, level.extent - 1);
        level = scaled(level, -1);
    }
    if (!chunking(request, sequence).buffers_input) return origin;
    work = given;
    return {};
}

// Takes out the request's `nibble_loop`, if it can have one.
OPSLIB_PLANNING inline bool take_nibble_loop(table_nest& work, list_view<const bound_pass> sequence,
                                             table_loop& taken) {
    const bound_pass &first = sequence.front(), &last = sequence.back();
    if (work.loops.empty() || !(first.unpacks() || last.packs())) return false;
    taken = work.loops[0];
    if (first.unpacks() && taken.table[first.nibble_table] != 1) return false;
    if (taken.src != (first.unpacks() ? 0 : first.in_size) ||
        taken.dst != (last.packs() ? 0 : last.out_size))
        return false;
    erase(work.loops, 0);
    return true;
}

OPSLIB_PLANNING inline void prepare_conversion(job& task) {
    const auto [given, kept, movers, passes, converters] = task.notes<detail::request>();
    const table_nest& work = *given->with_tables;
    job_store& store = *kept;
    conversion_request request{given->origin, work, movers->kernels, task.level, task.reused};
    const list_view<const bound_pass> sequence = sequence_planner(passes, request, store).plan();
    if (sequence.empty()) return;
    // The call's level goes by what it writes, and a narrowing one reads more.
    index_t bytes = work.count() / 2;
    if (!multiply(bytes, sequence.front().in_size + sequence.back().out_size)) bytes = max_index;
    request.level = std::max(request.level, residence_of(bytes));
    task.level = request.level;
    const bool scales = takes_scales(request.call, work.first_step);
    const bool is_plain = !scales && !has_nibbles(request.call);
    if (is_plain && sequence.size() == 1 && fused_planner(request, sequence[0], task, store).take())
        return;
    if (sequence.size() == 1 && nibble_tiles::take(request, sequence[0], task, store)) return;
    table_nest distinct = work;
    loop_list copies;
    if (is_plain && converts_once_for_copies(work, sequence)) take_copies(distinct, copies);
    conversion_request chunked{request.call,  distinct,    request.movers,
                               request.level, task.reused, copies};
    table_loop nibble_loop;
    if (take_nibble_loop(distinct, sequence, nibble_loop)) chunked.nibble_loop = &nibble_loop;
    auto& plan = task.start_notes<conversion_notes>();
    plan.sequence = sequence;
    if (!has_nibbles(request.call)) plan.origin = read_forwards(chunked, sequence, distinct);
    plan_chunks(chunked, chunking(chunked, sequence), plan, store);
    if (scales)
        task.run_jointly = &chunk_runner::run_with_scales;
    else
        task.run = &chunk_runner::run;
    for (const loop& level : plan.outer) task.units *= level.extent;
}

struct convert_kernel {
    static constexpr std::string_view name = "convert";
    static constexpr cost planning = 0;

    static cost rate(const job&) { return 0; }
    static void prepare(job& task) { prepare_conversion(task); }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
