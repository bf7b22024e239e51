// What the passes of a call in place are planned with. All their nests count both offsets from one
// address, that of the destination.
#pragma once

#include <opslib/host/in_place/limits.hpp>
#include <opslib/host/kernels.hpp>
#include <opslib/lower/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA::in_place {

// The bytes that some loops reach on one side, from their first element.
struct reach {
    index_t lowest = 0;
    index_t end;

    void add(index_t extent, index_t stride) {
        (stride < 0 ? lowest : end) += stride * (extent - 1);
    }
};

OPSLIB_PLANNING inline table_nest with_tables(const nest& plain) {
    table_nest work;
    work.element = plain.element;
    work.src_offset = plain.src_offset;
    work.dst_offset = plain.dst_offset;
    for (const loop& level : plain.loops) work.loops.push_back({level, {}});
    return work;
}

// Kernels take no loop of extent 1.
template <class Nest>
void drop_single_steps(Nest& work) {
    for (std::size_t i = work.loops.size(); i-- > 0;)
        if (work.loops[i].extent == 1) erase(work.loops, i);
}

// Makes the loops go through the source by rising address.
OPSLIB_PLANNING inline void sort_by_source(table_nest& work) {
    for (table_loop& level : work.loops)
        if (level.src < 0) flip(work, level);
    sort_loops(work.loops.begin(), work.loops.end(), [](const loop& level) { return level.src; });
}

// Gives a nest a dense destination that starts at `start` and has the order of its loops, and gives
// the nest that moves on from there.
OPSLIB_PLANNING inline nest stop_halfway(table_nest& work, index_t start) {
    nest onwards = plain_nest(work);
    work.dst_offset = onwards.src_offset = start;
    index_t stride = work.element;
    for (std::size_t i = 0; i < work.loops.size(); ++i) {
        work.loops[i].dst = onwards.loops[i].src = stride;
        stride *= work.loops[i].extent;
    }
    return onwards;
}

// One of the two passes around the cycles of a permutation.
enum class pass_end { none, first, last };

// Prepares a job that converts, or gives null if memory ran out.
using converter = callback<const job*(const table_nest&, residence)>;

// One for each piece at most.
OPSLIB_PLANNING inline index_t workers_for(const workers& threads, index_t bytes) {
    return shares_for(threads, bytes, current_limits->piece);
}

class pass_planning {
public:
    // `bytes` is what the call writes.
    pass_planning(const host_kernels& kernels, index_t bytes)
        : limits(*current_limits),
          level(residence_of(bytes)),
          threads(workers_for(kernels.threads, bytes)),
          kernels_(kernels) {}

    const in_place_limits& limits;
    const residence level;  // of the tensor
    const index_t threads;
    arena memory;

    index_t granule() const { return kernels_.granule; }

    // Null if memory ran out.
    OPSLIB_PLANNING const job* prepare_move(const nest& work, residence where,
                                            bool may_stream = true) {
        job made;
        if (const kernel* const chosen = start_move(work, where, may_stream, made))
            prepare_job(*chosen, made);
        else
            made.run = &move_singly;
        std::byte* const room = memory.allocate(made.kept_size(), sizeof(job));
        return room ? made.keep_at(room) : nullptr;
    }

    // Cycles for each byte of a dense nest, if it were in the cache.
    OPSLIB_PLANNING cost rate_move(const nest& work) const {
        job trial;
        const kernel* const chosen = start_move(work, residence::core, false, trial);
        return chosen && !trial.work.loops.empty() ? chosen->rate(trial) / as_cost(work.bytes())
                                                   : 0;
    }

private:
    OPSLIB_PLANNING const kernel* start_move(const nest& work, residence where, bool may_stream,
                                             job& made) const {
        const kernel_choice movers = kernels_.movers(true);
        start_job(where, movers, work, made);
        drop_single_steps(made.work);
        simplify(made.work);
        made.policy.streams_runs &= may_stream;
        made.policy.streams_lines &= may_stream;
        return best_kernel(movers, made);
    }

    // For the reference, which has no kernels.
    OPSLIB_PLANNING static void move_singly(const job& task, const std::byte* src, std::byte* dst,
                                            index_t, index_t) {
        odometer at(task.work.loops);
        do std::memcpy(dst + at.dst, src + at.src, as_size(task.work.element));
        while (at.advance());
    }

    const host_kernels& kernels_;
};

// What a pass runs on.
struct pass_memory {
    std::byte* tensor;
    std::byte* scratch;  // on a cache line
    const workers& threads;

    // Runs a job that writes so many bytes, on as many threads as that is worth.
    OPSLIB_PLANNING void share(const job& task, index_t bytes, const std::byte* src,
                               std::byte* dst) const {
        const index_t shares = workers_for(threads, bytes);
        on_workers(shares, [&](index_t own) { run_share(task, src, dst, own, shares); });
    }

    // Calls `body(i)` for each of `count` workers, at once.
    OPSLIB_PLANNING void on_workers(index_t count, callback<void(index_t)> body) const {
        if (count == 1) return body(0);
        run_each(threads, as_size(count), [&](std::size_t i) { body(as_index(i)); });
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
