// Calling a custom op's own `run` on host memory, which need never think about overlap.
#pragma once

#include <cstring>

#include <opslib/core/custom_call.hpp>
#include <opslib/core/view.hpp>
#include <opslib/host/addresses.hpp>
#include <opslib/lower/odometer.hpp>
#include <opslib/lower/simplify.hpp>
#include <opslib/schedule/detour.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// The bytes of a checked view.
struct view_bytes {
    footprint::axis_list axes;
    footprint touched;

    template <tensor_view V>
    explicit view_bytes(const V& tensor) {
        geometry placed;
        if (!place_view(tensor, placed) || placed.count == 0) return;
        window whole;
        whole.cover(tensor.shape());
        touched = {placed, whole, sizeof(typename V::value_type), axes};
    }
    view_bytes(const view_bytes&) = delete;
};

// Copies a strided view's elements to the same offsets from `copy`. The gaps are not ours to read.
template <class T>
void copy_elements(const view<const T, strided>& source, std::byte* copy) {
    nest work;
    work.element = sizeof(T);
    for (std::size_t axis = 0; axis < source.shape().rank(); ++axis) {
        const index_t extent = source.shape()[axis];
        const index_t stride = extent == 1 ? 0 : source.layout().strides()[axis] * work.element;
        if (stride != 0) work.loops.push_back({extent, stride, stride});
    }
    simplify(work);
    const std::byte* const from = reinterpret_cast<const std::byte*>(source.data());
    odometer at(work.loops);
    for (index_t left = work.count(); left > 0; --left, at.advance())
        std::memcpy(copy + work.dst_offset + at.dst, from + work.src_offset + at.src,
                    as_size(work.element));
}

// Points a source at a copy of itself if it meets a destination.
template <class T, class Layout, class... Dst>
status set_aside(view<const T, Layout>& source, heap_list<std::byte>& copy,
                 const Dst&... destinations) {
    const view_bytes read(source);
    if (!(may_collide(read.touched, view_bytes(destinations).touched,
                      distance_between(source.data(), destinations.data())) ||
          ...))
        return {};
    const index_t size = read.touched.end - read.touched.lowest;
    if (!copy.append(as_size(size) + alignof(T))) return no_scratch(size);
    std::byte* const first =
        copy.data() + (0 - reinterpret_cast<std::uintptr_t>(copy.data())) % alignof(T);
    std::byte* const origin = first - read.touched.lowest;
    if constexpr (std::same_as<Layout, strided>)
        detail::copy_elements(source, origin);
    else
        std::memcpy(origin, source.data(), as_size(size));
    source = internals::moved_to(source, reinterpret_cast<const T*>(origin));
    return {};
}

template <class Tuple>
status check_pointers(const Tuple& tensors, const char* side) {
    return check_each(tensors, [&](const auto& tensor) {
        const index_t count = tensor.shape().count();
        return tensor.data() || count == 0 ? status() : null_pointer(side, count);
    });
}

// The views have passed `check_custom_call`. Each kind of memory has an overload.
template <class Backend, class Op, class... Src, class... Dst>
status run_custom(host_memory, const Backend& backend, const Op& operation,
                  std::tuple<Src...> sources, const Dst&... destinations) {
    status outcome = check_pointers(sources, "source");
    if (outcome) outcome = check_pointers(std::tie(destinations...), "destination");
    if (!outcome) return outcome;
    heap_list<std::byte> copies[sizeof...(Src)];
    return std::apply(
        [&](Src&... source) {
            heap_list<std::byte>* copy = copies;
            if (!((outcome = set_aside(source, *copy++, destinations...)) && ...)) return outcome;
            return operation.run(backend, std::as_const(source)..., destinations...);
        },
        sources);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
