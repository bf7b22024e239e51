// The text of slices: NumPy's notation, with "?" for a deferred bound.
#pragma once

#include <opslib/ops/into_op.hpp>
#include <opslib/print/ops.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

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

template <>
struct printer<slice_op> {
    static std::string text(const slice_op& part) {
        return text_of_slice(slice_op::name, internals::of(part));
    }
};

template <>
struct printer<into_op> {
    static std::string text(const into_op& part) {
        return text_of_slice(into_op::name, internals::of(part.slice()));
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
