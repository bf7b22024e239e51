// A call, drawn from a fuzz input, and what is known of its outcome without running it.
#pragma once

#include <optional>

#include "fuzz/calls.hpp"
#include "fuzz/chain.hpp"

namespace opslib::fuzz {

enum class verdict { succeeds, either, is_refused };

struct drawn_call : call {
    drawn_chain chain;
    verdict outcome = verdict::succeeds;
    std::size_t faulty_step = 0;  // the one that its refusal must name, if any
    bool has_bad_index = false;
    bool overlaps = false;  // the first destination shares a buffer with a source
    std::size_t shared_source = 0;

    void expect(verdict known) { outcome = std::max(outcome, known); }
};

// How much work a call may be.
struct call_size {
    index_t most_bytes;
    index_t most_elements;
    index_t most_steps;
    bool is_full;  // the source comes close to these
};

class call_builder {
public:
    explicit call_builder(input& in) : in_(in) {}

    drawn_call build(const call_size& size) && {
        const element_type& type = draw_type(in_, family::floating, family::opaque);
        if (type.kind != family::opaque && in_.one_in(3))
            made_.kind = in_.pick({call_kind::concat, call_kind::split, call_kind::gather,
                                   call_kind::concat, call_kind::split, call_kind::fill});
        const index_t most_elements = std::min(size.most_elements, size.most_bytes / type.size);
        const shape extents = draw_shape(in_, most_elements, size.is_full || in_.one_in(2));
        if (made_.kind == call_kind::fill) {
            add_fill(type, extents);
        } else {
            add_source(type, extents);
            if (made_.kind == call_kind::gather)
                add_gather();
            else
                add_chain(size.most_steps, 2 * most_elements);
            choose_overlap();
        }
        if (made_.faulty_step == 0 && in_.one_in(20)) spoil_a_tensor();
        return std::move(made_);
    }

private:
    void add_source(const element_type& type, const shape& extents) {
        made_.tensors.push_back(draw_tensor(in_, type, extents, false));
        ++made_.sources;
    }
    void add_destination(const element_type& type, const shape& extents) {
        made_.tensors.push_back(draw_tensor(in_, type, extents, true));
    }

    // Sets the call's axis to one of a shape's. Without any, the call is refused.
    std::optional<std::size_t> choose_axis(const shape& extents) {
        if (extents.rank() == 0) {
            made_.expect(verdict::is_refused);
            return {};
        }
        const std::size_t axis = in_.below(extents.rank());
        made_.axis = as_index(axis) - (in_.one_in(2) ? std::ssize(extents) : 0);
        return axis;
    }

    void add_fill(const element_type& type, const shape& extents) {
        made_.value = draw_real(in_, false);
        if (in_.one_in(type.is_complex() ? 2 : 16)) {
            made_.value.imag(2.5);
            if (!type.is_complex()) made_.expect(verdict::is_refused);
        }
        add_destination(type, extents);
    }

    void add_gather() {
        const tensor src = made_.tensors[0];
        const std::optional<std::size_t> axis = choose_axis(src.extents);
        const index_t reach = axis ? src.extents[*axis] : 0;
        const shape picks = in_.pick({shape{std::min<index_t>(reach, 5)}, shape{}, shape{2, 3},
                                      shape{0}, shape{reach}, shape{reach < 4 ? 5 : 17}});
        const element_type* type = &draw_type(in_, family::integer, family::integer);
        if (type->size < 4 && !in_.one_in(16)) type += 4;
        if (type->size < 4) made_.expect(verdict::is_refused);
        add_source(*type, picks);
        made_.has_bad_index = picks.count() > 0 && (reach == 0 || in_.one_in(12));
        if (made_.has_bad_index)
            made_.expect(src.extents.count() == 0 ? verdict::either : verdict::is_refused);

        shape result;
        for (std::size_t i = 0; i < src.extents.rank(); ++i)
            for (const index_t extent : i == axis ? picks : shape{src.extents[i]})
                result.push_back(extent);
        add_destination(*src.type, result);
    }

    void add_chain(index_t steps, index_t most_elements) {
        const bool is_run = made_.kind == call_kind::run;
        const bool is_split = made_.kind == call_kind::split;
        const bool mixes_types =
            !is_run && !is_split && made_.tensors[0].type->is_number() && in_.one_in(2);
        // Short chains are the ones that reach the kernels for plain moves.
        if (in_.one_in(is_run ? 4 : 2)) steps = std::min<index_t>(steps, 2);
        made_.chain = chain_builder(in_, made_.tensors[0])
                          .build({.steps = in_.between(mixes_types || is_run, steps),
                                  .most_elements = most_elements,
                                  .may_accumulate = !is_split,
                                  .may_write_part = is_run,
                                  .starts_with_cast = mixes_types});
        const drawn_chain& chain = made_.chain;
        made_.operation = chain.whole;
        if (!chain.is_tame) made_.expect(verdict::either);
        if (!is_run &&
            (chain.has(step_role::into) || (is_split && chain.has(step_role::accumulate)))) {
            made_.expect(verdict::is_refused);
        } else if (chain.refused_by_call.number != 0 && !chain.is_vague) {
            made_.expect(verdict::is_refused);
            made_.faulty_step = chain.refused_by_call.number;
        }

        const std::optional<std::size_t> axis = is_run ? std::nullopt : choose_axis(chain.extents);
        if (!axis) {
            if (!is_run) made_.faulty_step = 0;
            add_destination(*chain.type, chain.destination);
        } else if (is_split) {
            add_split_parts(*axis);
        } else {
            add_concat_parts(*axis, mixes_types);
        }
    }

    void add_concat_parts(std::size_t axis, bool mixes_types) {
        const tensor first = made_.tensors[0];
        shape joined = made_.chain.extents;
        for (index_t more = in_.between(0, 3); more > 0; --more) {
            shape next = first.extents;
            index_t length = made_.chain.extents[axis];
            if (made_.chain.takes_any_shape)
                next[axis] = length = in_.between(0, std::min<index_t>(2 * length + 1, 9));
            joined[axis] += length;
            add_source(mixes_types ? draw_type_like(in_, *first.type) : *first.type, next);
        }
        add_destination(*made_.chain.type, joined);
    }

    void add_split_parts(std::size_t axis) {
        shape part = made_.chain.extents;
        index_t rest = part[axis];
        for (index_t more = in_.between(0, 3); more >= 0; --more) {
            part[axis] = more == 0 ? rest : in_.between(0, std::min<index_t>(rest, 60000));
            rest -= part[axis];
            add_destination(*made_.chain.type, part);
        }
    }

    void choose_overlap() {
        made_.shared_source = in_.below(made_.sources);
        const tensor& src = made_.tensors[made_.shared_source];
        tensor& dst = made_.tensors[made_.sources];
        // A shared buffer holds the source's numbers, which as another type may be of any size.
        made_.overlaps =
            in_.one_in(5) && (src.type == dst.type || !made_.chain.has(step_role::accumulate));
        if (!made_.overlaps || dst.extents != src.extents || in_.one_in(3)) return;
        dst = {*dst.type, dst.extents, src.layout};
        made_.expect(verdict::either);  // a source may alias itself
        made_.faulty_step = 0;
    }

    // Gives one of them a fault that must be found.
    void spoil_a_tensor() {
        tensor& any = made_.tensors[in_.below(made_.tensors.size())];
        tensor& dst = made_.tensors.back();
        const bool has_dtype = dst.type->kind != family::opaque;
        const bool has_axes = dst.extents.rank() > 0 && dst.extents.count() > 0;
        const std::size_t axis = has_axes ? in_.below(dst.extents.rank()) : 0;
        const bool is_fill = made_.kind == call_kind::fill;
        const index_t fault = in_.between(0, 3);
        if (fault == 0 && has_dtype) {
            any.label = draw_unlisted_dtype(in_);
        } else if (fault == 1 && has_dtype && !is_fill) {
            const element_type& other = draw_listed_type(in_);
            if (&other == dst.type) return;
            dst = {other, dst.extents, dst.layout};
        } else if (fault == 2 && has_axes && dst.extents[axis] > 1) {
            strides steps = any_const_view(nullptr, dtype::u8, dst.extents).strides();
            steps[axis] = 0;
            dst = {*dst.type, dst.extents, steps};
        } else if (has_axes && !is_fill && !made_.chain.has(step_role::into)) {
            shape longer = dst.extents;
            ++longer[axis];
            dst = draw_tensor(in_, *dst.type, longer, true);
        } else {
            return;
        }
        made_.expect(made_.chain.is_vague ? verdict::either : verdict::is_refused);
    }

    input& in_;
    drawn_call made_;
};

}  // namespace opslib::fuzz
