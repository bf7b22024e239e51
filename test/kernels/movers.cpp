#include "kernels/movers.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "support/architecture.hpp"

namespace opslib::test {
namespace {

// A backend that takes its kernels from the linked library.
struct under_test : cpu_t {};

struct engine_under_test : detail::engine_for<reference_t> {
    static detail::kernel_list moving(index_t granule) {
        return architecture_under_test()
            .kernels[detail::as_size(std::countr_zero(detail::as_size(granule)))];
    }
};
[[maybe_unused]] engine_under_test engine_of(const under_test&, detail::engine_tag) { return {}; }

template <class T>
status run_directly(const move_case& move, const std::byte* src, std::byte* dst) {
    return with_call(move, reinterpret_cast<const T*>(src), reinterpret_cast<T*>(dst),
                     [](const auto&... call) { return run(under_test{}, call...); });
}

template <class T>
std::vector<std::string_view> list_kernels(const move_case& move) {
    return with_null_call<T>(move,
                             [](const auto&... call) { return kernels_for(under_test{}, call...); })
        .value();
}

template <class T>
runner plan_with(const move_case& move, std::string_view kernel) {
    const plan<under_test, T> made = with_null_call<T>(move, [&](const auto&... call) {
                                         return make_plan(under_test{}, call..., {kernel});
                                     }).value();
    if (made.kernel_name() != kernel) throw std::logic_error("the plan has another kernel");
    return [made, &move](const std::byte* src, std::byte* dst) {
        return made.run(reinterpret_cast<const T*>(src) + move.src.origin,
                        reinterpret_cast<T*>(dst) + move.dst.origin);
    };
}

template <class T>
mover mover_of() {
    return {sizeof(T), engine_under_test::moving(detail::granule_of<T>), &list_kernels<T>,
            &plan_with<T>, &run_directly<T>};
}

template <std::size_t... Sizes>
std::vector<mover> movers_of() {
    return {mover_of<element<Sizes>>()...};
}

}  // namespace

std::span<const mover> movers() {
    static const std::vector<mover> every = movers_of<1, 2, 3, 4, 6, 8, 12, 16, 21, 80>();
    return every;
}

const mover& mover_of_size(std::size_t element_size) {
    for (const mover& candidate : movers())
        if (candidate.element_size == element_size) return candidate;
    throw std::invalid_argument("no mover has that element size");
}

}  // namespace opslib::test
