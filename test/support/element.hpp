#pragma once

#include <cstddef>

namespace opslib::test {

/// An element of any size that may lie at any address.
template <std::size_t Size>
struct element {
    unsigned char bytes[Size];

    friend bool operator==(const element&, const element&) = default;
};

}  // namespace opslib::test
