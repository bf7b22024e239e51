// The smallest groups of axes that a reshape deals out anew among themselves.
#pragma once

#include <opslib/call/pipeline.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The axes [first_in, end_in) hold the same elements as [first_out, end_out).
struct reshape_group {
    std::size_t first_in = 0;
    std::size_t end_in = 0;
    std::size_t first_out = 0;
    std::size_t end_out = 0;
    index_t count = 1;

    // False after the last. The tensor must not be empty.
    bool advance(const step& reshape) {
        first_in = end_in;
        first_out = end_out;
        if (first_in == reshape.in.size()) return false;
        count = reshape.in[end_in++];
        for (index_t given = 1; given != count;)
            given < count ? given *= reshape.out[end_out++] : count *= reshape.in[end_in++];
        return true;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
