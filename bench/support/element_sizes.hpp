// From an element size known at run time to one known at compile time.
#pragma once

#include <cstddef>
#include <type_traits>

#include "support/problem.hpp"

namespace bench {

// `visitor(std::integral_constant<std::size_t, Size>{})` for the one of `Sizes` that equals `size`,
// or a default value if none does.
template <std::size_t First, std::size_t... Sizes, class Visitor>
auto visit_size(index_t size, const Visitor& visitor) {
    if (size == index_t{First}) return visitor(std::integral_constant<std::size_t, First>{});
    if constexpr (sizeof...(Sizes) > 0)
        return visit_size<Sizes...>(size, visitor);
    else
        return decltype(visitor(std::integral_constant<std::size_t, First>{})){};
}

// The same over every size that a problem can have.
template <class Visitor>
auto visit_element_size(index_t size, const Visitor& visitor) {
    return visit_size<1, 2, 3, 4, 6, 8, 12, 16>(size, visitor);
}

}  // namespace bench
