// The text of bundles, and of the plans that hold one.
#pragma once

#include <opslib/pipeline/pipeline.hpp>
#include <opslib/print/values.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// One line, with the shape of every tensor. A fill only pretends to have a source.
inline std::string text_of_bundle(const bundle& whole, std::string_view kernel_name) {
    const auto shapes = [&](std::size_t count, geometry transfer::*side) {
        return joined(std::span(whole.parts.data(), count), [&](const pipeline& call) {
            return opslib::to_string((call.*side).extents());
        });
    };
    std::string text(*whole.op);
    if (*whole.op != "fill") text.append(" from ").append(shapes(whole.sources, &transfer::src));
    text.append(" to ").append(shapes(whole.destinations, &transfer::dst));
    return text.append(", kernel ").append(kernel_name);
}

// The plans of concat, split and fill.
template <class Plan>
    requires requires(const Plan& made) { internals::of(made).text(); }
struct printer<Plan> {
    static std::string text(const Plan& made) { return internals::of(made).text(); }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
