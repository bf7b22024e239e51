// The programs and the kernels that the tasks of one call get. Members throw what OpenCL reports.
#pragma once

#include <opslib/opencl/backend.hpp>
#include <opslib/opencl/selection.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

struct launcher {
    shared_library kernels;
    kernel_choice choice;
    bool runs_once = false;  // so no program is built for addresses that it does not have

    static result<launcher> of(const opencl& backend) {
        const result<shared_library> built = library_of(queue_of(backend));
        if (!built) return built.error();
        return launcher{*built, {limits_of(backend, **built)}};
    }

    status check(const pipeline& whole) const {
        if (!whole.pairs || choice.limits.has_doubles || !needs_doubles(signature_of(whole)))
            return {};
        return {errc::unsupported,
                "the device has no double precision, which a conversion needs for doubles, and for "
                "arithmetic on integers wider than 16 bits"};
    }

    const function_set& functions_for(const task& given) const {
        if (given.kind == action::convert || given.picks_convert)
            return kernels->functions(signature_of(given.origin, given.with_tables->first_step));
        if (given.kind == action::per_element)
            return kernels->functions(signature_of(given.origin));
        return kernels->functions();
    }

    // Only a built kernel tells its own limits, which may call for another.
    launch built_launch(const piece& work, const function_set& functions) const {
        for (kernel_choice lowered = choice;;) {
            launch made = launch_of(work, lowered);
            made.function = &functions.get(*made.chosen, made.form);
            if (made.function->allows(made)) return made;
            lowered.limits = made.function->within(lowered.limits);
        }
    }

    // A constant of zero bits is written without being read.
    static nest moving_nest(const task& given) {
        nest work = given.work;
        if (given.kind == action::constant &&
            std::ranges::all_of(given.constant, [](std::byte b) { return b == std::byte{0}; })) {
            work.writes_zeros = true;
            simplify(work);
        }
        return work;
    }

    // For operands whose addresses are multiples of `alignment`.
    static void for_each_piece(const task& given, index_t alignment, const device_limits& limits,
                               piece_sink emit) {
        const pipeline& whole = given.origin;
        switch (given.kind) {
            case action::move:
            case action::zero:
            case action::constant:
                return for_each_moving_piece(moving_nest(given), {alignment, alignment}, limits,
                                             emit);
            case action::convert:
                return for_each_converting_piece(whole, *given.with_tables, {},
                                                 {alignment, alignment}, limits, emit);
            case action::pick:
                if (given.picks_convert)
                    return for_each_converting_piece(whole, picking_nest(given), format_of(whole),
                                                     {alignment, alignment}, limits, emit);
                return for_each_picking_piece(picking_nest(given), format_of(whole),
                                              {alignment, alignment}, limits, emit);
            case action::per_element: return;
        }
    }

    // The bytes of a task's piece, unless those are the padding of a move.
    static index_t weight_of(const task& given, const piece& part) {
        return part.writes_zeros && given.kind == action::move ? 0 : part.bytes();
    }

    // The piece of most weight between aligned tensors, which names a task's kernel.
    static std::optional<piece> main_piece(const task& given, const device_limits& limits) {
        std::optional<piece> largest;
        for_each_piece(given, widest_word, limits, [&](const piece& part) {
            if (weight_of(given, part) > (largest ? largest->bytes() : 0)) largest = part;
        });
        return largest;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
