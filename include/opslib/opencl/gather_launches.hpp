// The launches of a gather, and enqueueing them on a destination that meets neither input.
#pragma once

#include <opslib/opencl/mover.hpp>
#include <opslib/opencl/strand_pieces.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Members throw what OpenCL reports. The destination must not be empty.
class gather_launches {
public:
    gather_launches(const gather_call& call, mover tools, shared_functions kernels)
        : call_(call), tools_(std::move(tools)), kernels_(std::move(kernels)) {
        tools_.choice.limits = kernels_->within(tools_.choice.limits);
        if (tools_.by_reference || !is_strided()) {
            const gather_record record(call);
            table_ = tools_.upload(std::as_bytes(std::span(&record, 1)));
        } else {
            find_loops();
        }
    }

    gather_launches for_call(const gather_call& other) const { return {other, tools_, kernels_}; }

    // Calls `emit(const launch&)` for the tuned kernels' launches.
    void for_each_launch(alignments base, callback<void(const launch&)> emit) const {
        if (table_.get()) return;
        index_t bits = base.src | base.dst | row_ | format().stride;
        for (const loop& level : rows_.loops) bits |= level.src | level.dst;
        const index_t word = alignment_of(bits | rows_.src_offset | rows_.dst_offset);
        table_nest words = rows_;
        words.loops.clear();
        if (row_ > word) words.loops.push_back({{row_ / word, word, word}, {}});
        for (const table_loop& level : rows_.loops) words.loops.push_back(level);

        cut_to_fit(words, word, word, tools_.choice.limits, [&](const table_nest& part) {
            piece work;
            work.gathers = true;
            work.element = word;
            work.src_offset = part.src_offset;
            work.dst_offset = part.dst_offset;
            work.table_offset = static_cast<std::uint32_t>(part.table_offset[0]);
            for (const table_loop& level : part.loops) {
                work.tables[work.loops.size()] = static_cast<std::uint32_t>(level.table[0]);
                work.loops.push_back(level);
            }
            if (work.loops.empty()) work.loops.push_back({1, word, word});
            emit(launch_of(work, tools_.choice));
        });
    }

    void enqueue(sequence& order, const operand& src, const operand& indices,
                 const operand& dst) const {
        const device_limits& limits = tools_.choice.limits;
        if (!call_.dst.blocks.empty())
            tools_.clear_padding(order, call_.dst, call_.element_size, dst);
        if (table_.get())
            (*kernels_)[0].enqueue_items(order, limits, call_.dst.count, src, dst, indices.memory,
                                         indices.offset, format(), table_.get());
        for_each_launch({src.alignment, dst.alignment}, [&](const launch& task) {
            const index_t first = static_cast<std::int32_t>(task.work.table_offset);
            (*kernels_)[gather_function(task)].enqueue(
                order, limits, task, src, dst, indices.memory,
                indices.offset + first * call_.index_size, format());
        });
    }

private:
    bool is_strided() const {
        return call_.src.count != 0 && call_.src.blocks.empty() && call_.dst.blocks.empty() &&
               call_.indices.blocks.empty() &&
               call_.indices.end - call_.indices.lowest < tools_.choice.limits.span;
    }

    index_format format() const {
        const index_t stride = call_.src.count == 0 ? 0 : stride_along(call_.src, call_.axis);
        return {call_.index_size, call_.signed_indices, call_.extent(),
                stride * call_.element_size};
    }

    static index_t stride_along(const geometry& tensor, std::size_t axis) {
        return axis == no_axis || tensor.axes[axis].extent == 1 ? 0 : tensor.axes[axis].stride;
    }

    // One loop for each axis of the destination, simplified as a nest's are.
    void find_loops() {
        const index_t size = call_.element_size;
        table_nest all;
        for (std::size_t axis = 0; axis < call_.dst.axes.size(); ++axis) {
            const index_t last = call_.dst.axes[axis].extent - 1;
            if (last == 0) continue;
            table_loop level{
                {last + 1, stride_along(call_.src, gather_record::source_axis(call_, axis)) * size,
                 stride_along(call_.dst, axis) * size},
                {stride_along(call_.indices, gather_record::index_axis(call_, axis))}};
            if (level.dst < 0) {
                rows_.src_offset += last * level.src;
                rows_.dst_offset += last * level.dst;
                rows_.table_offset[0] += last * level.table[0];
                level = {{level.extent, -level.src, -level.dst}, {-level.table[0]}};
            }
            all.loops.push_back(level);
        }
        sort_loops(all.loops.begin(), all.loops.end(), [](const loop& level) { return level.dst; });

        row_ = size;
        for (const table_loop& level : all.loops) {
            const table_loop inner =
                rows_.loops.empty() ? table_loop{{row_, 1, 1}, {}} : rows_.loops.back();
            if (level.src != inner.src * inner.extent || level.dst != inner.dst * inner.extent ||
                level.table[0] != inner.table[0] * inner.extent)
                rows_.loops.push_back(level);
            else
                (rows_.loops.empty() ? row_ : rows_.loops.back().extent) *= level.extent;
        }
    }

    gather_call call_;
    mover tools_;
    shared_functions kernels_;
    compute::buffer table_;  // null unless the reference kernel runs
    index_t row_ = 0;        // the bytes that lie together on both sides
    table_nest rows_;            // the loops around those
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
