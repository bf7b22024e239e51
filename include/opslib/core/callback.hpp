// A reference to a function object, so that the code that calls it is compiled once.
#pragma once

#include <concepts>

#include <opslib/core/config.hpp>

namespace opslib::detail {
inline namespace OPSLIB_ISA {

template <class F, class Result, class... Arguments>
Result call_back(const void* function, Arguments... arguments) {
    return (*static_cast<const F*>(function))(arguments...);
}

}  // namespace OPSLIB_ISA

template <class Signature>
class callback;

template <class Result, class... Arguments>
class callback<Result(Arguments...)> {
public:
    template <class F>
        requires(!std::same_as<F, callback>)
    OPSLIB_INLINE callback(const F& function)
        : function_(&function), call_(&call_back<F, Result, Arguments...>) {}

    OPSLIB_INLINE Result operator()(Arguments... arguments) const {
        return call_(function_, arguments...);
    }

private:
    const void* function_;
    Result (*call_)(const void*, Arguments...);
};

}  // namespace opslib::detail
