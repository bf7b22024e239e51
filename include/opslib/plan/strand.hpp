// What a pipeline lowers to: a nest whose loops also step through tables of coefficients.
#pragma once

#include <opslib/plan/index_map.hpp>
#include <opslib/plan/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline bool converts(const pipeline& call, const table_nest& piece) {
    for (std::size_t i = piece.first_step; i < call.steps.size(); ++i)
        if (call.steps[i].kind == step_kind::convert) return true;
    return false;
}

inline const std::byte* constant_before(const pipeline& call, std::size_t first_step) {
    return &call.constants[call.steps[first_step - 1].constant];
}

// What a strand reads in place of the source, or null.
inline const std::byte* constant_of(const pipeline& call, const table_nest& piece) {
    return piece.first_step == 0 ? nullptr : constant_before(call, piece.first_step);
}

// Whether a strand writes one value everywhere.
inline bool is_uniform(const pipeline& call, const table_nest& piece) {
    for (const table_loop& level : piece.loops)
        for (const index_t stride : level.table)
            if (stride != 0) return false;
    return piece.first_step != 0 && !call.accumulates();
}

// Takes one element through the conversions from a step on, with a pair from each table. Gives
// `from` if there are none, and otherwise `room`, which has `max_number_size` bytes.
inline const std::byte* convert_from(const pipeline& call, std::size_t first_step,
                                     const index_t (&pairs)[max_tables], const std::byte* from,
                                     const std::byte* held, std::byte* room) {
    for (std::size_t i = first_step, table = table_at(call, i); i < call.steps.size(); ++i) {
        const step& next = call.steps[i];
        if (next.kind != step_kind::convert) continue;
        const index_t pair = next.axis == no_axis ? 0 : pairs[table++];
        convert_element(next.rule, call.pairs[next.first_pair + as_size(pair)],
                        std::exchange(from, room), held, room);
    }
    return from;
}

// Gives the value of a uniform strand that converts, in `max_number_size` bytes.
inline void convert_constant(const pipeline& call, const table_nest& piece, std::byte* value) {
    convert_from(call, piece.first_step, piece.table_offset, constant_of(call, piece), nullptr,
                 value);
}

// Whether each element goes to the bytes that it comes from, if the two tensors start together.
inline bool stays_in_place(const pipeline& call, const table_nest& piece) {
    for (const loop& level : piece.loops)
        if (level.src != level.dst) return false;
    return piece.first_step == 0 && call.element_size == call.output_size &&
           piece.src_offset == piece.dst_offset;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
