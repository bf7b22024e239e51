// Running one nest of a gather for every index.
#pragma once

#include <opslib/cpu/gather/index_reader.hpp>
#include <opslib/cpu/gather/picks.hpp>
#include <opslib/cpu/kernel.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct pick_notes {
    const index_reader* reader;
    index_t slices;
    index_t extent;                 // of the source's axis
    list_view<const loop> outer;    // around the indices; their positions are called rows
    const job* inner = nullptr;     // inside the loop over the indices
    pick_function* pick = nullptr;  // in place of `inner`
    bool all_targets = true;        // whether it reads more than the first destination offset
    bool reads_indices = false;     // itself, and so needs no table
    index_t pace = 0;
    index_t rows = 1;
    index_t band = 1;  // how many rows share one reading of the indices
};

class pick_runner {
public:
    // A unit is one of the inner job's, for one index, in one band.
    static void run(const job& whole, const std::byte* const* sources,
                    std::byte* const* destinations, index_t first, index_t last) {
        const auto& task = whole.notes<pick_notes>();
        const index_reader& reader = *task.reader;
        const std::byte* const src = sources[0] + whole.work.src_offset;
        const std::byte* const indices = sources[1];
        std::byte* const dst = destinations[0] + whole.work.dst_offset;
        const index_t slices = task.slices;
        const index_t per_slice = task.inner ? task.inner->units : 1;

        index_t from[table_size + pick_lookahead];
        index_t to[table_size];
        index_t in_table = -1;  // the first of its slices
        index_t count = 0;
        for (index_t next = first / per_slice, end = divide_up(last, per_slice); next < end;
             next += count) {
            const index_t slice = next % slices;
            const index_t wanted = std::min(std::min(table_size, slices - slice), end - next);
            if (task.reads_indices) {
                count = wanted;
                to[0] = slice * reader.pitch();
            } else if (slice != in_table || wanted != count) {
                in_table = slice;
                count = wanted;
                reader.read(indices, slice, count, from, to, task.all_targets);
                for (index_t i = 0; i < pick_lookahead; ++i)
                    from[count + i] =
                        from[i] + (task.band > 1 && i < count ? task.outer[0].src : 0);
            }
            const index_t row = next / slices * task.band;
            if (task.pick) {
                pick_band(task, row,
                          {src,
                           dst,
                           from,
                           to,
                           count,
                           whole.work.element,
                           {},
                           slice,
                           task.pace,
                           indices,
                           task.extent});
                continue;
            }
            const odometer at(task.outer, row);
            for (index_t i = 0; i < count; ++i) {
                const index_t before = (next + i) * per_slice;
                task.inner->run(*task.inner, src + at.src + from[i], dst + at.dst + to[i],
                                std::max<index_t>(first - before, 0),
                                std::min(last - before, per_slice));
            }
        }
    }

private:
    static constexpr index_t table_size = 1024;

    static void pick_band(const pick_notes& task, index_t row, const picks& whole) {
        const loop inner = task.outer[0];
        odometer outer(task.outer.from(1), row / inner.extent);
        index_t left = std::min(task.band, task.rows - row);
        for (index_t start = row % inner.extent; left > 0; start = 0, outer.advance()) {
            picks part = whole;
            part.src += outer.src + start * inner.src;
            part.dst += outer.dst + start * inner.dst;
            part.repeats = {std::min(left, inner.extent - start), inner.src, inner.dst};
            task.pick(part);
            left -= part.repeats.extent;
        }
    }
};

// Refuses the first index that is out of range. `first` is the call's first job, or null.
inline status check_indices(const pipeline& call, const std::byte* indices, const job* first) {
    const bool picks = first && first->run_jointly == &pick_runner::run;
    if (picks && first->notes<pick_notes>().reader->all_in_range(indices)) return {};
    return check_each_index(call, indices);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
