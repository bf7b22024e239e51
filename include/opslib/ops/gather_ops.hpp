// With `run`, the inputs of each go as `std::tie(src, indices)`.
#pragma once

#include <opslib/ops/pick_calls.hpp>

namespace opslib {

/// ONNX Gather: the axes of the indices take the place of one axis of the source.
class gather_op : public detail::bases::pick_op<detail::index_form::slices, false> {
public:
    OPSLIB_INLINE constexpr explicit gather_op(index_t axis) : pick_op(axis) {}

    OPSLIB_INLINE constexpr index_t axis() const { return inner().axis; }
};

/// ONNX GatherElements: the result has the shape of the indices.
class gather_elements_op : public detail::bases::pick_op<detail::index_form::elements, false> {
public:
    OPSLIB_INLINE constexpr explicit gather_elements_op(index_t axis) : pick_op(axis) {}

    OPSLIB_INLINE constexpr index_t axis() const { return inner().axis; }
};

/// ONNX GatherND: the result has the axes of the indices but the last, and then those of the
/// source that are not chosen along.
class gather_nd_op : public detail::bases::pick_op<detail::index_form::tuples, false> {
public:
    OPSLIB_INLINE constexpr explicit gather_nd_op(index_t batch_axes = 0) : pick_op(batch_axes) {}

    OPSLIB_INLINE constexpr index_t batch_axes() const { return inner().axis; }
};

}  // namespace opslib
