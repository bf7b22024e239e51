// A call as data, and running it with real element types.
#pragma once

#include <array>
#include <bit>
#include <string_view>
#include <vector>

#include "fuzz/steps.hpp"
#include "support/kernels.hpp"

namespace opslib::fuzz {

enum class call_kind { run, run_into, concat, split, fill, gather };

struct call {
    call_kind kind = call_kind::run;
    std::vector<any_op> list;
    slice_op into;
    index_t axis = 0;
    shape index_shape;
    std::vector<index_t> indices;
    std::vector<tensor> sources;
    std::vector<tensor> destinations;
};

// Runs its tasks last to first, on the calling thread.
struct backward_executor {
    static std::size_t concurrency() { return 3; }

    template <class F>
    static void parallel_for(std::size_t count, const F& body) {
        while (count-- > 0) body(count);
    }
};

// The lowest byte of each source, and then of each destination.
using addresses = std::span<std::byte* const>;

// Takes "reference" for that backend, "" for a direct call on `cpu`, or the kernel of a plan on
// three threads. A direct call also lists the kernels.
using call_runner = status(const call&, addresses, std::string_view how,
                           std::vector<std::string_view>& kernels);

template <class T>
std::vector<view<T, any_layout>> views_of(const std::vector<tensor>& tensors, addresses lowest) {
    std::vector<view<T, any_layout>> views;
    for (const tensor& each : tensors) {
        T* const first = reinterpret_cast<T*>(lowest[views.size()]);
        views.emplace_back(first ? first + each.origin : first, each.extents, each.layout);
    }
    return views;
}

template <class Op, class Src, class Dst>
status run_op(const Op& operation, const Src& src, const Dst& dst, std::string_view how,
              std::vector<std::string_view>& kernels) {
    if (how == "reference") return run(reference, operation, src, dst);
    if (how.empty()) {
        if (const auto able = kernels_for(cpu, operation, src, dst)) kernels = *able;
        return run(cpu, operation, src, dst);
    }
    backward_executor threads;
    const auto made = make_plan(cpu.on(threads), operation, src, dst, {.kernel = how});
    return made ? made->run(src.data(), dst.data()) : made.error();
}

template <class Backend, class Op, class Sources, class Destinations>
status run_on_lists(const Backend& backend, const call& given, const Op& operation,
                    const Sources& src, const Destinations& dst) {
    using out = typename Destinations::value_type::value_type;
    std::array<char, sizeof(out)> pattern;
    std::iota(pattern.begin(), pattern.end(), 'a');
    if (given.kind == call_kind::concat) return concat(backend, src, dst[0], given.axis, operation);
    if (given.kind == call_kind::split) return split(backend, src[0], dst, given.axis, operation);
    if constexpr (std::same_as<typename Sources::value_type::value_type, out>)
        if (given.kind == call_kind::gather)
            return gather(backend, src[0], view(given.indices, given.index_shape), dst[0],
                          given.axis);
    return fill(backend, dst[0], std::bit_cast<out>(pattern));
}

// `Maker` turns the list into an op. Few element types get every kind of call, to keep the build
// short.
template <class In, class Maker, bool AllKinds>
status run_call(const call& given, addresses lowest, std::string_view how,
                std::vector<std::string_view>& kernels) {
    const auto operation = Maker::make(given.list);
    const auto src = views_of<const In>(given.sources, lowest);
    const auto dst = views_of<output_t<decltype(Maker::make({})), In>>(given.destinations,
                                                                       lowest.subspan(src.size()));
    if constexpr (AllKinds) {
        if (given.kind == call_kind::run_into)
            return run_op(operation | into_op(given.into), src[0], dst[0], how, kernels);
        if (given.kind != call_kind::run)
            return how.empty() ? run_on_lists(cpu, given, operation, src, dst)
                               : run_on_lists(reference, given, operation, src, dst);
    }
    return run_op(operation, src[0], dst[0], how, kernels);
}

}  // namespace opslib::fuzz
