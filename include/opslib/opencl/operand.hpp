// Checking the buffers of a call, and finding out whether they share memory.
#pragma once

#include <opslib/opencl/device_view.hpp>
#include <opslib/opencl/errors.hpp>
#include <opslib/opencl/launch.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// A `device_ptr` without its type. Does not hold the buffer.
struct address {
    cl_mem memory = nullptr;
    index_t offset = 0;  // in elements

    address() = default;
    template <class T>
    address(const device_ptr<T>& pointer) : memory(pointer.buffer.get()), offset(pointer.offset) {}
};

enum class role { source, indices, destination };

constexpr const char* text_of(role side) {
    if (side == role::indices) return "index tensor";
    return side == role::source ? "source" : "destination";
}

// Where a tensor's element (0, 0, ...) lies. Everything counts bytes.
struct operand {
    cl_mem memory = nullptr;
    index_t offset = 0;
    index_t alignment = widest_word;
    // A sub-buffer is `size` bytes from `origin` on in `root`. Any other buffer is its own root.
    cl_mem root = nullptr;
    index_t origin = 0;
    index_t size = 0;

    index_t offset_in_root() const { return origin + offset; }
};

template <class T>
T memory_info(cl_mem memory, cl_mem_info name) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
    throw_on_error(clGetMemObjectInfo(memory, name, sizeof value, &value, nullptr));
    return value;
}

// For a tensor that is not empty. The failure's `{text}` is left to the caller.
inline status check_buffer(cl_context context, address at, const geometry& tensor,
                           index_t element_size, role side) {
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
        as_index(memory_info<std::size_t>(at.memory, CL_MEM_SIZE)) / element_size, at.offset);
    if (tensor.lowest < limits.lowest || tensor.end > limits.end)
        return why_outside(tensor, limits);
    return {};
}

inline result<operand> resolve(cl_context context, address at, const geometry& tensor,
                               index_t element_size, role side) {
    if (const status checked = check_buffer(context, at, tensor, element_size, side); !checked)
        return with_text(checked, text_of(side));
    // A buffer made with CL_MEM_USE_HOST_PTR may be only as aligned as that pointer.
    const auto host =
        reinterpret_cast<std::uintptr_t>(memory_info<void*>(at.memory, CL_MEM_HOST_PTR));
    const auto parent = memory_info<cl_mem>(at.memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    const index_t offset = at.offset * element_size;
    return operand{at.memory,
                   offset,
                   alignment_of(offset | static_cast<index_t>(host % widest_word)),
                   parent ? parent : at.memory,
                   as_index(memory_info<std::size_t>(at.memory, CL_MEM_OFFSET)),
                   as_index(memory_info<std::size_t>(at.memory, CL_MEM_SIZE))};
}

// OpenCL leaves it undefined to write one buffer object while reading another that overlaps it.
inline bool objects_overlap(const operand& a, const operand& b) {
    return a.root == b.root && a.memory != b.memory && a.origin < b.origin + b.size &&
           b.origin < a.origin + a.size;
}

// Where a destination's object overlaps another, reaches every tensor in their root through that.
// Then two tensors can share a byte only if they have the same `memory`.
inline void share_roots(std::span<operand> all, std::size_t first_destination) {
    for (const operand& written : all.subspan(first_destination)) {
        const auto overlaps = [&](const operand& other) { return objects_overlap(written, other); };
        if (std::ranges::none_of(all, overlaps)) continue;
        for (operand& part : all) {
            if (part.root != written.root) continue;
            part.memory = part.root;
            part.offset = part.offset_in_root();
            part.origin = 0;
        }
    }
}

// After `share_roots`: the second's address less the first's, or `max_index` if they cannot meet.
inline index_t distance_between(const operand& first, const operand& second) {
    return first.memory == second.memory ? second.offset - first.offset : max_index;
}

// The buffer may be released as soon as its commands are enqueued.
inline result<compute::buffer> allocate_scratch(const compute::context& context, index_t bytes) {
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, as_size(bytes), nullptr, &code);
    if (memory) return compute::buffer(memory, false);
    return status(errc::out_of_memory,
                  "the source overlaps the destination, and {} bytes of scratch memory were not to "
                  "be had (OpenCL error {})",
                  bytes, code);
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
