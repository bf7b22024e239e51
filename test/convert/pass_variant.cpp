// Every pass, as a user's file has them that is compiled with this one's flags.
#include <opslib/cpu/convert/passes.hpp>

namespace opslib::test::variants {

extern constexpr detail::pass_list PASS_VARIANT = detail::pass_table<~detail::type_set{0}>::passes;

}  // namespace opslib::test::variants
