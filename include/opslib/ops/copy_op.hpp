#pragma once

#include <opslib/core/op.hpp>

namespace opslib {

/// Leaves every element at its logical index. The layouts may differ.
class copy_op : public detail::built_in_op<copy_op> {
public:
    static constexpr std::string_view name = "copy";

private:
    friend detail::op_access;

    OPSLIB_INLINE static constexpr status map_source(detail::window&) { return {}; }
};

}  // namespace opslib
