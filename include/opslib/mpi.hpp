/// Transposing an array that is spread over MPI ranks. Link with MPI (`MPI::MPI_CXX` in CMake).
///
/// Each rank holds one range of the split axis, of any length, and all of the other axes. The
/// ranges follow each other in the order of the ranks.
#pragma once

#include <opslib/copy.hpp>
#include <opslib/mpi/exchange.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

inline constexpr std::string_view mpi_transpose_name = "mpi::transpose";
inline constexpr std::string_view mpi_part_name = "mpi::part_of";

struct mpi_plan_access {
    template <class Plan, class Backend>
    static Plan make(const Backend& backend, exchange&& prepared) {
        return Plan(backend, std::move(prepared));
    }
};

}  // namespace detail::inline OPSLIB_ISA

namespace mpi {

/// What one rank holds of an array.
struct part {
    shape extents;      ///< Those of the whole array, but for the split axis.
    index_t start = 0;  ///< The index of its first element on the split axis.
};

/// How an array is split before and after. Negative axes count from the end.
struct transposition {
    index_t src_axis = 0;  ///< The axis of the source that is split.
    index_t dst_axis = 0;  ///< The axis of the destination that is split.
    axes order = {};       ///< As for `permute`. Empty keeps the axes where they are.
};

inline namespace OPSLIB_ISA {

/// What `rank` holds when `ranks` share an axis evenly. The first ranks take one more each of what
/// is left over.
constexpr result<part> part_of(const shape& whole, index_t axis, int rank, int ranks) {
    std::size_t split_axis = 0;
    status valid = detail::with_text(detail::check_shape(whole), "array");
    if (valid) valid = detail::resolve_split_axis(axis, whole.rank(), "the axis", split_axis);
    if (valid && whole[split_axis] == unknown)
        valid = {errc::not_known, "the extent of axis {} is not known", split_axis};
    if (valid && (rank < 0 || rank >= ranks))
        valid = {errc::out_of_range, "rank {} is not one of {} ranks", rank, ranks};
    if (!valid) return detail::blame(valid, detail::mpi_part_name);

    const index_t each = whole[split_axis] / ranks;
    const index_t left_over = whole[split_axis] % ranks;
    part held{whole, rank * each + std::min<index_t>(rank, left_over)};
    held.extents[split_axis] = each + (rank < left_over ? 1 : 0);
    return held;
}

/// The same for the calling rank of `comm`. Does not communicate.
inline result<part> part_of(const shape& whole, index_t axis, MPI_Comm comm) {
    detail::mpi_group group;
    if (const status joined = detail::join(comm, group); !joined)
        return detail::blame(joined, detail::mpi_part_name);
    return part_of(whole, axis, group.rank, group.size);
}

/// One transposition, checked and with its buffers. It can be moved but not copied. Destroying it
/// frees a communicator, which all ranks must do; after `MPI_Finalize` it makes no MPI call.
template <class Backend, class T>
class plan {
public:
    /// Collective over the plan's communicator, which must still exist; one call at a time.
    /// Succeeds on all ranks, or fails on all with nothing written. Beyond what MPI does, it
    /// allocates only if the two tensors overlap.
    status run(const T* src, T* dst) {
        // These are windows of checked views and do not overlap, so the copy cannot be refused.
        const auto copy_window = [this](const auto& from, const auto& to) {
            opslib::copy(backend_, from, to).check();
        };
        const status outcome = exchange_.run(src, dst, copy_window);
        return outcome ? outcome : detail::blame(outcome, detail::mpi_transpose_name);
    }

private:
    friend detail::mpi_plan_access;

    plan(const Backend& backend, detail::exchange&& prepared)
        : backend_(backend), exchange_(std::move(prepared)) {}

    Backend backend_;
    detail::exchange exchange_;
};

/// Plans a `transpose`. Collective: gives a plan on all ranks or on none. The views' pointers may
/// be null.
template <detail::backend Backend, class In, class From, class Out, class To>
result<plan<Backend, Out>> make_plan(const Backend& backend, const view<In, From>& src,
                                     const view<Out, To>& dst, const transposition& how,
                                     MPI_Comm comm) {
    static_assert(detail::explain_call<Backend, copy_op, view<In, From>, view<Out, To>>());
    detail::local_call call;
    const status own =
        detail::describe_locally(src, dst, how.src_axis, how.dst_axis, how.order, call);
    detail::exchange prepared;
    if (const status all = prepared.prepare(comm, call, own); !all)
        return detail::blame(all, detail::mpi_transpose_name);
    return detail::mpi_plan_access::make<plan<Backend, Out>>(backend, std::move(prepared));
}

/// Moves an array from being split along one axis to being split along another, and permutes it.
/// `src` and `dst` are this rank's parts, in any layout without blocks, and may overlap.
/// Collective: succeeds on all ranks, or fails on all with nothing written.
template <detail::backend Backend, class In, class From, class Out, class To>
status transpose(const Backend& backend, const view<In, From>& src, const view<Out, To>& dst,
                 const transposition& how, MPI_Comm comm) {
    result<plan<Backend, Out>> made = mpi::make_plan(backend, src, dst, how, comm);
    return made ? made->run(src.data(), dst.data()) : made.error();
}

}  // namespace OPSLIB_ISA
}  // namespace mpi
}  // namespace opslib
