// Chains that are put together at run time.
#pragma once

#include <opslib/any/step.hpp>
#include <opslib/ops/cast_op.hpp>
#include <opslib/ops/quantization.hpp>
#include <opslib/ops/quantize_ops.hpp>

namespace opslib {
namespace detail {

// The length of an axis of a pattern, by its name.
struct length_by_name {
    std::string_view name;
    integer length;
};

inline namespace OPSLIB_ISA {

// Converts to a `length_source`.
template <class Lengths>
auto lengths_in(const Lengths& lengths) {
    return [&lengths](callback<void(std::string_view, integer)> each) {
        for (const auto& [name, length] : lengths) each(name, length);
    };
}

}  // namespace OPSLIB_ISA

// These are inlined, since what they call depends on what the file includes.
template <class Op>
OPSLIB_INLINE void append_op(step_list& list, const Op& operation) {
    constexpr std::size_t position = listed_ops::position<Op>();
    if constexpr (std::same_as<Op, any_op>)
        code_of_any_op<Op>().add_all(list, internals::of(operation));
    else if constexpr (position < listed_ops::size)
        code_of_any_op<Op>().add_listed[position](list, &operation);
    else
        code_of_any_op<Op>().add_unlisted(list, share_new<typed_step<Op>>(operation));
}

template <class U>
OPSLIB_INLINE void append_op(step_list& list, const cast_op<U>& given) {
    code_of_any_op<U>().add_cast(list, dtype_of<U>, internals::of(given));
}

template <numeric Q>
OPSLIB_INLINE void append_op(step_list& list, const quantize_op<Q>& given) {
    code_of_any_op<Q>().add_scaling(list, formula::quantize, dtype_of<Q>, internals::of(given));
}

template <class F>
OPSLIB_INLINE void append_op(step_list& list, const dequantize_op<F>& given) {
    code_of_any_op<F>().add_scaling(list, formula::dequantize, dtype_of<F>, internals::of(given));
}

template <class First, class Second>
OPSLIB_INLINE void append_op(step_list& list, const chain<First, Second>& both) {
    detail::append_op(list, both.first());
    detail::append_op(list, both.second());
}

}  // namespace detail

/// A chain that is put together at run time: a list of steps for one pass, of any length. Building
/// one never fails. What would be a compile error for typed ops is a `status` of the call.
class any_op final : public detail::built_in_op<any_op> {
public:
    static constexpr std::string_view name = "any_op";

    /// Only `infer_dtype` can tell.
    template <class In>
    using output_type = void;

    /// Does nothing, as `copy_op` does.
    OPSLIB_INLINE any_op() = default;
    OPSLIB_OWNING(any_op);

    /// From any `fusable_op`. A chain gives a step for each of its ops.
    // Not constrained by that concept, which would ask this again of an op made from an `any_op`.
    template <class Op>
        requires(!std::same_as<Op, any_op> && (detail::built_in<Op> || detail::expands<Op>))
    OPSLIB_INLINE any_op(const Op& operation) {
        *this |= operation;
    }

    /// Adds the steps of an op at the end.
    template <op Op>
    OPSLIB_INLINE any_op& operator|=(const Op& next) {
        static_assert(
            fusable_op<Op>,
            "Only built-in ops and ops with expand() can be chained: run this op by itself.");
        detail::append_op(list_, next);
        return *this;
    }

    /// `cast_op`, `quantize_op` and `dequantize_op`, to a type that is chosen at run time.
    template <class Later = void>
    OPSLIB_INLINE static any_op cast(dtype to, cast_mode mode = cast_mode::round,
                                     float8_mode float8 = {}) {
        any_op made;
        detail::code_of_any_op<Later>().add_cast(made.list_, to, {mode, float8});
        return made;
    }
    template <class Later = void>
    OPSLIB_INLINE static any_op cast(dtype to, float8_mode float8) {
        return cast<Later>(to, cast_mode::round, float8);
    }
    template <class Later = void>
    OPSLIB_INLINE static any_op quantize(dtype to, const quantization& given) {
        return scaling<Later>(detail::formula::quantize, to, given);
    }
    template <class Later = void>
    OPSLIB_INLINE static any_op dequantize(dtype to, const quantization& given) {
        return scaling<Later>(detail::formula::dequantize, to, given);
    }

    /// The same two as `blocked` gives them.
    template <class Later = void>
    OPSLIB_INLINE static any_op quantize_blocked(dtype to, index_t axis, index_t block_size) {
        return in_blocks<Later>(detail::formula::quantize, to, axis, block_size);
    }
    template <class Later = void>
    OPSLIB_INLINE static any_op dequantize_blocked(dtype to, index_t axis, index_t block_size) {
        return in_blocks<Later>(detail::formula::dequantize, to, axis, block_size);
    }

    /// `rearrange_op`, for a pattern that is read at run time. The lengths go as `{{"p", 2}}`, or
    /// as a range of pairs such as a `std::map`. It keeps no reference to any text.
    template <class Lengths = std::initializer_list<detail::length_by_name>>
    OPSLIB_INLINE static any_op rearrange(std::string_view pattern, const Lengths& lengths = {}) {
        return by_pattern(detail::pattern_kind::rearrange, pattern, lengths);
    }

    /// The same for `repeat_op::from_einops`.
    template <class Lengths = std::initializer_list<detail::length_by_name>>
    OPSLIB_INLINE static any_op repeat(std::string_view pattern, const Lengths& lengths = {}) {
        return by_pattern(detail::pattern_kind::repeat, pattern, lengths);
    }

private:
    friend detail::internals;
    friend detail::op_access;

    template <class Later>
    OPSLIB_INLINE static any_op scaling(detail::formula kind, dtype to, const quantization& given) {
        any_op made;
        detail::code_of_any_op<Later>().add_quantization(made.list_, kind, to, given);
        return made;
    }

    template <class Later>
    OPSLIB_INLINE static any_op in_blocks(detail::formula kind, dtype to, index_t axis,
                                          index_t block_size) {
        any_op made;
        detail::code_of_any_op<Later>().add_scaling(
            made.list_, kind, to, detail::coefficients::blocked(axis, block_size));
        return made;
    }

    template <class Lengths>
    OPSLIB_INLINE static any_op by_pattern(detail::pattern_kind kind, std::string_view pattern,
                                           const Lengths& lengths) {
        any_op made;
        detail::code_of_any_op<Lengths>().add_pattern(made.list_, kind, pattern,
                                                      detail::lengths_in(lengths));
        return made;
    }

    OPSLIB_INLINE const detail::step_list& inner() const { return list_; }
    OPSLIB_INLINE std::string text() const {
        return list_.all ? list_.all->text() : std::string(copy_op::name);
    }
    OPSLIB_INLINE status map_source(detail::trace& view) const { return list_.map_source(view); }
    OPSLIB_INLINE status map_destination(detail::window& view) const {
        return list_.map_destination(view);
    }

    detail::step_list list_;
};

}  // namespace opslib
