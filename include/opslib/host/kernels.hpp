// The kernels that one call on host memory may use, and its threads.
#pragma once

#include <string>

#include <opslib/core/backend.hpp>
#include <opslib/cpu/convert/pass.hpp>
#include <opslib/cpu/job_store.hpp>
#include <opslib/cpu/workers.hpp>

namespace opslib::detail {

struct staging_request {
    const pipeline* whole;
    index_t granule;
};

// A faster way to run a chain than its one pass.
struct staged_run : counted {
    // False, with nothing written, if other runs have all its buffers.
    virtual bool try_to_run(const std::byte* src, std::byte* dst) const = 0;
    virtual std::string text() const = 0;

    staged_run(const staged_run&) = delete;

protected:
    OPSLIB_INLINE staged_run() = default;
    OPSLIB_INLINE ~staged_run() = default;
};

struct host_kernels {
    kernel_list lists[families] = {};  // empty for the families that the call does not need
    index_t granule = 1;               // of the sizes of element that the moving kernels take
    const kernel* forced = nullptr;
    family forced_family = family::moving;
    pass_list passes;
    workers threads;
    status (*check_indices)(const pipeline&, const std::byte*) = nullptr;
    // For a chain. It may lower the budget of the one pass, and plan stages.
    status (*choose_way)(const host_kernels&, const pipeline&, task_budget&,
                         shared<staged_run>&) = nullptr;
    bool runs_once = false;  // the chain is a direct call's

    OPSLIB_INLINE constexpr host_kernels() = default;
    OPSLIB_COPYABLE(host_kernels);

    OPSLIB_INLINE kernel_list& operator[](family wanted) {
        return lists[static_cast<std::size_t>(wanted)];
    }
    OPSLIB_INLINE kernel_list operator[](family wanted) const {
        return lists[static_cast<std::size_t>(wanted)];
    }

    OPSLIB_INLINE bool is_tuned() const { return !(*this)[family::moving].empty(); }
    OPSLIB_INLINE bool forces(family wanted) const { return forced && forced_family == wanted; }

    OPSLIB_INLINE kernel_choice movers(bool reused) const {
        return {(*this)[family::moving], forces(family::moving) ? forced : nullptr, reused};
    }

    // The families that take a kind of task, best first.
    OPSLIB_INLINE static list_view<const family> families_for(action kind) {
        using enum family;
        static constexpr family all[] = {moving, converting, picking, indexing, reference};
        switch (kind) {
            case action::move:
            case action::zero:
            case action::constant: return {all, 1};
            case action::convert: return {all + 1, 1};
            case action::pick: return {all + 2, 1};
            case action::per_element: break;
        }
        return {all + 3, 2};
    }
};

}  // namespace opslib::detail
