/// Reordering the axes of a tensor.
#pragma once

#include <opslib/host/fixed.hpp>
#include <opslib/host/small.hpp>
#include <opslib/ops/copy_op.hpp>
#include <opslib/ops/permute_op.hpp>
#include <opslib/run.hpp>

namespace opslib {
namespace detail::inline OPSLIB_ISA {

template <index_t... Order>
inline constexpr permute_op static_permute{axes{Order...}};

template <class From, class To, index_t... Order>
constexpr bool explain_permute() {
    constexpr index_t rank = sizeof...(Order);
    constexpr bool valid = infer_shape(static_permute<Order...>, {(Order * 0 + 1)...}).has_value();
    static_assert(valid,
                  "permute<...> must list each axis from 0 to the rank less 1 exactly once.");
    constexpr bool ranks_agree = (static_rank<From> == unknown || static_rank<From> == rank) &&
                                 (static_rank<To> == unknown || static_rank<To> == rank);
    static_assert(ranks_agree, "permute<...> must list as many axes as the layouts have.");
    if constexpr (valid && ranks_agree && is_fixed<From> && is_fixed<To>)
        static_assert(*infer_shape(static_permute<Order...>, From::extents) == To::extents,
                      "Give the destination the source's fixed extents in the permuted order.");
    return valid && ranks_agree;
}

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// Axis `i` of `dst` is axis `order[i]` of `src`. Negative axes count from the end.
template <detail::backend Backend, detail::tensor_view Src, detail::tensor_view Dst>
status permute(const Backend& backend, const Src& src, const Dst& dst, const axes& order) {
    if constexpr (runnable<Backend, permute_op, Src, Dst> &&
                  detail::dense_on_tuned_backend<Backend, Src, Dst>)
        if (detail::try_small_permute(src, dst, order)) return {};
    return opslib::run(backend, permute_op(order), src, dst);
}

/// The same with the order checked at compile time, and with it the shapes of `fixed` views.
/// Small `fixed` tensors move in straight-line code, with no planning.
template <index_t... Order, detail::backend Backend, detail::tensor_view Src,
          detail::tensor_view Dst>
status permute(const Backend& backend, const Src& src, const Dst& dst) {
    static_assert(
        detail::explain_permute<typename Src::layout_type, typename Dst::layout_type, Order...>());
    if constexpr (runnable<Backend, permute_op, Src, Dst> &&
                  detail::small_and_fixed<Backend, Src, Dst>)
        return detail::run_fixed<detail::static_permute<Order...>>(backend, src, dst);
    else
        return opslib::permute(backend, src, dst, detail::static_permute<Order...>.order());
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
