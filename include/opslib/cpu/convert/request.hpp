// What the kernel that converts is asked for.
#pragma once

#include <opslib/cpu/job_store.hpp>
#include <opslib/cpu/selection.hpp>
#include <opslib/plan/strand.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::string_view convert_kernel = "convert";

struct conversion_request {
    const pipeline& call;  // outlives the jobs
    const strand& piece;
    kernel_list movers;  // for the sizes of the pipeline's input and output
    residence level;
};

// Adds jobs named `convert_kernel` to the store, and returns false if memory ran out. A job's
// `work` gives its two offsets and, by `bytes_written`, its size. The jobs are safe in place, where
// each element of the destination lies on its own element of the source.
using conversion_planner = bool(const conversion_request&, job_store&);

// Being of this namespace, it also lets overloads of `planner_of` that are declared later be found.
template <type_set Types>
struct converting {};

}  // namespace opslib::detail::inline OPSLIB_ISA
