// The host engine for conversions.
#pragma once

#include <opslib/cpu/convert/passes.hpp>
#include <opslib/cpu/kernels/convert.hpp>
#include <opslib/host/steps.hpp>

namespace opslib {

template <class Backend>
detail::kernel_list host_engine<Backend>::parts::converting() {
    if constexpr (detail::tuned<Backend>)
        return detail::converting_kernels<detail::dependent_t<detail::convert_kernel, Backend>>;
    else
        return {};
}

template <class Backend>
template <detail::type_set Types>
detail::pass_list host_engine<Backend>::parts::passes(detail::type_set_tag<Types>) {
    if constexpr (detail::tuned<Backend>)
        return detail::pass_table<Types>::passes;
    else
        return {};
}

template <class Backend>
detail::pass_list host_engine<Backend>::parts::passes(
    detail::type_set_tag<detail::all_types> types) {
    return passes<detail::all_types>(types);
}

}  // namespace opslib
