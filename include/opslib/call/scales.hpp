// The scales and the zero points of a blocked op, which are tensors of the call.
#pragma once

#include <opslib/call/any_arrangement.hpp>
#include <opslib/call/checked_call.hpp>
#include <opslib/call/steps.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Whether an element has the same offset in both, which have one shape.
inline bool lie_alike(const geometry& a, const geometry& b) {
    if (!a.blocks.empty() || !b.blocks.empty()) return false;
    for (std::size_t axis = 0; axis < a.axes.size(); ++axis)
        if (a.axes[axis].extent > 1 && a.axes[axis].stride != b.axes[axis].stride) return false;
    return true;
}

constexpr role role_of_scales(std::size_t position) {
    return position == 0 ? role::scales : role::zero_points;
}

// Comes before the op's steps are recorded.
inline status place_scales(list_view<const any_arrangement> given, pipeline& call) {
    if (given.empty()) return {};
    call.scaling = share_new<block_scaling>();
    if (!call.scaling) return no_memory;
    call.scaling->count = given.size();
    call.destination = call.sources();
    for (std::size_t i = 0; i < given.size(); ++i) {
        scale_tensor& made = call.scaling->tensors[i];
        made.type = given[i].type();
        if (const status placed = place_view(given[i], made.placed); !placed)
            return with_text(placed, text_of(role_of_scales(i)));
    }
    return {};
}

inline void set_scale_operands(const pipeline& user, checked_call& call) {
    for (std::size_t i = 0; i + 1 < user.sources(); ++i) {
        const auto& [placed, type] = user.scaling->tensors[i];
        call.set_whole_operand(1 + i, role_of_scales(i), placed, size_of(type), user.count);
    }
}

inline status check_scale_shape(const step& blocked, const geometry& tensor) {
    if (tensor.axes.size() != blocked.in.size())
        return {errc::shape_mismatch, "the {text} have {} axes, but the tensor has {}",
                tensor.axes.size(), blocked.in.size()};
    for (std::size_t axis = 0; axis < blocked.in.size(); ++axis) {
        const index_t extent = blocked.in[axis], given = tensor.axes[axis].extent;
        if (axis != blocked.axis && given != extent)
            return {errc::shape_mismatch,
                    "axis {} of the {text} has extent {}, but that of the tensor has {}", axis,
                    given, extent};
        const index_t blocks = divide_up(extent, blocked.block_size);
        if (axis == blocked.axis && given != blocks)
            return {
                errc::shape_mismatch,
                "axis {} has extent {}, so blocks of {} need {} {text} along it, but there are {}",
                axis,
                extent,
                blocked.block_size,
                blocks,
                given};
    }
    return {};
}

// Gives the call's scales to its last step, which is blocked.
inline status take_scales(pipeline& call) {
    if (!call.scaling)
        return {errc::invalid_argument,
                "a blocked op needs its scales: give run or make_plan std::tie(source, scales)"};
    block_scaling& all = *call.scaling;
    if (all.is_taken)
        return {errc::unsupported, "a chain can have only one blocked op: run it in two parts"};
    all.is_taken = true;
    all.step = call.steps.size() - 1;
    const step& blocked = call.steps.back();
    const auto& [scales, zero_points] = all.tensors;
    if (!is_floating(scales.type) || needs_double(scales.type))
        return with_text({errc::unsupported, "the scales are {text}, not floats of up to 32 bits"},
                         text_of(scales.type));
    if (const status fits = check_scale_shape(blocked, scales.placed); !fits)
        return with_text(fits, "scales");
    if (all.count == 1) return {};
    if (const dtype quantized = quantized_type_of(blocked.rule); zero_points.type != quantized)
        return with_copied_text({errc::invalid_argument, "the zero points are {text}"},
                                {text_of(zero_points.type), ", but must be ", text_of(quantized)});
    if (const status fits = check_scale_shape(blocked, zero_points.placed); !fits)
        return with_text(fits, "zero points");
    all.lie_apart = !lie_alike(scales.placed, zero_points.placed);
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
