// Ops that move elements, drawn to suit a shape.
#pragma once

#include "fuzz/parameters.hpp"

namespace opslib::fuzz {

// It cuts few axes, or a long chain would leave nothing.
inline any_op draw_slice(parameters& draw) {
    input& in = draw.in;
    std::vector<slice_entry> entries;
    for (index_t axis = 0; axis < draw.rank(); ++axis) {
        const index_t extent = draw.extent_of(axis);
        if (in.one_in(16)) entries.emplace_back(new_axis);
        switch (in.between(0, 11)) {
            case 0:
            case 1: entries.emplace_back(range{.step = in.pick({-1, 2, -1, 3, -2, 4})}); break;
            case 2:
            case 3:
            case 4:
                entries.emplace_back(
                    range{draw.number(0, extent / 3), draw.number(extent - extent / 3, extent)});
                break;
            case 5: {
                const index_t first = draw.number(-extent, std::max<index_t>(extent - 1, 0));
                entries.emplace_back(
                    range{first, {}, in.one_in(2) ? draw.number(-3, -1) : draw.number(1, 3)});
                break;
            }
            case 6:
                if (extent > 0 && extent < 5 && draw.rank() > 2) {
                    entries.emplace_back(draw.number(-extent, extent - 1));
                    break;
                }
                [[fallthrough]];
            default: entries.emplace_back(all);
        }
    }
    return slice_op(entries);
}

// Leaves at most so many elements, and no huge extent beside one of 0.
inline any_op draw_crop(parameters& draw, index_t most_elements) {
    std::vector<slice_entry> parts;
    for (const index_t extent : draw.extents) {
        const index_t kept = std::min({extent, most_elements, draw.in.between(1, 40)});
        const index_t first = draw.in.pick({index_t{0}, (extent - kept) / 2, extent - kept});
        most_elements /= std::max<index_t>(kept, 1);
        parts.emplace_back(range{first, first + kept});
    }
    return slice_op(parts);
}

inline any_op draw_permute(parameters& draw) {
    axes order = draw_order(draw.in, draw.extents.rank());
    if (draw.rank() > 0) order[0] = draw.number(order[0], order[0]);
    return permute_op(order);
}

inline any_op draw_flip(parameters& draw) {
    if (draw.rank() == 0 && !draw.errs()) return copy_op{};
    return draw.rank() > 1 && draw.in.one_in(4) ? flip_op({-1, 0}) : flip_op(draw.axis());
}

inline any_op draw_broadcast(parameters& draw) {
    const bool is_expand = draw.in.one_in(4);
    shape target;
    if (draw.in.one_in(2)) target.push_back(draw.number(draw.in.one_in(16) ? 0 : 1, 3));
    for (const index_t extent : draw.extents) {
        const bool grows = extent == 1 && draw.in.one_in(2);
        target.push_back(grows ? draw.number(1, 9) : is_expand ? 1 : extent);
    }
    return is_expand ? broadcast_op::from_onnx(target) : broadcast_op(target);
}

// Deals the prime factors of the count out to new axes, mostly in their order.
inline any_op draw_reshape(parameters& draw) {
    input& in = draw.in;
    shape next{1};
    const auto take = [&](index_t factor) {
        if (next[next.rank() - 1] != 1 && next.rank() < 8 && in.one_in(3)) next.push_back(1);
        detail::multiply(next[next.rank() - 1], factor);
    };
    constexpr index_t primes[] = {2, 3, 5};
    for (index_t extent : draw.extents) {
        for (const index_t which : draw_order(in, 3))
            for (const index_t prime = primes[which]; extent > 1 && extent % prime == 0;
                 extent /= prime)
                take(prime);
        take(extent);
    }
    if (in.one_in(3)) std::swap(next[0], next[in.below(next.rank())]);
    if (draw.extents.count() > 0 && in.one_in(3)) {
        const std::size_t axis = in.below(next.rank());
        next[axis] = draw.number(-1, -1);
    }
    if (draw.rank() == 0 || next[0] != draw.extents[0]) return reshape_op(next);
    next[0] = 0;
    return reshape_op::from_onnx(next);
}

inline any_op draw_pad(parameters& draw, const element_type& type) {
    input& in = draw.in;
    const auto mode = draw.extents.count() == 0 && !draw.errs()
                          ? pad_mode::constant
                          : static_cast<pad_mode>(in.between(0, 4));
    detail::amounts before, after;
    for (index_t axis = 0; axis < draw.rank(); ++axis) {
        const index_t extent = draw.extent_of(axis);
        for (detail::amounts* side : {&before, &after})
            side->push_back(in.one_in(std::max<index_t>(draw.rank(), 2))
                                ? draw.number(-extent / 3, in.one_in(8) ? 3 * extent : 3)
                                : 0);
    }
    if (draw.rank() > 0 && in.one_in(8))
        return pad_op::from_onnx({before[0], after[0]}, {draw.number(-draw.rank(), -draw.rank())},
                                 mode);
    if (mode != pad_mode::constant || in.one_in(3)) return pad_op(before, after, mode);
    if (type.kind != family::opaque)
        return pad_op::constant(before, after, in.pick({114.0, -3.0, 2.5}));
    if (type.size == 3) return pad_op::constant(before, after, test::element<3>{{1, 2, 3}});
    return pad_op(before, after);
}

inline any_op draw_tile_or_repeat(parameters& draw) {
    detail::amounts repeats;
    for (index_t count = draw.in.between(1, draw.rank() + 1); count > 0; --count)
        repeats.push_back(draw.in.one_in(count) ? draw.number(1, 3) : 1);
    return draw.in.one_in(2) ? any_op(tile_op(repeats)) : repeat_op(repeats);
}

inline any_op draw_window(parameters& draw) {
    const index_t axis = draw.axis(), extent = std::max<index_t>(draw.extent_of(axis), 1);
    if ((draw.rank() == 0 || draw.rank() > 8 || draw.extent_of(axis) == 0) && !draw.errs())
        return copy_op{};
    const index_t most = draw.in.pick({index_t{3}, index_t{3}, index_t{9}, extent});
    const index_t size =
        draw.number(draw.in.one_in(2) ? 1 : std::min<index_t>(3, extent), std::min(most, extent));
    return window_op(axis, size, draw.number(1, draw.in.pick({1, 2, 2, 9})));
}

inline any_op draw_unit_axes(parameters& draw) {
    const auto unit = std::find(draw.extents.begin(), draw.extents.end(), 1) - draw.extents.begin();
    if (unit < draw.rank() && draw.in.one_in(2)) return squeeze_op(draw.number(unit, unit));
    if (draw.rank() > 8 || draw.in.one_in(4)) return squeeze_op{};
    return unsqueeze_op(draw.number(-draw.rank() - 1, draw.rank()));
}

inline any_op draw_roll(parameters& draw) {
    detail::amounts shifts;
    axes on_axes;
    for (index_t count = std::min(draw.rank(), draw.in.between(1, 2)); count > 0; --count) {
        shifts.push_back(draw.number(-40, 40));
        on_axes.push_back(draw.axis());
    }
    return roll_op(shifts, on_axes);
}

// For four axes, whose extents it divides unless the block is extreme.
inline any_op draw_depth_move(parameters& draw) {
    const auto order = draw.in.pick({depth_order::dcr, depth_order::crd});
    for (index_t block = draw.in.between(2, 4);; --block) {
        if (draw.extents[1] % (block * block) == 0 && draw.in.one_in(2))
            return depth_to_space_op(draw.number(block, block), order);
        if (draw.extents[2] % block == 0 && draw.extents[3] % block == 0)
            return space_to_depth_op(draw.number(block, block), order);
    }
}

// Names the axes, splits some and elides a run of them, and then shuffles and groups the names. A
// repeat adds some.
inline any_op draw_pattern(parameters& draw, bool repeats) {
    input& in = draw.in;
    std::string pattern;
    std::string names;  // a letter for each, and a dot for the ellipsis
    std::vector<std::pair<std::string, index_t>> lengths;
    const auto spelling = [](char name) {
        return name == '.' ? "... " : std::string{'x', name, ' '};
    };
    const auto new_name = [&] {
        const char letter = static_cast<char>((names.size() < 26 ? 'a' : 'A') + names.size() % 26);
        names += letter;
        return spelling(letter);
    };
    for (std::size_t axis = 0; axis < draw.extents.rank(); ++axis) {
        const index_t extent = draw.extents[axis];
        const index_t factor = in.pick({2, 3, 4, 8});
        if (names.find('.') == std::string::npos && in.one_in(6)) {
            axis += in.below(draw.extents.rank() - axis);
            names += '.';
            pattern += "... ";
        } else if (extent == 1 && in.one_in(2)) {
            pattern += "1 ";
        } else if (extent % factor == 0 && draw.rank() < 8) {
            pattern += "(" + new_name();
            pattern += new_name() + ") ";
            const char given = names[names.size() - 1 - in.below(2)];
            lengths.emplace_back(std::string{'x', given}, draw.number(factor, factor));
        } else {
            pattern += new_name();
        }
    }
    pattern += "-> ";
    if (repeats && draw.rank() < 8) {
        if (in.one_in(2)) pattern += "2 ";
        new_name();
        lengths.emplace_back(std::string{'x', names.back()}, draw.number(1, 3));
    }
    bool in_group = false;
    for (const index_t name : draw_order(in, std::min(names.size(), max_rank))) {
        if (in.one_in(3)) pattern += (in_group = !in_group) ? "(" : ") ";
        pattern += spelling(names[as_size(name)]);
    }
    pattern += in_group ? ")" : in.one_in(8) ? "1" : "";
    if (draw.errs()) pattern[in.below(pattern.size())] = '(';
    return repeats ? any_op::repeat(pattern, lengths) : any_op::rearrange(pattern, lengths);
}

inline any_op draw_linear_move(parameters& draw, bool may_grow) {
    switch (draw.in.between(0, 8)) {
        case 0:
        case 1: return draw_permute(draw);
        case 2: return draw_flip(draw);
        case 3: return may_grow ? draw_broadcast(draw) : draw_slice(draw);
        case 4:
        case 5: return may_grow ? draw_window(draw) : draw_slice(draw);
        case 6: return draw_unit_axes(draw);
        default: return draw_slice(draw);
    }
}

inline any_op draw_other_move(parameters& draw, const element_type& type, bool may_grow) {
    if (draw.rank() == 4 && draw.in.one_in(4)) return draw_depth_move(draw);
    switch (draw.in.between(0, may_grow ? 9 : 4)) {
        case 0: return draw.in.one_in(8) ? copy_op{} : draw_roll(draw);
        case 1:
            // An `any_op` holds this op by another way than those that it lists.
            if (draw.rank() > 1 && draw.extents[0] % 2 == 0 && draw.in.one_in(2))
                return rearrange_op<"(a p) ... b -> ... (p b) a">({{"p", draw.number(1, 2)}});
            [[fallthrough]];
        case 2: return draw_pattern(draw, may_grow && draw.in.one_in(3));
        case 3:
            if (draw.in.one_in(3)) return flatten_op(draw.number(-draw.rank(), draw.rank()));
            [[fallthrough]];
        case 4: return draw_reshape(draw);
        case 5:
        case 6: return draw_tile_or_repeat(draw);
        default: return draw_pad(draw, type);
    }
}

}  // namespace opslib::fuzz
