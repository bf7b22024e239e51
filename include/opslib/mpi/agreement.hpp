// How all ranks of a communicator come to one verdict, so that none goes on alone.
#pragma once

#include <mpi.h>

#include <opslib/core/shape.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline status mpi_outcome(int code, const char* function) {
    if (code == MPI_SUCCESS) return {};
    return with_text(status(errc::device_error, "{text} failed with error code {}", code),
                     function);
}

// The ranks of a communicator that can carry collective calls.
struct mpi_group {
    MPI_Comm comm = MPI_COMM_NULL;
    int rank = 0;
    int size = 0;
};

inline bool mpi_is_running() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

inline constexpr status mpi_not_running{errc::invalid_argument,
                                        "call this between MPI_Init and MPI_Finalize"};

// Does not communicate.
inline status join(MPI_Comm comm, mpi_group& group) {
    if (!mpi_is_running()) return mpi_not_running;
    if (comm == MPI_COMM_NULL) return {errc::invalid_argument, "the communicator is MPI_COMM_NULL"};
    int inter = 0;
    if (const int code = MPI_Comm_test_inter(comm, &inter); code != MPI_SUCCESS)
        return mpi_outcome(code, "MPI_Comm_test_inter");
    if (inter) return {errc::unsupported, "an intercommunicator has no single group of ranks"};
    group.comm = comm;
    MPI_Comm_rank(comm, &group.rank);
    MPI_Comm_size(comm, &group.size);
    return {};
}

// The least and the greatest of each of some numbers over all ranks, from one reduction.
template <std::size_t Count>
class rank_extremes {
public:
    void offer(std::size_t i, index_t number) {
        bounds_[i] = number;
        bounds_[Count + i] = ~number;
    }
    status reduce(const mpi_group& group) {
        return mpi_outcome(MPI_Allreduce(MPI_IN_PLACE, bounds_, static_cast<int>(2 * Count),
                                         MPI_INT64_T, MPI_MIN, group.comm),
                           "MPI_Allreduce");
    }
    index_t least(std::size_t i) const { return bounds_[i]; }
    index_t most(std::size_t i) const { return ~bounds_[Count + i]; }
    bool differs(std::size_t i) const { return least(i) < most(i); }

private:
    index_t bounds_[2 * Count] = {};
};

// Succeeds on all ranks or on none. `ticket` tells which plan is run, and is 0 while one is made.
// Every collective call starts with this, so ranks that make different calls still meet.
inline status agree(const mpi_group& group, const status& own, index_t ticket) {
    constexpr index_t codes = 256;
    rank_extremes<2> votes;
    votes.offer(0, own ? max_index : group.rank * codes + static_cast<index_t>(own.code()));
    votes.offer(1, ticket);
    if (const status reduced = votes.reduce(group); !reduced) return reduced;
    if (!own) return own;
    if (const index_t first = votes.least(0); first != max_index)
        return {static_cast<errc>(first % codes), "rank {} refused the call: its status says why",
                first / codes};
    if (votes.differs(1))
        return {errc::invalid_argument, "the ranks are not all running the same plan"};
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
