// One checked call of any fusable op, without pointers: windows, and between them the steps that no
// window can express.
#pragma once

#include <opslib/core/heap_list.hpp>
#include <opslib/core/held_list.hpp>
#include <opslib/core/shared.hpp>
#include <opslib/core/transfer.hpp>
#include <opslib/numeric/formula.hpp>

namespace opslib {

/// What `pad_op` puts outside a tensor, by NumPy's names.
enum class pad_mode {
    constant,   ///< One value.
    edge,       ///< The nearest element.
    reflect,    ///< The mirror image, without the edge itself.
    wrap,       ///< The elements at the other end.
    symmetric,  ///< The mirror image, with the edge itself.
};

namespace detail {

enum class step_kind { reshape, pad, repeat, convert };

struct step {
    step_kind kind = step_kind::reshape;
    shape in;
    shape out;
    window after;  // on `out`; what the next step takes

    // For `pad`.
    pad_mode mode = pad_mode::constant;
    inline_list<index_t, max_rank> before;  // not negative
    std::size_t constant = 0;  // its position in `constants`, in the element type at this step

    // For `convert`.
    conversion rule{};
    std::size_t axis = no_axis;  // whose index chooses the pair
    std::size_t pairs = 0;       // its position in the `pair_table`
    index_t block_size = 0;      // if not 0, so many indices of the axis share a pair of the call's

    OPSLIB_INLINE constexpr step() = default;
    OPSLIB_COPYABLE(step);

    OPSLIB_INLINE void fields(auto& visit) {
        visit(kind, in, out, after, mode, before, constant, rule, axis, pairs, block_size);
    }
};

struct number;
using coefficient_list = held_list<coefficient, number, 4>;

// The coefficients of a step. Long lists are shared with its op.
struct pair_list {
    coefficient_list a;
    coefficient_list b;  // zeros, if empty

    OPSLIB_INLINE pair_list() = default;
    OPSLIB_OWNING(pair_list);

    OPSLIB_INLINE coefficient_pair operator[](index_t i) const {
        const auto at = static_cast<std::size_t>(i);
        return {a[at], b.size() == 0 ? coefficient{} : b[at]};
    }
};

// Those of all the steps. Pipelines with the same ones share them.
struct pair_table : counted {
    heap_list<pair_list> list;

    OPSLIB_INLINE pair_table() = default;
    OPSLIB_OWNING(pair_table);
};

struct scale_tensor {
    geometry placed;
    dtype type{};

    OPSLIB_INLINE scale_tensor() = default;
};

// The scales of a blocked op, and then any zero points. They are the operands after the source.
struct block_scaling : counted {
    scale_tensor tensors[2];
    std::size_t count = 0;
    bool lie_apart = false;  // the two have different layouts
    bool is_taken = false;
    std::size_t step = 0;  // that has taken them

    OPSLIB_INLINE block_scaling() = default;
};

// How indices choose along neighbouring axes of one tensor: the source of a gather, or the
// destination of a scatter. The pipeline's window on that tensor stays at index 0 of those axes.
struct pick_map {
    geometry indices;  // the operand after the source
    window view;       // on the indices, with the extents of that window
    index_t index_size = 0;
    bool is_signed = true;
    bool scatters = false;
    bool has_tuples = false;  // along the last axis of the indices, where `view` stays at 0
    std::size_t axis = 0;
    std::size_t axes = 0;

    OPSLIB_INLINE constexpr pick_map() = default;
    OPSLIB_COPYABLE(pick_map);

    OPSLIB_INLINE void fields(auto& visit) {
        visit(index_size);
        if (index_size != 0) visit(indices, view, is_signed, scatters, has_tuples, axis, axes);
    }

    // From a tuple's first index to another, in indices.
    OPSLIB_INLINE index_t within_tuple(std::size_t member) const {
        return has_tuples ? indices.offset(indices.axes.size() - 1, static_cast<index_t>(member))
                          : 0;
    }
};

// `from` is the window on the source that the first step takes, and `count` counts the window `to`,
// whose extents are those of the last window. `element_size` is the source's.
struct pipeline : transfer {
    // The numbers of its operands in the call.
    std::size_t source = 0;
    std::size_t destination = 1;
    dtype output_type{};
    index_t output_size = 0;
    heap_list<step> steps;
    heap_list<std::byte> constants;
    shared<pair_table> pairs;  // null unless a step converts
    pick_map pick;
    shared<block_scaling> scaling;  // mostly null; a call that has it has no other pipeline

    OPSLIB_INLINE pipeline() = default;
    OPSLIB_OWNING(pipeline);

    // All but `pairs` and `scaling`.
    OPSLIB_INLINE void fields(auto& visit) {
        transfer::fields(visit);
        visit(source, destination, output_type, output_size, steps, constants, pick);
    }

    OPSLIB_INLINE bool failed() const { return steps.failed() || constants.failed(); }

    // What its last step leaves, or `from` if it has none.
    OPSLIB_INLINE window& last_window() { return steps.empty() ? from : steps.back().after; }
    OPSLIB_INLINE const window& last_window() const {
        return steps.empty() ? from : steps.back().after;
    }

    // Whether its `transfer` says it all.
    OPSLIB_INLINE bool is_linear() const { return steps.empty() && !picks(); }
    OPSLIB_INLINE bool picks() const { return pick.index_size != 0; }
    OPSLIB_INLINE bool gathers() const { return picks() && !pick.scatters; }
    OPSLIB_INLINE bool scatters() const { return picks() && pick.scatters; }
    OPSLIB_INLINE bool accumulates() const {
        return !steps.empty() && steps.back().rule.kind == formula::accumulate;
    }

    // Null if no step packs. There is never a second.
    OPSLIB_INLINE const step* packing() const {
        for (const step& each : steps)
            if (each.rule.kind == formula::pack) return &each;
        return nullptr;
    }
    // The operands from `source` on that it reads.
    OPSLIB_INLINE std::size_t sources() const {
        return scaling ? 1 + scaling->count : picks() ? 2 : 1;
    }

    OPSLIB_INLINE const pair_list& pairs_of(const step& conversion) const {
        return pairs->list[conversion.pairs];
    }

    // The tensor that indices choose from, and the size of its elements.
    OPSLIB_INLINE const geometry& chosen_tensor() const { return pick.scatters ? dst : src; }
    OPSLIB_INLINE index_t chosen_size() const { return pick.scatters ? output_size : element_size; }
    // The bytes from one index of a chosen axis without blocks to the next.
    OPSLIB_INLINE index_t chosen_stride(std::size_t member) const {
        const dimension& axis = chosen_tensor().axes[pick.axis + member];
        if (chosen_tensor().count == 0 || axis.extent == 1) return 0;
        return axis.stride * chosen_size();
    }

    // Whether any of the source is needed. An empty one can still be padded.
    OPSLIB_INLINE bool reads_source() const { return count != 0 && from.extents().count() != 0; }
};

inline namespace OPSLIB_ISA {

// The table of the conversion at a step: how many conversions along an axis come before it.
inline std::size_t table_at(const pipeline& call, std::size_t position) {
    std::size_t table = 0;
    for (std::size_t i = 0; i < position; ++i) table += call.steps[i].axis != no_axis;
    return table;
}

inline bool has_nibbles(const pipeline& whole) {
    for (const step& each : whole.steps)
        if (each.rule.kind == formula::unpack || each.rule.kind == formula::pack) return true;
    return false;
}

// These two ask about the steps from `first_step` on.
inline bool packs_from(const pipeline& whole, std::size_t first_step) {
    const step* const packs = whole.packing();
    return packs && packs >= whole.steps.data() + first_step;
}
inline bool takes_scales(const pipeline& whole, std::size_t first_step = 0) {
    return whole.scaling && whole.scaling->step >= first_step;
}

// The least of the chosen strides that move at all, without its sign; `max_index` if none does.
inline index_t finest_chosen_stride(const pipeline& whole) {
    index_t finest = max_index;
    for (std::size_t i = 0; i < whole.pick.axes; ++i)
        if (const index_t stride = magnitude(whole.chosen_stride(i));
            stride != 0 && stride < finest)
            finest = stride;
    return finest;
}

// Whether it takes sliding windows of a step's result.
inline bool slides_over_steps(const pipeline& whole) {
    for (const step& each : whole.steps)
        if (slides(each.after)) return true;
    return false;
}

// For a type that is outside this namespace, `std::swap` would be one function for all processors.
template <class T>
void swap_values(T& a, T& b) {
    T held = static_cast<T&&>(a);
    a = static_cast<T&&>(b);
    b = static_cast<T&&>(held);
}

}  // namespace OPSLIB_ISA
}  // namespace detail
}  // namespace opslib
