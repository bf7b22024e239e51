// The code of `any_op` is a part of the engine of `cpu`, so that one `extern template` covers both.
#pragma once

#include <opslib/any/code.hpp>
#include <opslib/host/engine.hpp>

namespace opslib {

template <class Backend>
const detail::any_op_code& host_engine<Backend>::parts::op_code() {
    static constexpr detail::any_op_code code =
        detail::compile_code<void>(detail::dependent_t<detail::listed_ops, Backend>{});
    return code;
}

namespace detail {

template <class Later>
OPSLIB_INLINE const any_op_code& find_code(from_headers<Later>) {
    return engine_for<dependent_t<cpu_t, Later>>::op_code();
}

}  // namespace detail
}  // namespace opslib
