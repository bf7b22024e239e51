// One run on host memory.
#pragma once

#include <opslib/host/addresses.hpp>
#include <opslib/host/in_place/passes.hpp>
#include <opslib/host/kernels.hpp>
#include <opslib/lower/linear.hpp>
#include <opslib/reference/reference.hpp>
#include <opslib/schedule/direct.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class host_submission {
public:
    using location = std::byte*;

    host_submission(const host_kernels& kernels, callback<const void*(std::size_t)> addresses)
        : kernels_(kernels), addresses_(addresses) {}

    status resolve(list_view<const operand> all) const {
        for (std::size_t i = 0; i < all.size(); ++i)
            if (all[i].count != 0 && !at(i))
                return null_pointer(text_of(all[i].side), all[i].count);
        return {};
    }

    // Nothing writes through a source's.
    location at(std::size_t number) const {
        return static_cast<location>(const_cast<void*>(addresses_(number)));
    }
    static position position_of(const std::byte* at) { return {0, distance_between(nullptr, at)}; }

    status check_indices(const pipeline& call, const std::byte* indices) const {
        return indices ? kernels_.check_indices(call, indices) : status();
    }

    // Makes it a rehearsal, which stops before its first write, and only adds its scratch memory to
    // `bytes`.
    void rehearse(std::size_t& bytes) { rehearsed_ = &bytes; }
    bool is_rehearsal() const { return rehearsed_ != nullptr; }

    result<location> allocate(index_t bytes) {
        if (rehearsed_) return *rehearsed_ += as_size(bytes), location();
        if (std::byte* const memory = scratch_.append(as_size(bytes))) return memory;
        return no_scratch(bytes);
    }

    void run(const auto& jobs, callback<location(std::size_t)> location_of) const {
        jobs.run(location_of);
    }

    void move(const transfer& call, const std::byte* src, std::byte* dst) const {
        // Indices may be narrower than the elements that the kernels are for.
        if (!kernels_.is_tuned() || call.element_size % kernels_.granule != 0)
            return reference_move(call, src, dst);
        if (kernels_.threads.executor) return move_on_threads(call, src, dst);
        for_each_job(call, [&](const job& next) { run_share(next, src, dst, 0, 1); });
    }

    // These run a call from operand 0 onto operand 1, which overlap, if it needs no detour.
    OPSLIB_PLANNING result<bool> run_in_place(const transfer& call) {
        const index_t bytes = call.count * call.element_size;
        if (bytes <= current_limits->copied) return false;
        in_place::passes passes(kernels_, bytes);
        return passes.plan(call, distance_between(at(0), at(1))) ? run_passes(passes) : false;
    }
    template <class Pipeline>
    OPSLIB_PLANNING result<bool> run_in_place(const Pipeline& call, lowering* others) {
        const index_t bytes = call.count * call.output_size;
        if (bytes <= current_limits->copied) return false;
        job_store store(call);
        in_place::passes passes(kernels_, bytes);
        const bool planned = passes.plan(call, others, distance_between(at(0), at(1)), store);
        return planned ? run_passes(passes) : false;
    }

private:
    OPSLIB_PLANNING result<bool> run_passes(const in_place::passes& passes) {
        const index_t bytes = passes.scratch_bytes();
        if (passes.failed()) return no_memory;
        if (bytes == 0) return true;  // every element is where it belongs
        const result<location> scratch = allocate(bytes);
        if (!scratch) return scratch.error();
        if (!is_rehearsal()) passes.run(at(1), *scratch);
        return true;
    }

    OPSLIB_PLANNING void for_each_job(const transfer& call, job_sink emit) const {
        const residence level = residence_of(bytes_written(call, call.element_size));
        lower(call, [&](const nest& work) {
            detail::for_each_job(work, level, kernels_.movers(false), emit);
            return true;
        });
    }

    // Gives the threads many nests at once: alone, most nests of a blocked layout are too small to
    // share.
    OPSLIB_PLANNING void move_on_threads(const transfer& call, const std::byte* src,
                                         std::byte* dst) const {
        alignas(job) std::byte room[3 * sizeof(job)];
        const job* batch[32];
        std::size_t held = 0;
        std::size_t used = 0;
        index_t bytes = 0;
        const auto run_batch = [&] {
            share_out(kernels_.threads, bytes, [&](index_t share, index_t shares) {
                for (const job* next : list_view(batch, held))
                    run_share(*next, src, dst, share, shares);
            });
            held = used = 0;
            bytes = 0;
        };
        for_each_job(call, [&](const job& next) {
            if (held == std::size(batch) || used + sizeof(job) > sizeof room) run_batch();
            batch[held++] = next.keep_at(room + used);
            used += as_size(round_up(as_index(next.kept_size()), alignof(job)));
            bytes += bytes_written(next.work);
        });
        run_batch();
    }

    const host_kernels& kernels_;
    callback<const void*(std::size_t)> addresses_;
    heap_list<std::byte> scratch_;
    std::size_t* rehearsed_ = nullptr;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
