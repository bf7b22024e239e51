// The one list of CPU kernels, which drives selection, the tests and the benchmarks.
#pragma once

#include <opslib/cpu/kernels/blocks.hpp>
#include <opslib/cpu/kernels/cells.hpp>
#include <opslib/cpu/kernels/deinterleave.hpp>
#include <opslib/cpu/kernels/gather.hpp>
#include <opslib/cpu/kernels/interleave.hpp>
#include <opslib/cpu/kernels/repeat.hpp>
#include <opslib/cpu/kernels/reverse.hpp>
#include <opslib/cpu/kernels/rows.hpp>
#include <opslib/cpu/kernels/shuffle.hpp>
#include <opslib/cpu/kernels/tiny.hpp>
#include <opslib/cpu/kernels/transpose.hpp>
#include <opslib/cpu/kernels/zeros.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class V, index_t Granule, template <class, index_t> class... Kernels>
    requires(sizeof...(Kernels) <= max_kernels)
inline constexpr kernel kernel_table[] = {{Kernels<V, Granule>::name, Kernels<V, Granule>::planning,
                                           &Kernels<V, Granule>::rate,
                                           &Kernels<V, Granule>::prepare}...};

// The kernels of one architecture, for elements whose size is a multiple of `Granule`.
template <class Arch, index_t Granule>
constexpr kernel_list cpu_kernels() {
    return kernel_table<registers_for<Arch>, Granule, zeros_kernel, rows_kernel, repeat_kernel,
                        reverse_kernel, deinterleave_kernel, interleave_kernel, tiny_kernel,
                        gather_kernel, shuffle_kernel, transpose_kernel, blocks_kernel,
                        cells_kernel>;
}

// The largest power of two, up to 16, that divides the size of an element.
template <class T>
inline constexpr index_t granule_of =
    sizeof(T) % 16 == 0 ? 16 : as_index(sizeof(T) & (0 - sizeof(T)));

}  // namespace opslib::detail::inline OPSLIB_ISA
