// Running a linear call once. Its tasks go straight to the device, and nothing is stored.
#pragma once

#include <opslib/schedule/apart.hpp>
#include <opslib/schedule/detour.hpp>
#include <opslib/schedule/device.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class Submission>
OPSLIB_PLANNING status run_directly(Submission& work, const transfer& call) {
    if (call.count == 0) return {};
    operand both[] = {{role::source, call.src, call.element_size, call.count},
                      {role::destination, call.dst, call.element_size, call.count}};
    if (const status found = work.resolve(both); !found) return found;

    const position read = work.position_of(work.at(0));
    const position written = work.position_of(work.at(1));
    footprint::axis_list axes[2];
    if (danger_zone(call).holds(written.offset - read.offset)) {
        both[0].touched = {call.src, call.from, call.element_size, axes[0]};
        both[1].touched = {call.dst, call.to, call.element_size, axes[1]};
    }
    if (!may_collide(both[0], read, both[1], written)) {
        work.move(call, work.at(0), work.at(1));
        return {};
    }
    const auto scratch = work.allocate(call.count * call.element_size);
    if (!scratch) return scratch.error();
    transfer aside = call;
    const transfer back = divert(aside, call.element_size);
    work.move(aside, work.at(0), *scratch);
    work.move(back, *scratch, work.at(1));
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
