// How a file learns that it has an explicit instantiation of an engine, or its `extern`. Either
// answer gives a right program: it only tells what the file need not compile.
#pragma once

#include <opslib/core/config.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class Backend>
struct mark_key {
    template <class Later>
    friend auto find_mark(mark_key, Later);
};

// Completing this class defines the friend, which until then has no return type.
template <class Backend>
struct instantiation_mark {
    template <class Later>
    friend auto find_mark(mark_key<Backend>, Later) {}
};

// `Later` must be a type with which the file has not asked before.
template <class Backend, class Later>
concept instantiated_explicitly = requires { find_mark(mark_key<Backend>{}, Later{}); };

}  // namespace opslib::detail::inline OPSLIB_ISA
