// The kernels of a gather. The loop over the indices goes into a nest of the first slice where the
// destination's strides put it. What is inside that loop is an element or a row, which is picked,
// or else a nest for the moving kernels.
#pragma once

#include <opslib/cpu/gather/pick_runner.hpp>
#include <opslib/cpu/job_store.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The loops of a job that lie inside the loop over the indices.
struct inside_indices {
    static constexpr index_t longest_pick = 64 << 10;  // longer rows are cut up among threads
    static constexpr index_t least_count = 64;         // that pays for calling a moving kernel

    std::size_t loops = 0;
    index_t count = 1;
    bool picked;

    OPSLIB_PLANNING explicit inside_indices(const job& task) {
        const nest& work = task.work;
        index_t pitch = max_index;
        for (const loop& level : index_nest(task.notes<request>().given->origin).loops)
            pitch = std::min(pitch, magnitude(level.dst));
        for (; loops < work.loops.size() && work.loops[loops].dst < pitch; ++loops)
            count *= work.loops[loops].extent;
        picked = count < least_count && work.element <= longest_pick;
    }
};

// Leaves the job its first `inner` loops. Null if there is no memory.
OPSLIB_PLANNING inline pick_notes* start_picking(job& task, std::size_t inner) {
    const request asked = task.notes<request>();
    const pipeline* const whole = asked.store->keep(asked.given->origin);
    if (!whole) return nullptr;
    const index_reader reader(*whole);
    loop_list& loops = task.work.loops;
    if (inner == loops.size()) loops.push_back({1, 0, 0});
    pick_notes& notes = task.start_notes<pick_notes>();
    notes.reader = asked.store->keep_copy(&reader, 1).data();
    notes.slices = whole->indices.count;
    notes.extent = picked_extent(*whole);
    notes.outer = asked.store->keep_copy(loops.data() + inner, loops.size() - inner);
    notes.rows = count_of(notes.outer);
    resize(loops, inner);
    task.run_jointly = &pick_runner::run;
    return asked.store->failed() ? nullptr : &notes;
}

template <class V, bool Rows>
struct pick_kernel {
    static constexpr cost planning = 0;

    OPSLIB_PLANNING static cost rate(const job& task) {
        return inside_indices(task).picked && Rows == (task.work.element >= cache_line) ? 0
                                                                                        : cannot;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        constexpr index_t band_bytes = 256 << 10;  // of the source, kept for later indices
        const pipeline& whole = task.notes<request>().given->origin;
        const index_t inner_count = inside_indices(task).count;
        pick_notes* const notes = start_picking(task, 0);
        if (!notes) return;
        const index_t size = task.work.element;
        const index_t reach = notes->extent * size;
        const index_t most = std::max<index_t>(band_bytes / reach, 1);
        notes->band = round_up(divide_up(notes->rows, divide_up(notes->rows, most)), inner_count);
        task.units = divide_up(notes->rows, notes->band) * notes->slices;

        const bool adjacent = notes->reader->is_regular() && notes->reader->pitch() == size;
        const bool contiguous = whole.src.axes[whole.axis].stride * whole.element_size == size;
        if (contiguous) notes->pace = std::min(divide_up(reach, notes->slices), cache_line / 8);
        if constexpr (!Rows)
            if (adjacent) choose_for_neighbours(size, contiguous ? whole.index_size : 0, *notes);
        notes->all_targets = !notes->pick;
        if (!notes->pick)
            notes->pick = any_pick(size, task.policy.streams_runs && (adjacent || size >= 4096));
    }

private:
    // `index_size` is 0 if the source is not contiguous.
    static void choose_for_neighbours(index_t size, index_t index_size, pick_notes& notes) {
        constexpr index_t least_band = 4;  // that pays for a table
        if (index_size != 0 && notes.reader->is_plain() && notes.band < least_band)
            notes.pick = for_size<pick_function, 1, 1, 2, 4, 8>(size, [&](auto bytes) {
                return index_size == 4 ? &pick_directly<bytes, std::int32_t>
                                       : &pick_directly<bytes, std::int64_t>;
            });
        notes.reads_indices = notes.pick != nullptr;
        if (!notes.pick && residence_of(notes.extent * size) != residence::memory)
            notes.pick = for_size<pick_function, 1, 1, 2, 4, 8>(
                size, [](auto bytes) { return &pick_adjacent<bytes>; });
    }

    static pick_function* any_pick(index_t size, bool streaming) {
        return for_mover<pick_function, V, 1>(size, [&]<class Mover>(Mover) {
            if constexpr (Mover::most >= cache_line)
                return streaming ? &pick_rows<V, true> : &pick_rows<V, false>;
            else
                return &pick_scattered<Mover>;
        });
    }
};

template <class V>
struct pick_elements_kernel : pick_kernel<V, false> {
    static constexpr std::string_view name = "pick_elements";
};

template <class V>
struct pick_rows_kernel : pick_kernel<V, true> {
    static constexpr std::string_view name = "pick_rows";
};

// Its job goes by the name of the moving kernel, which does the work.
struct pick_nests_kernel {
    static constexpr std::string_view name = "pick_nests";
    static constexpr cost planning = 0;

    static cost rate(const job& task) { return inside_indices(task).picked ? cannot : 0; }

    OPSLIB_PLANNING static void prepare(job& task) {
        const request asked = task.notes<request>();
        pick_notes* const notes = start_picking(task, inside_indices(task).loops);
        if (!notes) return;
        // Each call of a kernel that streams ends in a fence.
        if (task.work.bytes() <= inside_indices::longest_pick) task.level = residence::core;
        for_each_job(task.work, task.level, *asked.movers, [&](const job& inner) {
            notes->inner = asked.store->keep(inner);
            task.work = inner.work;
            task.kernel_name = inner.kernel_name;
            task.read_run = inner.read_run;
            task.write_run = inner.write_run;
            task.units = notes->rows * notes->slices * inner.units;
        });
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
