#include "support/pick_oracle.hpp"

#include <algorithm>

namespace opslib::test {
namespace {

using detail::as_size;

index_t number_at(const index_t* position, const shape& extents) {
    index_t number = 0;
    for (const index_t extent : extents) number = number * extent + *position++;
    return number;
}

void step_on(index_t* position, const shape& extents) {
    for (std::size_t axis = extents.rank(); axis-- > 0; position[axis] = 0)
        if (++position[axis] < extents[axis]) return;
}

}  // namespace

std::string name_of(pick_kind kind) {
    const std::string direction = scatters(kind) ? "scatter" : "gather";
    return direction + (by_elements(kind) ? "_elements" : by_tuples(kind) ? "_nd" : "");
}

pick_oracle::pick_oracle(pick_kind kind, index_t axis, const shape& data, const shape& indices)
    : kind_(kind),
      data_(data),
      indices_(indices),
      axis_(as_size(axis < 0 ? axis + std::ssize(data) : axis)),
      tuple_(by_tuples(kind) ? as_size(indices[indices.rank() - 1]) : 1) {}

shape pick_oracle::selection() const {
    if (by_elements(kind_)) return indices_;
    std::vector<index_t> extents(indices_.begin(), indices_.end());
    if (by_tuples(kind_))
        extents.pop_back();
    else
        extents.insert(extents.begin(), data_.begin(), data_.begin() + axis_);
    extents.insert(extents.end(), data_.begin() + axis_ + tuple_, data_.end());
    return extents;
}

std::vector<index_t> pick_oracle::selected(std::span<const index_t> indices) const {
    const shape extents = selection();
    const std::size_t later_axes = data_.rank() - axis_ - tuple_;
    std::vector<index_t> all(as_size(extents.count()));
    index_t in_selection[max_rank] = {}, in_data[max_rank] = {}, in_indices[max_rank] = {};
    for (index_t& element : all) {
        const index_t* const later = in_selection + extents.rank() - later_axes;
        if (by_tuples(kind_))
            std::copy_n(in_selection, indices_.rank() - 1, in_indices);
        else
            std::copy_n(in_selection + (by_elements(kind_) ? 0 : axis_), indices_.rank(),
                        in_indices);
        const std::size_t first = as_size(number_at(in_indices, indices_));
        for (std::size_t axis = 0; axis < data_.rank(); ++axis) {
            const index_t index = axis < axis_            ? in_selection[axis]
                                  : axis < axis_ + tuple_ ? indices[first + axis - axis_]
                                                          : later[axis - axis_ - tuple_];
            in_data[axis] = index < 0 ? index + data_[axis] : index;
        }
        element = number_at(in_data, data_);
        step_on(in_selection, extents);
    }
    return all;
}

std::string pick_oracle::fault_in(std::span<const index_t> indices) const {
    for (std::size_t i = 0; i < indices.size(); ++i)
        if (indices[i] < -extent_for(i) || indices[i] >= extent_for(i))
            return "index " + std::to_string(indices[i]) + ", at position " + std::to_string(i) +
                   " of the indices, is out of range for axis " + std::to_string(axis_for(i)) +
                   " of extent " + std::to_string(extent_for(i));
    return {};
}

std::vector<index_t> pick_oracle::random_storage(dice& roll, const tensor_spec& layout,
                                                 index_t distinct, bool may_be_negative) const {
    // A place that several indices share must suit the shortest of their axes.
    std::vector<index_t> storage(as_size(layout.storage), INT32_MAX);
    const std::vector<index_t> places = layout.positions();
    for (std::size_t i = 0; i < places.size(); ++i)
        storage[as_size(places[i])] = std::min(storage[as_size(places[i])], extent_for(i));
    for (index_t& place : storage) {
        const index_t extent = place;
        if (extent == INT32_MAX || extent == 0) continue;
        const index_t choices = std::min(distinct, extent);
        place = extent - 1 - roll.between(0, choices - 1) * (extent / choices);
        if (may_be_negative && roll.one_in(5)) place -= extent;
    }
    return storage;
}

std::vector<index_t> looked_up(std::span<const index_t> values, std::span<const index_t> places) {
    std::vector<index_t> found(places.size());
    for (std::size_t i = 0; i < places.size(); ++i) found[i] = values[as_size(places[i])];
    return found;
}

void move_elements(const std::byte* src, std::span<const index_t> from, std::byte* dst,
                   std::span<const index_t> to, std::size_t element_size) {
    for (std::size_t i = 0; i < from.size(); ++i)
        for (std::size_t byte = 0; byte < element_size; ++byte)
            dst[as_size(to[i]) * element_size + byte] = src[as_size(from[i]) * element_size + byte];
}

}  // namespace opslib::test
