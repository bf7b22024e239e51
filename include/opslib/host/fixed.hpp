// Calls whose op and shapes are all known at compile time.
#pragma once

#include <opslib/cpu/fixed_move.hpp>
#include <opslib/host/addresses.hpp>
#include <opslib/host/tags.hpp>
#include <opslib/lower/linear.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class Backend, class Src, class Dst>
concept small_and_fixed =
    tuned<Backend> && is_fixed<typename Src::layout_type> && is_fixed<typename Dst::layout_type> &&
    Src::layout_type::extents.count() > 0 &&
    Src::layout_type::extents.count() <= max_fixed_count&& Src::layout_type::extents.count() *
                                             as_index(sizeof(typename Src::value_type)) <=
        max_fixed_bytes;

template <class From, class To, class Op>
constexpr auto fixed_positions(const Op& operation) {
    transfer call;
    describe(operation, view<std::byte, From>(nullptr), view<std::byte, To>(nullptr), call).check();
    nest work;
    lower_strided(call, work);
    return positions_of<as_size(To::extents.count())>(work);
}

// Takes its arguments one by one, so that the views can stay in registers.
template <class Op>
[[gnu::cold]] OPSLIB_NOINLINE status why_not_fixed(bool has_src, index_t src_end, index_t dst_end,
                                                   index_t count) {
    geometry needed;
    needed.end = count;
    const bool source = src_end < count || (dst_end >= count && !has_src);
    const char* const tensor = source ? "source" : "destination";
    const index_t end = source ? src_end : dst_end;
    return blame(end < count ? with_text(why_outside(needed, {0, end}), tensor)
                             : null_pointer(tensor, count),
                 name_of<Op>);
}

template <const auto& Operation, class Backend, class Src, class Dst>
OPSLIB_INLINE status run_fixed(const Backend&, const Src& src, const Dst& dst) {
    using from = typename Src::layout_type;
    constexpr index_t count = from::extents.count();
    if (!src.data() || !dst.data() || bounds_of(src).end < count || bounds_of(dst).end < count)
        [[unlikely]]
        return why_not_fixed<std::remove_cvref_t<decltype(Operation)>>(
            src.data() != nullptr, bounds_of(src).end, bounds_of(dst).end, count);
    move_fixed<architecture_t<Backend>, sizeof(typename Src::value_type),
               fixed_positions<from, typename Dst::layout_type>(Operation)>(
        reinterpret_cast<const std::byte*>(src.data()), reinterpret_cast<std::byte*>(dst.data()));
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
