// A call as data, and running it.
#pragma once

#include <string_view>
#include <vector>

#include "fuzz/tensors.hpp"

namespace opslib::fuzz {

enum class call_kind { run, concat, split, fill, gather };

struct call {
    call_kind kind = call_kind::run;
    any_op operation;
    index_t axis = 0;
    std::complex<double> value;  // of a fill
    std::vector<tensor> tensors;
    std::size_t sources = 0;  // they come first, and a gather's second is its indices
};

// The lowest byte of each tensor.
using addresses = std::vector<unsigned char*>;

// Runs its tasks last to first, on the calling thread.
struct backward_executor {
    static inline index_t uses = 0;

    static std::size_t concurrency() { return 3; }

    template <class F>
    static void parallel_for(std::size_t count, const F& body) {
        ++uses;
        while (count-- > 0) body(count);
    }
};

enum class way { on_reference, directly, on_threads };

// A call on views of `T`, or on `any_view`s if that is `void`.
template <class T>
class bound_call {
public:
    bound_call(const call& given, const addresses& lowest) : given_(given), lowest_(lowest) {}

    // On threads, `run` goes by a plan for the kernel.
    status run(way how, std::string_view kernel) const {
        backward_executor threads;
        if (how == way::on_reference) return run_on(reference);
        if (how == way::directly) return run_on(cpu);
        if (given_.kind != call_kind::run) return run_on(cpu.on(threads));
        const auto src = view_at<const T>(0);
        const auto dst = view_at<T>(1);
        const result<any_plan> made =
            make_plan(cpu.on(threads), given_.operation, src, dst, {.kernel = kernel});
        return made ? made->run(src.data(), dst.data()) : made.error();
    }

    // These two are for `call_kind::run`.
    status can_run() const {
        return opslib::can_run(cpu, given_.operation, view_at<const T>(0), view_at<T>(1));
    }
    result<std::vector<std::string_view>> kernels() const {
        return kernels_for(cpu, given_.operation, view_at<const T>(0), view_at<T>(1));
    }

private:
    template <class Element>
    auto view_at(std::size_t number) const {
        const tensor& each = given_.tensors[number];
        void* const first = lowest_[number] + each.origin * each.type->size;
        if constexpr (std::is_void_v<Element>)
            return basic_any_view<Element>(first, each.label, each.extents, each.layout);
        else
            return view<Element, any_layout>(static_cast<Element*>(first), each.extents,
                                             each.layout);
    }

    template <class Element>
    auto views_between(std::size_t first, std::size_t last) const {
        std::vector<decltype(view_at<Element>(0))> views;
        while (first < last) views.push_back(view_at<Element>(first++));
        return views;
    }

    template <class Backend>
    status run_on(const Backend& backend) const {
        const std::size_t sources = given_.sources;
        const auto src = view_at<const T>(0);
        const auto dst = view_at<T>(sources);
        if constexpr (std::is_void_v<T>) {
            if (given_.kind == call_kind::concat)
                return concat(backend, views_between<const T>(0, sources), dst, given_.axis,
                              given_.operation);
            if (given_.kind == call_kind::split)
                return split(backend, src, views_between<T>(sources, given_.tensors.size()),
                             given_.axis, given_.operation);
            if (given_.kind == call_kind::gather)
                return gather(backend, src, view_at<const T>(1), dst, given_.axis);
            if (given_.kind == call_kind::fill) return fill(backend, dst, given_.value);
        }
        return opslib::run(backend, given_.operation, src, dst);
    }

    const call& given_;
    const addresses& lowest_;
};

// Gives `use` the `bound_call`. Elements without a `dtype` have only `call_kind::run`, to keep the
// build short.
template <class Use>
auto with_views(const call& given, const addresses& lowest, Use use) {
    switch (given.tensors[0].type->size) {
        case 3: return use(bound_call<test::element<3>>(given, lowest));
        case 6: return use(bound_call<test::element<6>>(given, lowest));
        case 12: return use(bound_call<test::element<12>>(given, lowest));
        default: return use(bound_call<void>(given, lowest));
    }
}

inline status run_call(const call& given, const addresses& lowest, way how,
                       std::string_view kernel = {}) {
    return with_views(given, lowest, [&](const auto& bound) { return bound.run(how, kernel); });
}

}  // namespace opslib::fuzz
