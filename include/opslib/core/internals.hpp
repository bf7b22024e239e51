// The library's way to the private members of its public types. Friend functions would be found by
// argument-dependent lookup, and so be public too.
//
// For the same reason, the bases of public types are in `detail::bases`, which holds no functions.
#pragma once

#include <opslib/core/config.hpp>

namespace opslib::detail {

// `T`, but not before the template around it is instantiated: nothing of `T` is compiled until
// then.
template <class T, class>
struct dependent {
    using type = T;
};
template <class T, class On>
using dependent_t = typename dependent<T, On>::type;

struct internals {
    // What a type wraps: the parsed form of a slice or a tag, a tag's threads, a plan's decisions.
    template <class T>
    OPSLIB_INLINE static constexpr auto of(T& object) -> decltype(object.inner()) {
        return object.inner();
    }

    // The same view, of const elements.
    template <class View>
    OPSLIB_INLINE static constexpr auto read_only(const View& tensor) {
        return typename View::read_only(tensor);
    }

    // The same shape and layout over a copy of the elements.
    template <class View, class Pointer>
    OPSLIB_INLINE static constexpr View moved_to(const View& tensor, const Pointer& copy) {
        return tensor.moved_to(copy);
    }

    // A strided view that starts `offset` elements in.
    template <class View, class Offset, class Shape, class Strides>
    OPSLIB_INLINE static constexpr auto window_of(const View& tensor, Offset offset,
                                                  const Shape& extents, const Strides& steps) {
        return tensor.window(offset, extents, steps);
    }
};

}  // namespace opslib::detail
