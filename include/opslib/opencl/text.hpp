#pragma once

#include <string>

#include <opslib/core/config.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Also because GCC 12 at -O3 warns wrongly about a literal plus a temporary string.
OPSLIB_NOINLINE inline std::string spliced(std::initializer_list<std::string_view> parts) {
    std::string text;
    for (const std::string_view part : parts) text.append(part);
    return text;
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
