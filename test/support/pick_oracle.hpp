// What the operators that go by indices select, by plain loops after ONNX's definitions.
#pragma once

#include "support/dice.hpp"

namespace opslib::test {

enum class pick_kind { gather, gather_elements, gather_nd, scatter, scatter_elements, scatter_nd };

inline constexpr pick_kind pick_kinds[] = {pick_kind::gather,           pick_kind::gather_elements,
                                           pick_kind::gather_nd,        pick_kind::scatter,
                                           pick_kind::scatter_elements, pick_kind::scatter_nd};

inline bool scatters(pick_kind kind) { return kind >= pick_kind::scatter; }
inline bool by_elements(pick_kind kind) {
    return kind == pick_kind::gather_elements || kind == pick_kind::scatter_elements;
}
inline bool by_tuples(pick_kind kind) {
    return kind == pick_kind::gather_nd || kind == pick_kind::scatter_nd;
}
std::string name_of(pick_kind kind);

/// The shapes of a valid call. The *data* is a gather's source or a scatter's destination, and the
/// *selection* is the gather's result or the scatter's updates. Lists are in row-major order.
class pick_oracle {
public:
    /// With tuples, `axis` counts the batch axes.
    pick_oracle(pick_kind kind, index_t axis, const shape& data, const shape& indices);

    shape selection() const;

    /// For each element of the selection, the number of its element of the data.
    std::vector<index_t> selected(std::span<const index_t> indices) const;

    /// How the message ends that refuses these indices, or nothing if all are in range.
    std::string fault_in(std::span<const index_t> indices) const;

    /// The storage of random indices in a layout, with no more than `distinct` values for each
    /// extent. Gaps and padding are out of range.
    std::vector<index_t> random_storage(dice& roll, const tensor_spec& layout, index_t distinct,
                                        bool may_be_negative) const;

    /// Of the axis that an index chooses along.
    index_t extent_for(std::size_t position) const { return data_[axis_for(position)]; }

private:
    std::size_t axis_for(std::size_t position) const { return axis_ + position % tuple_; }

    pick_kind kind_;
    shape data_;
    shape indices_;
    std::size_t axis_;
    std::size_t tuple_;
};

/// `values[places[i]]` for each `i`.
std::vector<index_t> looked_up(std::span<const index_t> values, std::span<const index_t> places);

/// Copies element `from[i]` to element `to[i]`, for each `i` in turn.
void move_elements(const std::byte* src, std::span<const index_t> from, std::byte* dst,
                   std::span<const index_t> to, std::size_t element_size);

}  // namespace opslib::test
