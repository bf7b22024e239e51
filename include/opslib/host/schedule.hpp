// A schedule on host memory as plans see it. Its code is that of the file that made it, so a file
// that only runs it compiles no planner.
#pragma once

#include <string>
#include <vector>

#include <opslib/core/callback.hpp>
#include <opslib/core/overlap.hpp>
#include <opslib/core/shared.hpp>
#include <opslib/cpu/kernel.hpp>

namespace opslib::detail {

struct host_schedule : counted {
    using address = const void*;

    virtual std::string_view kernel_name() const = 0;
    virtual status run(std::size_t sources, std::size_t destinations,
                       callback<address(std::size_t)> addresses) const = 0;
    virtual std::size_t scratch_bytes(std::size_t sources, std::size_t destinations,
                                      callback<address(std::size_t)> addresses) const = 0;
    virtual result<std::vector<std::string_view>> kernels() const = 0;
    virtual std::string text() const = 0;

    // For one source and one destination: quicker ways to run it outside the `danger`. Either may
    // be null.
    danger_zone danger{};
    const job* only_job = nullptr;
    void (*run_jobs)(const host_schedule&, const void* src, void* dst) = nullptr;

    host_schedule(const host_schedule&) = delete;

protected:
    OPSLIB_INLINE host_schedule() = default;
    OPSLIB_INLINE ~host_schedule() = default;
};

}  // namespace opslib::detail
