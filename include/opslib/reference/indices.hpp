// The definition of right for the indices of a gather or a scatter: one at a time.
#pragma once

#include <cstring>

#include <opslib/call/pipeline.hpp>
#include <opslib/reference/reference.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Calls `found(std::type_identity<Index>{})` for the type of the indices.
template <class Found>
auto with_index_type(const pick_map& pick, Found found) {
    using std::type_identity;
    if (pick.index_size == 4)
        return pick.is_signed ? found(type_identity<std::int32_t>{})
                              : found(type_identity<std::uint32_t>{});
    return pick.is_signed ? found(type_identity<std::int64_t>{})
                          : found(type_identity<std::uint64_t>{});
}

template <class Index>
OPSLIB_INLINE Index load_index(const std::byte* from) {
    Index value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

inline index_t index_at(const pick_map& pick, const std::byte* from) {
    return with_index_type(pick, [&]<class Index>(std::type_identity<Index>) {
        return integer(load_index<Index>(from)).value;
    });
}

// The elements by which the index, or the tuple, at an offset in the indices leads into the chosen
// tensor.
inline index_t chosen_offset(const pipeline& call, const std::byte* first) {
    const pick_map& pick = call.pick;
    const geometry& tensor = call.chosen_tensor();
    index_t offset = 0;
    for (std::size_t i = 0; i < pick.axes; ++i) {
        const index_t value = index_at(pick, first + pick.within_tuple(i) * pick.index_size);
        const std::size_t axis = pick.axis + i;
        offset += tensor.offset(axis, value < 0 ? value + tensor.axes[axis].extent : value);
    }
    return offset;
}

// Refuses the first index that is out of range, by its position in row-major order.
inline status check_each_index(const pipeline& call, const std::byte* indices) {
    const pick_map& pick = call.pick;
    const shape extents = pick.indices.extents();
    for (index_t position = 0; position < pick.indices.count; ++position) {
        const index_t value = index_at(
            pick, indices + pick.indices.offset(unravel(position, extents)) * pick.index_size);
        const std::size_t axis = pick.axis + as_size(position) % pick.axes;
        if (const index_t extent = call.chosen_tensor().axes[axis].extent;
            value < -extent || value >= extent)
            return {errc::out_of_range,
                    "index {}, at position {} of the indices, is out of range for axis {} of "
                    "extent {}",
                    value,
                    position,
                    axis,
                    extent};
    }
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
