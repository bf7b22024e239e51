// The conversions' passes for one instruction set. Compiled as kernels.ipp is, but apart, so that a
// program that converts nothing links none.
#include <opslib/cpu/convert/passes.hpp>

namespace opslib::detail::compiled::OPSLIB_DISPATCH_ARCH {

// Processors without AVX2 are too rare to be worth a longer build.
#if defined(__x86_64__) && !defined(__AVX2__)
constexpr bool shortcuts = false;
#else
constexpr bool shortcuts = true;
#endif

extern constexpr pass_list passes = pass_table<all_types, shortcuts>::passes;

}  // namespace opslib::detail::compiled::OPSLIB_DISPATCH_ARCH
