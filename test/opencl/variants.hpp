// Every variant of the OpenCL kernels. The sweeps check that they launch no other.
#pragma once

#include <set>

#include <opslib/opencl/selection.hpp>

namespace opslib::test {

using kernel_variant = std::pair<const detail::ocl::kernel*, detail::ocl::variant>;

/// Those that pieces like this one get, whatever their loops and alignments. It has no loops yet.
inline std::set<kernel_variant> variants_for(detail::ocl::piece work, bool has_tables = false) {
    namespace ocl = detail::ocl;
    constexpr index_t side = 256;
    const index_t one = work.element;
    if (work.picks()) work.indices.axes.push_back({side, ocl::widest_word, 0});
    std::set<kernel_variant> all;
    const auto add = [&] {
        for (const ocl::kernel& entry : ocl::kernels_of(work))
            if (const ocl::launch made = launch_of(work, {{}, &entry}); made.chosen == &entry)
                all.emplace(&entry, made.form);
    };
    for (const index_t step : {index_t{0}, one, 2 * one, side * one}) {
        work.loops = {};
        work.loops.push_back({side, step, one});
        work.loops.push_back({side, step == side * one ? one : 2 * side * one, side * one});
        for (unsigned choice = 0; choice < (has_tables ? 16 : 4); ++choice) {
            work.base = {choice & 1U ? work.read_size() : 16,
                         choice & 2U ? work.written_size() : 16};
            work.tables = {choice & 4U, choice & 8U};
            add();
        }
    }
    return all;
}

inline std::set<kernel_variant> moving_variants(detail::ocl::index_use indices = {}) {
    std::set<kernel_variant> all;
    detail::ocl::piece work;
    work.indices.use = indices;
    for (work.element = 1; work.element <= detail::ocl::widest_word; work.element *= 2)
        all.merge(variants_for(work));
    return all;
}

inline std::set<kernel_variant> converting_variants(const detail::ocl::signature& forms,
                                                    detail::ocl::index_use indices = {}) {
    detail::ocl::piece work;
    work.indices.use = indices;
    work.element = 1;
    work.in_size = detail::size_of(forms.front().from);
    work.out_size = detail::size_of(forms.back().to);
    return variants_for(work,
                        std::ranges::any_of(forms, &detail::ocl::conversion_form::along_axis));
}

/// Of gathers and scatters that convert so. Without conversions, also of a scatter's claims.
inline std::set<kernel_variant> picking_variants(const detail::ocl::signature& forms = {}) {
    using enum detail::ocl::index_use;
    std::set<kernel_variant> all;
    for (const auto use : {gather, scatter})
        all.merge(forms.empty() ? moving_variants(use) : converting_variants(forms, use));
    detail::ocl::piece marks;
    marks.element = 1;
    marks.indices.use = claim;
    if (forms.empty()) all.merge(variants_for(marks));
    return all;
}

/// Such as "packed 1-byte 4>4 x64". A work-item of a GPU's kernel handles `item_elements`.
inline std::string name_of(const kernel_variant& which) {
    const detail::ocl::variant& form = which.second;
    using std::to_string;
    std::string text(which.first->name);
    if (form.word != 0) text += " " + to_string(form.word) + "-byte";
    text += " " + to_string(form.loaded) + ">" + to_string(form.stored);
    if (form.item_elements != 0) text += " x" + to_string(form.item_elements);
    return text + (form.pairs_by_element ? " by element" : "") +
           (form.pairs_by_slot ? " by slot" : "");
}

}  // namespace opslib::test
