// From the units of a gather or a scatter to tables of slices.
#pragma once

#include <opslib/cpu/picks/notes.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class pick_runner {
public:
    // Its tables, on the stack, have room for so many slices.
    template <index_t Slices>
    static void run(const job& task, const std::byte* const* sources,
                    std::byte* const* destinations, index_t first, index_t last) {
        index_t chosen[Slices + pick_lookahead], other[Slices + pick_lookahead];
        std::int16_t kept[Slices];
        pick_runner(task.notes<pick_notes>(), sources, *destinations, {chosen, other, kept, Slices})
            .run_units(first, last);
    }

private:
    struct tables {
        index_t* chosen;
        index_t* other;
        std::int16_t* kept;
        index_t slices;
    };

    pick_runner(const pick_notes& plan, const std::byte* const* sources, std::byte* dst,
                const tables& room)
        : plan_(plan),
          src_(sources[0] + plan.origin.src),
          dst_(dst + plan.origin.dst),
          indices_(sources[1] + plan.origin.table[index_table] * plan.reader.index_size()),
          chosen_(room.chosen),
          other_(room.other),
          kept_(room.kept),
          capacity_(room.slices) {}

    OPSLIB_NOINLINE void run_units(index_t first, index_t last) {
        while (first < last) {
            const index_t group = first / plan_.parts, part = first % plan_.parts;
            const index_t groups =
                part == 0 ? std::max<index_t>((last - first) / plan_.parts, 1) : 1;
            const part_range some{part, std::min(plan_.parts, part + last - first)};
            run_steps(group * plan_.group, (group + groups) * plan_.group, some);
            first += groups * (some.last - some.first);
        }
        if (plan_.streams) finish_streaming();
    }

    void run_steps(index_t next, index_t end, part_range some) {
        if (plan_.move_directly) return run_directly(next, end);
        const bool drops = plan_.parts_by_place && some.last - some.first != plan_.parts;
        const bool scatters = plan_.scatters();
        slice_table table{{src_,
                           dst_,
                           scatters ? other_ : chosen_,
                           scatters ? chosen_ : other_,
                           0,
                           plan_.size,
                           {1, 0, 0},
                           -1,
                           plan_.pace,
                           plan_.ahead},
                          other_,
                          drops ? kept_ : nullptr,
                          0,
                          some};
        if (plan_.parts_by_place && plan_.inner) table.units = {0, plan_.inner->units};
        const index_t run = plan_.reader.walk()[0].extent;
        while (next < end) {
            index_t first = next % plan_.slices;
            index_t count = std::min(std::min(capacity_, plan_.slices - first), end - next);
            if (plan_.batch != 0) {
                const index_t batches = divide_up(run, plan_.batch);
                first = next / batches * run + next % batches * plan_.batch;
                count = std::min(plan_.batch, run - first % run);
            }
            table.row = next / plan_.slices * plan_.band;
            next += plan_.batch != 0 ? 1 : count;
            if (drops || first != table.first || count != table.count) {
                table.first = first;
                table.count = count;
                fill(table, drops ? &some : nullptr);
            }
            plan_.take(plan_, table);
        }
    }

    // The entries past the end are the next slices, and then those of the next row.
    void fill(slice_table& table, const part_range* only) {
        const bool all_others = !plan_.moves_adjacent;
        index_t known =
            only ? table.count : std::min(table.count + pick_lookahead, plan_.slices - table.first);
        plan_.reader.read(indices_, table.first, known, chosen_, other_, all_others);
        if (only) known = table.count = keep_own(table.count, *only);
        if (!all_others || known == 0) return;
        const loop rows = plan_.band > 1 ? plan_.outer[0] : loop{1, 0, 0};
        for (index_t i = known; i < table.count + pick_lookahead; ++i) {
            const bool is_next = i - known < known;
            chosen_[i] = chosen_[i - known] + (is_next ? chosen_side(plan_.scatters(), rows) : 0);
            other_[i] = other_[i - known] + (is_next ? other_side(plan_.scatters(), rows) : 0);
        }
    }

    // Equal indices give one place, and so one part. Neighbours stay together, for the caches.
    index_t keep_own(index_t count, part_range own) {
        constexpr int stretch_bits = 14;
        constexpr std::uint64_t scrambler = 0x9E3779B97F4A7C15;
        index_t kept = 0;
        for (index_t i = 0; i < count; ++i) {
            const std::uint64_t hash =
                static_cast<std::uint64_t>(chosen_[i] >> stretch_bits) * scrambler >> 32;
            const auto part = static_cast<index_t>(hash * as_size(plan_.parts) >> 32);
            chosen_[kept] = chosen_[i];
            other_[kept] = other_[i];
            kept_[kept] = static_cast<std::int16_t>(i);
            kept += static_cast<index_t>(as_size(part - own.first) < as_size(own.last - own.first));
        }
        return kept;
    }

    void run_directly(index_t next, index_t end) const {
        const index_t index_size = plan_.reader.index_size();
        for_each_block(plan_.reader.walk(), next, end - next, [&](const walk_block& block) {
            plan_.move_directly({src_ + block.at.src, dst_ + block.at.dst,
                                 indices_ + block.at.table[index_table] * index_size,
                                 block.run.extent, plan_.size, block.runs,
                                 block.runs.table[index_table] * index_size, plan_.reader.members(),
                                 chosen_side(plan_.scatters(), block.run), block.start, plan_.pace,
                                 plan_.short_row, plan_.is_far});
        });
    }

    const pick_notes& plan_;
    const std::byte* src_;
    std::byte* dst_;
    const std::byte* indices_;
    index_t* const chosen_;
    index_t* const other_;
    std::int16_t* const kept_;
    const index_t capacity_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
