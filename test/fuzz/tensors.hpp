// Shapes and layouts, drawn from a fuzz input.
#pragma once

#include <string>

#include "fuzz/elements.hpp"

namespace opslib::fuzz {

struct tensor {
    const element_type* type;
    dtype label;  // what its view is told: the type's own, or a number that is not listed
    shape extents;
    any_layout layout = row_major{};
    index_t origin = 0;   // where element (0, 0, ...) lies in the storage
    index_t storage = 0;  // elements from the lowest to the highest

    tensor(const element_type& elements, const shape& given, const any_layout& arranged)
        : type(&elements), label(elements.number), extents(given), layout(arranged) {
        if (extents.count() == 0) return;
        const any_const_view sized(nullptr, dtype::u8, extents, layout);
        storage = sized.storage_size();
        const strides steps = sized.strides();
        for (std::size_t axis = 0; axis < steps.size(); ++axis)
            origin += std::max<index_t>(-steps[axis], 0) * (extents[axis] - 1);
    }

    index_t bytes() const { return storage * type->size; }
};

inline axes draw_order(input& in, std::size_t rank) {
    axes order;
    while (order.size() < rank) order.push_back(std::ssize(order));
    for (std::size_t i = 0; i + 1 < rank; ++i) std::swap(order[i], order[i + in.below(rank - i)]);
    return order;
}

// Extents gather around the widths of vectors and tiles. With `is_full`, two of them grow until
// there are over half of `most_elements`.
inline shape draw_shape(input& in, index_t most_elements, bool is_full) {
    shape extents;
    for (index_t rank = in.one_in(16) ? in.between(0, 12) : in.between(1, 4); rank > 0; --rank) {
        index_t extent = in.one_in(6) ? in.between(0, 300)
                                      : in.pick({2, 3, 4, 1, 5, 8, 7, 9, 16, 17, 32, 33, 64, 3});
        if (extent > most_elements) extent = most_elements;
        most_elements /= std::max<index_t>(extent, 1);
        extents.push_back(extent);
    }
    if (is_full && extents.rank() > 0) {
        const index_t part = std::min(most_elements, in.pick<index_t>({1, 4, 16, 64, 100}));
        extents[in.below(extents.rank())] *= part;
        extents[in.below(extents.rank())] *= most_elements / part;
    }
    shape shuffled;
    for (const index_t axis : draw_order(in, extents.rank()))
        shuffled.push_back(extents[detail::as_size(axis)]);
    return shuffled;
}

inline blocked draw_tag(input& in, const axes& order) {
    std::string letters;
    std::string blocks;
    for (const index_t axis : order) letters += static_cast<char>('a' + axis);
    for (index_t left = in.pick({1, 1, 2, 3}), room = 64; left > 0 && room > 1; --left) {
        const std::size_t at = in.below(order.size());
        const index_t size = std::min<index_t>(in.pick({4, 8, 2, 16, 3, 5}), room);
        room /= size;
        letters[at] = static_cast<char>('A' + order[at]);
        blocks += std::to_string(size) + static_cast<char>('a' + order[at]);
    }
    return *blocked::parse(letters + blocks);
}

// Dense in any order of the axes, or with gaps, reversed axes and, in a source, repeated ones.
inline strides draw_strides(input& in, const shape& extents, const axes& order, bool is_written) {
    strides steps(extents);
    index_t irregular_axes = in.one_in(2) ? 3 : 0;
    index_t span = 1;
    for (std::size_t i = order.size(); i-- > 0;) {
        const std::size_t axis = detail::as_size(order[i]);
        steps[axis] = span;
        if (irregular_axes > 0 && in.one_in(2)) {
            --irregular_axes;
            steps[axis] = in.pick({span + 1, -span, 2 * span, span + 13, -3 * span,
                                   is_written ? span : 0, is_written ? span : span / 2});
        }
        span = std::max(span, std::abs(steps[axis]) * extents[axis]);
    }
    return steps;
}

inline any_layout draw_layout(input& in, const shape& extents, bool is_written) {
    const index_t kind = in.between(0, 15);
    if (kind < 4) return row_major{};
    if (kind == 4) return col_major{};
    input nothing(nullptr, 0);
    const axes order = draw_order(in.one_in(2) ? in : nothing, extents.rank());
    if (kind > 12 && extents.rank() > 0 && extents.rank() <= 26) return draw_tag(in, order);
    return draw_strides(in, extents, order, is_written);
}

// Gaps and padding take time to compare, so they have a limit.
inline tensor draw_tensor(input& in, const element_type& type, const shape& extents,
                          bool is_written) {
    for (int tries = 0; tries < 2; ++tries) {
        const tensor made(type, extents, draw_layout(in, extents, is_written));
        if (made.storage <= 3 * extents.count() + 2000) return made;
    }
    return {type, extents, row_major{}};
}

}  // namespace opslib::fuzz
