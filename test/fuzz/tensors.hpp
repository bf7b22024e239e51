// Shapes and layouts, drawn from a fuzz input.
#pragma once

#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <opslib/core.hpp>

#include "fuzz/input.hpp"

namespace opslib::fuzz {

// `strided` or `blocked`, chosen at run time, so that each call compiles once for both.
struct any_layout {
    strides steps;
    std::optional<blocked> tag;
    bool is_written = false;

    operator opslib::any_layout() const {
        return tag ? opslib::any_layout(*tag) : opslib::any_layout(steps);
    }

    friend status place(const any_layout& layout, const shape& extents, detail::geometry& out) {
        if (layout.tag) return detail::place(*layout.tag, extents, out);
        const status placed = detail::place(strided(layout.steps), extents, out);
        return placed && layout.is_written ? detail::check_no_aliasing(out) : placed;
    }
};

struct tensor {
    shape extents;
    any_layout layout;
    index_t origin = 0;   // where element (0, 0, ...) lies in the storage
    index_t storage = 0;  // elements from the lowest to the highest

    std::string text() const {
        return to_string(extents) + ' ' +
               (layout.tag ? to_string(*layout.tag) : to_string(layout.steps));
    }
};

inline axes draw_order(input& in, std::size_t rank) {
    std::vector<index_t> order(rank);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t i = 0; i + 1 < rank; ++i) std::swap(order[i], order[i + in.below(rank - i)]);
    return axes(order);
}

// Extents gather around the widths of vectors and tiles.
inline shape draw_shape(input& in, index_t most_elements) {
    shape extents;
    for (index_t rank = in.one_in(16) ? in.between(0, 12) : in.between(1, 4); rank > 0; --rank) {
        index_t extent = in.one_in(6) ? in.between(0, 300)
                                      : in.pick({2, 3, 4, 1, 5, 8, 7, 9, 16, 17, 32, 33, 64, 3});
        if (extent > most_elements) extent = most_elements;
        most_elements /= std::max<index_t>(extent, 1);
        extents.push_back(extent);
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

inline tensor draw_tensor(input& in, const shape& extents, bool is_written) {
    input nothing(nullptr, 0);
    const axes order = draw_order(in.one_in(2) ? in : nothing, extents.rank());
    tensor made{extents, {{}, {}, is_written}};
    if (extents.rank() > 0 && extents.rank() <= 26 && in.one_in(4))
        made.layout.tag = draw_tag(in, order);
    else
        made.layout.steps = draw_strides(in, extents, order, is_written);
    detail::geometry placed;
    place(made.layout, extents, placed).check();
    made.origin = -placed.lowest;
    made.storage = placed.count == 0 ? 0 : placed.end - placed.lowest;
    return made;
}

}  // namespace opslib::fuzz
