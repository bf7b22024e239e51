// What a plan across ranks holds, for any element type, and the loop that moves its messages.
#pragma once

#include <atomic>
#include <memory>
#include <new>
#include <utility>

#include <opslib/core/overlap.hpp>
#include <opslib/host/addresses.hpp>
#include <opslib/mpi/consistency.hpp>
#include <opslib/mpi/datatype.hpp>

namespace opslib::detail {

inline std::atomic<index_t> last_mpi_ticket = 0;

inline namespace OPSLIB_ISA {

// A duplicate of the caller's communicator, so that none of its receives can take a message. It
// has none of the caller's hints, which might let messages overtake each other.
class private_comm {
public:
    private_comm() = default;
    private_comm(private_comm&& other) noexcept
        : comm_(std::exchange(other.comm_, MPI_COMM_NULL)) {}
    private_comm& operator=(private_comm&& other) noexcept {
        std::swap(comm_, other.comm_);
        return *this;
    }
    ~private_comm() {
        if (comm_ != MPI_COMM_NULL && mpi_is_running()) MPI_Comm_free(&comm_);
    }

    status duplicate(MPI_Comm original) {
        MPI_Comm made = MPI_COMM_NULL;
        const int code = MPI_Comm_dup_with_info(original, MPI_INFO_NULL, &made);
        if (code != MPI_SUCCESS) return mpi_outcome(code, "MPI_Comm_dup_with_info");
        comm_ = made;
        // The other ranks cannot be told of a lost message, and would wait for it for ever.
        MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
        return {};
    }

    MPI_Comm get() const { return comm_; }

private:
    MPI_Comm comm_ = MPI_COMM_NULL;
};

// Memory that starts a cache line, and suits any element of the given size.
class staging_memory {
public:
    status allocate(index_t count, index_t element_size) {
        const std::size_t alignment = as_size(std::max<index_t>(element_size & -element_size, 64));
        const std::size_t bytes = as_size(count * element_size);
        std::size_t space = bytes + alignment;
        owned_.reset(new (std::nothrow) std::byte[space]);
        if (!owned_) return {errc::out_of_memory, "{} bytes of memory were not to be had", space};
        first_ = owned_.get();
        std::align(alignment, bytes, first_, space);
        return {};
    }

    template <class T>
    T* get() const {
        return static_cast<T*>(first_);
    }

private:
    std::unique_ptr<std::byte[]> owned_;
    void* first_ = nullptr;
};

class exchange {
public:
    // Collective. `own` says whether this rank's `call` is valid.
    status prepare(MPI_Comm comm, const local_call& call, status own) {
        if (const status joined = join(comm, group_); !joined) return joined;
        call_ = call;
        if (own) own = allocate();
        if (const status all = agree(group_, own, 0); !all) return all;
        if (const status same = check_same_arguments(group_, call_); !same) return same;

        const announcement mine{announce(call_.src, call_.dst.split_axis),
                                announce(call_.dst, call_.src.split_axis), ++last_mpi_ticket};
        constexpr int bytes = sizeof(announcement);
        if (const int code =
                MPI_Allgather(&mine, bytes, MPI_BYTE, ranks_.get(), bytes, MPI_BYTE, comm);
            code != MPI_SUCCESS)
            return mpi_outcome(code, "MPI_Allgather");
        if (const status lined_up = line_up_parts(call_, ranks()); !lined_up) return lined_up;
        ticket_ = ranks_[0].ticket;
        return messages_.duplicate(comm);
    }

    // Collective. `copy` takes two strided views that do not overlap.
    template <class T, class Copy>
    status run(const T* src, T* dst, const Copy& copy) {
        if (!mpi_is_running()) return mpi_not_running;
        staging_memory aside;
        status own = check_pointers(src, dst);
        const bool overlaps = own && spans_meet(src, dst);
        if (overlaps) own = aside.allocate(call_.src.extents.count(), call_.element_size);
        if (const status all = agree(group_, own, ticket_); !all) return all;
        if (!overlaps) return move(call_.src, src, dst, copy), status();

        local_part dense = call_.src;
        dense.steps = parcel{{}, dense.extents, mine().src.order}.packed_strides();
        copy(view<const T, strided>(src, dense.extents, call_.src.steps),
             view<T, strided>(aside.get<T>(), dense.extents, dense.steps));
        move(dense, aside.get<const T>(), dst, copy);
        return {};
    }

private:
    // How many messages may be on their way in each direction.
    static constexpr int slots = 2;

    std::span<announcement> ranks() const { return {ranks_.get(), as_size(group_.size)}; }
    const announcement& mine() const { return ranks_[as_size(group_.rank)]; }

    status allocate() {
        ranks_.reset(new (std::nothrow) announcement[as_size(group_.size)]);
        if (!ranks_) return {errc::out_of_memory, "there is no memory for the plan"};
        const index_t held = std::max(call_.src.extents.count(), call_.dst.extents.count());
        slot_count_ = group_.size == 1 ? 0 : std::min(held, max_message_count(call_.element_size));
        return buffers_.allocate(2 * slots * slot_count_, call_.element_size);
    }

    status check_pointers(const void* src, const void* dst) const {
        if (!ranks_) return {errc::invalid_argument, "the plan has been moved from"};
        if (!src && call_.src.end != 0) return null_pointer("source", call_.src.extents.count());
        if (!dst && call_.dst.end != 0)
            return null_pointer("destination", call_.dst.extents.count());
        return {};
    }

    bool spans_meet(const void* src, const void* dst) const {
        const index_t size = call_.element_size;
        return call_.src.end != 0 && call_.dst.end != 0 &&
               danger_zone(call_.src, size, call_.dst, size).holds(distance_between(src, dst));
    }

    template <class T, class Copy>
    void move(const local_part& source, const T* src, T* dst, const Copy& copy) {
        const auto in_src = [&](const parcel& box) {
            return view<const T, strided>(src + box.offset_in(source, mine().src.start),
                                          box.extents, source.steps);
        };
        const auto in_dst = [&](const parcel& box) {
            return view<T, strided>(dst + box.offset_in(call_.dst, mine().dst.start), box.extents,
                                    call_.dst.steps);
        };
        const auto buffer = [&](int slot) { return buffers_.get<T>() + slot * slot_count_; };

        // Slots below `slots` receive, and the others send.
        MPI_Request requests[2 * slots];
        std::fill_n(requests, 2 * slots, MPI_REQUEST_NULL);
        parcel expected[slots];
        message_sequence incoming(call_, ranks(), group_.rank, message_sequence::incoming);
        message_sequence outgoing(call_, ranks(), group_.rank, message_sequence::outgoing);
        const auto post = [&](auto function, auto* first, const parcel& box, handling how,
                              const opslib::strides& steps, datatype_cache& types, int slot) {
            const bool described = how == handling::described;
            function(how == handling::buffered ? buffer(slot) : first,
                     described ? 1 : static_cast<int>(box.extents.count() * call_.element_size),
                     described ? types.describe(box, steps, call_.element_size) : MPI_BYTE,
                     box.peer, 0, messages_.get(), &requests[slot]);
        };
        const auto receive_next = [&](int slot) {
            parcel& box = expected[slot];
            if (!incoming.next(box)) return;
            post(MPI_Irecv, in_dst(box).data(), box, box.handling_in(call_.dst.steps, sizeof(T)),
                 call_.dst.steps, received_type_, slot);
        };
        const auto unpack = [&](int slot) {
            const parcel& box = expected[slot];
            if (box.handling_in(call_.dst.steps, sizeof(T)) == handling::buffered)
                copy(view<const T, strided>(buffer(slot), box.extents, box.packed_strides()),
                     in_dst(box));
        };
        const auto send_next = [&](int slot) {
            parcel box;
            if (!outgoing.next(box)) return;
            const handling how = box.handling_in(source.steps, sizeof(T));
            if (how == handling::buffered)
                copy(in_src(box),
                     view<T, strided>(buffer(slot), box.extents, box.packed_strides()));
            post(MPI_Isend, in_src(box).data(), box, how, source.steps, sent_type_, slot);
        };

        for (int slot = 0; slot < slots; ++slot) receive_next(slot);
        for (int slot = slots; slot < 2 * slots; ++slot) send_next(slot);
        if (const parcel kept = share_between(call_, mine().src, mine().dst);
            kept.extents.count() != 0)
            copy(in_src(kept), in_dst(kept));
        for (;;) {
            int slot = MPI_UNDEFINED;
            MPI_Waitany(2 * slots, requests, &slot, MPI_STATUS_IGNORE);
            if (slot == MPI_UNDEFINED) return;
            if (slot >= slots) {
                send_next(slot);
            } else {
                unpack(slot);
                receive_next(slot);
            }
        }
    }

    mpi_group group_;
    private_comm messages_;
    local_call call_;
    std::unique_ptr<announcement[]> ranks_;
    staging_memory buffers_;
    datatype_cache sent_type_;
    datatype_cache received_type_;
    index_t slot_count_ = 0;  // elements
    index_t ticket_ = 0;
};

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
