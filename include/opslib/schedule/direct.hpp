// Running a linear call once. Its tasks go straight to the device, and nothing is stored.
#pragma once

#include <opslib/schedule/apart.hpp>
#include <opslib/schedule/detour.hpp>
#include <opslib/schedule/device.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class Submission>
status run_directly(Submission& work, const transfer& call) {
    if (call.count == 0) return {};
    const operand both[] = {{role::source, call.src, call.element_size, call.count},
                            {role::destination, call.dst, call.element_size, call.count}};
    if (const status found = work.resolve(both); !found) return found;

    const auto src = work.at(0), dst = work.at(1);
    const position read = work.position_of(src), written = work.position_of(dst);
    if (read.memory != written.memory || !may_collide(call, written.offset - read.offset)) {
        work.move(call, src, dst);
        return {};
    }
    if constexpr (requires { work.run_in_place(call); })
        if (const result<bool> done = work.run_in_place(call); !done || *done) return done.error();
    const auto scratch = work.allocate(call.count * call.element_size);
    if (!scratch) return scratch.error();
    transfer aside = call;
    const transfer back = divert(aside, call.element_size);
    work.move(aside, src, *scratch);
    work.move(back, *scratch, dst);
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
