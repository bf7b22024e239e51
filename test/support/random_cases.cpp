#include "support/random_cases.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace opslib::test {
namespace {

using detail::as_index;
using detail::as_size;

// The oracle's tensor: which element of the first tensor each element is, in row-major order.
struct traced {
    shape extents;
    std::vector<index_t> elements;

    explicit traced(const shape& whole) : extents(whole), elements(counting(whole.count())) {}

    void keep(const tensor_spec& part) {
        std::vector<index_t> kept = part.positions();
        for (index_t& position : kept) position = elements.at(as_size(position));
        extents = part.extents;
        elements = kept;
    }
};

// Spells `count` indices from `first` on in one of the ways that NumPy allows.
range spell_range(dice& roll, index_t extent, index_t first, index_t count, index_t step) {
    const auto spell = [&](index_t index) { return roll.one_in(3) ? index - extent : index; };
    if (count == 0) return {first, first, step};
    range part{spell(first), std::nullopt, step};
    if (first == (step > 0 ? 0 : extent - 1) && roll.one_in(2)) part.start = std::nullopt;
    const index_t stop = first + (count - 1) * step + (step > 0 ? 1 : -1);
    if (stop >= 0 && stop < extent)
        part.stop = spell(stop);
    else if (roll.one_in(2))
        part.stop = step > 0 ? extent + 5 : -extent - 5;
    return part;
}

// Builds a slice entry by entry, and with it the elements that it selects.
class slice_builder {
public:
    slice_builder(dice& roll, const shape& whole)
        : roll_(roll), whole_(tensor_spec::dense(whole)) {}

    void add_range(std::size_t axis, index_t first, index_t count, index_t step) {
        entries_.emplace_back(spell_range(roll_, whole_.extents[axis], first, count, step));
        add_axis(count, step * whole_.steps[axis]);
        part_.origin += first * whole_.steps[axis];
    }
    void add_index(std::size_t axis) {
        const index_t index = roll_.between(0, whole_.extents[axis] - 1);
        entries_.emplace_back(roll_.one_in(2) ? index : index - whole_.extents[axis]);
        part_.origin += index * whole_.steps[axis];
    }
    void add_new_axis() {
        entries_.emplace_back(new_axis);
        add_axis(1, 0);
    }
    slice_op apply_to(traced& tensor) const {
        tensor.keep(part_);
        return entries_;
    }

private:
    void add_axis(index_t extent, index_t stride) {
        part_.extents.push_back(extent);
        part_.steps.push_back(stride);
    }

    dice& roll_;
    tensor_spec whole_;
    tensor_spec part_;
    std::vector<slice_entry> entries_;
};

index_t random_step(dice& roll) { return roll.among({1, 1, 1, 1, 1, -1, -1, 2, 2, -2, 3, 4, -5}); }

slice_op random_slice(dice& roll, traced& tensor) {
    slice_builder slice(roll, tensor.extents);
    for (std::size_t axis = 0; axis < tensor.extents.rank(); ++axis) {
        const index_t extent = tensor.extents[axis];
        if (roll.one_in(16)) slice.add_new_axis();
        if (extent == 0 || roll.one_in(2)) {
            slice.add_range(axis, 0, extent, 1);
        } else if (roll.one_in(8)) {
            slice.add_index(axis);
        } else {
            const index_t step = random_step(roll);
            const index_t skipped = roll.one_in(2) ? 0 : roll.between(0, (extent - 1) / 2);
            const index_t most = (extent - skipped - 1) / std::abs(step) + 1;
            const index_t count = roll.one_in(2) ? most : roll.between((most + 1) / 2, most);
            slice.add_range(axis, step > 0 ? skipped : extent - 1 - skipped,
                            roll.one_in(60) ? 0 : count, step);
        }
    }
    return slice.apply_to(tensor);
}

axes random_permute(dice& roll, traced& tensor) {
    const tensor_spec whole = tensor_spec::dense(tensor.extents);
    tensor_spec permuted;
    axes order;
    for (const index_t axis : roll.order(tensor.extents.rank())) {
        permuted.extents.push_back(whole.extents[axis]);
        permuted.steps.push_back(whole.steps[axis]);
        order.push_back(roll.one_in(4) ? axis - as_index(whole.extents.rank()) : axis);
    }
    tensor.keep(permuted);
    return order;
}

// A slice of shape `part`, of a larger shape that it also chooses.
slice_op random_into(dice& roll, const shape& part, shape& whole, traced& written) {
    std::vector<std::array<index_t, 2>> ranges;
    whole = {};
    for (const index_t count : part) {
        const index_t step = roll.among({1, 1, 1, 1, -1, 2, -2});
        const index_t reach = std::max<index_t>(count - 1, 0) * std::abs(step);
        const index_t before = roll.among({0, 0, 0, 1, 3});
        whole.push_back(before + reach + roll.among({1, 1, 2}));
        ranges.push_back({step > 0 ? before : before + reach, step});
    }
    slice_builder slice(roll, whole);
    for (std::size_t axis = 0; axis < part.rank(); ++axis)
        slice.add_range(axis, ranges[axis][0], part[axis], ranges[axis][1]);
    written = traced(whole);
    return slice.apply_to(written);
}

std::string random_tag(dice& roll, std::size_t rank) {
    std::string blocks;
    index_t elements = 1;
    for (index_t n = roll.among({0, 1, 1, 1, 2, 2, 3}); n > 0 && elements <= 16; --n) {
        const index_t size = roll.among({1, 2, 3, 4, 4, 5, 8, 8, 16, 16});
        blocks += std::to_string(size);
        blocks += static_cast<char>('a' + roll.between(0, as_index(rank) - 1));
        elements *= size;
    }
    std::string tag;
    for (const index_t axis : roll.order(rank)) {
        const bool has_block = blocks.find(static_cast<char>('a' + axis)) != std::string::npos;
        tag += static_cast<char>((has_block ? 'A' : 'a') + axis);
    }
    return tag + blocks;
}

}  // namespace

tensor_spec random_layout(dice& roll, const shape& extents, bool may_broadcast) {
    if (roll.one_in(3)) return tensor_spec::dense(extents);
    if (extents.rank() > 0 && roll.one_in(2))
        return tensor_spec::with_tag(extents, random_tag(roll, extents.rank()));
    strides steps(extents);
    index_t span = roll.among({1, 1, 1, 1, 2, 3});
    std::vector<index_t> order = roll.order(extents.rank());
    std::reverse(order.begin(), order.end());
    for (const index_t axis : order) {
        steps[axis] = may_broadcast && roll.one_in(8) ? 0 : roll.one_in(4) ? -span : span;
        if (steps[axis] != 0) span = span * extents[axis] + roll.among({0, 0, 0, 1, 5});
    }
    return tensor_spec::with_strides(extents, steps);
}

shape random_shape(dice& roll, index_t max_elements) {
    shape extents(counting(roll.among({0, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6})));
    index_t room = max_elements;
    for (const index_t axis : roll.order(extents.rank())) {
        extents[axis] = roll.between(1, std::min(room, roll.among({4, 4, 9, 20, 40, 70, 300})));
        room /= extents[axis];
        if (roll.one_in(200)) extents[axis] = 0;
    }
    return extents;
}

slice_op random_slice(dice& roll, const shape& whole) {
    traced tensor(whole);
    return random_slice(roll, tensor);
}

slice_op random_into(dice& roll, const shape& part, shape& whole, std::vector<index_t>& written) {
    traced tensor(part);
    const slice_op slice = random_into(roll, part, whole, tensor);
    written = tensor.elements;
    return slice;
}

move_case random_case(std::uint64_t seed, index_t max_elements) {
    dice roll(seed);
    move_case move;
    move.label = "seed " + std::to_string(seed);
    traced read(random_shape(roll, max_elements));
    move.src = random_layout(roll, read.extents, true);
    if (roll.one_in(2)) move.slice = random_slice(roll, read);
    move.order = random_permute(roll, read);
    if (roll.one_in(4)) move.second_slice = random_slice(roll, read);
    shape whole = read.extents;
    traced written(whole);
    if (roll.one_in(5)) move.into = random_into(roll, read.extents, whole, written);
    move.dst = random_layout(roll, whole, false);
    set_answer(move, read.elements, written.elements);
    return move;
}

}  // namespace opslib::test
