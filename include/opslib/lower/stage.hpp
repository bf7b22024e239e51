// The part of a pipeline between two of its points, as a pipeline of its own. Where it does not
// start or end with the whole, it has a dense buffer.
#pragma once

#include <opslib/core/list_view.hpp>
#include <opslib/core/packing.hpp>
#include <opslib/lower/regions.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Gives the index, on a block's edge, that comes last before a region.
inline tensor_index corner_of(const geometry& tensor, const region& part) {
    tensor_index corner;
    for (std::size_t axis = 0; axis < part.axes.size(); ++axis) {
        const index_t first = part.axes[axis].first;
        corner.push_back(tensor.blocks.empty() ? first
                                               : round_down(first, tensor.block_extent(axis)));
    }
    return corner;
}

class stage {
public:
    OPSLIB_PLANNING void cut(const pipeline& whole, std::size_t first, std::size_t last) {
        whole_ = &whole;
        first_ = first;
        last_ = last;
        own.op = whole.op;
        own.element_size = element_size_at(whole, first);
        own.output_size = element_size_at(whole, last);
        if (own.constants.empty()) own.constants = whole.constants;
        own.pairs = {};
        own.steps.truncate(0);
        step* next = last / 2 == first / 2 ? nullptr : own.steps.append(last / 2 - first / 2);
        for (std::size_t k = first / 2; next && k < last / 2; ++k) {
            *next++ = whole.steps[k];
            if (whole.steps[k].kind == step_kind::convert) own.pairs = whole.pairs;
        }
    }

    // Makes `own` write only a region, given that of each point. Its source and its destination
    // then start at the `corner_of` theirs.
    OPSLIB_PLANNING void aim(const region* at) {
        const pipeline& whole = *whole_;
        const bool starts_with_window = first_ % 2 == 0, ends_with_window = last_ % 2 == 1;
        if (starts_with_window)
            own.from = window_at(whole, first_ / 2);
        else
            own.from.cover(whole.steps[first_ / 2].in);
        own.src = first_ == 0 ? whole.src : dense(at[first_]);
        start_at(corner_of(own.src, at[first_]), own.from);

        window& final = own.last_window();
        if (!ends_with_window && !own.steps.empty()) final.cover(own.steps.back().out);
        if (ends_with_window && !own.steps.empty()) final = window_at(whole, last_ / 2);
        crop(at[last_], final);

        own.count = at[last_].count();
        own.clears_padding = clears_padding(at);
        if (last_ == last_point(whole)) {
            own.dst = whole.dst;
            own.to = whole.to;
            crop(at[last_], own.to);
            start_at(destination_corner(whole, at[last_]), own.to);
            if (own.clears_padding) {
                for (const window_axis& axis : own.to.axes)
                    own.dst.axes[axis.source].extent = axis.extent;
                own.dst.count = own.count;
            }
        } else {
            own.dst = dense(at[last_]);
            own.to.cover(own.dst.extents());
        }
    }

    // Whether an aim writes the padding beside its region. It does where that has whole blocks.
    bool clears_padding(const region* at) const {
        const pipeline& whole = *whole_;
        if (last_ != last_point(whole) || !whole.pads() ||
            whole.to.axes.size() != whole.dst.axes.size())
            return false;
        for (const block& inner : whole.dst.blocks) {
            const index_range& range = at[last_].axes[inner.axis];
            const index_t end = range.last() + 1, size = whole.dst.block_extent(inner.axis);
            if (range.first % size != 0 ||
                (end % size != 0 && end != whole.dst.axes[inner.axis].extent))
                return false;
        }
        return true;
    }

    // Appends what tells one aim from another. Those with equal keys have the same tasks.
    OPSLIB_PLANNING void add_key(const region* at, heap_list<index_t>& key) const {
        for (std::size_t point = first_; point <= last_; ++point) {
            index_t* next = key.append(2 * at[point].axes.size() + 1);
            if (!next) return;
            *next++ = at[point].is_needed;
            for (const index_range& axis : at[point].axes) {
                *next++ = axis.count;
                *next++ = point == last_ ? 0 : axis.phase;
            }
        }
        const auto add_phases = [&](const geometry& tensor, const region& part) {
            for (const block& inner : tensor.blocks)
                key.push_back(part.axes[inner.axis].first % tensor.block_extent(inner.axis));
        };
        if (first_ == 0) add_phases(whole_->src, at[0]);
        if (last_ == last_point(*whole_)) add_phases(whole_->dst, written(*whole_, at[last_]));
        key.push_back(clears_padding(at));
    }

    // Of the destination, for a region of the result.
    static region written(const pipeline& whole, const region& part) {
        region found;
        region_before(whole.to, part, found);
        return found;
    }
    static tensor_index destination_corner(const pipeline& whole, const region& part) {
        return corner_of(whole.dst, written(whole, part));
    }

    pipeline own;

private:
    static geometry dense(const region& part) {
        shape extents;
        for (const index_range& axis : part.axes) extents.push_back(axis.count);
        geometry made;
        set_extents(extents, made);
        return made;
    }

    static void start_at(const tensor_index& corner, window& view) {
        for (std::size_t axis = 0; axis < corner.size(); ++axis) view.origin[axis] -= corner[axis];
    }

    static void crop(const region& part, window& view) {
        for (std::size_t axis = 0; axis < part.axes.size(); ++axis) {
            move_origin(view, view.axes[axis], part.axes[axis].first);
            view.axes[axis].extent = part.axes[axis].count;
        }
    }

    const pipeline* whole_ = nullptr;
    std::size_t first_ = 0;
    std::size_t last_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
