// One checked call of any fusable op, without pointers: windows, and between them the steps that no
// window can express.
#pragma once

#include <opslib/core/heap_list.hpp>
#include <opslib/core/transfer.hpp>
#include <opslib/numeric/conversion.hpp>

namespace opslib {

/// What `pad_op` puts outside a tensor, by NumPy's names.
enum class pad_mode {
    constant,  ///< One value.
    edge,      ///< The nearest element.
    reflect,   ///< The mirror image, without the edge itself.
    wrap,      ///< The elements at the other end.
};

namespace detail::inline OPSLIB_ISA {

// The index of an axis whose element a mode other than `constant` puts at `i`, which may be
// outside.
constexpr index_t repeated_index(pad_mode mode, index_t i, index_t extent) {
    if (mode == pad_mode::edge || extent == 1) return i < 0 ? 0 : i < extent ? i : extent - 1;
    if (mode == pad_mode::wrap) return (i % extent + extent) % extent;
    const index_t phase = magnitude(i) % (2 * extent - 2);
    return phase < extent ? phase : 2 * extent - 2 - phase;
}

enum class step_kind { reshape, pad, convert };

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
    std::size_t first_pair = 0;  // in `pairs`; a conversion has one at least
};

// `from` is the window on the source that the first step takes, and `count` counts the window `to`,
// whose extents are those of the last window. `element_size` is the source's.
struct pipeline : transfer {
    dtype output_type = opaque;
    index_t output_size = 0;
    heap_list<step> steps;
    heap_list<coefficient_pair> pairs;
    heap_list<std::byte> constants;
    bool is_sketch = false;  // never runs, so extents may be `unknown` and bounds deferred

    bool failed() const { return steps.failed() || pairs.failed() || constants.failed(); }

    // Whether any of the source is needed. An empty one can still be padded.
    bool reads_source() const { return count != 0 && from.extents().count() != 0; }

    bool accumulates() const {
        return !steps.empty() && steps.back().rule.kind == formula::accumulate;
    }
};

// Pipelines that run as one call. They write disjoint elements, and read before any writes.
// Part `i` has source and destination `i` of a side that has several.
struct bundle {
    heap_list<pipeline> parts;
    std::size_t sources = 1;
    std::size_t destinations = 1;
    const std::string_view* op = nullptr;  // for `blame`

    std::size_t source_of(std::size_t part) const { return sources == 1 ? 0 : part; }
    std::size_t destination_of(std::size_t part) const { return destinations == 1 ? 0 : part; }

    status check_counts(std::size_t given_sources, std::size_t given_destinations) const {
        if (given_sources != sources)
            return {errc::invalid_argument, "the plan is for {} sources, but was given {}", sources,
                    given_sources};
        if (given_destinations != destinations)
            return {errc::invalid_argument, "the plan is for {} destinations, but was given {}",
                    destinations, given_destinations};
        return {};
    }
};

// Ends the window of a trace that records, and adds a step with the result `out`. The caller fills
// in the rest of the step, and starts the next window.
inline status add_step(const trace& view, step_kind kind, const shape& out) {
    if (!view.call->is_sketch) {
        if (view.unbound) return unbound_window();
        if (const status known = check_known(out); !known) return known;
    }
    step* const added = view.call->steps.append();
    if (!added) return no_memory;
    added->kind = kind;
    added->in = view.extents();
    added->out = out;
    added->after = view;  // until `finish_steps`
    return {};
}

constexpr status check_constant(const number& value, dtype type) {
    if (value.imaginary == 0 || is_complex(type)) return {};
    return {errc::invalid_argument, "the constant is complex, but the elements are real"};
}

// Room for the constant of the last step, in the element type there. Null if there is no memory.
inline std::byte* add_constant(pipeline& call) {
    call.steps.back().constant = call.constants.size();
    return call.constants.append(as_size(round_up(call.output_size, max_number_size)));
}

// Each step was recorded with the window before it, and `from` is the last. Moves them back.
inline void finish_steps(pipeline& call) {
    for (std::size_t i = call.steps.size(); i-- > 0;)
        std::swap(call.steps[i].after, call.from);
}

}  // namespace detail::inline OPSLIB_ISA
}  // namespace opslib
