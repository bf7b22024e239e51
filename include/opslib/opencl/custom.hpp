// Calling a custom op's own `run` on buffers, which need never think about overlap.
#pragma once

#include <opslib/core/custom_call.hpp>
#include <opslib/opencl/backend.hpp>

namespace opslib::detail::inline OPSLIB_ISA {
namespace ocl {

// The bytes [lowest, end) of a checked view, counted from `at`.
struct buffer_span {
    location at;
    index_t lowest = 0;
    index_t end = 0;

    template <tensor_view V>
    static result<buffer_span> of(cl_context context, const V& tensor, role side) {
        geometry placed;
        if (!place_view(tensor, placed) || placed.count == 0) return buffer_span();
        const index_t element = element_size_of(tensor);
        const result<location> found =
            resolve(context, tensor.data(), {side, placed, element, placed.count});
        if (!found) return found.error();
        return buffer_span{*found, placed.lowest * element, placed.end * element};
    }

    bool meets(const buffer_span& other) const {
        if (end == 0 || other.end == 0 || at.root != other.at.root) return false;
        const index_t distance = other.at.offset_in_root() - at.offset_in_root();
        return objects_overlap(at, other.at) || danger_zone(*this, 1, other, 1).holds(distance);
    }
};

// Points a source at a copy of itself if it meets a destination.
template <tensor_view Src>
status set_aside(const compute::command_queue& queue, Src& source,
                 list_view<const buffer_span> written) {
    const compute::context context = queue.get_context();
    const result<buffer_span> read = buffer_span::of(context, source, role::source);
    if (!read) return read.error();
    if (std::ranges::none_of(written, [&](const buffer_span& other) { return read->meets(other); }))
        return {};
    const index_t size = read->end - read->lowest;
    const result<compute::buffer> copy = ocl::allocate_scratch(context, size);
    if (!copy) return copy.error();
    sequence order(queue);
    order.add(clEnqueueCopyBuffer, read->at.memory, copy->get(),
              as_size(read->at.offset + read->lowest), std::size_t{0}, as_size(size));
    if (sequence::is_out_of_order(queue)) order.add(clEnqueueBarrierWithWaitList);
    source = internals::moved_to(
        source, decltype(source.data()){*copy, -read->lowest / element_size_of(source)});
    return {};
}

}  // namespace ocl

// The views have passed `check_custom_call`.
template <class Op, class... Src, class... Dst>
status run_custom(device_memory, const opencl& backend, const Op& operation,
                  std::tuple<Src...> sources, const Dst&... destinations) {
    const ocl::compute::command_queue& queue = ocl::queue_of(backend);
    if (!queue.get()) return ocl::no_queue;
    return ocl::guarded([&] {
        std::array<ocl::buffer_span, sizeof...(Dst)> written;
        auto next = written.begin();
        status outcome = check_each(std::tie(destinations...), [&](const auto& tensor) {
            const auto found = ocl::buffer_span::of(queue.get_context(), tensor, role::destination);
            if (found) *next++ = *found;
            return found.error();
        });
        const auto call = [&](Src&... source) {
            if (!((outcome = ocl::set_aside(queue, source, written)) && ...)) return outcome;
            return operation.run(backend, std::as_const(source)..., destinations...);
        };
        return outcome ? std::apply(call, sources) : outcome;
    });
}

}  // namespace opslib::detail::inline OPSLIB_ISA
