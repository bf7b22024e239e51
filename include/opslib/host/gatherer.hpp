// Gathers for the backends that run on host memory.
#pragma once

#include <optional>

#include <opslib/cpu/gather/jobs.hpp>
#include <opslib/host/plan.hpp>
#include <opslib/pipeline/gather_overlap.hpp>
#include <opslib/print/gather_call.hpp>
#include <opslib/print/jobs.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Immutable once made.
class gather_schedule : public counted {
public:
    gather_schedule(const gather_call& call, const gather_engine& engine)
        : call_(call), engine_(engine) {
        if (call.dst.count != 0 && call.src.count != 0) jobs_.emplace(call_, engine);
    }

    bool failed() const { return jobs_ && jobs_->failed(); }
    bool is_empty() const { return !jobs_; }
    std::string_view kernel_name() const { return jobs_ ? jobs_->kernel_name() : reference_kernel; }

    status run(const std::byte* src, const std::byte* indices, std::byte* dst) const {
        if (!indices && call_.dst.count != 0) return null_pointer("index tensor", call_.dst.count);
        if (!jobs_) return indices ? reference_gather(call_, indices).check_indices() : status();
        if (!src || !dst) return null_pointer(src ? "destination" : "source", call_.dst.count);
        if (const status valid = jobs_->check_indices(indices); !valid) return valid;
        if (may_collide(call_, distance_between(src, dst), distance_between(indices, dst)))
            return run_by_detour(src, indices, dst);
        jobs_->run(src, indices, dst);
        return {};
    }

    std::string text() const {
        std::string lines = text_of_gather(call_, kernel_name());
        if (jobs_)
            for (const gather_job& task : jobs_->jobs()) lines += text_of_job(task.inner);
        return lines;
    }

private:
    OPSLIB_PLANNING status run_by_detour(const std::byte* src, const std::byte* indices,
                                         std::byte* dst) const {
        const index_t bytes = call_.dst.count * call_.element_size;
        const scratch buffer = allocate_scratch(bytes);
        if (!buffer) return no_scratch(bytes);
        const gather_detour steps(call_);
        const gather_jobs first(steps.aside, engine_);
        if (first.failed()) return no_memory;
        first.run(src, indices, buffer.get());
        move_apart(steps.back, {engine_.kernels}, engine_.threads, buffer.get(), dst);
        return {};
    }

    gather_call call_;
    gather_engine engine_;
    std::optional<gather_jobs> jobs_;  // none if nothing can move
};

template <index_t Granule>
constexpr pick_kernels picking_of(reference_t, granule<Granule>) {
    return {};
}

// They move bytes and shuffle none, so run-time dispatch has nothing to add.
template <class Arch, index_t Granule>
constexpr pick_kernels picking_of(simd<Arch>, granule<Granule>) {
    return pick_kernels_of<registers_for<Arch>, Granule>;
}

template <>
class gatherer<host_memory> {
public:
    template <class T>
    using pointer = T*;

    template <class T, class Backend>
    static result<gatherer> make(const Backend& backend, const gather_call& call,
                                 const plan_options& options) {
        const host_engine moving = plan_access::engine<plan<Backend, T>>(backend);
        return make({moving.kernels, picking_of(backend, granule<granule_of<T>>{}), moving.threads},
                    call, options.kernel);
    }

    status run(const void* src, const void* indices, void* dst) const {
        const status outcome =
            schedule_->run(static_cast<const std::byte*>(src),
                           static_cast<const std::byte*>(indices), static_cast<std::byte*>(dst));
        return outcome ? outcome : blame(outcome, gather_name);
    }

    std::string_view kernel_name() const { return schedule_->kernel_name(); }
    std::string text() const { return schedule_->text(); }

private:
    explicit gatherer(const shared<gather_schedule>& made) : schedule_(made) {}

    OPSLIB_PLANNING static result<gatherer> make(gather_engine engine, const gather_call& call,
                                                 std::string_view wanted) {
        if (wanted == reference_kernel) engine.kernels = {};
        const shared<gather_schedule> made = share_new<gather_schedule>(call, engine);
        if (!made || made->failed()) return blame(no_memory, gather_name);
        if (wanted.empty() || made->is_empty() || wanted == made->kernel_name())
            return gatherer(made);
        return blame(with_text(status(errc::unsupported,
                                      "only the kernels '{text}' and 'reference' can be requested "
                                      "for these shapes"),
                               made->kernel_name().data()),
                     gather_name);
    }

    shared<gather_schedule> schedule_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
