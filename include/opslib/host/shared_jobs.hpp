// The jobs that the copies of a plan share. std::shared_ptr cannot report a failed allocation
// without throwing.
#pragma once

#include <atomic>
#include <memory>
#include <new>
#include <utility>

#include <opslib/cpu/kernel.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class shared_jobs {
public:
    shared_jobs() = default;
    shared_jobs(const shared_jobs& other) noexcept : owned_(other.owned_), jobs_(other.jobs_) {
        if (owned_) ++owned_->owners;
    }
    shared_jobs& operator=(shared_jobs other) noexcept {
        std::swap(owned_, other.owned_);
        std::swap(jobs_, other.jobs_);
        return *this;
    }
    ~shared_jobs() { release(owned_); }

    // Holds no jobs if the memory was not to be had.
    explicit shared_jobs(std::size_t count) : owned_(new(std::nothrow) storage) {
        if (owned_) owned_->jobs.reset(new (std::nothrow) job[count]);
        if (owned_ && owned_->jobs) jobs_ = {owned_->jobs.get(), count};
    }

    std::span<job> get() const { return jobs_; }

private:
    struct storage {
        std::atomic<std::size_t> owners = 1;
        std::unique_ptr<job[]> jobs;
    };

    // Not inlined, or GCC 12 takes the release of two copies for a use after free.
    OPSLIB_NOINLINE static void release(storage* owned) noexcept {
        if (owned && --owned->owners == 0) delete owned;
    }

    storage* owned_ = nullptr;
    std::span<job> jobs_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
