// Reading and writing NumPy's notation for slices. A deferred bound is written as "?".
#pragma once

#include <opslib/core/printer.hpp>
#include <opslib/core/text_cursor.hpp>
#include <opslib/ops/slice_rules.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Reads an optional integer. As in Python, `None` stands for an omitted one.
constexpr status parse_bound(text_cursor& in, slice_bound& bound) {
    if (in.take("None")) return {};
    const bool negative = in.take("-");
    const bool has_sign = negative || in.take("+");
    if (in.at_digit())
        bound = {in.take_number(negative), true, false};
    else if (has_sign)
        return {errc::invalid_argument, "expected digits after the sign, at character {}",
                in.column()};
    return {};
}

constexpr status parse_entry(text_cursor& in, entry& part) {
    if (in.take("...")) {
        part.kind = entry_kind::ellipsis;
        return {};
    }
    const std::size_t column = in.column();
    if (const status parsed = parse_bound(in, part.start); !parsed) return parsed;
    if (!in.take(":")) {
        if (in.column() == column)
            return {errc::invalid_argument,
                    "expected an integer, a range, 'None' or '...' at character {}", column};
        part.kind = part.start.used ? entry_kind::index : entry_kind::new_axis;
        return {};
    }
    if (const status parsed = parse_bound(in, part.stop); !parsed) return parsed;
    if (!in.take(":")) return {};
    slice_bound step{1, false, false};
    const status parsed = parse_bound(in, step);
    part.step = step.value;
    return parsed;
}

constexpr status parse_slice(std::string_view text, slice_spec& spec) {
    for (text_cursor in(text); !in.at_end();) {
        entry part{entry_kind::range, {}, {}, 1, 0};
        if (const status parsed = parse_entry(in, part); !parsed) return parsed;
        spec.entries.push_back(part);
        if (!in.at_end() && !in.take(","))
            return {errc::invalid_argument, "expected ',' or the end of the slice at character {}",
                    in.column()};
    }
    return {};
}

inline std::string text_of_bound(const slice_bound& bound) {
    if (!bound.used) return {};
    return bound.deferred ? "?" : std::to_string(bound.value);
}

inline std::string text_of_entry(const entry& part, slice_dialect dialect) {
    if (part.kind == entry_kind::new_axis) return "None";
    if (part.kind == entry_kind::ellipsis) return "...";
    std::string text = text_of_bound(part.start);
    if (part.kind == entry_kind::index) return text;
    text.append(":").append(text_of_bound(part.stop));
    if (part.step != 1) text.append(":").append(std::to_string(part.step));
    if (dialect == slice_dialect::onnx) text.append(" on axis ").append(std::to_string(part.axis));
    return text;
}

inline std::string text_of_slice(std::string_view name, const slice_spec& spec) {
    std::string text(name);
    if (const status checked = check_spec(spec); !checked)
        return text + "[invalid: " + checked.message() + "]";
    const auto text_of = [&](const entry& part) { return text_of_entry(part, spec.dialect); };
    return text + "[" + joined(spec.entries, text_of) + "]";
}

}  // namespace opslib::detail::inline OPSLIB_ISA
