// From ops and views to a bundle, and from a bundle to a backend's program.
#pragma once

#include <opslib/core/callback.hpp>
#include <opslib/core/chain.hpp>
#include <opslib/core/plan_access.hpp>
#include <opslib/pipeline/pipeline.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The tensors on one side of a call, read from the caller's own list. `at` must outlive this.
template <class Address>
struct address_list {
    std::size_t size;
    callback<Address(std::size_t)> at;
};

// Every decision about a bundle, immutable and cheap to copy. Each kind of memory specialises it:
//   pointer<T>                  what a view's `data()` gives
//   source, destination         the same without a type; null when default-constructed
//   source_of, destination_of   make them from pointers
//   make<In, Out, Types>        (backend, bundle&&, options) gives a result<program>
//   kernels<In, Out, Types>     (backend, const bundle&) gives what `kernels_for` does
//   run                         (address_list of sources, of destinations) gives a status
//   kernel_name
//   text                        what `to_string` gives for the plans of concat, split and fill
//   decisions                   what the backend's `plan` is built from
// `Types` is the set of element types that the bundle converts from or to.
template <class MemorySpace>
class program;

template <class Backend>
using program_for = program<typename Backend::memory_space>;

template <class Backend, class T>
using pointer_for = typename program_for<Backend>::template pointer<T>;

template <class Plan, class Program>
result<Plan> adopt(const result<Program>& made) {
    if (!made) return made.error();
    return plan_access::adopt<Plan>(*made);
}

// `source(i)` and `destination(i)` give typed pointers.
template <class Program, class Source, class Destination>
status run_program(const Program& made, std::size_t sources, Source source,
                   std::size_t destinations, Destination destination) {
    const auto from = [&](std::size_t i) { return Program::source_of(source(i)); };
    const auto to = [&](std::size_t i) { return Program::destination_of(destination(i)); };
    return made.run({sources, from}, {destinations, to});
}

// A function of a position that gives one pointer, which must outlive it.
template <class Pointer>
auto only(const Pointer& pointer) {
    return [&pointer](std::size_t) -> const Pointer& { return pointer; };
}

// The same for a random-access range of pointers.
template <class Pointer, class Pointers>
auto each_of(const Pointers& pointers) {
    return
        [&pointers](std::size_t i) -> Pointer { return std::ranges::begin(pointers)[as_index(i)]; };
}

template <class Op, class In>
constexpr type_set converted_types() {
    if constexpr (expands<Op>) {
        return converted_types<expansion_t<Op>, In>();
    } else if constexpr (requires(const Op& both) { both.first(); }) {
        using first = std::remove_cvref_t<decltype(std::declval<Op>().first())>;
        using second = std::remove_cvref_t<decltype(std::declval<Op>().second())>;
        return converted_types<first, In>() | converted_types<second, output_t<first, In>>();
    } else if constexpr (requires { typename Op::template output_type<In>; }) {
        return set_of(dtype_of<In>) | set_of(dtype_of<output_t<Op, In>>);
    } else {
        return 0;
    }
}

// Adds a part to a bundle, having made every check that needs no address.
template <fusable_op Op, tensor_view Src, tensor_view Dst>
status add_part(const Op& operation, const Src& src, const Dst& dst, bundle& whole) {
    pipeline* const call = whole.parts.append();
    if (!call) return blame(no_memory, *whole.op);
    call->op = whole.op;
    call->output_type = dtype_of<typename Src::value_type>;  // conversions update both
    call->output_size = sizeof(typename Src::value_type);
    trace from;
    from.call = call;
    if (const status valid = detail::describe_ends(operation, src, dst, *call, from); !valid)
        return valid;
    finish_steps(*call);
    return {};
}

template <class Backend, class Op, class Src, class Dst>
struct road<Backend, Op, Src, Dst, false> {
    using in = typename Src::value_type;
    using out = typename Dst::value_type;
    using runner = program_for<Backend>;
    static constexpr type_set types = converted_types<Op, in>();

    static status describe(const Op& operation, const Src& src, const Dst& dst, bundle& whole) {
        whole.op = &name_of<Op>;
        return detail::add_part(operation, src, dst, whole);
    }

    static result<runner> program_of(const Backend& backend, const Op& operation, const Src& src,
                                     const Dst& dst, const plan_options& options) {
        bundle whole;
        if (const status valid = describe(operation, src, dst, whole); !valid) return valid;
        return runner::template make<in, out, types>(backend, std::move(whole), options);
    }

    static status check(const Op& operation, const Src& src, const Dst& dst) {
        bundle whole;
        return describe(operation, src, dst, whole);
    }

    static status run(const Backend& backend, const Op& operation, const Src& src, const Dst& dst) {
        const result<runner> made = program_of(backend, operation, src, dst, {});
        if (!made) return made.error();
        return detail::run_program(*made, 1, only(src.data()), 1, only(dst.data()));
    }

    static result<plan<Backend, in, out>> make_plan(const Backend& backend, const Op& operation,
                                                    const Src& src, const Dst& dst,
                                                    const plan_options& options) {
        const result<runner> made = program_of(backend, operation, src, dst, options);
        if (!made) return made.error();
        return plan_access::adopt<plan<Backend, in, out>>(made->decisions());
    }

    static result<std::vector<std::string_view>> kernels(const Backend& backend,
                                                         const Op& operation, const Src& src,
                                                         const Dst& dst) {
        bundle whole;
        if (const status valid = describe(operation, src, dst, whole); !valid) return valid;
        return runner::template kernels<in, out, types>(backend, whole);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
