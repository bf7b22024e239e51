// Tasks that differ only in their operands and offsets share one job. The parts of a concat or a
// split are mostly alike, and each is then quick to plan and small to keep.
#pragma once

#include <opslib/core/packing.hpp>
#include <opslib/cpu/kernel.hpp>
#include <opslib/lower/task.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class recent_jobs {
public:
    struct entry {
        packed_bytes key;
        const job* made = nullptr;
        // Of the task that it was made for.
        index_t src_offset = 0;
        index_t dst_offset = 0;
        index_t table_offset[max_tables] = {};
    };

    // Gives the entry of a like task, or else one without a job, for the caller to complete.
    OPSLIB_PLANNING entry& find(const auto& given, residence level) {
        key_.truncate(0);
        packer put{key_};
        const auto& work = given.work;
        put(level, work.element, work.run, work.padding, work.writes_zeros, work.loops);
        if (const auto* const full = given.with_tables) {
            put(full->loops, full->first_step, given.origin.pairs.get());
            for (const auto& each : given.origin.steps) put(each.rule, each.axis, each.pairs);
        }
        for (entry& known : entries_)
            if (known.made && !key_.failed() && !known.key.failed() &&
                std::equal(key_.begin(), key_.end(), known.key.begin(), known.key.end()))
                return known;
        entry& oldest = entries_[added_++ % std::size(entries_)];
        swap_values(oldest.key, key_);
        oldest.made = nullptr;
        oldest.src_offset = work.src_offset;
        oldest.dst_offset = work.dst_offset;
        for (std::size_t k = 0; given.with_tables && k < max_tables; ++k)
            oldest.table_offset[k] = given.with_tables->table_offset[k];
        return oldest;
    }

private:
    entry entries_[16];
    packed_bytes key_;
    std::size_t added_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
