// What a CPU kernel is. These types are plain data that all instruction sets share, so a list of
// kernels compiled for one can be run by a planner compiled for another.
#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <string_view>

#include <opslib/core/list_view.hpp>
#include <opslib/cpu/tuning.hpp>
#include <opslib/lower/nest.hpp>

namespace opslib::detail {

inline constexpr index_t cache_line = 64;

// Where a call's bytes are likely to be.
enum class residence {
    core,    // the caches of one core
    shared,  // the last cache
    memory,
};

// A nest and every decision about it. One that is kept has only the loops and notes in use, which
// is why they come last.
struct job {
    // Runs units [first, last). Units take about equally long and write disjoint bytes.
    using runner = void(const job&, const std::byte* src, std::byte* dst, index_t first,
                        index_t last);
    // The same on up to `max_pairs` pairs of tensors.
    using joint_runner = void(const job&, const std::byte* const* sources,
                              std::byte* const* destinations, index_t first, index_t last);
    static constexpr std::size_t max_pairs = 64;

    residence level = residence::core;
    bool reused = false;        // by a plan, so that slow preparation pays
    memory_policy policy = {};  // the tuning for that level
    std::string_view kernel_name;
    runner* run = nullptr;
    joint_runner* run_jointly = nullptr;  // in place of `run`
    index_t units = 1;
    // The bytes that one step reads and writes in a row. Zero without blocking.
    index_t read_run = 0;
    index_t write_run = 0;
    std::uint32_t notes_start = 0;  // from the job's first byte
    std::uint32_t notes_size = 0;   // a kernel may lower it to what it uses
    nest work;  // a kernel may rearrange it; its offsets are already in a runner's pointers
    alignas(index_t) std::byte room_for_notes[2560];

    OPSLIB_INLINE job() {}  // NOLINT: `= default` would zero the notes
    job(const job&) = delete;

    // Starts a job to try a kernel's preparation on.
    OPSLIB_INLINE job(const job& other, const nest& tried)
        : level(other.level), reused(other.reused), policy(other.policy), work(tried) {}
    OPSLIB_INLINE job unprepared() const { return {*this, work}; }

    // Room for what `prepare` wants to tell the runner.
    template <class Notes>
    OPSLIB_INLINE Notes& start_notes() {
        static_assert(sizeof(Notes) <= sizeof room_for_notes &&
                      std::is_trivially_copyable_v<Notes>);
        notes_start = static_cast<std::uint32_t>(room_for_notes - bytes());
        notes_size = sizeof(Notes);
        return *::new (static_cast<void*>(room_for_notes)) Notes;
    }
    template <class Notes>
    OPSLIB_INLINE const Notes& notes() const {
        return *__builtin_launder(reinterpret_cast<const Notes*>(bytes() + notes_start));
    }
    template <class Notes>
    OPSLIB_INLINE Notes& notes() {
        return const_cast<Notes&>(static_cast<const job&>(*this).notes<Notes>());
    }

    OPSLIB_INLINE std::size_t kept_size() const { return loops_end() + notes_size; }

    // Writes `kept_size()` bytes. `sizeof(job)` must be there to read, as compilers may load early.
    OPSLIB_INLINE job* keep_at(std::byte* room) const {
        std::memcpy(room, bytes(), loops_end());
        std::memcpy(room + loops_end(), bytes() + notes_start, notes_size);
        job* const kept = __builtin_launder(reinterpret_cast<job*>(room));
        kept->notes_start = static_cast<std::uint32_t>(loops_end());
        return kept;
    }

private:
    OPSLIB_INLINE const std::byte* bytes() const {
        return reinterpret_cast<const std::byte*>(this);
    }
    OPSLIB_INLINE std::size_t loops_end() const {
        return static_cast<std::size_t>(reinterpret_cast<const std::byte*>(work.loops.end()) -
                                        bytes());
    }
};

// An estimate of the cycles that a job takes. Only its order among the kernels matters.
using cost = double;
inline constexpr cost cannot = 1e300;

struct kernel {
    std::string_view name;
    cost planning;  // what it takes to rate and prepare, which counts for a job that runs once
    cost (*rate)(const job&);
    void (*prepare)(job&);  // sets a runner and `units`
};

// A nest gets the cheapest.
using kernel_list = list_view<const kernel>;
inline constexpr std::size_t max_kernels = 32;

struct kernel_choice {
    kernel_list kernels;
    const kernel* forced = nullptr;  // takes every nest that it can run
    bool reused = false;
    bool may_buffer = true;  // if the policy does
};

// Kernels that take the same tasks. A file compiles only the families that its ops need.
enum class family { moving, weaving, converting, picking, staging, indexing, reference };
inline constexpr std::size_t families = 7;

}  // namespace opslib::detail
