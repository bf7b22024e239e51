// A custom op with an OpenCL kernel of its own, after a built-in one: planar RGB to brightness.
#include <cstdint>
#include <vector>

#include <opslib/opencl.hpp>

#include "examples.hpp"
#include "expect.hpp"

namespace compute = boost::compute;
using std::uint8_t;

// From (3, height, width) to (height, width).
struct brightness {
    static constexpr std::string_view name = "brightness";

    static constexpr std::string_view source = R"(
        kernel void brightness(global const uchar* src, long src_offset,
                               global uchar* dst, long dst_offset) {
            const size_t plane = get_global_size(0);
            global const uchar* red = src + src_offset + get_global_id(0);
            dst[dst_offset + get_global_id(0)] =
                (77 * red[0] + 150 * red[plane] + 29 * red[2 * plane]) / 256;
        })";

    constexpr opslib::status infer_shapes(std::span<const opslib::shape> in,
                                          std::span<opslib::shape> out) const {
        if (in[0].rank() != 3 || (in[0][0] != 3 && in[0][0] != opslib::unknown))
            return {opslib::errc::invalid_argument, "the source must be (3, height, width)"};
        out[0] = {in[0][1], in[0][2]};
        return {};
    }

    // opslib has checked the shapes and buffers, and turns Boost.Compute's exceptions into a
    // status.
    opslib::status run(const opslib::opencl& backend, const opslib::device_view<const uint8_t>& src,
                       const opslib::device_view<uint8_t>& dst) const {
        const auto pixels = static_cast<std::size_t>(dst.shape().count());
        if (pixels == 0) return {};
        const opslib::result<compute::program> program = backend.program(source);
        if (!program) return program.error();

        // Threads can share the program, but not a kernel and its arguments.
        compute::kernel kernel(*program, "brightness");
        kernel.set_args(src.data().buffer, cl_long{src.data().offset}, dst.data().buffer,
                        cl_long{dst.data().offset});
        backend.queue().enqueue_1d_range_kernel(kernel, 0, pixels, 0);
        return {};
    }
};

void run_custom_op(compute::command_queue& queue) {
    const compute::context context = queue.get_context();
    const opslib::opencl backend{queue};

    constexpr std::size_t height = 48;
    constexpr std::size_t width = 64;
    std::vector<uint8_t> rgb(height * width * 3);
    for (std::size_t i = 0; i < rgb.size(); ++i) rgb[i] = static_cast<uint8_t>(i * 7 % 251);
    std::vector<uint8_t> gray(height * width);

    const compute::buffer frame(context, rgb.size(), CL_MEM_COPY_HOST_PTR, rgb.data());
    const compute::buffer output(context, gray.size());
    const opslib::device_view<uint8_t> pixels(frame, {height, width, 3});
    const opslib::device_view<uint8_t> planes(compute::buffer(context, rgb.size()),
                                              {3, height, width});

    opslib::permute(backend, pixels, planes, {2, 0, 1}).check();
    opslib::run(backend, brightness{}, planes,
                opslib::device_view<uint8_t>(output, {height, width}))
        .check();
    queue.enqueue_read_buffer(output, 0, gray.size(), gray.data());

    bool right = true;
    for (std::size_t i = 0; i < gray.size(); ++i)
        right &= gray[i] == (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) / 256;
    expect(right, "every pixel has its brightness");
}
