// The jobs of a gather. Its first slice lowers to nests, and the loop over the indices goes into
// each where the destination's strides put it. What is inside that loop is an element or a row,
// which is picked, or else a nest for the moving kernels.
#pragma once

#include <opslib/core/backend.hpp>
#include <opslib/core/heap_list.hpp>
#include <opslib/cpu/gather/index_reader.hpp>
#include <opslib/cpu/gather/picks.hpp>
#include <opslib/cpu/selection.hpp>
#include <opslib/cpu/workers.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct gather_engine {
    kernel_list kernels;  // none for the reference
    pick_kernels picking;
    workers threads;
};

// One nest of the first slice, for every index.
struct gather_job {
    job inner;                      // inside the loop over the indices
    loop_list outer;                // one at least; their positions are called rows
    pick_function* pick = nullptr;  // in place of `inner.run`
    bool all_targets = true;        // whether it reads more than the first destination offset
    bool reads_indices = false;     // itself, and so needs no table
    index_t pace = 0;
    index_t rows = 1;
    index_t band = 1;  // how many rows share one reading of the indices
};

class gather_jobs {
public:
    // The call must not be empty, and must outlive this.
    OPSLIB_PLANNING gather_jobs(const gather_call& call, const gather_engine& engine)
        : call_(call),
          engine_(engine),
          reader_(call),
          level_(residence_of(call.dst.count * call.element_size)) {
        tuned_ = !engine.kernels.empty() &&
                 lower(call.first_slice(), [&](const nest& work) { return add(work); });
        if (!tuned_ || call.dst.blocks.empty()) return;
        blocked_lowering::padding_of(call.dst, call.element_size, [&](const nest& zeros) {
            return for_each_job(zeros, level_, {engine.kernels, nullptr, true},
                                [&](const job& task) { return padding_.push_back(task); });
        });
    }

    bool failed() const { return jobs_.failed() || padding_.failed(); }
    std::string_view kernel_name() const { return tuned_ ? main_name_ : reference_kernel; }
    std::span<const gather_job> jobs() const { return {jobs_.data(), tuned_ ? jobs_.size() : 0}; }

    status check_indices(const std::byte* indices) const {
        if (tuned_ && reader_.all_in_range(indices)) return {};
        return reference_gather(call_, indices).check_indices();
    }

    // The indices are in range, and neither they nor the source meet the destination.
    void run(const std::byte* src, const std::byte* indices, std::byte* dst) const {
        if (!tuned_) return reference_gather(call_, indices).run(src, dst);
        share_out(engine_.threads, call_.dst.count * call_.element_size,
                  [&](index_t share, index_t shares) {
                      for (const gather_job& task : jobs_)
                          run_part(task, src, indices, dst, share, shares);
                      for (const job& zeros : padding_) run_share(zeros, src, dst, share, shares);
                  });
    }

private:
    static constexpr std::size_t max_jobs = 4096;  // only odd blocks on several axes give more
    static constexpr index_t table_size = 1024;
    static constexpr index_t longest_pick = 64 << 10;  // longer rows are cut up among threads
    static constexpr index_t least_inner_count = 64;   // that pays for calling a moving kernel
    static constexpr index_t band_bytes = 256 << 10;   // of the source, kept for later indices
    static constexpr index_t least_band = 4;           // that pays for a table

    OPSLIB_PLANNING bool add(nest work) {
        gather_job* const task = jobs_.size() < max_jobs ? jobs_.append() : nullptr;
        if (!task) return false;
        const index_t bytes = work.bytes();
        std::size_t inside = 0;
        index_t inner_count = 1;
        for (; inside < work.loops.size() && work.loops[inside].dst < reader_.pitch(); ++inside)
            inner_count *= work.loops[inside].extent;
        const bool picked = inner_count < least_inner_count && work.element <= longest_pick;
        if (picked) inside = 0;
        for (const loop& level : std::span(work.loops).subspan(inside))
            task->outer.push_back(level);
        if (task->outer.empty()) task->outer.push_back({1, 0, 0});
        resize(work.loops, inside);
        task->rows = count_of(task->outer);
        if (picked) {
            choose_pick(work, inner_count, *task);
        } else {
            // Each call of a kernel that streams ends in a fence.
            for_each_job(work, work.bytes() > longest_pick ? level_ : residence::core,
                         {engine_.kernels, nullptr, true}, [&](const job& made) {
                             task->inner = made;
                             return true;
                         });
        }
        if (bytes > main_bytes_) main_name_ = task->inner.kernel_name;
        main_bytes_ = std::max(main_bytes_, bytes);
        return true;
    }

    void choose_pick(const nest& work, index_t inner_count, gather_job& task) const {
        const index_t size = work.element;
        const index_t reach = call_.extent() * size;
        const bool adjacent = reader_.is_regular() && reader_.pitch() == size;
        const index_t most = std::max<index_t>(band_bytes / reach, 1);
        task.band = round_up(divide_up(task.rows, divide_up(task.rows, most)), inner_count);
        const bool contiguous = call_.src.axes[call_.axis].stride * call_.element_size == size;
        if (adjacent && contiguous && reader_.is_plain() && task.band < least_band)
            task.pick = engine_.picking.direct(size, call_.index_size);
        task.reads_indices = task.pick != nullptr;
        if (!task.pick && adjacent && residence_of(reach) != residence::memory)
            task.pick = engine_.picking.adjacent(size);
        task.all_targets = !task.pick;
        if (contiguous) task.pace = std::min(divide_up(reach, call_.indices.count), cache_line / 8);
        if (!task.pick)
            task.pick = engine_.picking.any(
                size, policy_for(level_).streams_runs && (adjacent || size >= 4096));
        task.inner.work = work;
        task.inner.kernel_name = size < cache_line ? "pick_elements" : "pick_rows";
    }

    // A unit is one of the inner job's, for one index, in one band.
    void run_part(const gather_job& task, const std::byte* src, const std::byte* indices,
                  std::byte* dst, index_t share, index_t shares) const {
        const index_t slices = call_.indices.count;
        const index_t per_slice = task.inner.units;
        const index_t units = divide_up(task.rows, task.band) * slices * per_slice;
        const auto edge = [&](index_t i) {
            return units / shares * i + units % shares * i / shares;
        };
        const index_t first = edge(share);
        const index_t last = edge(share + 1);
        if (first == last) return;
        src += task.inner.work.src_offset;
        dst += task.inner.work.dst_offset;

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
                to[0] = slice * reader_.pitch();
            } else if (slice != in_table || wanted != count) {
                in_table = slice;
                count = wanted;
                reader_.read(indices, slice, count, from, to, task.all_targets);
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
                           task.inner.work.element,
                           {},
                           slice,
                           task.pace,
                           indices,
                           call_.extent()});
                continue;
            }
            const odometer at(task.outer, row);
            for (index_t i = 0; i < count; ++i) {
                const index_t before = (next + i) * per_slice;
                task.inner.run(task.inner, src + at.src + from[i], dst + at.dst + to[i],
                               std::max<index_t>(first - before, 0),
                               std::min(last - before, per_slice));
            }
        }
    }

    static void pick_band(const gather_job& task, index_t row, const picks& whole) {
        const loop inner = task.outer[0];
        odometer outer(std::span(task.outer).subspan(1), row / inner.extent);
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

    const gather_call& call_;
    gather_engine engine_;
    index_reader reader_;
    residence level_;
    heap_list<gather_job> jobs_;
    heap_list<job> padding_;
    bool tuned_ = false;
    index_t main_bytes_ = 0;
    std::string_view main_name_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
