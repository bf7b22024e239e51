// Running one nest onto its own source, in little scratch memory. See docs/in-place.md.
#pragma once

#include <opslib/cpu/moves.hpp>
#include <opslib/host/in_place/permutation.hpp>
#include <opslib/host/in_place/squares.hpp>
#include <opslib/lower/tasks.hpp>

namespace opslib::detail::inline OPSLIB_ISA::in_place {

class passes {
public:
    // `bytes` is what the call writes.
    passes(const host_kernels& kernels, index_t bytes)
        : kernels_(kernels), tools_(kernels, bytes) {}

    // These are false if the call must take the detour. `distance` is from its source to its
    // destination.
    OPSLIB_PLANNING bool plan(const transfer& call, index_t distance) {
        table_nest only;
        std::size_t nests = 0;
        const bool is_one = lower(call, [&](const nest& work) {
            only = with_tables(work);
            return ++nests == 1 && only_moves(work);
        });
        return is_one && plan(only, only.element, nullptr, distance);
    }

    // A template, so that a file with only direct calls compiles none of it.
    template <class Pipeline>
    OPSLIB_PLANNING bool plan(const Pipeline& call, lowering* others, index_t distance,
                              job_store& store) {
        if (call.accumulates() || has_nibbles(call)) return false;
        table_nest only;
        std::size_t tasks = 0;
        action kind = action::per_element;
        for_each_task(call, others, {1, true}, [&](const task& next) {
            const bool is_usable = ++tasks == 1 && next.work.padding == 0 && next.constant.empty();
            kind = is_usable ? next.kind : action::per_element;
            only = next.with_tables ? *next.with_tables : with_tables(next.work);
        });
        if (kind == action::move) return plan(only, only.element, nullptr, distance);
        const auto prepare = [&](const table_nest& work, residence level) {
            const job* const made = prepare_conversion(call, work, level, store);
            if (store.failed()) tools_.memory.fail();
            return made;
        };
        const converter convert = prepare;
        return kind == action::convert && plan(only, call.element_size, &convert, distance);
    }

    // Whether memory ran out in planning.
    bool failed() const { return tools_.memory.failed(); }

    index_t scratch_bytes() const {
        const index_t most = std::max(
            {sweep_.scratch_bytes(), squares_.scratch_bytes(), permutation_.scratch_bytes()});
        return most == 0 ? 0 : most + cache_line;
    }

    OPSLIB_PLANNING void run(std::byte* dst, std::byte* scratch) const {
        const pass_memory on{dst, scratch + bytes_to_boundary(scratch, cache_line),
                             kernels_.threads};
        sweep_.run(on);
        squares_.run(on);
        permutation_.run(on);
    }

private:
    static bool fills_destination(const nest& work) {
        index_t stride = work.element;
        for (const loop& level : work.loops) {
            if (level.dst != stride) return false;
            stride *= level.extent;
        }
        return true;
    }

    // Where one sweep cannot do it all, one brings the elements into the destination's bytes in the
    // order that they have, and they are permuted there.
    OPSLIB_PLANNING bool plan(table_nest& work, index_t read_size, const converter* convert,
                              index_t distance) {
        const in_place_limits& limits = tools_.limits;
        const index_t bytes = work.bytes();
        const index_t most_bytes = bytes / 20 + limits.for_permutation;
        work.src_offset -= distance;
        const sweep::request in_order{read_size, convert, 0, limits.for_sweep};
        if (sweep_.plan(tools_, work, in_order) ||
            sweep_.plan(tools_, work, {read_size, convert, 2 * limits.piece, most_bytes}))
            return true;
        if (bytes <= limits.copied_if_permuted) return false;
        nest rest = plain_nest(work);
        if (!convert && squares_.plan(tools_, rest, most_bytes)) return true;
        if (!fills_destination(rest)) return false;

        sort_by_source(work);
        rest = stop_halfway(work, rest.dst_offset);
        simplify(rest);
        if (!sweep_.plan(tools_, work, in_order)) return false;
        if (!rest.loops.empty() && !squares_.plan(tools_, rest, most_bytes))
            permutation_.plan(tools_, rest, most_bytes);
        return true;
    }

    OPSLIB_PLANNING const job* prepare_conversion(const pipeline& call, table_nest work,
                                                  residence level, job_store& store) const {
        drop_single_steps(work);
        simplify_loops(work);
        const nest plain = plain_nest(work);
        const task given{action::convert, call, plain, &work};
        const kernel_choice movers = kernels_.movers(true);
        const kernel_list converters = kernels_[family::converting];
        job made;
        start_job(level, movers, plain, made);
        made.start_notes<request>() = {&given, &store, &movers, kernels_.passes, converters};
        prepare_job(converters.empty() ? kernels_[family::reference].back() : converters[0], made);
        return store.keep(made);
    }

    const host_kernels& kernels_;
    pass_planning tools_;
    sweep sweep_;
    squares squares_;
    permutation permutation_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
