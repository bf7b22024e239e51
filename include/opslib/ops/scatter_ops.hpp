// These serve `infer_shapes`, which takes ONNX's inputs (data, indices, updates), checks them and
// gives the shape of the data. They have no `run`: call the function of the same name.
#pragma once

#include <opslib/ops/pick_calls.hpp>

namespace opslib {

/// The shapes of `scatter`: the updates have the shape that `gather_op` infers.
class scatter_op : public detail::bases::pick_op<detail::index_form::slices, true> {
public:
    OPSLIB_INLINE constexpr explicit scatter_op(index_t axis) : pick_op(axis) {}

    OPSLIB_INLINE constexpr index_t axis() const { return inner().axis; }
};

/// The shapes of `scatter_elements`: the updates have that of the indices.
class scatter_elements_op : public detail::bases::pick_op<detail::index_form::elements, true> {
public:
    OPSLIB_INLINE constexpr explicit scatter_elements_op(index_t axis) : pick_op(axis) {}

    OPSLIB_INLINE constexpr index_t axis() const { return inner().axis; }
};

/// The shapes of `scatter_nd`: the updates have the shape that `gather_nd_op` infers.
class scatter_nd_op : public detail::bases::pick_op<detail::index_form::tuples, true> {
public:
    OPSLIB_INLINE constexpr scatter_nd_op() : pick_op(0) {}
};

}  // namespace opslib
