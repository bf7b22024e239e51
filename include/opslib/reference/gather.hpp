// The definition of right for `gather`: one element at a time, by logical index.
#pragma once

#include <cstring>

#include <opslib/call/gather.hpp>
#include <opslib/reference/reference.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Calls `found(std::type_identity<Index>{})` for the type of a call's indices.
template <class Found>
auto with_index_type(const pipeline& call, Found found) {
    using std::type_identity;
    if (call.index_size == 4)
        return call.signed_indices ? found(type_identity<std::int32_t>{})
                                   : found(type_identity<std::uint32_t>{});
    return call.signed_indices ? found(type_identity<std::int64_t>{})
                               : found(type_identity<std::uint64_t>{});
}

template <class Index>
OPSLIB_INLINE Index load_index(const std::byte* from) {
    Index value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

inline index_t index_at(const pipeline& call, const std::byte* indices, const tensor_index& place) {
    const std::byte* const from = indices + call.indices.offset(place) * call.index_size;
    return with_index_type(call, [&]<class Index>(std::type_identity<Index>) {
        return integer(load_index<Index>(from)).value;
    });
}

// Refuses the first index that is out of range.
inline status check_each_index(const pipeline& call, const std::byte* indices) {
    const shape extents = call.indices.extents();
    for (index_t position = 0; position < call.indices.count; ++position) {
        const index_t value = index_at(call, indices, unravel(position, extents));
        if (value < -picked_extent(call) || value >= picked_extent(call))
            return bad_index(call, value, position);
    }
    return {};
}

// Writes a range of the destination, in row-major order, from the source and the indices.
inline void reference_gather(const pipeline& call, const std::byte* const* inputs, std::byte* dst,
                             index_t first, index_t last) {
    const index_t size = call.element_size;
    const std::size_t rank = call.indices.axes.size();
    const shape extents = call.dst.extents();
    for (index_t position = first; position < last; ++position) {
        const tensor_index to = unravel(position, extents);
        tensor_index place, from;
        for (std::size_t i = 0; i < rank; ++i) place.push_back(to[call.axis + i]);
        const index_t value = index_at(call, inputs[1], place);
        for (std::size_t i = 0; i < call.axis; ++i) from.push_back(to[i]);
        from.push_back(value < 0 ? value + picked_extent(call) : value);
        for (std::size_t i = call.axis + rank; i < to.size(); ++i) from.push_back(to[i]);
        std::memcpy(dst + call.dst.offset(to) * size, inputs[0] + call.src.offset(from) * size,
                    as_size(size));
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
