/// Views of DLPack tensors, and DLPack tensors of views. No element is copied.
#pragma once

#include <dlpack/dlpack.h>

#include <memory>
#include <new>
#include <ranges>
#include <utility>

#include <opslib/any/view.hpp>
#include <opslib/dtype.hpp>
#include <opslib/half.hpp>
#include <opslib/interop/checks.hpp>

namespace opslib {
namespace detail {

struct dlpack_deleter {
    template <class Managed>
    OPSLIB_INLINE void operator()(Managed* tensor) const {
        if (tensor->deleter) tensor->deleter(tensor);
    }
};

inline namespace OPSLIB_ISA {

inline constexpr std::string_view from_dlpack_name = "from_dlpack";
inline constexpr std::string_view to_dlpack_name = "to_dlpack";

template <class T>
constexpr DLDataType dlpack_type() {
    using enum dtype;
    constexpr dtype type = dtype_of<std::remove_cv_t<T>>;
    constexpr int code = type == boolean    ? 6  // kDLBool, new in DLPack 0.8
                         : is_integer(type) ? int{is_unsigned(type) ? kDLUInt : kDLInt}
                         : type == f16 || type == f32 || type == f64 ? int{kDLFloat}
                         : type == bf16                              ? int{kDLBfloat}
                         : type == c64 || type == c128               ? int{kDLComplex}
                         // kDLFloat8_e4m3fn and the rest, new in DLPack 1.1
                         : type == f8_e4m3fn   ? 10
                         : type == f8_e4m3fnuz ? 11
                         : type == f8_e5m2     ? 12
                         : type == f8_e5m2fnuz ? 13
                         : type == f8_e8m0     ? 14
                                               : -1;
    static_assert(code >= 0,
                  "DLPack has no such element type: use bool, an integer, an 8-bit float, half, "
                  "bfloat16, float, double or a std::complex of the last two.");
    return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * sizeof(T)), 1};
}

// For a listed dtype.
inline DLDataType dlpack_type(dtype type) {
    return *opslib::visit_all(type,
                              []<class T>(std::type_identity<T>) { return dlpack_type<T>(); });
}

constexpr bool same_type(DLDataType a, DLDataType b) {
    return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes;
}

// What must hold before the tensor's pointers are followed.
inline status check_dlpack_header(const DLTensor& tensor, DLDataType wanted) {
    const DLDeviceType device = tensor.device.device_type;
    if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost &&
        device != kDLCUDAManaged)
        return {errc::unsupported, "the tensor is on a device of type {}, not in host memory",
                static_cast<int>(device)};
    if (tensor.dtype.lanes != 1)
        return {errc::unsupported, "the elements have {} lanes, but only 1 is supported",
                tensor.dtype.lanes};
    if (!same_type(tensor.dtype, wanted))
        return {errc::invalid_argument,
                "the elements have type code {} and {} bits, but the view's have code {} and {} "
                "bits",
                tensor.dtype.code,
                tensor.dtype.bits,
                wanted.code,
                wanted.bits};
    if (tensor.ndim < 0 || tensor.ndim > as_index(max_rank))
        return {errc::invalid_argument, "the tensor has {} axes, but may have from 0 to {}",
                tensor.ndim, max_rank};
    if (tensor.ndim != 0 && !tensor.shape)
        return {errc::invalid_argument, "the tensor has {} axes, but a null shape", tensor.ndim};
    if (std::cmp_greater(tensor.byte_offset, max_span_bytes))
        return {errc::overflow, "the byte offset exceeds {}", max_span_bytes};
    return {};
}

template <class Managed>
concept versioned_dlpack = requires(Managed tensor) { tensor.version; };

template <class T>
using dlpack_view = std::conditional_t<std::is_void_v<T>, basic_any_view<T>, view<T, strided>>;

struct no_owner {};

// What a consumer's call of the deleter frees.
template <class Managed, class Owner>
struct dlpack_context {
    Managed managed;
    shape extents;
    opslib::strides steps;
    Owner owner;
};

}  // namespace OPSLIB_ISA
}  // namespace detail

/// Owns a `DLManagedTensor` or a `DLManagedTensorVersioned`, and calls its deleter.
/// `release()` hands it to a consumer.
template <class Managed = DLManagedTensor>
using dlpack_ptr = std::unique_ptr<Managed, detail::dlpack_deleter>;

namespace detail::inline OPSLIB_ISA {

template <class Managed, class V, class Owner, class T = typename V::element_type>
result<dlpack_ptr<Managed>> export_dlpack(const V& tensor, Owner&& owner) {
    static_assert(!std::is_const_v<T> || versioned_dlpack<Managed>,
                  "A DLManagedTensor is always writable: pass a mutable view, or call "
                  "to_dlpack<DLManagedTensorVersioned> with DLPack 1.");
    static_assert(std::is_rvalue_reference_v<Owner&&> || !std::ranges::contiguous_range<Owner>,
                  "A copy of the container would not keep its elements alive: std::move it.");
    if (const status valid = detail::check_reachable(tensor); !valid)
        return blame(valid, to_dlpack_name);

    DLDataType type;
    if constexpr (untyped_view<V>)
        type = dlpack_type(tensor.type());
    else
        type = dlpack_type<T>();
    using context = dlpack_context<Managed, std::decay_t<Owner>>;
    auto* const held = new (std::nothrow) context{
        {}, tensor.shape(), detail::conventional_strides(tensor), std::forward<Owner>(owner)};
    if (!held)
        return blame(status(errc::out_of_memory, "there is no memory for the managed tensor"),
                     to_dlpack_name);

    Managed& managed = held->managed;
    managed.manager_ctx = held;
    managed.deleter = [](Managed* self) { delete static_cast<context*>(self->manager_ctx); };
    managed.dl_tensor = {
        held->extents.count() == 0 ? nullptr : const_cast<std::remove_cv_t<T>*>(tensor.data()),
        {kDLCPU, 0},
        static_cast<int>(held->extents.rank()),
        type,
        held->extents.data(),
        held->steps.data(),
        0};
#ifdef DLPACK_MAJOR_VERSION
    if constexpr (versioned_dlpack<Managed>) {
        managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
        managed.flags = std::is_const_v<T> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
    }
#endif
    return dlpack_ptr<Managed>(&managed);
}

}  // namespace detail::inline OPSLIB_ISA

inline namespace OPSLIB_ISA {

/// The `dtype` of a tensor's elements, for `visit` or `visit_all`.
inline result<dtype> from_dlpack(DLDataType type) {
    for (const dtype candidate : detail::dtypes.all)
        if (detail::same_type(type, detail::dlpack_type(candidate))) return candidate;
    return detail::blame(
        status(errc::unsupported, "no dtype has type code {}, {} bits and {} lanes", type.code,
               type.bits, type.lanes),
        detail::from_dlpack_name);
}

/// A view of a tensor in host memory whose elements are `T`, which may be const. Without `T` it is
/// an `any_view` of whatever they are, and with `const void` an `any_const_view`.
/// Absent strides mean row-major. The view does not point to the shape or the strides.
template <class T = void>
result<detail::dlpack_view<T>> from_dlpack(const DLTensor& tensor) {
    DLDataType wanted = tensor.dtype;
    if constexpr (!std::is_void_v<T>) wanted = detail::dlpack_type<T>();
    if (const status valid = detail::check_dlpack_header(tensor, wanted); !valid)
        return detail::blame(valid, detail::from_dlpack_name);
    const auto rank = static_cast<std::size_t>(tensor.ndim);
    const shape extents(std::span(tensor.shape, rank));
    void* const start =
        tensor.data ? static_cast<char*>(tensor.data) + tensor.byte_offset : nullptr;
    const strides steps = tensor.strides ? strides(std::span(tensor.strides, rank))
                                         : detail::placed_strides(row_major{}, extents);
    const auto checked = [](const detail::dlpack_view<T>& seen) -> result<detail::dlpack_view<T>> {
        if (const status valid = detail::check_reachable(seen); !valid)
            return detail::blame(valid, detail::from_dlpack_name);
        return seen;
    };
    if constexpr (std::is_void_v<T>) {
        const result<dtype> type = opslib::from_dlpack(tensor.dtype);
        return type ? checked({start, *type, extents, steps}) : type.error();
    } else {
        return checked({static_cast<T*>(start), extents, steps});
    }
}

/// The same for a managed tensor, whose deleter stays the caller's to call.
template <class T = void>
result<detail::dlpack_view<T>> from_dlpack(const DLManagedTensor& tensor) {
    return opslib::from_dlpack<T>(tensor.dl_tensor);
}

#ifdef DLPACK_MAJOR_VERSION
/// The same for DLPack 1. Refuses another major version, and a read-only tensor unless `T` is
/// const.
template <class T = void>
result<detail::dlpack_view<T>> from_dlpack(const DLManagedTensorVersioned& tensor) {
    if (tensor.version.major != DLPACK_MAJOR_VERSION)
        return detail::blame(
            status(errc::unsupported, "the tensor has major version {}, but the header {}",
                   tensor.version.major, DLPACK_MAJOR_VERSION),
            detail::from_dlpack_name);
    if (!std::is_const_v<T> && (tensor.flags & DLPACK_FLAG_BITMASK_READ_ONLY))
        return detail::blame(
            status(errc::invalid_argument, "the tensor is read-only: ask for a view of const"),
            detail::from_dlpack_name);
    return opslib::from_dlpack<T>(tensor.dl_tensor);
}
#endif

/// A managed tensor of a view's elements. It keeps `owner`, such as a `std::shared_ptr` or a moved
/// `std::vector`, until its deleter is called; a refused call does not move from it.
/// A view of const needs `Managed` to be `DLManagedTensorVersioned`, which is marked read-only.
/// Negative strides are passed on, and PyTorch aborts on them: `copy` such a view first.
template <class Managed = DLManagedTensor, class T, class Layout, class Owner = detail::no_owner>
result<dlpack_ptr<Managed>> to_dlpack(const view<T, Layout>& tensor, Owner&& owner = {}) {
    return detail::export_dlpack<Managed>(tensor, std::forward<Owner>(owner));
}
template <class Managed = DLManagedTensor, class Void, class Owner = detail::no_owner>
result<dlpack_ptr<Managed>> to_dlpack(const basic_any_view<Void>& tensor, Owner&& owner = {}) {
    return detail::export_dlpack<Managed>(tensor, std::forward<Owner>(owner));
}

}  // namespace OPSLIB_ISA
}  // namespace opslib
