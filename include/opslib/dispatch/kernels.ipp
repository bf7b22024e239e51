// The kernels of one instruction set. cmake/dispatch.cmake compiles this once for each, with
// OPSLIB_DISPATCH_ARCH as xsimd's name for it and an OPSLIB_ISA that no file of the user's has.
#include <xsimd/xsimd.hpp>

#include <opslib/cpu/kernel_list.hpp>
#include <opslib/cpu/kernels/weave.hpp>
#include <opslib/dispatch/kernel_set.hpp>

namespace opslib::detail::compiled::OPSLIB_DISPATCH_ARCH {

using arch = xsimd::OPSLIB_DISPATCH_ARCH;

// A constant, so that no code of this file runs on a processor that lacks its instructions.
extern constexpr kernel_set kernels{arch::name(), moving_kernels<arch, 1>, weaving_kernels<arch>};

}  // namespace opslib::detail::compiled::OPSLIB_DISPATCH_ARCH
