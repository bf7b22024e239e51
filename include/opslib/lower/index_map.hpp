// All the index arithmetic of a pipeline as linear forms and a few terms that are not linear.
//
// The variables are the indices of the destination's window, then the value of each term. A term
// that no form needs costs nothing, so reshaping contiguous axes divides nothing.
#pragma once

#include <opslib/call/steps.hpp>
#include <opslib/lower/nest.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::size_t max_variables = 63;

// `sum + factor * term`. Forms wrap around, which is harmless because their values never do.
constexpr index_t add_product(index_t sum, index_t factor, index_t term) {
    using word = std::uint64_t;
    return static_cast<index_t>(static_cast<word>(sum) +
                                static_cast<word>(factor) * static_cast<word>(term));
}

class form {
public:
    form() : form(0) {}
    explicit form(index_t constant) { factors_.push_back(constant); }

    static form variable(std::size_t which) {
        form made;
        made.reach(which + 2);
        made.factors_.back() = 1;
        return made;
    }

    std::size_t variables() const { return factors_.size() - 1; }
    index_t constant() const { return factors_[0]; }
    index_t factor(std::size_t which) const {
        return which + 1 < factors_.size() ? factors_[which + 1] : 0;
    }

    OPSLIB_NOINLINE form plus(index_t times, const form& other) const {
        form sum = *this;
        sum.reach(other.factors_.size());
        for (std::size_t i = 0; i < other.factors_.size(); ++i)
            sum.factors_[i] = add_product(sum.factors_[i], times, other.factors_[i]);
        return sum;
    }

private:
    void reach(std::size_t size) {
        while (given_size(factors_) < size) factors_.push_back(0);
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

// The table of the conversion at a step: how many conversions along an axis come before it.
inline std::size_t table_at(const pipeline& call, std::size_t position) {
    std::size_t table = 0;
    for (std::size_t i = 0; i < position; ++i) table += call.steps[i].axis != no_axis;
    return table;
}

inline bool fits_tables(const pipeline& call) {
    return table_at(call, call.steps.size()) <= max_tables;
}

class index_map {
public:
    // The call must not be empty.
    OPSLIB_PLANNING explicit index_map(const pipeline& call) : extents(call.to.extents()) {
        for (std::size_t axis = 0; axis < extents.size(); ++axis)
            index_[axis] = form::variable(axis);
        go_through(call.to);
        dst_ = offset_in(call.dst, call.output_size);
        for (std::size_t axis = 0; axis < extents.size(); ++axis)
            index_[axis] = form::variable(axis);
        walk_back(call);
        if (is_complete()) find_needed_terms();
    }

    // False if the pipeline has too many terms, or memory ran out.
    bool is_complete() const { return !too_large_ && !terms.failed(); }

    // The columns are the arguments of the terms, the offsets in bytes into the source and the
    // destination, and the index into each of the first `max_tables` tables.
    std::size_t columns() const { return terms.size() + 2 + max_tables; }
    const form& column(std::size_t which) const {
        if (which < terms.size()) return terms[which].argument;
        which -= terms.size();
        return which == 0 ? src_ : which == 1 ? dst_ : tables_[which - 2];
    }

    // The factor of a term's value in a column.
    index_t weight(std::size_t position, std::size_t which) const {
        return column(which).factor(extents.size() + position);
    }

    bool needs(std::size_t position) const { return (needed_ >> position & 1U) != 0; }

    shape extents;
    heap_list<term> terms;  // each depends only on those before it

private:
    void walk_back(const pipeline& call) {
        for (std::size_t position = call.steps.size(); position-- > 0;) {
            const step& last = call.steps[position];
            go_through(last.after);
            switch (last.kind) {
                case step_kind::reshape: undo_reshape(last); break;
                case step_kind::pad: undo_pad(last, position); break;
                case step_kind::convert:
                    if (last.axis != no_axis && table_at(call, position) < max_tables)
                        tables_[table_at(call, position)] = index_[last.axis];
            }
            if (last.in.count() == 0) return;  // nothing gets past this pad's guards
        }
        go_through(call.from);
        src_ = offset_in(call.src, call.element_size);
    }

    void find_needed_terms() {
        for (std::size_t t = terms.size(); t-- > 0;) {
            bool needed = terms[t].kind == term_kind::guard;
            for (std::size_t c = t + 1; c < columns(); ++c) needed |= weight(t, c) != 0;
            if (!needed) terms[t].argument = form();
            needed_ |= std::uint64_t{needed} << t;
        }
    }

    form add_term(term_kind kind, const form& argument, index_t bound, std::size_t position = 0) {
        const std::size_t variable = extents.size() + terms.size();
        too_large_ |= variable >= max_variables;
        if (too_large_) return form();
        terms.push_back({kind, argument, bound, position});
        return form::variable(variable);
    }

    form quotient(const form& value, index_t divisor) {
        return divisor == 1 ? value : add_term(term_kind::quotient, value, divisor);
    }
    form remainder(const form& value, index_t divisor) {
        return value.plus(-divisor, quotient(value, divisor));
    }
    form shortfall(const form& value) { return add_term(term_kind::deficit, value, 0); }
    form excess(const form& value, index_t most) { return shortfall(form(most).plus(-1, value)); }

    void go_through(const window& view) {
        form source[max_rank];
        for (std::size_t axis = 0; axis < view.origin.size(); ++axis)
            source[axis] = form(view.origin[axis]);
        for (std::size_t axis = 0; axis < view.axes.size(); ++axis)
            if (const window_axis& along = view.axes[axis]; along.source != no_axis)
                source[along.source] = source[along.source].plus(along.step, index_[axis]);
        for (std::size_t axis = 0; axis < view.origin.size(); ++axis) index_[axis] = source[axis];
    }

    form offset_in(const geometry& tensor, index_t element_size) {
        form offset;
        for (const block& inner : tensor.blocks) {
            form& index = index_[inner.axis];
            const form outer = quotient(index, inner.size);
            offset = offset.plus(inner.stride, index.plus(-inner.size, outer));
            index = outer;
        }
        for (std::size_t axis = 0; axis < tensor.axes.size(); ++axis)
            offset = offset.plus(tensor.axes[axis].stride, index_[axis]);
        return form().plus(element_size, offset);
    }

    // Every quotient is taken of the one position, so that each can fall away by itself.
    void undo_reshape(const step& reshape) {
        form position;
        for (std::size_t axis = 0; axis < reshape.out.size(); ++axis)
            position = index_[axis].plus(reshape.out[axis], position);
        form outer;
        index_t inside = reshape.in.count();
        for (std::size_t axis = 0; axis < reshape.in.size(); ++axis) {
            inside /= reshape.in[axis];
            const form here = reshape.in[axis] == 1 ? outer : quotient(position, inside);
            index_[axis] = here.plus(-reshape.in[axis], outer);
            outer = here;
        }
    }

    void undo_pad(const step& pad, std::size_t position) {
        for (std::size_t axis = 0; axis < pad.in.size(); ++axis) {
            const index_t extent = pad.in[axis];
            if (pad.out[axis] == extent) continue;
            form& index = index_[axis];
            index = index.plus(-1, form(pad.before[axis]));
            if (extent == 1 && repeats_elements(pad.mode)) {
                index = form();
                continue;
            }
            switch (pad.mode) {
                case pad_mode::constant: add_term(term_kind::guard, index, extent, position); break;
                case pad_mode::wrap: index = remainder(index, extent); break;
                case pad_mode::edge:
                    index = index.plus(1, shortfall(index));
                    index = index.plus(-1, excess(index, extent - 1));
                    break;
                case pad_mode::reflect:
                    index = remainder(index, 2 * extent - 2);
                    index = index.plus(-2, excess(index, extent - 1));
            }
        }
    }

    form src_;
    form dst_;
    form tables_[max_tables];
    std::uint64_t needed_ = 0;
    form index_[max_rank];  // into the tensor that the walk back has reached
    bool too_large_ = false;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
