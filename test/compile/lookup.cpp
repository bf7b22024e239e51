// Argument-dependent lookup on public types must find public names only. Otherwise a helper that a
// later release adds could make a user's call ambiguous.
#include <opslib/opslib.hpp>

namespace {

// Each is a call that would compile, were the helper found.
template <class T>
concept finds_helpers =
    requires(T value) { joined(value, 0); } || requires(T value) { given_size(value); } ||
    requires(T value) { resize(value, 1U); } || requires(T value) { bounds_of(value); } ||
    requires(T value) { with_text(value, ""); };

template <class... Types>
constexpr bool hide_helpers = (!finds_helpers<Types> && ...);

static_assert(finds_helpers<opslib::detail::window>);
static_assert(
    hide_helpers<
        opslib::shape, opslib::strides, opslib::axes, opslib::status, opslib::half,
        opslib::result<opslib::shape>, opslib::view<float>, opslib::view<int, opslib::strided>,
        opslib::view<int, opslib::nchw>, opslib::blocked, opslib::fixed<2>, opslib::range,
        opslib::slice_entry, opslib::slice_op, opslib::pad_op, opslib::cast_op<int>,
        opslib::chain<opslib::copy_op, opslib::permute_op>, opslib::cpu_t,
        opslib::parallel<opslib::cpu_t>, opslib::plan<opslib::cpu_t, float>, opslib::any_op,
        opslib::any_view, opslib::any_layout, opslib::any_plan, opslib::rearrange_op<"a -> a">,
        decltype(opslib::repeat_op::from_einops<"a -> a 2">())>);
static_assert(hide_helpers<opslib::gather_op, opslib::scatter_nd_op,
                           opslib::scatter_plan<opslib::cpu_t, float, int>>);

}  // namespace
