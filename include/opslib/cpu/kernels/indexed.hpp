// A pipeline that needs too many nests: its index map is evaluated for each element, a batch at a
// time.
#pragma once

#include <opslib/cpu/job_store.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/lower/conversions.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct indexed_notes {
    const pipeline* call;
    const term* terms;  // only those that are needed
    const std::size_t* variables;
    std::size_t count;
    const form* outputs;  // the two offsets, then the tables' indices
};

class indexed_mover {
public:
    static void run(const job& task, const std::byte* src, std::byte* dst, index_t first,
                    index_t last) {
        indexed_mover state(task.notes<indexed_notes>(), first);
        for (; first < last; first += batch) {
            state.evaluate_terms();
            state.write(src, dst, as_size(std::min(batch, last - first)));
        }
    }

private:
    static constexpr index_t batch = 64;
    using values = index_t[batch];

    indexed_mover(const indexed_notes& notes, index_t position)
        : notes_(notes), call_(*notes.call), extents_(call_.to.extents()), index_(extents_) {
        for (std::size_t axis = extents_.size(); axis-- > 0; position /= extents_[axis])
            index_[axis] = position % extents_[axis];
    }

    // The last batch runs on past the end, to indices that nothing uses.
    void count_on() {
        for (std::size_t i = 0; i < batch; ++i) {
            for (std::size_t axis = 0; axis < index_.size(); ++axis)
                variables_[axis][i] = index_[axis];
            for (std::size_t axis = index_.size(); axis-- > 0 && ++index_[axis] == extents_[axis];)
                index_[axis] = 0;
        }
    }

    OPSLIB_NOINLINE void evaluate(const form& sum, values& out) const {
        for (index_t& value : out) value = sum.constant();
        for (std::size_t variable = 0; variable < sum.variables(); ++variable)
            if (const index_t factor = sum.factor(variable); factor != 0)
                for (std::size_t i = 0; i < batch; ++i)
                    out[i] = add_product(out[i], factor, variables_[variable][i]);
    }

    void evaluate_terms() {
        count_on();
        for (std::size_t& first_step : first_steps_) first_step = 0;
        for (std::size_t t = 0; t < notes_.count; ++t) {
            const term& next = notes_.terms[t];
            const index_t bound = next.bound;
            values& out = variables_[notes_.variables[t]];
            evaluate(next.argument, out);
            for (std::size_t i = 0; i < batch; ++i) {
                const index_t value = out[i];
                if (next.kind == term_kind::quotient)
                    out[i] = value / bound - (value % bound < 0);
                else if (next.kind == term_kind::deficit)
                    out[i] = value < 0 ? add_product(0, -1, value) : 0;
                else if (first_steps_[i] == 0 && (value < 0 || value >= bound))
                    first_steps_[i] = next.step + 1;
            }
        }
    }

    void write(const std::byte* src, std::byte* dst, std::size_t count) {
        values outputs[2 + max_tables];
        const std::size_t tables = table_at(call_, call_.steps.size());
        for (std::size_t c = 0; c < 2 + tables; ++c) evaluate(notes_.outputs[c], outputs[c]);
        const bool converting = static_cast<bool>(call_.pairs);
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t first_step = first_steps_[i];
            const std::byte* from =
                first_step == 0 ? src + outputs[0][i] : constant_before(call_, first_step);
            std::byte* const to = dst + outputs[1][i];
            std::byte converted[cache_line];
            if (converting) {
                index_t pairs[max_tables];
                for (std::size_t k = 0; k < tables; ++k) pairs[k] = outputs[2 + k][i];
                from = convert_from(call_, first_step, pairs, from, to, converted);
            }
            if (call_.output_size <= cache_line)
                copy_short(to, from, call_.output_size);
            else
                std::memmove(to, from, as_size(call_.output_size));
        }
    }

    const indexed_notes& notes_;
    const pipeline& call_;
    shape extents_;
    tensor_index index_;
    values variables_[max_variables];
    std::size_t first_steps_[batch];  // as in a `table_nest`
};

struct indexed_kernel {
    static constexpr std::string_view name = "indexed";
    static constexpr cost planning = 0;

    OPSLIB_PLANNING static cost rate(const job& task) {
        const pipeline& whole = task.notes<request>().given->origin;
        if (whole.scaling || whole.packing()) return cannot;
        return fits_tables(whole) && index_map(whole).is_complete() ? 0.5 : cannot;
    }

    OPSLIB_PLANNING static void prepare(job& task) {
        const request asked = task.notes<request>();
        job_store& store = *asked.store;
        const pipeline* const whole = store.keep(asked.given->origin);
        const index_map map(asked.given->origin);
        term* const terms = store.keep<term>(map.terms.size());
        std::size_t* const variables = store.keep<std::size_t>(map.terms.size());
        form* const outputs = store.keep<form>(2 + max_tables);
        if (!map.is_complete()) store.fail();
        if (store.failed()) return;
        std::size_t count = 0;
        for (std::size_t t = 0; t < map.terms.size(); ++t) {
            if (!map.needs(t)) continue;
            terms[count] = map.terms[t];
            variables[count++] = map.extents.size() + t;
        }
        for (std::size_t c = 0; c < 2 + max_tables; ++c)
            outputs[c] = map.column(map.terms.size() + c);
        task.units = whole->count;
        task.run = &indexed_mover::run;
        task.start_notes<indexed_notes>() = {whole, terms, variables, count, outputs};
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
