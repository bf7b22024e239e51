// Calling a custom op's own `run` on host memory, which need never think about overlap.
#pragma once

#include <cstring>

#include <opslib/core/custom_call.hpp>
#include <opslib/core/overlap.hpp>
#include <opslib/core/view.hpp>
#include <opslib/host/scratch.hpp>
#include <opslib/plan/odometer.hpp>
#include <opslib/plan/simplify.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// From a checked view's lowest byte to its highest.
struct byte_span {
    const std::byte* first = nullptr;
    index_t size = 0;
    index_t before_origin = 0;

    template <tensor_view V>
    explicit byte_span(const V& tensor) {
        geometry placed;
        if (!place_view(tensor, placed) || placed.count == 0) return;
        constexpr index_t element = sizeof(typename V::value_type);
        before_origin = -placed.lowest * element;
        first = reinterpret_cast<const std::byte*>(tensor.data()) - before_origin;
        size = (placed.end - placed.lowest) * element;
    }

    bool meets(const byte_span& other) const {
        const index_t distance = distance_between(first, other.first);
        return size != 0 && other.size != 0 && distance < size && -distance < other.size;
    }
};

// False only if the views have no byte in common.
template <tensor_view Src, tensor_view Dst>
bool may_meet(const Src& source, const Dst& destination) {
    if (!byte_span(source).meets(byte_span(destination))) return false;
    transfer both;
    both.element_size = sizeof(typename Src::value_type);
    both.from.cover(source.shape());
    both.to.cover(destination.shape());
    return both.element_size != sizeof(typename Dst::value_type) || !place_view(source, both.src) ||
           !place_view(destination, both.dst) ||
           may_collide(both, distance_between(source.data(), destination.data()));
}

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
status set_aside(view<const T, Layout>& source, scratch& copy, const Dst&... destinations) {
    if (!(detail::may_meet(source, destinations) || ...)) return {};
    const byte_span read(source);
    const std::size_t room = as_size(read.size) + alignof(T);
    copy = allocate_scratch(as_index(room));
    if (!copy) return no_scratch(read.size);
    std::byte* const first =
        copy.get() + (0 - reinterpret_cast<std::uintptr_t>(copy.get())) % alignof(T);
    std::byte* const origin = first + read.before_origin;
    if constexpr (std::same_as<Layout, strided>)
        detail::copy_elements(source, origin);
    else
        std::memcpy(first, read.first, as_size(read.size));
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
    scratch copies[sizeof...(Src)];
    return std::apply(
        [&](Src&... source) {
            scratch* copy = copies;
            if (!((outcome = set_aside(source, *copy++, destinations...)) && ...)) return outcome;
            return operation.run(backend, std::as_const(source)..., destinations...);
        },
        sources);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
