// Seeded random chains of every built-in op between random layouts, for any backend. The answers
// come from running one op at a time on the reference. Link `opslib_random_chains`.
#pragma once

#include <complex>
#include <cstdint>
#include <variant>

#include <opslib/opslib.hpp>

#include "support/move_case.hpp"

namespace opslib::test {

using split_last_op = rearrange_op<"... (a b) -> b ... a">;
using join_ends_op = rearrange_op<"a ... b -> ... (b a)">;

using stretch_first_op = decltype(repeat_op::from_einops<"a ... -> r ... (a 2)">());

/// The ops that keep the element type. The linear ones come first.
using listed_op =
    std::variant<slice_op, permute_op, flip_op, broadcast_op, window_op, squeeze_op, unsqueeze_op,
                 reshape_op, pad_op, tile_op, roll_op, depth_to_space_op, space_to_depth_op,
                 split_last_op, join_ends_op, repeat_op, stretch_first_op, flatten_op, affine_op>;

/// A chain that is put together at run time, so that one type serves all cases.
template <bool Linear>
struct op_list : detail::built_in_op<op_list<Linear>> {
    static constexpr std::string_view name = "list";

    std::vector<listed_op> ops;

    status map_source(std::conditional_t<Linear, detail::window, detail::trace>& view) const {
        const auto map = [&]<class Op>(const Op& next) -> status {
            if constexpr (Linear && !detail::is_linear<Op>())
                return {errc::unsupported, "the op is not linear"};
            else
                return detail::map_source(next, view);
        };
        for (const listed_op& next : ops)
            if (const status mapped = std::visit(map, next); !mapped) return mapped;
        return {};
    }
};
using any_ops = op_list<false>;

template <class In, class Op>
struct chain_case {
    using in = In;
    using out = output_t<Op, In>;

    std::string label;  ///< The seed, the ops and the layouts.
    Op operation;
    tensor_spec src;
    tensor_spec dst;
    std::vector<in> source;  ///< The whole storage, as are the next two.
    std::vector<out> before;
    std::vector<out> expected;
};

template <class... Ops>
using chain_of = decltype((... | std::declval<Ops>()));

using linear_case = chain_case<std::uint16_t, op_list<true>>;
using moving_case = chain_case<std::uint32_t, any_ops>;
using widening_case = chain_case<std::uint8_t, chain_of<any_ops, cast_op<float>, any_ops>>;
using quantizing_case =
    chain_case<float,
               chain_of<any_ops, quantize_op<std::int8_t>, any_ops, dequantize_op<half>, any_ops>>;
using accumulating_case = chain_case<double, chain_of<any_ops, accumulate_op, into_op>>;
using conjugating_case = chain_case<std::complex<float>, chain_of<any_ops, conjugate_op, any_ops>>;

/// The source has at most `max_elements`, and no later tensor has four times as many. All products
/// are exact, so a fused multiply-add changes no result. Some chains have more per-axis conversions
/// than a kernel takes.
linear_case random_linear_case(std::uint64_t seed, index_t max_elements = 512);
moving_case random_moving_case(std::uint64_t seed, index_t max_elements = 512);
widening_case random_widening_case(std::uint64_t seed, index_t max_elements = 512);
quantizing_case random_quantizing_case(std::uint64_t seed, index_t max_elements = 512);
accumulating_case random_accumulating_case(std::uint64_t seed, index_t max_elements = 512);
conjugating_case random_conjugating_case(std::uint64_t seed, index_t max_elements = 512);

}  // namespace opslib::test
