// What every call lowers to, and all that a device sees of it.
#pragma once

#include <opslib/call/pipeline.hpp>
#include <opslib/core/callback.hpp>
#include <opslib/core/list_view.hpp>
#include <opslib/lower/nest.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

enum class action {
    move,         // the source's bytes
    zero,         // the padding of blocks
    constant,     // one element everywhere
    convert,      // each element through the pipeline's conversions
    pick,         // a move or a conversion, with one side shifted by indices
    per_element,  // the whole pipeline, one element at a time: the nest is empty
};

// What a nest writes of each byte.
enum class nibbles_written {
    both,
    low,   // and clears the high one
    high,  // and keeps the low one
};

// For a nest of a pipeline that may pack. It has both if its first loop goes through them.
inline nibbles_written nibbles_of(const pipeline& whole, const table_nest& work) {
    if (!packs_from(whole, work.first_step) || (!work.loops.empty() && work.loops[0].dst == 0))
        return nibbles_written::both;
    return work.table_offset[table_at(whole, as_size(whole.packing() - whole.steps.data()))] == 0
               ? nibbles_written::low
               : nibbles_written::high;
}

// The tasks of a call write disjoint bytes, so they can run in any order or at once. Only those
// that write one nibble of each must run in their order. What a task refers to lasts only while its
// sink runs.
struct task {
    action kind;
    const pipeline& origin;  // has the numbers of the operands
    const nest& work;
    const table_nest* with_tables = nullptr;   // the same nest, for `convert` and `pick`
    list_view<const std::byte> constant = {};  // if not empty, read in place of the source
    bool pads = false;                         // for `per_element`: it clears the padding too
    // Each element goes to the bytes that it comes from, if the two operands start together.
    bool in_place = false;
    bool known_few_runs = false;  // from the budget, for `per_element`
    bool picks_convert = false;   // for `pick`

    nibbles_written nibbles() const {
        return with_tables ? nibbles_of(origin, *with_tables) : nibbles_written::both;
    }

    // Without padding.
    index_t bytes() const {
        return kind == action::per_element ? origin.count * origin.output_size : work.bytes();
    }
};

using task_sink = callback<void(const task&)>;

// What a device can take of one pipeline.
struct task_budget {
    index_t nests;  // past so many, `per_element` is faster; a linear one heeds only 0
    bool zeros;     // false for the reference, which clears its own padding
    bool known_few_runs = false;  // so that `stitch` need not count them
};

// Gives the tasks for the elements of a pipeline that is neither linear nor empty, and tells
// whether they write its padding too. It is passed by pointer, so that a file with only linear ops
// compiles none.
using lowering = bool(const pipeline&, task_budget, task_sink);

// Tells whether the task writes the padding.
inline bool emit_per_element(const pipeline& whole, task_budget budget, bool in_place,
                             task_sink emit) {
    emit({action::per_element,
          whole,
          nest(),
          nullptr,
          {},
          whole.pads() && !budget.zeros,
          in_place,
          budget.known_few_runs});
    return !budget.zeros;
}

template <class Nest>
bool stays_in_place(const pipeline& origin, const Nest& work) {
    for (const loop& level : work.loops)
        if (level.src != level.dst) return false;
    return origin.element_size == origin.output_size && !origin.packing() &&
           work.src_offset == work.dst_offset;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
