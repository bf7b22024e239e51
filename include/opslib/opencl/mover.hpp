// Running a transfer, planning on the stack as it goes.
#pragma once

#include <opslib/core/overlap.hpp>
#include <opslib/opencl/backend.hpp>
#include <opslib/opencl/selection.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Members throw what OpenCL reports, and leave naming the op to the caller.
struct mover {
    shared_engine kernels;
    kernel_choice choice;
    bool by_reference = false;

    static result<mover> of(const opencl& backend) {
        const result<shared_engine> built = engine_of(queue_of(backend));
        if (!built) return built.error();
        return mover{*built, {limits_of(backend, **built)}};
    }

    compute::buffer reference_table(const transfer& call) const {
        std::vector<index_t> table = reference::table_of(call);
        return {kernels->context(), table.size() * sizeof(index_t),
                CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, table.data()};
    }

    // The source and the destination have no byte in common.
    void move_apart(sequence& order, const transfer& call, const operand& src,
                    const operand& dst) const {
        if (by_reference)
            return kernels->enqueue_reference(order, choice.limits, call, reference_table(call),
                                              src, dst);
        for_each_launch(call, {src.alignment, dst.alignment}, choice, [&](const launch& task) {
            kernels->enqueue(order, choice.limits, task, src, dst);
            return true;
        });
    }

    // Checks the buffers of a call that is not empty. Then goes through scratch memory if they
    // collide, and else calls `apart(src, dst)`.
    template <class Apart>
    status move(sequence& order, const transfer& call, address from, address to,
                const Apart& apart) const {
        const cl_context context = kernels->context().get();
        result<operand> src = resolve(context, from, call.src, call.element_size, role::source);
        if (!src) return src.error();
        result<operand> dst = resolve(context, to, call.dst, call.element_size, role::destination);
        if (!dst) return dst.error();
        if (objects_overlap(*src, *dst)) {
            *src = in_root(*src);
            *dst = in_root(*dst);
        }
        if (src->memory == dst->memory && may_collide(call, dst->offset - src->offset))
            return move_by_detour(order, call, *src, *dst);
        apart(*src, *dst);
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
