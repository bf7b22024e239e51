// All the index arithmetic of a pipeline as linear forms and a few terms that are not linear.
//
// The variables are the indices of the destination's window, the nibble if the pipeline packs, and
// then the value of each term. A term that no form needs costs nothing, so reshaping contiguous
// axes divides nothing.
#pragma once

#include <opslib/call/steps.hpp>
#include <opslib/lower/nest.hpp>
#include <opslib/lower/reshape_groups.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::size_t max_variables = 63;

// `sum + factor * term`. Forms wrap around, which is harmless because their values never do.
OPSLIB_INLINE constexpr index_t add_product(index_t sum, index_t factor, index_t term) {
    using word = std::uint64_t;
    return static_cast<index_t>(static_cast<word>(sum) +
                                static_cast<word>(factor) * static_cast<word>(term));
}

class form {
public:
    OPSLIB_INLINE constexpr form() { set(0); }
    OPSLIB_INLINE constexpr explicit form(index_t constant) { set(constant); }
    OPSLIB_COPYABLE(form);

    OPSLIB_INLINE std::size_t variables() const { return factors_.size() - 1; }
    OPSLIB_INLINE index_t constant() const { return factors_[0]; }
    OPSLIB_INLINE index_t factor(std::size_t which) const {
        return which + 1 < factors_.size() ? factors_[which + 1] : 0;
    }

    OPSLIB_INLINE constexpr void set(index_t constant) {
        resize(factors_, 1);
        factors_[0] = constant;
    }
    OPSLIB_INLINE void add(index_t constant) {
        factors_[0] = add_product(factors_[0], 1, constant);
    }
    OPSLIB_INLINE void add_variable(index_t times, std::size_t which) {
        reach(which + 2);
        factors_[which + 1] = add_product(factors_[which + 1], 1, times);
    }
    OPSLIB_PLANNING void add(index_t times, const form& other) {
        reach(other.factors_.size());
        for (std::size_t i = 0; i < other.factors_.size(); ++i)
            factors_[i] = add_product(factors_[i], times, other.factors_[i]);
    }

private:
    OPSLIB_INLINE void reach(std::size_t size) {
        while (factors_.size() < size) factors_.push_back(0);
    }

    inline_list<index_t, max_variables + 1> factors_;
};

enum class term_kind {
    quotient,  // of the argument by `bound`, rounded down
    deficit,   // how far the argument is below zero
    guard,     // no value: outside [0, bound), the element is the constant of the pad at `step`
};

struct term {
    term_kind kind = term_kind::quotient;
    form argument;
    index_t bound = 0;
    std::size_t step = 0;
};

// A gather or a scatter has the last table for the offset into its indices. A scatter has another
// for the order of the writes that may meet: the row-major position on the axes of the indices
// that are not also the destination's.
inline constexpr std::size_t index_table = max_tables - 1;
inline constexpr std::size_t order_table = max_tables - 2;

// The table of a blocked conversion has offsets into its scales, from their lowest element. Zero
// points that lie otherwise have the last.
inline constexpr std::size_t zero_point_table = max_tables - 1;

inline bool has_zero_point_table(const pipeline& call) {
    return call.scaling && call.scaling->lie_apart;
}

// How many are left for conversions.
inline std::size_t coefficient_tables(const pipeline& call) {
    if (has_zero_point_table(call)) return zero_point_table;
    return call.scatters() ? order_table : call.gathers() ? index_table : max_tables;
}

// Clears the offsets, or the strides, of the other tables.
inline void keep_coefficient_tables(const pipeline& call, index_t (&tables)[max_tables]) {
    for (std::size_t k = coefficient_tables(call); k < max_tables; ++k) tables[k] = 0;
}

inline bool fits_tables(const pipeline& call) {
    return table_at(call, call.steps.size()) <= coefficient_tables(call);
}

class index_map {
public:
    // The call must not be empty.
    OPSLIB_PLANNING explicit index_map(const pipeline& call) : extents(call.to.extents()) {
        if (call.packing()) {
            too_large_ = extents.size() == max_rank;
            if (too_large_) return;
            extents.push_back(2);
        }
        start_at_result();
        add_offset_in(call.dst, call.to, call.output_size, outputs_[1]);
        if (call.scatters()) add_scattering(call);
        walk_back(call);
        if (is_complete()) find_needed_terms();
    }

    index_map(const index_map&) = delete;

    // False if the pipeline has too many terms, or memory ran out.
    bool is_complete() const { return !too_large_ && !terms.failed(); }

    // The columns are the arguments of the terms, the offsets in bytes into the source and the
    // destination, and the index into each of the first `max_tables` tables.
    OPSLIB_INLINE std::size_t columns() const { return terms.size() + 2 + max_tables; }
    OPSLIB_INLINE const form& column(std::size_t which) const {
        return which < terms.size() ? terms[which].argument : outputs_[which - terms.size()];
    }

    // The factor of a term's value in a column.
    OPSLIB_INLINE index_t weight(std::size_t position, std::size_t which) const {
        return column(which).factor(extents.size() + position);
    }

    OPSLIB_INLINE bool needs(std::size_t position) const { return (needed_ >> position & 1U) != 0; }

    int needed_terms() const { return __builtin_popcountll(needed_); }

    shape extents;
    heap_list<term> terms;  // each depends only on those before it

private:
    void start_at_result() {
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            index_[axis].set(0);
            index_[axis].add_variable(1, axis);
        }
    }

    void add_scattering(const pipeline& call) {
        add_offset_in(call.pick.indices, call.pick.view, 1, outputs_[2 + index_table]);
        index_t inside = 1;
        for (std::size_t axis = extents.size(); axis-- > 0;) {
            if (call.to.axes[axis].source != no_axis) continue;
            outputs_[2 + order_table].add_variable(inside, axis);
            inside *= extents[axis];
        }
    }

    void walk_back(const pipeline& call) {
        for (std::size_t position = call.steps.size(); position-- > 0;) {
            const step& last = call.steps[position];
            go_through(last.after);
            switch (last.kind) {
                case step_kind::reshape: undo_reshape(last); break;
                case step_kind::pad: undo_pad(last, position); break;
                case step_kind::repeat: undo_repeat(last); break;
                case step_kind::convert: add_tables(call, position);
            }
            if (last.in.count() == 0) return;  // nothing gets past this pad's guards
        }
        add_offset_in(call.src, call.from, call.element_size, outputs_[0]);
        if (call.gathers())
            add_offset_in(call.pick.indices, call.pick.view, 1, outputs_[2 + index_table]);
    }

    OPSLIB_PLANNING void add_tables(const pipeline& call, std::size_t position) {
        const step& converts = call.steps[position];
        if (converts.axis == no_axis) return;
        form& index = index_[converts.axis];
        if (converts.rule.kind == formula::pack) index.add_variable(1, extents.size() - 1);
        const std::size_t table = table_at(call, position);
        if (table >= max_tables) return;
        const form element = index;
        if (converts.block_size == 0) {
            outputs_[2 + table] = element;
            return;
        }
        if (converts.block_size > 1) index.set(0);
        if (converts.block_size > 1 && converts.block_size < converts.in[converts.axis])
            index.add_variable(1, add_term(term_kind::quotient, element, converts.block_size));
        for (std::size_t k = 0; k < (has_zero_point_table(call) ? 2 : 1); ++k) {
            const geometry& tensor = call.scaling->tensors[k].placed;
            window all;
            all.cover(tensor.extents());
            form& offset = outputs_[2 + (k == 0 ? table : zero_point_table)];
            offset.set(-tensor.lowest);
            add_offset_in(tensor, all, 1, offset);
        }
        index = element;
    }

    void find_needed_terms() {
        for (std::size_t t = terms.size(); t-- > 0;) {
            bool needed = terms[t].kind == term_kind::guard;
            for (std::size_t c = columns(); !needed && --c > t;) needed = weight(t, c) != 0;
            if (!needed) terms[t].argument.set(0);
            needed_ |= std::uint64_t{needed} << t;
        }
    }

    // Gives its variable.
    OPSLIB_PLANNING std::size_t add_term(term_kind kind, const form& argument, index_t bound,
                                         std::size_t position = 0) {
        const std::size_t variable = extents.size() + terms.size();
        terms.reserve(terms.size() < 4 ? 4 : max_variables);
        term* const added = variable < max_variables ? terms.append() : nullptr;
        too_large_ |= !added;
        if (!added) return 0;
        added->kind = kind;
        added->argument = argument;
        added->bound = bound;
        added->step = position;
        return variable;
    }

    void take_remainder(form& value, index_t divisor) {
        value.add_variable(-divisor, add_term(term_kind::quotient, value, divisor));
    }
    std::size_t shortfall(const form& value) { return add_term(term_kind::deficit, value, 0); }
    std::size_t excess(const form& value, index_t most) {
        form room(most);
        room.add(-1, value);
        return shortfall(room);
    }

    static bool is_identity(const window& view) {
        if (view.axes.size() != view.origin.size()) return false;
        for (std::size_t axis = 0; axis < view.axes.size(); ++axis)
            if (view.axes[axis].source != axis || view.axes[axis].step != 1 ||
                view.origin[axis] != 0)
                return false;
        return true;
    }

    // Sets `before_` to the index into the window's tensor.
    OPSLIB_PLANNING void look_through(const window& view) {
        for (std::size_t axis = 0; axis < view.origin.size(); ++axis)
            before_[axis].set(view.origin[axis]);
        for (std::size_t axis = 0; axis < view.axes.size(); ++axis)
            if (const window_axis& along = view.axes[axis]; along.source != no_axis)
                before_[along.source].add(along.step, index_[axis]);
    }

    void go_through(const window& view) {
        if (is_identity(view)) return;
        look_through(view);
        std::swap(index_, before_);
    }

    OPSLIB_PLANNING void add_offset_in(const geometry& tensor, const window& view,
                                       index_t element_size, form& offset) {
        look_through(view);
        for (const block& inner : tensor.blocks) {
            if (inner.size == 1) continue;
            form& index = before_[inner.axis];
            const std::size_t outer = add_term(term_kind::quotient, index, inner.size);
            index.add_variable(-inner.size, outer);
            offset.add(add_product(0, inner.stride, element_size), index);
            index.set(0);
            index.add_variable(1, outer);
        }
        for (std::size_t axis = 0; axis < tensor.axes.size(); ++axis)
            offset.add(add_product(0, tensor.axes[axis].stride, element_size), before_[axis]);
    }

    // Every quotient is taken of a group's one position, so that each can fall away by itself.
    OPSLIB_PLANNING void undo_reshape(const step& reshape) {
        for (reshape_group group; group.advance(reshape);) {
            form position;
            index_t inside = 1;
            for (std::size_t axis = group.end_out; axis-- > group.first_out;
                 inside *= reshape.out[axis])
                position.add(inside, index_[axis]);
            std::size_t outer = max_variables;
            for (std::size_t axis = group.first_in; axis < group.end_in; ++axis) {
                form& index = before_[axis];
                index.set(0);
                if (reshape.in[axis] == 1) continue;
                inside /= reshape.in[axis];
                if (outer != max_variables) index.add_variable(-reshape.in[axis], outer);
                if (inside == 1)
                    index.add(1, position);
                else
                    index.add_variable(1, outer = add_term(term_kind::quotient, position, inside));
            }
        }
        std::swap(index_, before_);
    }

    // An index that is d past an edge goes back d steps, and then d - 1 more.
    void mirror_with_edges(form& index, index_t extent, index_t before, index_t after) {
        const bool is_periodic = before > extent || after > extent;
        if (is_periodic) take_remainder(index, 2 * extent);
        const form given = index;
        for (const index_t slack : {0, 1}) {
            form shifted = given;
            shifted.add(slack);
            if (!is_periodic && before > slack) index.add_variable(1, shortfall(shifted));
            if (is_periodic || after > slack)
                index.add_variable(-1, excess(given, extent - 1 + slack));
        }
    }

    OPSLIB_PLANNING void undo_repeat(const step& repeat) {
        for (std::size_t axis = 0; axis < repeat.in.size(); ++axis) {
            if (repeat.out[axis] == repeat.in[axis]) continue;
            const form repeated = index_[axis];
            index_[axis].set(0);
            if (repeat.in[axis] != 1)
                index_[axis].add_variable(
                    1, add_term(term_kind::quotient, repeated, copies_along(repeat, axis)));
        }
    }

    OPSLIB_PLANNING void undo_pad(const step& pad, std::size_t position) {
        for (std::size_t axis = 0; axis < pad.in.size(); ++axis) {
            const index_t extent = pad.in[axis];
            if (pad.out[axis] == extent) continue;
            form& index = index_[axis];
            index.add(-pad.before[axis]);
            if (extent == 1 && repeats_elements(pad.mode)) {
                index.set(0);
                continue;
            }
            const index_t before = pad.before[axis], after = pad.out[axis] - extent - before;
            // The indices past each end go back so many steps for each of theirs.
            const auto fold = [&](index_t steps) {
                if (before != 0) index.add_variable(steps, shortfall(index));
                if (after != 0) index.add_variable(-steps, excess(index, extent - 1));
            };
            switch (pad.mode) {
                case pad_mode::constant: add_term(term_kind::guard, index, extent, position); break;
                case pad_mode::wrap: take_remainder(index, extent); break;
                case pad_mode::edge: fold(1); break;
                case pad_mode::reflect:
                    if (before < extent && after < extent) {
                        fold(2);
                        break;
                    }
                    take_remainder(index, 2 * extent - 2);
                    index.add_variable(-2, excess(index, extent - 1));
                    break;
                case pad_mode::symmetric: mirror_with_edges(index, extent, before, after);
            }
        }
    }

    form outputs_[2 + max_tables];
    std::uint64_t needed_ = 0;
    form indices_[2][max_rank];
    form* index_ = indices_[0];   // into the tensor that the walk back has reached
    form* before_ = indices_[1];  // room for the next
    bool too_large_ = false;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
