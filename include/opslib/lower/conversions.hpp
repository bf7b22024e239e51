// Taking one element through the conversions of a pipeline.
#pragma once

#include <opslib/lower/index_map.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline const std::byte* constant_before(const pipeline& call, std::size_t first_step) {
    return &call.constants[call.steps[first_step - 1].constant];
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
        convert_element(next.rule, call.pairs_of(next)[pair], std::exchange(from, room), held,
                        room);
    }
    return from;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
