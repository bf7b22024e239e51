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

// `extern template` does not hold back a member template, so this one steps aside by itself.
template <class Backend>
template <detail::type_set Types>
detail::pass_list host_engine<Backend>::parts::passes(detail::type_set_tag<Types>) {
    using namespace detail;
    if constexpr (!tuned<Backend>)
        return {};
    else if constexpr (Types != all_types && instantiated_explicitly<Backend, type_set_tag<Types>>)
        return passes(type_set_tag<all_types>{});
    else
        return pass_table<Types>::passes;
}

template <class Backend>
detail::pass_list host_engine<Backend>::parts::passes(
    detail::type_set_tag<detail::all_types> types) {
    return passes<detail::all_types>(types);
}

}  // namespace opslib
