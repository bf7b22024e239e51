// Checking the buffers of a call, and finding out whether they share memory.
#pragma once

#include <numeric>

#include <opslib/opencl/device_view.hpp>
#include <opslib/opencl/errors.hpp>
#include <opslib/opencl/launch.hpp>
#include <opslib/schedule/apart.hpp>
#include <opslib/schedule/detour.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// A `device_ptr` without its type. Does not hold the buffer.
struct address {
    cl_mem memory = nullptr;
    index_t offset = 0;  // in elements

    address() = default;
    template <class T>
    address(const device_ptr<T>& pointer) : memory(pointer.buffer.get()), offset(pointer.offset) {}
};

// Where a tensor's element (0, 0, ...) lies. Everything counts bytes.
struct location {
    cl_mem memory = nullptr;
    index_t offset = 0;
    index_t alignment = widest_word;
    // A sub-buffer is `size` bytes from `origin` on in `root`. Any other buffer is its own root.
    cl_mem root = nullptr;
    index_t origin = 0;
    index_t size = 0;

    index_t offset_in_root() const { return origin + offset; }

    friend location operator+(location at, index_t bytes) {
        at.offset += bytes;
        at.alignment = alignment_of(at.alignment | bytes);
        return at;
    }
};

template <class T>
T memory_info(cl_mem memory, cl_mem_info name) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
    throw_on_error(clGetMemObjectInfo(memory, name, sizeof value, &value, nullptr));
    return value;
}

// For a tensor that is not empty. The failure's `{text}` is left to the caller.
inline status check_buffer(cl_context context, address at, const operand& tensor) {
    const role side = tensor.side;
    if (!at.memory)
        return {errc::invalid_argument, "the {text} has no buffer, with {} elements to move",
                tensor.count};
    if (memory_info<cl_context>(at.memory, CL_MEM_CONTEXT) != context)
        return {errc::invalid_argument,
                "the buffer of the {text} belongs to another context than the queue"};
    const auto flags = memory_info<cl_mem_flags>(at.memory, CL_MEM_FLAGS);
    if (side != role::destination && (flags & CL_MEM_WRITE_ONLY) != 0)
        return {errc::invalid_argument, "the buffer of the {text} is write-only"};
    if (side == role::destination && (flags & CL_MEM_READ_ONLY) != 0)
        return {errc::invalid_argument, "the buffer of the {text} is read-only"};
    const bounds limits = bounds_within(
        as_index(memory_info<std::size_t>(at.memory, CL_MEM_SIZE)) / tensor.element_size,
        at.offset);
    if (tensor.lowest < limits.lowest || tensor.end > limits.end)
        return why_outside(tensor, limits);
    return {};
}

inline result<location> resolve(cl_context context, address at, const operand& tensor) {
    if (const status checked = check_buffer(context, at, tensor); !checked)
        return with_text(checked, text_of(tensor.side));
    // A buffer made with CL_MEM_USE_HOST_PTR may be only as aligned as that pointer.
    const auto host =
        reinterpret_cast<std::uintptr_t>(memory_info<void*>(at.memory, CL_MEM_HOST_PTR));
    const auto parent = memory_info<cl_mem>(at.memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    const index_t offset = at.offset * tensor.element_size;
    return location{at.memory,
                    offset,
                    alignment_of(offset | static_cast<index_t>(host % widest_word)),
                    parent ? parent : at.memory,
                    as_index(memory_info<std::size_t>(at.memory, CL_MEM_OFFSET)),
                    as_index(memory_info<std::size_t>(at.memory, CL_MEM_SIZE))};
}

// OpenCL leaves it undefined to write one buffer object while reading another that overlaps it.
inline bool objects_overlap(const location& a, const location& b) {
    return a.root == b.root && a.memory != b.memory && a.origin < b.origin + b.size &&
           b.origin < a.origin + a.size;
}

// Where a destination's object overlaps another, reaches every tensor in their root through that.
// Then two tensors can share a byte only if they have the same `memory`. `order` is room to sort
// in.
inline void share_roots(list_view<location> all, list_view<const operand> operands,
                        list_view<std::size_t> order) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) {
        return std::tuple(all[i].root, all[i].origin, operands[i].side != role::destination);
    });
    for (auto first = order.begin(), last = first; first != order.end(); first = last) {
        // Of the objects so far, and of the destinations', the one that reaches furthest.
        location any, written;
        bool overlap = false;
        for (; last != order.end() && all[*last].root == all[*first].root; ++last) {
            const location& next = all[*last];
            const bool writes = operands[*last].side == role::destination;
            overlap |= objects_overlap(written, next) || (writes && objects_overlap(any, next));
            if (next.origin + next.size > any.origin + any.size) any = next;
            if (writes && next.origin + next.size > written.origin + written.size) written = next;
        }
        for (const std::size_t i : list_view(first, overlap ? as_size(last - first) : 0)) {
            all[i].memory = all[i].root;
            all[i].offset += std::exchange(all[i].origin, 0);
        }
    }
}

// The buffer may be released as soon as its commands are enqueued.
inline result<compute::buffer> allocate_scratch(const compute::context& context, index_t bytes) {
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, as_size(bytes), nullptr, &code);
    if (memory) return compute::buffer(memory, false);
    return no_scratch(bytes);
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
