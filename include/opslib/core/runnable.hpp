// Which calls compile, and a sentence for each way in which they do not.
#pragma once

#include <tuple>

#include <opslib/core/backend.hpp>
#include <opslib/core/op.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

template <class... Views>
struct view_pack {};

// A view, or a tuple of views, as a pack.
template <class Side>
struct pack_of {};
template <tensor_view V>
struct pack_of<V> : std::type_identity<view_pack<V>> {};
template <class... Views>
    requires(sizeof...(Views) > 0 && (tensor_view<std::remove_cvref_t<Views>> && ...))
struct pack_of<std::tuple<Views...>>
    : std::type_identity<view_pack<std::remove_cvref_t<Views>...>> {};

template <class Side>
concept views = requires { typename pack_of<Side>::type; };

template <tensor_view V>
constexpr std::tuple<const V&> as_tuple(const V& tensor) {
    return {tensor};
}
template <class... Views>
constexpr const std::tuple<Views...>& as_tuple(const std::tuple<Views...>& tensors) {
    return tensors;
}

// Whether the element types of a call are known only when it is made.
template <class Op, class... Views>
concept at_run_time = is_dynamic<Op>() || (untyped_view<Views> || ...);

template <class Backend, class Op, class Sources, class Destinations>
struct call_traits;

template <class Backend, class Op, class... Src, class... Dst>
struct call_traits<Backend, Op, view_pack<Src...>, view_pack<Dst...>> {
    // The further sources of a fusable op are its scales and zero points.
    using first = std::tuple_element_t<0, std::tuple<typename Src::value_type...>>;
    using output = std::conditional_t<fusable_op<Op>, output_t<Op, first>,
                                      output_t<Op, typename Src::value_type...>>;

    static constexpr bool in_backend_memory =
        (std::same_as<typename Src::memory_space, typename Backend::memory_space> && ...) &&
        (std::same_as<typename Dst::memory_space, typename Backend::memory_space> && ...);

    static constexpr bool writable = (!std::is_const_v<typename Dst::element_type> && ...);

    static constexpr bool right_arity =
        !fusable_op<Op> ||
        (sizeof...(Dst) == 1 && sizeof...(Src) <= (may_take_scales<Op>() ? 3 : 1));

    static constexpr bool checks_types = fusable_op<Op>
                                             ? at_run_time<Op, Dst...> || std::is_void_v<first>
                                             : at_run_time<Op, Src..., Dst...>;

    // Without `output_type`, the parameters of a custom op's `run` decide.
    static constexpr bool right_output_type =
        checks_types ||
        (!fusable_op<Op> &&
         !requires { typename Op::template output_type<typename Src::value_type...>; }) ||
        std::same_as<std::tuple<output>, std::tuple<typename Dst::value_type...>> ||
        std::same_as<output, std::tuple<typename Dst::value_type...>>;

    static constexpr bool has_overload = requires(const Op& operation, const Backend& backend,
                                                  const Src&... src, const Dst&... dst) {
        { operation.run(backend, internals::read_only(src)..., dst...) } -> std::same_as<status>;
    };

    static constexpr bool runnable = in_backend_memory && writable && right_arity &&
                                     right_output_type && (fusable_op<Op> || has_overload);
};

template <class Backend, class Op, class Src, class Dst>
using traits_of =
    call_traits<Backend, Op, typename pack_of<Src>::type, typename pack_of<Dst>::type>;

template <class Op>
constexpr bool explain_op() {
    static_assert(has_name<Op>,
                  "Give the op a name: static constexpr std::string_view name = \"...\";");
    static_assert(std::copyable<Op>, "An op must be copyable: hold its parameters by value.");
    static_assert(
        infers_shapes<Op> || expands<Op>,
        "Give the op a const member infer_shapes(std::span<const shape>, std::span<shape>) "
        "that returns a status, or a const member expand(const shape&).");
    return op<Op>;
}

template <class Backend, class Op, class Src, class Dst>
constexpr bool explain_call() {
    static_assert(views<Src> && views<Dst>, "Pass a view, or std::tie of views, for each side.");
    using traits = traits_of<Backend, Op, Src, Dst>;
    static_assert(traits::in_backend_memory,
                  "Pass device_view to the opencl backend, and view to the others.");
    static_assert(traits::writable, "The destination is a view of const: pass a mutable one.");
    static_assert(traits::right_arity, "Pass this op one source and one destination.");
    static_assert(
        traits::checks_types || !std::is_void_v<typename traits::output>,
        "A conversion does not take this element type: see its header for those it does.");
    static_assert(traits::right_output_type || std::is_void_v<typename traits::output>,
                  "Give the destination the element type output_t<Op, In>, which for copy, permute "
                  "and slice is the source's.");
    static_assert(fusable_op<Op> || traits::has_overload || !traits::in_backend_memory ||
                      !traits::writable || !traits::right_output_type,
                  "Give the op a const member run(backend tag, sources..., destinations...) that "
                  "takes these views and returns a status.");
    return traits::runnable;
}

}  // namespace detail::inline OPSLIB_ISA

/// Whether `run(backend, op, src, dst)` compiles: whether the backend can run the op for these
/// element types and layouts. `Src` and `Dst` are view types, or `std::tuple`s of them.
template <class Backend, class Op, class Src, class Dst>
concept runnable =
    detail::backend<std::remove_cvref_t<Backend>> && op<Op> && detail::views<Src> &&
    detail::views<Dst> && detail::traits_of<std::remove_cvref_t<Backend>, Op, Src, Dst>::runnable;

}  // namespace opslib
