// Buffers that a plan owns and its runs take in turn: those between stages, or a scatter's claims.
#pragma once

#include <mutex>

#include <opslib/opencl/location.hpp>
#include <opslib/opencl/sequence.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

class lent_buffers {
public:
    static constexpr std::size_t most = 2;
    using sizes = std::array<index_t, most>;
    using set = std::array<compute::buffer, most>;

    // False if the memory was not to be had.
    bool allocate(const compute::context& context, const sizes& bytes) {
        context_ = context;
        bytes_ = bytes;
        return add_slot();
    }

    index_t bytes() const { return std::accumulate(bytes_.begin(), bytes_.end(), index_t{0}); }

    // The commands that `enqueue` adds have the buffers to themselves.
    void lend(sequence& order, callback<void(const set&)> enqueue) {
        const std::lock_guard held(lock_);
        if (order.is_out_of_order()) {
            slot& taken = free_slot();
            const bool is_held_back = is_pending(taken.released);
            taken.released = order.mark_wait_list();
            if (is_pending(taken.done)) order.follow(taken.done);
            if (is_held_back) taken.released = order.last();
            const noting_end note{order, taken.done};
            enqueue(taken.buffers);
        } else {
            enqueue(slots_[0].buffers);
        }
    }

private:
    // The events are of its last run, on a queue that is out of order.
    struct slot {
        set buffers;
        compute::event released;  // by its wait list, and by any run that was held back before it
        compute::event done;
    };

    // Also after a refused launch: those before it still use the buffers.
    struct noting_end {
        const sequence& order;
        compute::event& done;

        ~noting_end() {
            if (order.last().get()) done = order.last();
        }
    };

    static bool is_pending(const compute::event& event) {
        return event.get() && event.status() > CL_COMPLETE;
    }

    bool add_slot() {
        set made;
        for (std::size_t i = 0; i < most && bytes_[i] != 0; ++i) {
            const result<compute::buffer> memory = allocate_scratch(context_, bytes_[i]);
            if (!memory) return false;
            made[i] = *memory;
        }
        slots_[count_++].buffers = std::move(made);
        return true;
    }

    // A run that its wait list holds back may be waiting for the next one, so that one follows it
    // only as a last resort.
    slot& free_slot() {
        for (slot& each : list_view(slots_).first(count_))
            if (!is_pending(each.released)) return each;
        if (count_ < slots_.size() && add_slot()) return slots_[count_ - 1];
        return slots_[turn_++ % count_];
    }

    compute::context context_;
    sizes bytes_ = {};
    std::mutex lock_;
    std::array<slot, 4> slots_;
    std::size_t count_ = 0;
    std::size_t turn_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
