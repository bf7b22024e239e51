// The one `any_op_code`. All of it is templates, so a file that finds it elsewhere compiles none.
#pragma once

#include <opslib/any/sequence.hpp>
#include <opslib/ops/cast_op.hpp>
#include <opslib/ops/quantization.hpp>
#include <opslib/ops/quantize_ops.hpp>
#include <opslib/ops/rearrange_op.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// A cast, a quantisation or a dequantisation, to any number of a dtype.
template <class Later>
class conversion_step final : public any_step {
public:
    static void add_cast(step_list& list, dtype to, const cast_modes& modes) {
        step_sequence<>::add(list,
                             share_new<conversion_step>(formula::cast, to, coefficients(), modes));
    }
    static void add_scaling(step_list& list, formula kind, dtype to, const coefficients& given) {
        step_sequence<>::add(list, share_new<conversion_step>(kind, to, given, cast_modes{}));
    }
    static void add_quantization(step_list& list, formula kind, dtype to,
                                 const quantization& given) {
        add_scaling(list, kind, to, coefficients(given));
    }

    conversion_step(formula kind, dtype to, const coefficients& given, const cast_modes& modes)
        : any_step({kind == formula::cast       ? &name_of<cast_op<float>>
                    : kind == formula::quantize ? &name_of<quantize_op<int>>
                                                : &name_of<dequantize_op<float>>,
                    false, false, false}),
          kind_(kind),
          to_(to),
          given_(given),
          modes_(modes) {}

    status map_source(trace& view) const override {
        if (!is_listed(to_)) return blame(unlisted(to_), *facts.name);
        return blame(kind_ == formula::cast ? cast_trace(to_, modes_, view)
                                            : convert_trace(kind_, to_, given_, view),
                     *facts.name);
    }
    status map_destination(window&) const override { return {}; }
    status map_type(dtype& type) const override {
        return blame(is_listed(to_) ? convert_type(kind_, to_, type) : unlisted(to_), *facts.name);
    }
    OPSLIB_TEXT std::string text() const override {
        return spliced({*facts.name, "<", text_of_any(to_), ">",
                        kind_ == formula::cast ? text_of(modes_) : text_of(given_)});
    }

private:
    formula kind_;
    dtype to_;
    coefficients given_;
    cast_modes modes_;  // of a cast
};

// A pattern that is read at run time. A status may outlive it, and so gets a copy of any name.
template <class Later>
class pattern_step final : public any_step {
public:
    static void add(step_list& list, pattern_kind kind, std::string_view text,
                    length_source lengths) {
        step_sequence<>::add(
            list, share_new<pattern_step>(text, pattern_parser(kind, text).parse(), lengths));
    }

    pattern_step(std::string_view text, const parsed_pattern& pattern, length_source lengths)
        : any_step({&op_name_of(pattern), !pattern.splits && !pattern.merges, false, false}),
          pattern_(pattern) {
        if (char* const copy = text_.append(text.size())) text.copy(copy, text.size());
        status& fault = lengths_.fault = text_.failed() ? no_memory : status_of(pattern_);
        lengths([&](std::string_view name, integer length) {
            if (fault)
                fault = with_copied_text(add_length(pattern_, name, length, lengths_), {name});
        });
    }

    status map_source(trace& view) const override {
        if (!lengths_.fault) return blame(lengths_.fault, *facts.name);
        status mapped = rearrangement(pattern_).apply(lengths_, view);
        if (const char* const name = internals::of(mapped).text)
            mapped = with_copied_text(mapped, {name});
        return blame(mapped, *facts.name);
    }
    status map_destination(window&) const override { return {}; }
    status map_type(dtype&) const override { return {}; }
    OPSLIB_TEXT std::string text() const override {
        return text_of({text_.data(), text_.size()}, pattern_, lengths_);
    }

private:
    parsed_pattern pattern_;
    named_lengths lengths_;
    heap_list<char> text_;
};

template <class Op>
void add_listed(step_list& list, const void* operation) {
    step_sequence<>::add(list, share_new<typed_step<Op>>(*static_cast<const Op*>(operation)));
}

template <class Later, class... Ops>
constexpr any_op_code compile_code(op_list<Ops...>) {
    return {&step_sequence<>::add,
            &step_sequence<>::add_all,
            {&add_listed<Ops>...},
            &conversion_step<Later>::add_cast,
            &conversion_step<Later>::add_scaling,
            &conversion_step<Later>::add_quantization,
            &pattern_step<Later>::add,
            &describe_transfer,
            &check_pipeline};
}

}  // namespace opslib::detail::inline OPSLIB_ISA
