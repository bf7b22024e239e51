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
        touched = {placed, whole, element_size_of(tensor), axes};
    }
    view_bytes(const view_bytes&) = delete;
};

// Copies the bytes to the same offsets from `to`. The gaps are not ours to read.
inline void copy_bytes_of(const footprint& bytes, const std::byte* from, std::byte* to) {
    nest work;
    work.element = 1;
    for (const auto [stride, steps] : bytes.axes) work.loops.push_back({steps + 1, stride, stride});
    simplify(work);
    odometer at(work.loops, 0, {bytes.lowest, bytes.lowest});
    do std::memcpy(to + at.dst, from + at.src, as_size(work.element));
    while (at.advance());
}

// Points a source at a copy of itself if it meets a destination.
template <class Src, class... Dst>
status set_aside(Src& source, heap_list<std::byte>& copy, const Dst&... destinations) {
    using T = std::conditional_t<untyped_view<Src>, std::max_align_t, typename Src::value_type>;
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
    copy_bytes_of(read.touched, reinterpret_cast<const std::byte*>(source.data()), origin);
    source = internals::moved_to(source, reinterpret_cast<typename Src::element_type*>(origin));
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
