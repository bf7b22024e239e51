// One run on a queue.
#pragma once

#include <opslib/opencl/stages.hpp>
#include <opslib/schedule/direct.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Members throw what OpenCL reports.
class submission {
public:
    using location = ocl::location;

    submission(const launcher& tools, sequence& order, callback<address(std::size_t)> addresses)
        : tools_(tools), order_(order), addresses_(addresses) {}

    // Operands that are not touched stay null.
    status resolve(list_view<const operand> operands) {
        if (operands.size() > few_.size()) many_.resize(operands.size());
        all_ = {many_.empty() ? few_.data() : many_.data(), operands.size()};
        for (std::size_t i = 0; i < operands.size(); ++i) {
            if (operands[i].count == 0) continue;
            const result<location> found =
                ocl::resolve(tools_.kernels->context().get(), addresses_(i), operands[i]);
            if (!found) return found.error();
            all_[i] = *found;
        }
        std::array<std::size_t, few> short_order;
        std::vector<std::size_t> long_order(many_.size());
        share_roots(
            all_, operands,
            many_.empty() ? list_view(short_order).first(all_.size()) : list_view(long_order));
        return {};
    }

    location at(std::size_t number) const { return all_[number]; }
    static position position_of(const location& at) {
        return {reinterpret_cast<std::uintptr_t>(at.memory), at.offset};
    }

    // The kernels read zeros, or write nothing, for an index that is out of range.
    static status check_indices(const pipeline&, const location&) { return {}; }

    // A driver that allocates late fails in a step that writes only this memory.
    result<location> allocate(index_t bytes) {
        const result<compute::buffer> memory = allocate_scratch(tools_.kernels->context(), bytes);
        if (!memory) return memory.error();
        scratch_ = *memory;
        return location{scratch_.get()};
    }

    void run(const staged_jobs& prepared, callback<location(std::size_t)> location_of) const {
        prepared.enqueue(order_, location_of);
    }

    void prepare_move(const transfer& call, const location& src, const location& dst) const {
        for_each_piece(
            call, {src.alignment, dst.alignment}, tools_.choice.limits,
            [&](const piece& part) { tools_.built_launch(part, tools_.kernels->functions()); });
    }

    // Builds every program before the first write. Most calls have one launch, which is kept.
    void move(const transfer& call, const location& src, const location& dst) const {
        const device_limits& limits = tools_.choice.limits;
        const function_set& functions = tools_.kernels->functions();
        const alignments base{src.alignment, dst.alignment};
        launch last;
        index_t earlier = -1;
        for_each_piece(call, base, limits, [&](const piece& part) {
            last = tools_.built_launch(part, functions);
            ++earlier;
        });
        const auto enqueue = [&](const launch& next) {
            next.function->enqueue(order_, limits, next, src, dst);
        };
        if (earlier == 0) return enqueue(last);
        for_each_piece(call, base, limits,
                       [&](const piece& part) { enqueue(tools_.built_launch(part, functions)); });
    }

private:
    static constexpr std::size_t few = 32;

    const launcher& tools_;
    sequence& order_;
    callback<address(std::size_t)> addresses_;
    std::array<location, few> few_;
    std::vector<location> many_;
    list_view<location> all_;
    compute::buffer scratch_;
};

// Gives `body(sequence&)` the backend's queue, and any failure the op's name. With a wait list, the
// result is the event of the last command; without, a null event.
template <class Body>
result<compute::event> submit(const opencl& backend, const std::string_view& op,
                              const compute::wait_list* waits, const Body& body) {
    if (!queue_of(backend).get()) return blame(no_queue, op);
    result<compute::event> done = guarded([&]() -> result<compute::event> {
        if (const status valid = waits ? check_events(queue_of(backend), *waits) : status(); !valid)
            return valid;
        sequence order(queue_of(backend), waits);
        if (const status enqueued = body(order); !enqueued) return enqueued;
        return waits ? order.finish() : compute::event();
    });
    return done ? std::move(done) : blame(done.error(), op);
}

inline result<compute::event> move_once(const opencl& backend, const transfer& call, address from,
                                        address to, const compute::wait_list* waits) {
    return submit(backend, *call.op, waits, [&](sequence& order) {
        if (call.count == 0) return status();
        const result<launcher> tools = launcher::of(backend);
        if (!tools) return tools.error();
        const auto addresses = [&](std::size_t number) { return number == 0 ? from : to; };
        submission work(*tools, order, addresses);
        return run_directly(work, call);
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
