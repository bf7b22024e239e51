// What an operator is, its shape inference and its text.
#pragma once

#include <opslib/core/printer.hpp>
#include <opslib/core/result.hpp>
#include <opslib/core/window.hpp>

namespace opslib {

class any_op;
class concat_op;
class split_op;

namespace detail {

// Built-in ops keep their hooks private and befriend this.
struct op_access {
    template <class Op, class Window>
    OPSLIB_INLINE static constexpr auto map_source(const Op& operation, Window& view)
        -> decltype(operation.map_source(view)) {
        return operation.map_source(view);
    }
    template <class Op, class Window>
    OPSLIB_INLINE static constexpr auto map_destination(const Op& operation, Window& view)
        -> decltype(operation.map_destination(view)) {
        return operation.map_destination(view);
    }
    template <class Op, class Type>
    OPSLIB_INLINE static constexpr auto map_type(Type& type) -> decltype(Op::map_type(type)) {
        return Op::map_type(type);
    }
    // Those that an op converts through, beside its input's and its output's.
    template <class Op>
    OPSLIB_INLINE static constexpr unsigned further_types() {
        if constexpr (requires { Op::further_types; })
            return Op::further_types;
        else
            return 0;
    }
    template <class Op>
    OPSLIB_INLINE static auto text(const Op& operation) -> decltype(operation.text()) {
        return operation.text();
    }
};

// What the type of a fusable op tells, and an `any_op` knows at run time.
struct op_facts {
    const std::string_view* name;  // of the last step: faults of the tensors go under it
    bool is_linear;
    bool writes_part;
    bool accumulates;
};

// An element type with a mark that only the next conversion of a chain sees.
template <class T>
struct marked;
template <class T>
struct unmarked_type : std::type_identity<T> {};
template <class T>
struct unmarked_type<marked<T>> : std::type_identity<T> {};
template <class T>
using unmarked_t = typename unmarked_type<T>::type;

inline namespace OPSLIB_ISA {

template <class Op>
concept has_name = requires { std::string_view(Op::name); };

template <class Op>
concept infers_shapes =
    requires(const Op& operation, std::span<const shape> in, std::span<shape> out) {
        { operation.infer_shapes(in, out) } -> std::same_as<status>;
    };

template <class Op>
concept built_in =
    requires(const Op& operation, trace& view) { op_access::map_source(operation, view); };

template <class Op>
concept expands = requires(const Op& operation, const shape& in) { operation.expand(in); };

template <class Expansion>
struct expanded : std::type_identity<Expansion> {};
template <class Expansion>
struct expanded<result<Expansion>> : std::type_identity<Expansion> {};

template <class Op>
using expansion_t = typename expanded<std::remove_cvref_t<decltype(std::declval<const Op&>().expand(
    std::declval<const shape&>()))>>::type;

// Whether a window alone describes an op: it moves indices linearly, and converts nothing.
template <class Op>
constexpr bool is_linear() {
    if constexpr (built_in<Op>)
        return requires(const Op& operation, window& view) {
            op_access::map_source(operation, view);
        };
    else if constexpr (expands<Op>)
        return is_linear<expansion_t<Op>>();
    else
        return true;
}

template <class Op>
using window_for = std::conditional_t<is_linear<Op>(), window, trace>;

// Whether its steps, and so its output's element type, are known only at run time.
template <class Op>
constexpr bool is_dynamic() {
    if constexpr (expands<Op>)
        return is_dynamic<expansion_t<Op>>();
    else
        return std::same_as<Op, any_op>;
}

// Ends in `accumulate_op`.
template <class Op>
inline constexpr bool accumulates = false;

// Whether it may hold a blocked op, whose scales are further sources.
template <class Op>
constexpr bool may_take_scales() {
    if constexpr (expands<Op>)
        return may_take_scales<expansion_t<Op>>();
    else if constexpr (requires(const Op& both) { both.first(), both.second(); })
        return may_take_scales<std::remove_cvref_t<decltype(std::declval<Op>().first())>>() ||
               may_take_scales<std::remove_cvref_t<decltype(std::declval<Op>().second())>>();
    else
        return std::same_as<Op, any_op> || requires { Op::blocked(0, 1); };
}

// Ends in `into_op`.
template <class Op>
concept writes_part = !std::same_as<Op, any_op> && requires(const Op& operation, window& view) {
    op_access::map_destination(operation, view);
};

template <class Op>
constexpr op_facts facts_of_op(const Op& operation) {
    if constexpr (std::same_as<Op, any_op>)
        return internals::of(operation).facts();
    else
        return {&name_of<Op>, is_linear<Op>(), writes_part<Op>, accumulates<Op>};
}

}  // namespace OPSLIB_ISA
}  // namespace detail

/// An operator: a copyable value with a static `name`, and either
/// `status infer_shapes(std::span<const shape>, std::span<shape>) const`, or
/// `expand(const shape&) const`, which gives built-in ops or a `result` of them.
template <class Op>
concept op =
    std::copyable<Op> && detail::has_name<Op> && (detail::infers_shapes<Op> || detail::expands<Op>);

/// An op that is built in or expands to built-in ops, and so has every backend, layout, plans and
/// `|`.
template <class Op>
concept fusable_op = op<Op> && (detail::built_in<Op> || detail::expands<Op>);

namespace detail::inline OPSLIB_ISA {

template <class Op>
constexpr status map_source(const Op& operation, window_for<Op>& view);

template <class Op>
constexpr status map_expansion(const Op& expansion, window_for<Op>& view) {
    static_assert(fusable_op<Op>, "expand() must return built-in ops, or a result of them.");
    static_assert(!writes_part<Op> && !accumulates<Op>,
                  "expand() cannot return into_op or accumulate_op: chain it after your op.");
    if (const op_facts facts = detail::facts_of_op(expansion);
        facts.writes_part || facts.accumulates)
        return {errc::invalid_argument,
                "expand() cannot return into_op or accumulate_op: chain it after your op"};
    return as_one_step(detail::map_source(expansion, view));
}

template <class Op>
constexpr status map_expansion(const result<Op>& expansion, window_for<Op>& view) {
    return expansion ? detail::map_expansion(*expansion, view) : expansion.error();
}

// Applies a fusable op to a window.
template <class Op>
constexpr status map_source(const Op& operation, window_for<Op>& view) {
    if constexpr (built_in<Op>) {
        if (const status mapped = op_access::map_source(operation, view); !mapped)
            return blame(mapped, name_of<Op>);
    } else {
        const shape in = view.extents();
        if constexpr (infers_shapes<Op>) {
            shape out;
            if (const status inferred = operation.infer_shapes({&in, 1}, {&out, 1}); !inferred)
                return blame(inferred, name_of<Op>);
        }
        if (const status mapped = detail::map_expansion(operation.expand(in), view); !mapped)
            return blame(mapped, name_of<Op>);
    }
    return {};
}

// Narrows a window on the destination to what a fusable op writes.
template <class Op>
constexpr status map_destination(const Op& operation, window& view) {
    if constexpr (writes_part<Op> || std::same_as<Op, any_op>)
        if (const status mapped = op_access::map_destination(operation, view); !mapped)
            return blame(mapped, name_of<Op>);
    return {};
}

template <class Op>
constexpr status infer_by_window(const Op& operation, std::span<const shape> in,
                                 std::span<shape> out) {
    if (in.size() != 1 || out.size() != 1)
        return blame(status(errc::invalid_argument,
                            "takes one input and one output, but was given {} and {}", in.size(),
                            out.size()),
                     *detail::facts_of_op(operation).name);
    if (const status checked = check_shape(in[0]); !checked)
        return blame(with_text(checked, "source"), *detail::facts_of_op(operation).name);
    window_for<Op> view;
    view.is_sketch = true;
    view.cover(in[0]);
    const status mapped = detail::map_source(operation, view);
    if (mapped) out[0] = view.extents();
    return mapped;
}

// A conversion gives `void` for an element type that it does not take.
template <class Op, class First, class... Rest>
constexpr auto output_of() {
    if constexpr (expands<Op>)
        return output_of<expansion_t<Op>, First>();
    else if constexpr (requires { typename Op::template output_type<First, Rest...>; })
        return std::type_identity<typename Op::template output_type<First, Rest...>>{};
    else
        return std::type_identity<First>{};
}

template <class Op, class... In>
using marked_output_t = typename decltype(detail::output_of<Op, In...>())::type;

// A built-in op with parameters has a private `text()`. A custom op can show its own through a
// member `std::string to_string() const`.
template <op Op>
struct printer<Op> {
    static std::string text(const Op& operation) {
        if constexpr (requires { std::string(operation.to_string()); }) {
            return std::string(operation.to_string());
        } else if constexpr (built_in<Op> && requires { op_access::text(operation); }) {
            return op_access::text(operation);
        } else if constexpr (std::same_as<Op, concat_op> || std::same_as<Op, split_op>) {
            std::string text = spliced({Op::name, "(axis ", std::to_string(operation.axis())});
            if constexpr (std::same_as<Op, split_op>)
                if (operation.sizes_.size() != 0)
                    text.append(", sizes ").append(text_of_held(operation.sizes_, text_of_extent));
            return text + ")";
        } else {
            return std::string(Op::name);
        }
    }
};

}  // namespace detail::inline OPSLIB_ISA

/// The element type that the destination must have: that of the op's expansion, or its
/// `template <class...> using output_type` (a `std::tuple` for several outputs), or else the first
/// input's. It is `void` for an `any_op`: see `infer_dtype`.
template <class Op, class... In>
using output_t = detail::unmarked_t<detail::marked_output_t<Op, std::remove_cv_t<In>...>>;

inline namespace OPSLIB_ISA {

/// Fills `out` with the shapes of an op's outputs. Extents may be `unknown`.
template <op Op>
constexpr status infer_shapes(const Op& operation, std::span<const shape> in,
                              std::span<shape> out) {
    if constexpr (fusable_op<Op>) {
        return detail::infer_by_window(operation, in, out);
    } else {
        for (const shape& extents : in)
            if (const status checked = detail::check_shape(extents); !checked)
                return detail::blame(detail::with_text(checked, "source"), detail::name_of<Op>);
        if (const status inferred = operation.infer_shapes(in, out); !inferred)
            return detail::blame(inferred, detail::name_of<Op>);
        for (const shape& extents : out)
            if (const status checked = detail::check_shape(extents); !checked)
                return detail::blame(detail::with_text(checked, "result"), detail::name_of<Op>);
        return {};
    }
}

/// The shape of the output of an op with one input and one output.
template <op Op>
constexpr result<shape> infer_shape(const Op& operation, const shape& in) {
    shape out;
    if (const status inferred = opslib::infer_shapes(operation, {&in, 1}, {&out, 1}); !inferred)
        return inferred;
    return out;
}

}  // namespace OPSLIB_ISA

namespace detail {

namespace bases {

// Gives a built-in op its `infer_shapes`.
template <class Op>
struct built_in_op {
    OPSLIB_INLINE constexpr status infer_shapes(std::span<const shape> in,
                                                std::span<shape> out) const {
        return infer_by_window(static_cast<const Op&>(*this), in, out);
    }
};

}  // namespace bases
using bases::built_in_op;

}  // namespace detail
}  // namespace opslib
