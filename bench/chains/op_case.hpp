// From an op and its element types to a case.
#pragma once

#include <complex>
#include <cstring>

#include <opslib/run.hpp>

#include "chains/chain_case.hpp"

namespace bench {

template <class T>
struct number_in : std::type_identity<T> {};
template <class T>
struct number_in<std::complex<T>> : std::type_identity<T> {};

template <class T>
storage storage_of(index_t elements) {
    using number = typename number_in<T>::type;
    using wide = std::conditional_t<std::is_arithmetic_v<number>, double, float>;
    return {elements * index_t{sizeof(T)}, sizeof(number),
            [](std::byte* place, double value) {
                const auto stored = static_cast<number>(static_cast<wide>(value));
                std::memcpy(place, &stored, sizeof stored);
            },
            [](const std::byte* place) -> double {
                number stored;
                std::memcpy(&stored, place, sizeof stored);
                return static_cast<wide>(stored);
            }};
}

template <class Plan, class Src, class Dst>
planned planned_call(const Plan& plan, const Src& src, const Dst& dst) {
    return {repeated([=] { plan.run(src, dst).check(); }), std::string(plan.kernel_name())};
}

// The source is row-major. Its memcpy has as many bytes as the destination.
template <class In, class ToLayout = opslib::row_major, class Op>
chain_case op_case(const std::string& name, const Op& operation, const opslib::shape& extents) {
    using Out = opslib::output_t<Op, In>;
    const opslib::view<const In> src(nullptr, extents);
    const opslib::view<Out, ToLayout> dst(nullptr, *opslib::infer_shape(operation, extents));
    const storage written = storage_of<Out>(dst.storage_size());
    return {name, storage_of<In>(src.storage_size()), written, written.bytes,
            [=](buffers memory, const std::string& kernel) {
                return planned_call(
                    *make_plan(opslib::cpu, operation, src, dst, {.kernel = kernel}),
                    reinterpret_cast<const In*>(memory.src), reinterpret_cast<Out*>(memory.dst));
            }};
}

}  // namespace bench
