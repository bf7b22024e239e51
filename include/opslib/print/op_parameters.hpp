// The text of the ops that rearrange, with their parameters. Each is compiled where it is used, so
// this header needs none of their definitions.
#pragma once

#include <opslib/print/ops.hpp>

namespace opslib {

class broadcast_op;
class concat_op;
class depth_to_space_op;
class flip_op;
class gather_op;
class reshape_op;
class roll_op;
class space_to_depth_op;
class split_op;
class tile_op;

namespace detail::inline OPSLIB_ISA {

template <class T, class... Types>
concept one_of = (std::same_as<T, Types> || ...);

// "(1, 2, 3)" for a list with `size()` and `[]`, of which only the first few entries are shown.
template <class List, class Text>
std::string text_of_held(const List& list, Text text_of) {
    constexpr std::size_t most = 8;
    const std::size_t shown = !list.is_whole() ? 0 : list.size() < most ? list.size() : most;
    std::string text = "(";
    for (std::size_t i = 0; i < shown; ++i)
        text.append(i == 0 ? "" : ", ").append(text_of(list[i]));
    if (shown < list.size())
        text.append(", and ").append(std::to_string(list.size() - shown)).append(" more");
    return text + ")";
}

inline std::string text_of_extent(index_t extent) {
    return extent == unknown ? "?" : std::to_string(extent);
}

// "name(arguments)".
template <class Op>
std::string text_with(const std::string& arguments) {
    return std::string(Op::name).append("(").append(arguments).append(")");
}

template <op Op>
    requires std::same_as<Op, flip_op>
struct printer<Op> {
    static std::string text(const Op& flip) { return "flip" + opslib::to_string(flip.axes_); }
};

template <op Op>
    requires std::same_as<Op, tile_op>
struct printer<Op> {
    static std::string text(const Op& tile) { return "tile" + opslib::to_string(tile.repeats_); }
};

template <op Op>
    requires std::same_as<Op, broadcast_op>
struct printer<Op> {
    static std::string text(const Op& broadcast) {
        return (broadcast.two_way_ ? "broadcast::from_onnx" : "broadcast") +
               opslib::to_string(broadcast.target_);
    }
};

template <op Op>
    requires std::same_as<Op, reshape_op>
struct printer<Op> {
    static std::string text(const Op& reshape) {
        return (reshape.zero_copies_ ? "reshape::from_onnx" : "reshape") +
               opslib::to_string(reshape.extents_);
    }
};

template <op Op>
    requires std::same_as<Op, roll_op>
struct printer<Op> {
    static std::string text(const Op& roll) {
        return text_with<Op>(opslib::to_string(roll.shifts_) + " on axes " +
                             opslib::to_string(roll.axes_));
    }
};

template <op Op>
    requires one_of<Op, depth_to_space_op, space_to_depth_op>
struct printer<Op> {
    static std::string text(const Op& blocks) {
        return text_with<Op>(std::to_string(blocks.block_) +
                             (blocks.order_ == decltype(blocks.order_)::crd ? ", crd" : ", dcr"));
    }
};

template <op Op>
    requires one_of<Op, concat_op, gather_op>
struct printer<Op> {
    static std::string text(const Op& along) {
        return text_with<Op>("axis " + std::to_string(along.axis()));
    }
};

template <op Op>
    requires std::same_as<Op, split_op>
struct printer<Op> {
    static std::string text(const Op& split) {
        std::string text = "axis " + std::to_string(split.axis());
        if (split.sizes_.size() != 0)
            text += ", sizes " + text_of_held(split.sizes_, text_of_extent);
        return text_with<Op>(text);
    }
};

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
