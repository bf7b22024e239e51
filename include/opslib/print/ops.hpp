// The text of ops.
#pragma once

#include <opslib/core/op.hpp>

namespace opslib {

class concat_op;
class gather_op;
class split_op;

namespace detail::inline OPSLIB_ISA {

// A built-in op with parameters has a private `text()`. A custom op can show its own through a
// member `std::string to_string() const`.
template <op Op>
struct printer<Op> {
    static std::string text(const Op& operation) {
        if constexpr (requires { std::string(operation.to_string()); }) {
            return std::string(operation.to_string());
        } else if constexpr (built_in<Op> && requires { op_access::text(operation); }) {
            return op_access::text(operation);
        } else if constexpr (std::same_as<Op, concat_op> || std::same_as<Op, gather_op> ||
                             std::same_as<Op, split_op>) {
            std::string text = spliced({Op::name, "(axis ", std::to_string(operation.axis())});
            if constexpr (std::same_as<Op, split_op>)
                if (operation.sizes_.size() != 0)
                    text.append(", sizes ").append(text_of_held(operation.sizes_, text_of_extent));
            return text + ")";
        } else {
            return std::string(Op::name);
        }
    }
};

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
