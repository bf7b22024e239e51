// One checked call of `gather`, without pointers: what every backend starts from.
#pragma once

#include <opslib/core/transfer.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::string_view gather_name = "gather";

template <class T>
concept gather_index = whole_number<T> && (sizeof(T) == 4 || sizeof(T) == 8);

// The destination has the source's axes, with those of the indices in the place of `axis`.
struct gather_call {
    index_t element_size = 0;
    index_t index_size = 0;
    bool signed_indices = true;
    std::size_t axis = 0;
    geometry src;
    geometry indices;
    geometry dst;

    // An index must be at least `-extent()`, and less than this.
    constexpr index_t extent() const { return src.axes[axis].extent; }

    // Moves index 0 of the axis to the place of the first index. As offsets are a sum over axes,
    // every other slice is this one with both pointers shifted. The call must not be empty.
    constexpr transfer first_slice() const {
        transfer slice{
            &gather_name, element_size, dst.count / indices.count, false, src, dst, {}, {}};
        slice.from.cover(src.extents());
        slice.to.cover(dst.extents());
        erase(slice.from.axes, axis);
        for (std::size_t i = 0; i < indices.axes.size(); ++i) erase(slice.to.axes, axis);
        return slice;
    }

    // `position` counts the indices in row-major order.
    constexpr status bad_index(index_t value, index_t position) const {
        return {errc::out_of_range,
                "index {}, at position {} of the indices, is out of range for axis {} of extent {}",
                value,
                position,
                axis,
                extent()};
    }
};

constexpr status infer_gather(const shape& src, const shape& indices, index_t named_axis,
                              std::size_t& axis, shape& out) {
    if (const status valid = check_shape(src); !valid) return with_text(valid, "source");
    if (const status valid = check_shape(indices); !valid) return with_text(valid, "index tensor");
    if (const status found = find_axis(named_axis, src.rank(), axis); !found) return found;
    out.clear();
    for (std::size_t i = 0; i < src.rank(); ++i) {
        if (i != axis)
            out.push_back(src[i]);
        else
            for (const index_t extent : indices) out.push_back(extent);
    }
    return with_text(check_shape(out), "result");
}

// Makes every check that needs no address.
template <tensor_view Src, tensor_view Indices, tensor_view Dst>
constexpr status describe_gather(const Src& src, const Indices& indices, const Dst& dst,
                                 index_t axis, gather_call& call) {
    call.element_size = sizeof(typename Src::value_type);
    call.index_size = sizeof(typename Indices::value_type);
    call.signed_indices = std::is_signed_v<typename Indices::value_type>;
    shape out;
    status outcome = place_source(src, call.src);
    if (outcome) outcome = with_text(place_view(indices, call.indices), "index tensor");
    if (outcome) outcome = infer_gather(src.shape(), indices.shape(), axis, call.axis, out);
    if (outcome) outcome = place_destination(dst, call.dst);
    if (outcome) outcome = check_same_shape(out, dst.shape());
    return outcome ? outcome : blame(outcome, gather_name);
}

// Every decision about a gather, immutable and cheap to copy. Each kind of memory specialises it:
//   pointer<T>   what a view's `data()` gives
//   make<T>      (backend, const gather_call&, options) gives a result<gatherer>
//   run          (pointer<const T>, pointer<const Index>, pointer<T>) gives a status
//   kernel_name
//   text         what `to_string` gives for its plan
// Both `make` and `run` blame `gather_name`.
template <class MemorySpace>
class gatherer;

template <class Backend>
using gatherer_for = gatherer<typename Backend::memory_space>;

}  // namespace opslib::detail::inline OPSLIB_ISA
