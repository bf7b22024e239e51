// The one list of CPU kernels, by family. It drives selection, the tests and the benchmarks.
#pragma once

#include <opslib/cpu/kernels/cells.hpp>
#include <opslib/cpu/kernels/deinterleave.hpp>
#include <opslib/cpu/kernels/elements.hpp>
#include <opslib/cpu/kernels/interleave.hpp>
#include <opslib/cpu/kernels/nines.hpp>
#include <opslib/cpu/kernels/patches.hpp>
#include <opslib/cpu/kernels/repeat.hpp>
#include <opslib/cpu/kernels/reverse.hpp>
#include <opslib/cpu/kernels/rows.hpp>
#include <opslib/cpu/kernels/shuffle.hpp>
#include <opslib/cpu/kernels/tiny.hpp>
#include <opslib/cpu/kernels/transpose.hpp>
#include <opslib/cpu/kernels/triples.hpp>
#include <opslib/cpu/kernels/upsample.hpp>
#include <opslib/cpu/kernels/zeros.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Only the ops that need these include them.
template <class V>
struct weave_kernel;
struct convert_kernel;
template <class V>
struct pick_elements_kernel;
template <class V>
struct pick_rows_kernel;
template <class V>
struct pick_nests_kernel;
template <class V>
struct pick_convert_kernel;
template <class V>
struct stitch_kernel;
struct indexed_kernel;

template <class... Kernels>
    requires(sizeof...(Kernels) <= max_kernels)
inline constexpr kernel kernel_table[] = {
    {Kernels::name, Kernels::planning, &Kernels::rate, &Kernels::prepare}...};

template <class Arch, index_t Granule, template <class, index_t> class... Kernels>
inline constexpr kernel_list sized_kernels = kernel_table<Kernels<registers_for<Arch>, Granule>...>;

// For elements whose size is a multiple of `Granule`.
template <class Arch, index_t Granule>
inline constexpr kernel_list moving_kernels =
    sized_kernels<Arch, Granule, zeros_kernel, rows_kernel, repeat_kernel, reverse_kernel,
                  deinterleave_kernel, interleave_kernel, nines_kernel, triples_kernel,
                  upsample_kernel, tiny_kernel, elements_kernel, shuffle_kernel, transpose_kernel,
                  patches_kernel, cells_kernel>;

template <class Arch>
inline constexpr kernel_list weaving_kernels = kernel_table<weave_kernel<registers_for<Arch>>>;

template <class Convert = convert_kernel>
inline constexpr kernel_list converting_kernels = kernel_table<Convert>;

template <class Arch, class V = registers_for<Arch>>
inline constexpr kernel_list picking_kernels =
    kernel_table<pick_elements_kernel<V>, pick_rows_kernel<V>, pick_nests_kernel<V>,
                 pick_convert_kernel<V>>;

template <class Arch>
inline constexpr kernel_list indexing_kernels =
    kernel_table<stitch_kernel<registers_for<Arch>>, dependent_t<indexed_kernel, Arch>>;

// The largest power of two, up to 16, that divides the size of an element. `void` is any element.
template <class T>
inline constexpr index_t granule_of =
    sizeof(T) % 16 == 0 ? 16 : as_index(sizeof(T) & (0 - sizeof(T)));
template <>
inline constexpr index_t granule_of<void> = 1;

}  // namespace opslib::detail::inline OPSLIB_ISA
