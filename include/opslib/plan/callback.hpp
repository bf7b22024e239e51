// A reference to a function object, so that the code that calls it is compiled once.
#pragma once

#include <concepts>

#include <opslib/core/config.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class Signature>
class callback;

template <class Result, class Argument>
class callback<Result(Argument)> {
public:
    template <class F>
        requires(!std::same_as<F, callback>)
    callback(const F& function)
        : function_(&function), call_([](const void* self, Argument argument) -> Result {
              return (*static_cast<const F*>(self))(argument);
          }) {}

    Result operator()(Argument argument) const { return call_(function_, argument); }

private:
    const void* function_;
    Result (*call_)(const void*, Argument);
};

}  // namespace opslib::detail::inline OPSLIB_ISA
