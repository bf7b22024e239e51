// Running the chunks of a conversion. While one is converted, the next is prefetched.
#pragma once

#include <opslib/cpu/convert/line_queue.hpp>
#include <opslib/cpu/convert/strip_runner.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class chunk_runner {
public:
    // A unit is a chunk.
    static void run(const job& task, const std::byte* src, std::byte* dst, index_t first,
                    index_t last) {
        run_between(task, src, nullptr, dst, first, last);
    }

    static void run_with_scales(const job& task, const std::byte* const* sources,
                                std::byte* const* dst, index_t first, index_t last) {
        run_between(task, sources[0] + task.work.src_offset, sources + 1,
                    *dst + task.work.dst_offset, first, last);
    }

private:
    chunk_runner(const conversion_notes& plan, const std::byte* src, const std::byte* const* scales,
                 std::byte* dst)
        : plan_(plan), src_(src), dst_(dst), strips_(plan.sequence, ahead_, scales) {}

    OPSLIB_NOINLINE static void run_between(const job& task, const std::byte* src,
                                            const std::byte* const* scales, std::byte* dst,
                                            index_t first, index_t last) {
        chunk_runner(task.notes<conversion_notes>(), src, scales, dst).run(first, last);
        if (task.level == residence::memory) finish_streaming();
    }

    void run(index_t first, index_t last) {
        if (plan_.from_constant)
            repeat_element(buffer_, plan_.shapes[0].in_bytes, src_, plan_.sequence.front().in_size);
        table_odometer next(plan_.outer, position_of(first), plan_.origin);
        while (first++ < last) {
            const table_offsets at = next;
            const chunk_shape& chunk = shape_at(next);
            next.seek(position_of(first));
            const chunk_shape& coming = shape_at(next);
            ahead_ = {coming.lines.data(),
                      coming.lines.data() + coming.lines.size(),
                      {address_of(src_, next.src), address_of(dst_, next.dst)},
                      coming.pace,
                      0};
            convert(chunk, at);
            while (ahead_.next != ahead_.end) prefetch_group(ahead_);
        }
    }

    // Of a unit, in the outer loops.
    index_t position_of(index_t unit) const {
        if (plan_.band == 0) return unit;
        const index_t across = plan_.outer[0].extent;
        const index_t down = plan_.outer[1].extent;
        const index_t within = unit % (across * down);
        const index_t start = round_down(within / down, plan_.band);
        const index_t width = std::min(plan_.band, across - start);
        const index_t in_band = within - start * down;
        return unit - within + in_band / width * across + start + in_band % width;
    }

    const chunk_shape& shape_at(const table_odometer& position) const {
        std::size_t which = 0;
        for (std::size_t i = 0; i < plan_.ragged_count; ++i)
            if (position.is_last(plan_.ragged[i])) which |= std::size_t{1} << i;
        return plan_.shapes[which];
    }

    static void move(const job* task, const std::byte* src, std::byte* dst) {
        if (task)
            task->run(*task, src + task->work.src_offset, dst + task->work.dst_offset, 0,
                      task->units);
    }

    void convert(const chunk_shape& chunk, table_offsets at) {
        const std::byte* const src = src_ + std::exchange(at.src, 0);
        std::byte* const dst = dst_ + std::exchange(at.dst, 0);
        std::byte* const out_buffer = buffer_ + plan_.out_buffer;
        move(chunk.fetch, src, buffer_);
        move(chunk.recall, dst, out_buffer);
        // In place, the destination's lines are in the cache already.
        strips_.convert(chunk, chunk.fetch || plan_.from_constant ? buffer_ : src,
                        chunk.deliver ? out_buffer : dst, at, chunk.streams && src != dst);
        move(chunk.zeros, out_buffer, dst);
        move(chunk.deliver, out_buffer, dst);
    }

    const conversion_notes& plan_;
    const std::byte* src_;
    std::byte* dst_;
    line_queue ahead_{};
    strip_runner strips_;
    alignas(cache_line) std::byte buffer_[chunk_buffer_bytes];
};

}  // namespace opslib::detail::inline OPSLIB_ISA
