// Running a transfer, planning on the stack as it goes.
#pragma once

#include <opslib/core/overlap.hpp>
#include <opslib/core/plan_access.hpp>
#include <opslib/opencl/backend.hpp>
#include <opslib/opencl/selection.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Members throw what OpenCL reports, and leave naming the op to the caller.
struct mover {
    shared_engine kernels;
    kernel_choice choice;
    bool by_reference = false;

    // `wanted` is the name of a kernel to force, or empty.
    static result<mover> of(const opencl& backend, std::string_view wanted = {}) {
        const result<shared_engine> built = engine_of(queue_of(backend));
        if (!built) return built.error();
        const mover made{*built,
                         {limits_of(backend, **built), kernel_named(wanted)},
                         wanted == reference_kernel};
        if (!wanted.empty() && !made.by_reference && !made.choice.forced) return unknown_kernel;
        return made;
    }

    compute::buffer upload(std::span<const std::byte> bytes) const {
        return {kernels->context(), bytes.size(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                const_cast<std::byte*>(bytes.data())};
    }

    compute::buffer reference_table(const transfer& call) const {
        const std::vector<index_t> table = reference::table_of(call);
        return upload(std::as_bytes(std::span(table)));
    }

    // The source and the destination have no byte in common.
    void move_apart(sequence& order, const transfer& call, const operand& src,
                    const operand& dst) const {
        if (by_reference)
            return kernels->enqueue_reference(order, choice.limits, call, reference_table(call),
                                              src, dst);
        enqueue_tuned(order, call, src, dst);
    }

    // For a transfer or a nest.
    template <class Moved>
    void enqueue_tuned(sequence& order, const Moved& moved, const operand& src,
                       const operand& dst) const {
        for_each_launch(moved, {src.alignment, dst.alignment}, choice, [&](const launch& task) {
            kernels->enqueue(order, choice.limits, task, src, dst);
            return true;
        });
    }

    // For a tensor with blocks.
    void clear_padding(sequence& order, const geometry& tensor, index_t element_size,
                       const operand& dst) const {
        blocked_lowering::padding_of(tensor, element_size, [&](const nest& zeros) {
            enqueue_tuned(order, zeros, {}, dst);
            return true;
        });
    }

    // Checks the buffers of a call that is not empty. Then goes through scratch memory if they
    // collide, and else calls `apart(src, dst)`.
    template <class Apart>
    status move(sequence& order, const transfer& call, address from, address to,
                const Apart& apart) const {
        const cl_context context = kernels->context().get();
        const result<operand> read =
            resolve(context, from, call.src, call.element_size, role::source);
        if (!read) return read.error();
        const result<operand> written =
            resolve(context, to, call.dst, call.element_size, role::destination);
        if (!written) return written.error();
        std::array both{*read, *written};
        share_roots(both, 1);
        const auto& [src, dst] = both;
        if (src.memory == dst.memory && may_collide(call, dst.offset - src.offset))
            return move_by_detour(order, call, src, dst);
        apart(src, dst);
        return {};
    }

private:
    // A driver that allocates late fails in the first step, which writes only the scratch memory.
    status move_by_detour(sequence& order, const transfer& call, const operand& src,
                          const operand& dst) const {
        const result<compute::buffer> memory =
            ocl::allocate_scratch(kernels->context(), call.count * call.element_size);
        if (!memory) return memory.error();
        const operand between{memory->get()};
        const detour steps(call);
        move_apart(order, steps.in, src, between);
        move_apart(order, steps.out, between, dst);
        return {};
    }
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
        const result<mover> once = mover::of(backend);
        if (!once) return once.error();
        return once->move(order, call, from, to, [&](const operand& src, const operand& dst) {
            once->move_apart(order, call, src, dst);
        });
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
