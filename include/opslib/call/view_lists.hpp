// Calls with several views on one side, given as a range or as a tuple.
#pragma once

#include <tuple>

#include <opslib/call/arguments.hpp>
#include <opslib/core/custom_call.hpp>
#include <opslib/core/runnable.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class R>
concept view_range =
    std::ranges::forward_range<const R> && tensor_view<std::ranges::range_value_t<R>>;

template <class R, class Pointer>
concept pointer_range =
    std::ranges::random_access_range<const R> && std::ranges::sized_range<const R> &&
    std::convertible_to<std::ranges::range_reference_t<const R>, Pointer>;

template <class Views>
struct first_view : std::type_identity<std::ranges::range_value_t<Views>> {};
template <class First, class... Rest>
struct first_view<std::tuple<First, Rest...>> : std::remove_cvref<First> {};
template <class Views>
using first_view_t = typename first_view<Views>::type;

// Applies `check` to the views of a range until one fails, as its namesake does for a tuple.
template <view_range Views, class Check>
status check_each(const Views& tensors, Check check) {
    for (const auto& tensor : tensors)
        if (const status outcome = check(tensor); !outcome) return outcome;
    return {};
}

template <class Views>
view_list list_of(const Views& tensors) {
    std::size_t count = 0;
    (void)detail::check_each(tensors, [&](const auto&) { return ++count, status(); });
    return {count, &tensors, [](const void* views, view_list::check each) {
                return detail::check_each(*static_cast<const Views*>(views), each);
            }};
}

// The members of a tuple from `First` on, and before the last `Dropped`.
template <std::size_t First, std::size_t Dropped, class... Views>
auto views_between(const Views&... tensors) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return std::tie(std::get<First + I>(std::tie(tensors...))...);
    }(std::make_index_sequence<sizeof...(Views) - First - Dropped>{});
}

template <class Backend, class Op, class Src, class Dst>
constexpr bool explain_part() {
    if constexpr (explain_op<Op>()) {
        static_assert(fusable_op<Op>,
                      "Pass built-in ops, or ops with expand(), to apply on the way.");
        return explain_call<Backend, Op, Src, Dst>();
    }
    return false;
}

// Views of one element type, in the backend's memory.
template <class Backend, class... Views>
concept alike_on =
    (std::same_as<typename Views::memory_space, typename Backend::memory_space> && ...) &&
    same_elements<first_view_t<std::tuple<Views...>>, Views...>;

}  // namespace opslib::detail::inline OPSLIB_ISA
