// The pipeline of a gather.
#pragma once

#include <opslib/call/arguments.hpp>
#include <opslib/call/checked_call.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::string_view gather_name = "gather";

// `void` stands for a type that the call checks.
template <class T>
concept gather_index = std::is_void_v<T> || (whole_number<T> && (sizeof(T) == 4 || sizeof(T) == 8));

// An index must be less than this, and at least its negative.
inline index_t picked_extent(const pipeline& call) { return call.src.axes[call.axis].extent; }

// `position` counts the indices in row-major order.
inline status bad_index(const pipeline& call, index_t value, index_t position) {
    return {errc::out_of_range,
            "index {}, at position {} of the indices, is out of range for axis {} of extent {}",
            value,
            position,
            call.axis,
            picked_extent(call)};
}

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

inline status check_index_type(const any_arrangement& indices) {
    if (is_integer(indices.type()) && indices.element_size() >= 4) return {};
    return with_text({errc::unsupported, "the indices are {text}, not integers of 32 or 64 bits"},
                     text_of(indices.type()));
}

// Makes every check that needs no address. `call` has two sources and a destination.
OPSLIB_PLANNING inline status describe_gather(const call_arguments& given, checked_call& call) {
    const any_arrangement &src = *given.src, &indices = *given.indices, &dst = *given.dst;
    pipeline made;
    shape out;
    status outcome = place_source(src, made.src);
    if (outcome) outcome = with_text(place_view(indices, made.indices), "index tensor");
    if (outcome) outcome = check_index_type(indices);
    if (outcome) outcome = infer_gather(src.shape(), indices.shape(), given.axis, made.axis, out);
    if (outcome) outcome = place_destination(dst, made.dst);
    if (outcome) outcome = check_same_shape(out, dst.shape());
    if (outcome) outcome = check_destination_type(src.type(), element_size_of(src), dst);
    if (!outcome) return outcome;

    made.op = &gather_name;
    made.destination = 2;
    made.element_size = made.output_size = element_size_of(src);
    made.index_size = element_size_of(indices);
    made.signed_indices = !is_unsigned(indices.type());
    made.count = made.dst.count;
    made.from.cover(src.shape());
    made.to.cover(out);
    window all;
    all.cover(indices.shape());
    call.set_operand(1, role::indices, made.indices, all, made.index_size, made.count);
    call.add_with_operands(made);
    return {};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
