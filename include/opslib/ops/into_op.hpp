#pragma once

#include <opslib/ops/slice_op.hpp>

namespace opslib {

/// Last in a chain: writes one slice of the destination, in any layout, and leaves the rest,
/// blocked padding included. Inference gives the shape of what is written, which the slice must
/// have.
class into_op : public detail::built_in_op<into_op> {
public:
    static constexpr std::string_view name = "into";

    OPSLIB_INLINE constexpr explicit into_op(const slice_op& part) : part_(part) {}
    OPSLIB_INLINE constexpr explicit into_op(std::initializer_list<slice_entry> part)
        : part_(part) {}
    OPSLIB_COPYABLE(into_op);

    OPSLIB_INLINE constexpr const slice_op& slice() const { return part_; }

private:
    friend detail::op_access;

    OPSLIB_INLINE std::string text() const {
        return detail::text_of_slice(name, detail::internals::of(part_));
    }
    OPSLIB_INLINE constexpr status map_source(detail::window&) const {
        return detail::check_spec(detail::internals::of(part_));
    }
    OPSLIB_INLINE constexpr status map_destination(detail::window& view) const {
        return detail::with_text(detail::slice_window(detail::internals::of(part_), view),
                                 "destination");
    }

    slice_op part_;
};

}  // namespace opslib
