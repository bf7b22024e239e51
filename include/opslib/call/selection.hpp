// The shape of what indices select from a tensor: the result of a gather, or the updates of a
// scatter.
#pragma once

#include <opslib/core/window.hpp>

namespace opslib::detail {

enum class index_form {
    slices,    // the axes of the indices take the place of one axis
    elements,  // each index replaces one coordinate of its own position
    tuples,    // the last axis of the indices runs along several axes
};

// Which of the six operators a call is.
struct pick_rule {
    index_form form = index_form::slices;
    bool scatters = false;
    index_t axis = 0;  // for tuples, the number of batch axes
};

inline constexpr std::string_view pick_names[2][3] = {
    {"gather", "gather_elements", "gather_nd"}, {"scatter", "scatter_elements", "scatter_nd"}};

inline namespace OPSLIB_ISA {

constexpr const std::string_view& name_of_rule(const pick_rule& rule) {
    return pick_names[rule.scatters ? 1 : 0][static_cast<std::size_t>(rule.form)];
}

struct selection {
    // Each axis is one of the tensor's, one of the indices', or both.
    struct origin {
        std::size_t in_tensor;
        std::size_t in_indices;
    };

    shape extents;
    inline_list<origin, max_rank> origins;
    // The tensor's axes that the indices choose along.
    std::size_t axis = 0;
    std::size_t axes = 1;

    constexpr status select(const pick_rule& rule, const shape& tensor, const shape& indices) {
        const char* const side = rule.scatters ? "destination" : "source";
        if (const status valid = check_shape(tensor); !valid) return with_text(valid, side);
        if (const status valid = check_shape(indices); !valid)
            return with_text(valid, "index tensor");
        const status found =
            rule.form == index_form::tuples     ? select_by_tuples(rule.axis, tensor, indices)
            : rule.form == index_form::elements ? select_elements(rule.axis, tensor, indices)
                                                : select_slices(rule.axis, tensor, indices);
        return found ? with_text(check_shape(extents), "result") : with_text(found, side);
    }

    constexpr status check_updates(const shape& updates) const {
        if (updates.rank() != extents.rank())
            return {errc::shape_mismatch,
                    "the updates have {} axes, but the indices select {} of the destination",
                    updates.rank(), extents.rank()};
        for (std::size_t i = 0; i < extents.rank(); ++i)
            if (differ(updates[i], extents[i]))
                return {errc::shape_mismatch,
                        "axis {} of the updates has extent {}, but the indices select {} of the "
                        "destination",
                        i, updates[i], extents[i]};
        return {};
    }

private:
    static constexpr bool differ(index_t a, index_t b) {
        return a != unknown && b != unknown && a != b;
    }

    // A shape keeps count of the axes that it has no room for.
    constexpr void add(index_t extent, std::size_t in_tensor, std::size_t in_indices) {
        extents.push_back(extent);
        if (origins.size() < max_rank) origins.push_back({in_tensor, in_indices});
    }
    constexpr void add_axes_after_the_chosen(const shape& tensor) {
        for (std::size_t i = axis + axes; i < tensor.rank(); ++i) add(tensor[i], i, no_axis);
    }

    constexpr status select_slices(index_t named_axis, const shape& tensor, const shape& indices) {
        if (const status found = find_axis(named_axis, tensor.rank(), axis); !found) return found;
        for (std::size_t i = 0; i < axis; ++i) add(tensor[i], i, no_axis);
        for (std::size_t i = 0; i < indices.rank(); ++i) add(indices[i], no_axis, i);
        add_axes_after_the_chosen(tensor);
        return {};
    }

    constexpr status select_elements(index_t named_axis, const shape& tensor,
                                     const shape& indices) {
        if (const status found = find_axis(named_axis, tensor.rank(), axis); !found) return found;
        if (indices.rank() != tensor.rank())
            return {errc::shape_mismatch, "the indices have {} axes, but the {text} has {}",
                    indices.rank(), tensor.rank()};
        for (std::size_t i = 0; i < indices.rank(); ++i) {
            if (i != axis && differ(indices[i], tensor[i]) && indices[i] > tensor[i])
                return {errc::shape_mismatch,
                        "axis {} of the indices has extent {}, but that of the {text} only {}", i,
                        indices[i], tensor[i]};
            add(indices[i], i == axis ? no_axis : i, i);
        }
        return {};
    }

    constexpr status select_by_tuples(index_t batch_axes, const shape& tensor,
                                      const shape& indices) {
        if (tensor.empty() || indices.empty())
            return {errc::invalid_argument,
                    "the {text} and the indices need an axis each, but have {} and {}",
                    tensor.rank(), indices.rank()};
        if (batch_axes < 0 || as_size(batch_axes) >= std::min(tensor.rank(), indices.rank()))
            return {errc::invalid_argument,
                    "there are {} batch axes, but ranks {} and {} allow from 0 to {}",
                    batch_axes,
                    tensor.rank(),
                    indices.rank(),
                    std::min(tensor.rank(), indices.rank()) - 1};
        axis = as_size(batch_axes);
        const std::size_t last = indices.rank() - 1;
        if (indices[last] == unknown)
            return {errc::not_known,
                    "the last extent of the indices is not known, and it decides the rank"};
        if (indices[last] < 1 || as_size(indices[last]) > tensor.rank() - axis)
            return {errc::shape_mismatch,
                    "the last axis of the indices has extent {}, but the {text} has from 1 to {} "
                    "axes to choose along",
                    indices[last], tensor.rank() - axis};
        axes = as_size(indices[last]);
        for (std::size_t i = 0; i < axis; ++i) {
            if (differ(indices[i], tensor[i]))
                return {errc::shape_mismatch,
                        "batch axis {} of the indices has extent {}, but that of the {text} {}", i,
                        indices[i], tensor[i]};
            add(indices[i] == unknown ? tensor[i] : indices[i], i, i);
        }
        for (std::size_t i = axis; i < last; ++i) add(indices[i], no_axis, i);
        add_axes_after_the_chosen(tensor);
        return {};
    }
};

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
