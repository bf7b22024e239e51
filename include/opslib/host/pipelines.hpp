// What the host engines of all calls that are not linear share.
#pragma once

#include <opslib/host/plan.hpp>
#include <opslib/lower/conversions.hpp>
#include <opslib/reference/pipeline.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A `convert` job that goes one element at a time, for a sweep in place without other kernels.
struct plain_conversion : conversion_start {
    const pipeline* whole;
    list_view<const table_loop> loops;

    OPSLIB_PLANNING static void prepare(job& task, request asked) {
        const table_nest& work = *asked.given->with_tables;
        plain_conversion& notes = task.start_notes<plain_conversion>();
        notes.whole = &asked.given->origin;
        notes.loops = asked.store->keep_copy(work.loops.data(), work.loops.size());
        for (std::size_t k = 0; k < max_tables; ++k) notes.origin.table[k] = work.table_offset[k];
        task.run = &run;
    }

    OPSLIB_PLANNING static void run(const job& kept, const std::byte* src, std::byte* dst, index_t,
                                    index_t) {
        const auto& notes = kept.notes<plain_conversion>();
        std::byte room[max_number_size];
        table_odometer at(notes.loops, 0, notes.origin);
        do
            std::memcpy(dst + at.dst,
                        convert_from(*notes.whole, 0, at.table, src + at.src, nullptr, room),
                        as_size(kept.work.element));
        while (at.advance());
    }
};

// The reference as a kernel, for any pipeline that goes one element at a time.
struct pipeline_reference {
    static constexpr std::string_view name = reference_kernel;
    static constexpr cost planning = 0;

    static cost rate(const job&) { return 1; }

    static void prepare(job& task) {
        const request asked = task.notes<request>();
        if (asked.given->kind == action::convert) return plain_conversion::prepare(task, asked);
        const pipeline& whole = asked.given->origin;
        task.start_notes<notes>() = {asked.store->keep(whole), asked.given->pads};
        task.units = whole.scatters() ? 1 : std::max<index_t>(whole.count, 1);  // the last wins
        task.run_jointly = &run;
    }

private:
    struct notes {
        const pipeline* whole;
        bool pads;
    };

    static void run(const job& kept, const std::byte* const* sources, std::byte* const* dst,
                    index_t first, index_t last) {
        const auto [whole, pads] = kept.notes<notes>();
        if (pads && first == 0) clear_padding(whole->dst, whole->output_size, *dst);
        reference_pipeline(*whole, sources[0], *dst, sources + 1)
            .run(first, last == kept.units ? whole->count : last);
    }
};

// The kernels that move, and those that convert among `Types`. Those for the finer granule also
// move the other type.
template <class In, class Out, type_set Types, class Backend>
host_kernels kernels_between(const Backend& backend) {
    using finer = std::conditional_t<granule_of<In> <= granule_of<Out>, In, Out>;
    host_kernels kernels = plan_access::kernels<plan<Backend, finer>>(backend);
    if constexpr (Types != 0) {
        kernels[family::converting] = engine_for<Backend>::converting();
        kernels.passes = engine_for<Backend>::passes(type_set_tag<Types>{});
    }
    return kernels;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
