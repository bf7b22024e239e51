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

class reference_gather {
public:
    reference_gather(const pipeline& call, const std::byte* indices)
        : call_(call), indices_(indices) {}

    // Refuses the first index that is out of range.
    status check_indices() const {
        const shape extents = call_.indices.extents();
        for (index_t position = 0; position < call_.indices.count; ++position) {
            const index_t value = value_at(unravel(position, extents));
            if (value < -picked_extent(call_) || value >= picked_extent(call_))
                return bad_index(call_, value, position);
        }
        return {};
    }

    // Leaves the padding. The destination has no byte in common with the source or the indices.
    void run(const std::byte* src, std::byte* dst) const {
        const index_t size = call_.element_size;
        const std::size_t rank = call_.indices.axes.size();
        const shape extents = call_.dst.extents();
        for (index_t position = 0; position < call_.dst.count; ++position) {
            const tensor_index to = unravel(position, extents);
            tensor_index place, from;
            for (std::size_t i = 0; i < rank; ++i) place.push_back(to[call_.axis + i]);
            const index_t value = value_at(place);
            for (std::size_t i = 0; i < call_.axis; ++i) from.push_back(to[i]);
            from.push_back(value < 0 ? value + picked_extent(call_) : value);
            for (std::size_t i = call_.axis + rank; i < to.size(); ++i) from.push_back(to[i]);
            std::memcpy(dst + call_.dst.offset(to) * size, src + call_.src.offset(from) * size,
                        as_size(size));
        }
    }

private:
    index_t value_at(const tensor_index& place) const {
        const std::byte* const from = indices_ + call_.indices.offset(place) * call_.index_size;
        return with_index_type(call_, [&]<class Index>(std::type_identity<Index>) {
            return integer(load_index<Index>(from)).value;
        });
    }

    const pipeline& call_;
    const std::byte* indices_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
