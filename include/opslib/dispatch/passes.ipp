// The conversions' passes for one instruction set. Compiled as kernels.ipp is, but apart, so that a
// program that converts nothing links none.
#include <opslib/cpu/convert/passes.hpp>

namespace opslib::detail::compiled::OPSLIB_DISPATCH_ARCH {

extern constexpr pass_list passes = pass_table<~type_set{0}>::passes;

}  // namespace opslib::detail::compiled::OPSLIB_DISPATCH_ARCH
