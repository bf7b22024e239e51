// What a CPU kernel is. These types are plain data that all instruction sets share, so a list of
// kernels compiled for one can be run by a planner compiled for another.
#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <string_view>

#include <opslib/cpu/tuning.hpp>
#include <opslib/plan/nest.hpp>

namespace opslib::detail {

inline constexpr index_t cache_line = 64;

// Where a call's bytes are likely to be.
enum class residence {
    core,    // the caches of one core
    shared,  // the last cache
    memory,
};

// A nest and every decision about it.
struct job {
    // Runs units [first, last). Units take about equally long and write disjoint bytes.
    using runner = void(const job&, const std::byte* src, std::byte* dst, index_t first,
                        index_t last);

    nest work;  // a kernel may rearrange it; its offsets are already in a runner's pointers
    residence level = residence::core;
    memory_policy policy = {};  // the tuning for that level
    bool reused = false;        // by a plan, so that slow preparation pays
    std::string_view kernel_name;
    runner* run = nullptr;
    index_t units = 1;
    // The bytes that one step reads and writes in a row. Zero without blocking.
    index_t read_run = 0;
    index_t write_run = 0;

    OPSLIB_INLINE job() {}  // NOLINT: `= default` would zero the notes
    OPSLIB_INLINE job(const job&) = default;
    OPSLIB_INLINE job& operator=(const job&) = default;

    // A copy to try a kernel's preparation on.
    OPSLIB_INLINE job unprepared() const {
        job copy;
        copy.work = work;
        copy.level = level;
        copy.policy = policy;
        copy.reused = reused;
        return copy;
    }

    // Room for what `prepare` wants to tell the runner.
    template <class Notes>
    OPSLIB_INLINE Notes& start_notes() {
        static_assert(sizeof(Notes) <= sizeof(notes_) && std::is_trivially_copyable_v<Notes>);
        return *::new (static_cast<void*>(notes_)) Notes;
    }
    template <class Notes>
    OPSLIB_INLINE const Notes& notes() const {
        return *__builtin_launder(reinterpret_cast<const Notes*>(notes_));
    }

private:
    alignas(index_t) std::byte notes_[2560];
};

// An estimate of the cycles that a job takes. Only its order among the kernels matters.
using cost = double;
inline constexpr cost cannot = 1e300;

struct kernel {
    std::string_view name;
    cost planning;  // what it takes to rate and prepare, which counts for a job that runs once
    cost (*rate)(const job&);
    void (*prepare)(job&);  // sets `run` and `units`
};

// A nest gets the cheapest.
using kernel_list = std::span<const kernel>;
inline constexpr std::size_t max_kernels = 32;

}  // namespace opslib::detail
