// The one list of CPU kernels, which drives selection, the tests and the benchmarks.
#pragma once

#include <opslib/cpu/kernels/gather.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class... Kernels>
inline constexpr kernel kernel_table[] = {{Kernels::name, &Kernels::rate, &Kernels::prepare}...};

// The kernels of one architecture, for elements whose size is a multiple of `Granule`.
template <class Arch, index_t Granule>
constexpr kernel_list cpu_kernels() {
    return kernel_table<gather_kernel>;
}

// The largest power of two, up to 16, that divides the size of an element.
template <class T>
inline constexpr index_t granule_of =
    sizeof(T) % 16 == 0 ? 16 : as_index(sizeof(T) & (0 - sizeof(T)));

}  // namespace opslib::detail::inline OPSLIB_ISA
