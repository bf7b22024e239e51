// What a plan for a device holds, for any element type.
#pragma once

#include <bit>

#include <opslib/opencl/mover.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Immutable once made.
class schedule {
public:
    // Past this many, which odd blocks and huge tensors give, each run plans anew and stores none.
    static constexpr std::size_t max_launches = 128;

    static result<std::shared_ptr<const schedule>> make(const opencl& backend, const transfer& call,
                                                        const plan_options& options) {
        const result<mover> tools = mover::of(backend, options.kernel);
        if (!tools) return tools.error();
        const auto made = std::make_shared<schedule>(backend, call, *tools);
        if (const status chosen = made->choose(); !chosen) return chosen;
        if (call.count != 0) made->store();
        return std::shared_ptr<const schedule>(made);
    }

    schedule(opencl backend, const transfer& call, mover tools)
        : backend_(std::move(backend)), call_(call), mover_(std::move(tools)) {}

    result<compute::event> run(address from, address to, const compute::wait_list* waits) const {
        return submit(backend_, *call_.op, waits, [&](sequence& order) {
            if (call_.count == 0) return status();
            return mover_.move(order, call_, from, to, [&](const operand& src, const operand& dst) {
                move_apart(order, src, dst);
            });
        });
    }

    const transfer& call() const { return call_; }
    std::string_view kernel_name() const { return kernel_name_; }

    // For tensors whose addresses are both multiples of `alignment`.
    std::span<const launch> launches(index_t alignment = widest_word) const {
        return launches_[as_size(std::countr_zero(as_size(alignment)))];
    }

private:
    status choose() {
        const kernel_choice& choice = mover_.choice;
        if (call_.count == 0 || mover_.by_reference) return {};

        const kernel& best = best_kernel(choice, main_piece(call_, choice.limits));
        if (choice.forced && choice.forced != &best) return unable_kernel(choice.forced->name);
        kernel_name_ = best.name;
        return {};
    }

    // Offsets are not known yet, and they decide how wide the words can be.
    void store() {
        if (mover_.by_reference) {
            reference_table_ = mover_.reference_table(call_);
            return;
        }
        index_t alignment = 1;
        for (std::vector<launch>& stored : launches_) {
            const auto keep = [&](const launch& task) {
                stored.push_back(task);
                return stored.size() <= max_launches;
            };
            if (!for_each_launch(call_, {alignment, alignment}, mover_.choice, keep))
                stored = std::vector<launch>();
            alignment *= 2;
        }
    }

    void move_apart(sequence& order, const operand& src, const operand& dst) const {
        const engine& kernels = *mover_.kernels;
        const device_limits& limits = mover_.choice.limits;
        if (mover_.by_reference)
            return kernels.enqueue_reference(order, limits, call_, reference_table_, src, dst);
        const std::span<const launch> stored = launches(std::min(src.alignment, dst.alignment));
        if (stored.empty()) return mover_.move_apart(order, call_, src, dst);
        for (const launch& task : stored) kernels.enqueue(order, limits, task, src, dst);
    }

    opencl backend_;
    transfer call_;
    mover mover_;
    std::string_view kernel_name_ = reference_kernel;
    std::array<std::vector<launch>, std::bit_width(as_size(widest_word))> launches_;
    compute::buffer reference_table_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
