// A chain of ops, with the shape and the type after each and the first step that is at fault.
#pragma once

#include "fuzz/conversions.hpp"
#include "fuzz/moves.hpp"

namespace opslib::fuzz {

inline constexpr index_t most_steps = 12;

enum class step_role { move, conversion, into, accumulate };

struct step {
    any_op operation;
    step_role role;
    // Of its result. What it refuses goes on as it was, so that later steps can be at fault too.
    shape extents;
    const element_type* type;

    bool must_be_last() const { return role == step_role::into || role == step_role::accumulate; }
};

// The first of some steps, counted from 1; or 0.
struct first_step {
    std::size_t number = 0;

    void include(std::size_t next) { number = number == 0 ? next : std::min(number, next); }
};

struct drawn_chain {
    any_op whole;
    std::vector<step> steps;
    shape extents;  // of the result
    const element_type* type = nullptr;
    shape destination;  // larger than the result, under `into_op`

    first_step refused_by_call;
    first_step refused_by_infer_shape;
    first_step refused_by_infer_dtype;
    bool is_tame = true;          // no parameter is extreme
    bool is_vague = false;        // an extent is `unknown`, so nothing is known of what follows
    bool takes_any_shape = true;  // and keeps it

    bool has(step_role role) const {
        for (const step& each : steps)
            if (each.role == role) return true;
        return false;
    }
    bool converts() const { return has(step_role::conversion) || has(step_role::accumulate); }
};

struct chain_wishes {
    index_t steps;
    index_t most_elements;  // of the result
    bool may_accumulate;
    bool may_write_part;
    bool starts_with_cast;
};

class chain_builder {
public:
    chain_builder(input& in, const tensor& source)
        : in_(in), draw_{in, source.extents, in.one_in(5)}, type_(source.type) {}

    drawn_chain build(const chain_wishes& wishes) && {
        index_t left = wishes.steps;
        const bool is_linear = in_.one_in(6);
        const bool converts = !is_linear && !in_.one_in(8);
        if (wishes.starts_with_cast) {
            add(draw_cast(draw_, *type_));
            may_have_made_nans_ = true;
            --left;
        }
        const bool writes_part = wishes.may_write_part && left > 0 && in_.one_in(6);
        left -= writes_part;
        const bool accumulates = wishes.may_accumulate && converts && left > 0 &&
                                 (type_->is_number() || draw_.errs()) && in_.one_in(4);
        left -= accumulates;

        // Ops may pass through huge shapes, but the result must fit in memory.
        const auto fits = [&] { return bulk() <= wishes.most_elements; };
        for (; left > 0; --left) {
            const bool may_grow = bulk() <= wishes.most_elements / 2;
            const bool leaves_no_room_to_crop = left == 1 && wishes.steps == most_steps;
            if (leaves_no_room_to_crop)
                add(fits() ? draw_permute(draw_) : draw_crop(draw_, wishes.most_elements));
            else if (draw_.errs() && in_.one_in(3))
                add_last_too_soon();
            else if (converts && (type_->kind != family::opaque || draw_.errs()) &&
                     in_.between(0, 4) < 2)
                add_conversion(accumulates);
            else if (is_linear || in_.one_in(2))
                add(draw_linear_move(draw_, may_grow));
            else
                add(draw_other_move(draw_, *type_, may_grow));
        }
        if (!fits()) add(draw_crop(draw_, wishes.most_elements));

        made_.destination = made_.extents = draw_.extents;
        const bool into_comes_first = writes_part && in_.one_in(2);
        if (into_comes_first) add_into(!accumulates);
        if (accumulates)
            add(draw_accumulate(in_, *type_, has_powers_ || type_->is_power()),
                step_role::accumulate);
        if (writes_part && !into_comes_first) add_into(true);
        find_misplaced_steps();
        made_.type = type_;
        made_.is_tame = draw_.is_tame;
        return std::move(made_);
    }

private:
    // An extent of 0 counts as 1, since a pad or an `into_op` may make it so.
    index_t bulk() const {
        index_t product = 1;
        for (const index_t extent : draw_.extents)
            if (!detail::multiply(product, std::max<index_t>(extent, 1))) return detail::max_index;
        return product;
    }

    void add(const any_op& operation, step_role role = step_role::move) {
        const result<shape> next = infer_shape(operation, draw_.extents);
        if (!next) {
            made_.refused_by_infer_shape.include(made_.steps.size() + 1);
            made_.refused_by_call.include(made_.steps.size() + 1);
        } else if (std::find(next->begin(), next->end(), unknown) != next->end()) {
            made_.is_vague = true;
        } else {
            draw_.extents = *next;
        }
        made_.takes_any_shape &= role != step_role::move;
        made_.whole |= operation;
        made_.steps.push_back({operation, role, draw_.extents, type_});
    }

    void add(const drawn_conversion& next, step_role role = step_role::conversion) {
        has_powers_ |= type_->is_power();
        if (next.to) type_ = next.to;
        add(next.operation, role);
        made_.takes_any_shape &= !next.has_axis;
        if (!next.to) made_.refused_by_infer_dtype.include(made_.steps.size());
        if (!next.to || next.has_bad_value) made_.refused_by_call.include(made_.steps.size());
    }

    // Backends may differ in the payload of a NaN that they make, which a swap would turn into a
    // value. And on swapped floats it would matter whether a multiply-add fuses.
    void add_conversion(bool accumulates) {
        const bool has_floats = type_->has_floats();
        if (in_.one_in(8) && !(has_floats && (may_have_made_nans_ || accumulates))) {
            has_swapped_floats_ |= has_floats;
            return add(draw_byteswap(*type_));
        }
        may_have_made_nans_ |= has_floats;
        add(has_swapped_floats_ ? draw_cast(draw_, *type_) : draw_conversion(draw_, *type_));
    }

    // The result goes to a window of a larger destination. A call looks at that last, so a fault in
    // the window is for the last step only.
    void add_into(bool may_err) {
        std::vector<slice_entry> parts;
        index_t growing_axes = 3;
        for (index_t& extent : made_.destination) {
            const bool grows = growing_axes > 0 && in_.one_in(2);
            growing_axes -= grows;
            const index_t first = grows ? in_.between(0, 3) : 0;
            const index_t stride = grows ? in_.pick({1, 2, -1}) : 1;
            const index_t length = extent * std::abs(stride);
            extent = first + length + (grows ? in_.between(0, 1) : 0);
            parts.emplace_back(stride > 0 ? range{first, first + length, stride}
                                          : range{-1 - first, -1 - first - length, stride});
        }
        const bool has_extra_axis = may_err && draw_.errs();
        if (has_extra_axis) parts.emplace_back(all);
        add(into_op(slice_op(parts)), step_role::into);
        if (has_extra_axis) made_.refused_by_call.include(made_.steps.size());
    }

    // Each is valid if it turns out to be last after all.
    void add_last_too_soon() {
        if (has_swapped_floats_ || in_.one_in(2))
            add(into_op(slice_op()), step_role::into);
        else
            add(draw_accumulate(in_, *type_, has_powers_ || type_->is_power()),
                step_role::accumulate);
    }

    void find_misplaced_steps() {
        const std::vector<step>& steps = made_.steps;
        for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
            const bool is_beside_the_other = i + 2 == steps.size() && steps[i + 1].must_be_last() &&
                                             steps[i + 1].role != steps[i].role;
            if (!steps[i].must_be_last() || is_beside_the_other) continue;
            made_.refused_by_call.include(i + 1);
            made_.refused_by_infer_shape.include(i + 1);
            made_.refused_by_infer_dtype.include(i + 1);
        }
    }

    input& in_;
    parameters draw_;
    const element_type* type_;
    bool may_have_made_nans_ = false;
    bool has_swapped_floats_ = false;
    bool has_powers_ = false;
    drawn_chain made_;
};

}  // namespace opslib::fuzz
