// The text of ops, but for slices.
#pragma once

#include <opslib/core/chain.hpp>
#include <opslib/core/value_text.hpp>

namespace opslib {

class permute_op;

namespace detail::inline OPSLIB_ISA {

// A custom op can show its parameters through a member `std::string to_string() const`.
template <op Op>
struct printer<Op> {
    static std::string text(const Op& operation) {
        if constexpr (std::same_as<Op, permute_op>)
            return std::string(Op::name).append(opslib::to_string(operation.order()));
        else if constexpr (requires { std::string(operation.to_string()); })
            return std::string(operation.to_string());
        else
            return std::string(Op::name);
    }
};

template <class First, class Second>
struct printer<chain<First, Second>> {
    static std::string text(const chain<First, Second>& both) {
        return opslib::to_string(both.first()) + " | " + opslib::to_string(both.second());
    }
};

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
