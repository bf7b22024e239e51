// The tasks of a pipeline with steps.
#pragma once

#include <opslib/core/packing.hpp>
#include <opslib/lower/conversions.hpp>
#include <opslib/lower/cut_boxes.hpp>
#include <opslib/lower/task.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The first conversion from a step on, or null.
inline const step* conversion_from(const pipeline& whole, std::size_t first_step) {
    for (std::size_t i = first_step; i < whole.steps.size(); ++i)
        if (whole.steps[i].kind == step_kind::convert) return &whole.steps[i];
    return nullptr;
}

// Whether a nest writes one value everywhere, which is known before the call runs.
inline bool is_uniform(const pipeline& whole, const table_nest& work) {
    if (takes_scales(whole, work.first_step) || packs_from(whole, work.first_step)) return false;
    for (const table_loop& level : work.loops)
        for (const index_t stride : level.table)
            if (stride != 0) return false;
    return work.first_step != 0 && !whole.accumulates();
}

// Whether the zeros that complete the destination's blocks can go with the elements, if every nest
// `fills_blocks`.
inline bool may_pad_in_passing(const pipeline& whole) {
    const geometry& dst = whole.dst;
    if (!whole.pads() || whole.count != dst.count || dst.blocks.size() != 1 || has_nibbles(whole))
        return false;
    const block& inner = dst.blocks[0];
    for (const dimension& axis : dst.axes)
        if (axis.stride % inner.size != 0) return false;
    return inner.stride == 1 && inner.size <= 256;  // a kernel's buffer must have room for a block
}

// Whether a nest starts each block that it reaches, and has it in its first loop. If all nests do,
// one that ends early has the partial block.
inline bool fills_blocks(const table_nest& work, index_t block_size) {
    const index_t bytes = block_size * work.element;
    for (const table_loop& level : work.loops)
        if (level.dst % bytes != 0 &&
            (level.dst != work.element ||
             (level.extent > block_size && level.extent % block_size != 0)))
            return false;
    return work.dst_offset % bytes == 0;
}

inline void add_padding(table_nest& work, index_t block_size) {
    const bool several = !work.loops.empty() && work.loops[0].dst == work.element;
    work.run = (several ? work.loops[0].extent : 1) % block_size * work.element;
    if (work.run != 0) work.padding = block_size * work.element - work.run;
}

OPSLIB_PLANNING inline void emit_nest(const pipeline& whole, const table_nest& full,
                                      task_sink emit) {
    nest work = plain_nest(full);
    work.run = full.run;
    work.padding = full.padding;
    task made{action::move, whole, work};
    made.in_place = full.first_step == 0 && stays_in_place(whole, full);
    const std::byte* const constant =
        full.first_step == 0 ? nullptr : constant_before(whole, full.first_step);
    std::byte converted[max_number_size];
    if (is_uniform(whole, full)) {
        made.kind = action::constant;
        made.constant = {
            convert_from(whole, full.first_step, full.table_offset, constant, nullptr, converted),
            as_size(whole.output_size)};
    } else if (const step* const first = conversion_from(whole, full.first_step)) {
        made.kind = action::convert;
        made.with_tables = &full;
        if (constant) made.constant = {constant, as_size(size_of(first->rule.from))};
    }
    if (made.kind != action::convert) fold_into_element(work);
    emit(made);
}

// Kernels take nibbles only at the two ends of the conversions.
inline bool can_have_nests(const pipeline& whole) {
    for (std::size_t i = 0; i < whole.steps.size(); ++i) {
        const step& next = whole.steps[i];
        if (next.rule.kind == formula::unpack && &next != conversion_from(whole, 0)) return false;
        if (next.rule.kind == formula::pack && conversion_from(whole, i + 1)) return false;
    }
    return fits_tables(whole);
}

// Holds nests back until it is known that they are few enough.
class nest_list {
public:
    explicit nest_list(index_t most) : most_(most) {
        if (most != 0) packed_.reserve(512);
    }

    bool keep(const table_nest& work) {
        packer{packed_}(work);
        return ++count_ <= most_ && !packed_.failed();
    }

    void for_each(callback<void(table_nest&)> visit) const {
        table_nest work;
        unpacker take{packed_.data()};
        for (index_t left = count_; left > 0; --left) {
            take(work);
            visit(work);
        }
    }

private:
    packed_bytes packed_;
    index_t most_;
    index_t count_ = 0;
};

// A `lowering`.
OPSLIB_PLANNING inline bool lower_steps(const pipeline& whole, task_budget budget, task_sink emit) {
    nest_list nests(budget.nests);
    bool pads = may_pad_in_passing(whole);
    const auto keep = [&](table_nest& work) {
        pads = pads && fills_blocks(work, whole.dst.blocks[0].size);
        // The constant of a pad that follows packing is a whole byte.
        if (whole.packing() && !packs_from(whole, work.first_step)) erase(work.loops, 0);
        return nests.keep(work);
    };
    if (budget.nests == 0 || !can_have_nests(whole) || !cut_into_nests(whole, keep)) {
        const auto stays = [&](const table_nest& work) {
            return work.first_step == 0 && stays_in_place(whole, work);
        };
        return emit_per_element(whole, budget, cut_into_nests(whole, stays), emit);
    }
    const auto emit_all = [&](bool high_nibbles) {
        nests.for_each([&](table_nest& work) {
            if (pads) add_padding(work, whole.dst.blocks[0].size);
            if ((nibbles_of(whole, work) == nibbles_written::high) == high_nibbles)
                emit_nest(whole, work, emit);
        });
    };
    emit_all(false);
    if (whole.packing()) emit_all(true);
    return pads;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
