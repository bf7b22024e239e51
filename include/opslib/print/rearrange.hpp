// The text of a `rearrange_op`: its pattern, and the lengths that were given.
#pragma once

#include <opslib/ops/rearrange_op.hpp>
#include <opslib/print/op_parameters.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <string_literal Pattern>
struct printer<rearrange_op<Pattern>> {
    static std::string text(const rearrange_op<Pattern>& operation) {
        const named_lengths& lengths = operation.lengths_;
        std::string text = std::string("\"").append(Pattern.text()).append("\"");
        for (std::size_t name = 0; name < pattern_of<Pattern>.names.size(); ++name)
            if (lengths.has(name))
                text.append(", ")
                    .append(pattern_of<Pattern>.spelling_of(name))
                    .append(" = ")
                    .append(text_of_extent(lengths.of[name]));
        if (!lengths.fault) text.append(", invalid: ").append(lengths.fault.message());
        return text_with<rearrange_op<Pattern>>(text);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
