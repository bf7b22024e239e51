// A reference to a function object, so that the code that calls it is compiled once.
#pragma once

#include <concepts>

#include <opslib/core/config.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class Signature>
class callback;

template <class Result, class... Arguments>
class callback<Result(Arguments...)> {
public:
    template <class F>
        requires(!std::same_as<F, callback>)
    callback(const F& function)
        : function_(&function), call_([](const void* self, Arguments... arguments) -> Result {
              return (*static_cast<const F*>(self))(arguments...);
          }) {}

    Result operator()(Arguments... arguments) const { return call_(function_, arguments...); }

private:
    const void* function_;
    Result (*call_)(const void*, Arguments...);
};

}  // namespace opslib::detail::inline OPSLIB_ISA
