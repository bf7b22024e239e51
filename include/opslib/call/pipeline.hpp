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

    OPSLIB_INLINE constexpr step() = default;
    OPSLIB_COPYABLE(step);

    OPSLIB_INLINE void fields(auto& visit) {
        visit(kind, in, out, after, mode, before, constant, rule, axis, pairs);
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

    // For `gather`, whose indices are the operand after the source. It has no steps, its windows
    // are whole, and the indices' axes take the place of `axis`.
    geometry indices;
    index_t index_size = 0;
    bool signed_indices = true;
    std::size_t axis = 0;

    OPSLIB_INLINE pipeline() = default;
    OPSLIB_OWNING(pipeline);

    // All but `pairs`.
    OPSLIB_INLINE void fields(auto& visit) {
        transfer::fields(visit);
        visit(source, destination, output_type, output_size, steps, constants, indices, index_size,
              signed_indices, axis);
    }

    OPSLIB_INLINE bool failed() const { return steps.failed() || constants.failed(); }

    // Whether its `transfer` says it all.
    OPSLIB_INLINE bool is_linear() const { return steps.empty() && !gathers(); }
    OPSLIB_INLINE bool gathers() const { return index_size != 0; }
    OPSLIB_INLINE bool accumulates() const {
        return !steps.empty() && steps.back().rule.kind == formula::accumulate;
    }

    OPSLIB_INLINE const pair_list& pairs_of(const step& conversion) const {
        return pairs->list[conversion.pairs];
    }

    // Whether any of the source is needed. An empty one can still be padded.
    OPSLIB_INLINE bool reads_source() const { return count != 0 && from.extents().count() != 0; }
};

inline namespace OPSLIB_ISA {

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
