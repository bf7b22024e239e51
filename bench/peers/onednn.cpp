#include <omp.h>

#include <algorithm>
#include <map>

#include <oneapi/dnnl/dnnl.hpp>

#include "peers/peers.hpp"

namespace bench {
namespace {

using memory_type = dnnl::memory::data_type;
using descriptor = dnnl::memory::desc;

// oneDNN has no 16-bit integer, and its bf16 kernels need AVX-512: elsewhere it moves byte pairs.
index_t unit_size(index_t element_size) {
    if (element_size % 4 == 0) return 4;
    constexpr auto avx512 = static_cast<unsigned>(dnnl::cpu_isa::avx512_core);
    const bool has_bf16 = (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & avx512) == avx512;
    return element_size % 2 == 0 && has_bf16 ? 2 : 1;
}

memory_type type_of(index_t unit) {
    return unit == 4 ? memory_type::f32 : unit == 2 ? memory_type::bf16 : memory_type::u8;
}

// An element wider than oneDNN's types is one more axis.
descriptor strided(numbers extents, numbers strides, index_t element_size) {
    const index_t unit = unit_size(element_size);
    if (const index_t width = element_size / unit; width > 1) {
        for (index_t& stride : strides) stride *= width;
        extents.push_back(width);
        strides.push_back(1);
    }
    return {extents, type_of(unit), strides};
}

// In the order of the source's axes.
numbers destination_strides(const problem& task) {
    numbers strides(task.order.size());
    index_t pitch = 1;
    for (std::size_t axis = strides.size(); axis-- > 0; pitch *= task.output.extents[axis])
        strides[static_cast<std::size_t>(task.order[axis])] = pitch;
    return strides;
}

runner reorder_runner(const descriptor& from, const descriptor& to, buffers memory,
                      const dnnl::primitive_attr& attributes = {}) {
    omp_set_num_threads(1);
    static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    dnnl::memory src(from, engine, memory.src);
    dnnl::memory dst(to, engine, memory.dst);
    return repeated([=, reorder = dnnl::reorder(src, dst, attributes),
                     stream = dnnl::stream(engine)]() mutable {
        reorder.execute(stream, src, dst);
        stream.wait();
    });
}

runner format_runner(const problem& task, buffers memory) {
    using tag = dnnl::memory::format_tag;
    static const std::map<std::string, tag> tags{
        {"-", tag::abcd},        {"abcd", tag::abcd},     {"acdb", tag::acdb},
        {"aBcd4b", tag::aBcd4b}, {"aBcd8b", tag::aBcd8b}, {"aBcd16b", tag::aBcd16b}};
    if (task.has_slice() || !std::ranges::is_sorted(task.order) || !tags.contains(task.text.from) ||
        !tags.contains(task.text.to) || unit_size(task.element_size) != task.element_size)
        return {};
    const memory_type type = type_of(task.element_size);
    return reorder_runner({task.shape, type, tags.at(task.text.from)},
                          {task.shape, type, tags.at(task.text.to)}, memory);
}

runner window_runner(const problem& task, buffers memory) {
    const window& part = task.sliced;
    if (std::ranges::any_of(part.strides, [](index_t stride) { return stride < 0; })) return {};
    memory.src += part.offset * task.element_size;
    return reorder_runner(strided(part.extents, part.strides, task.element_size),
                          strided(part.extents, destination_strides(task), task.element_size),
                          memory);
}

}  // namespace

std::string onednn_version() {
    return join({dnnl::version()->major, dnnl::version()->minor, dnnl::version()->patch}, ".");
}

runner onednn_runner(const problem& task, buffers memory) try {
    if (task.has_broadcast()) return {};
    return task.has_formats() ? format_runner(task, memory) : window_runner(task, memory);
} catch (const dnnl::error&) {
    return {};
}

runner onednn_quantize_runner(const numbers& shape, std::vector<float> scales, buffers memory) {
    using tag = dnnl::memory::format_tag;
    for (float& scale : scales) scale = 1 / scale;
    dnnl::primitive_attr attributes;
    attributes.set_output_scales(1 << 1, scales);
    return reorder_runner({shape, memory_type::f32, tag::nchw},
                          {shape, memory_type::s8, tag::nChw16c}, memory, attributes);
}

}  // namespace bench
