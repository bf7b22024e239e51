// The checks before a custom op's own `run`.
#pragma once

#include <array>
#include <tuple>

#include <opslib/core/arrangement.hpp>
#include <opslib/core/op.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Applies `check` to the members of a tuple until one fails.
template <class... Views, class Check>
constexpr status check_each(const std::tuple<Views...>& tensors, Check check) {
    status outcome;
    std::apply([&](const auto&... tensor) { (void)((outcome = check(tensor)) && ...); }, tensors);
    return outcome;
}

// Makes every check that needs no address.
template <class Op, class... Src, class... Dst>
constexpr status check_custom_call(const Op& operation, const std::tuple<Src...>& sources,
                                   const std::tuple<Dst...>& destinations) {
    std::array<shape, sizeof...(Src)> in;
    std::array<shape, sizeof...(Dst)> out;
    auto next_in = in.begin();
    status outcome = check_each(sources, [&](const auto& tensor) {
        *next_in++ = tensor.shape();
        geometry placed;
        return place_source(tensor, placed);
    });
    if (outcome) outcome = opslib::infer_shapes(operation, in, out);
    auto next_out = out.begin();
    if (outcome)
        outcome = check_each(destinations, [&](const auto& tensor) {
            geometry placed;
            const status valid = place_destination(tensor, placed);
            return valid ? check_same_shape(*next_out++, tensor.shape()) : valid;
        });
    return outcome ? outcome : blame(outcome, name_of<Op>);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
