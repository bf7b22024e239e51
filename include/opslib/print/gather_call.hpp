// The first line of the text of a gather's plan.
#pragma once

#include <opslib/core/gather_call.hpp>
#include <opslib/print/values.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline std::string text_of_gather(const gather_call& call, std::string_view kernel_name) {
    std::string text(gather_name);
    text.append(" from ").append(opslib::to_string(call.src.extents()));
    text.append(" along axis ").append(std::to_string(call.axis));
    text.append(" to ").append(opslib::to_string(call.dst.extents()));
    return text.append(", kernel ").append(kernel_name);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
