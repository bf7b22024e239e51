// Appends 256 tokens to a paged f16 key cache on an OpenCL device, in one call. The slot numbers
// stay on the device too.
#include <opslib/opencl.hpp>

#include "expect.hpp"
#include "prompt.hpp"

int main() {
    using namespace opslib;
    namespace compute = boost::compute;
    if (compute::system::device_count() == 0) {
        std::cout << "There is no OpenCL device.\n";
        return 77;
    }
    const compute::device device = compute::system::default_device();
    std::cout << "Device: " << device.name() << '\n';
    const compute::context context(device);
    compute::command_queue queue(context, device);
    const auto upload = [&](auto& values) {
        return compute::buffer(context, values.size() * sizeof values[0], CL_MEM_COPY_HOST_PTR,
                               values.data());
    };

    prompt next;
    std::vector<half> memory = used_cache();
    const device_view<const float> keys(upload(next.keys), {tokens, heads, head_size});
    const device_view<const std::int64_t> slots(upload(next.slots), {tokens});
    const device_view<half> cache(upload(memory), {capacity, heads, head_size});

    scatter(opencl{queue}, keys, slots, cache, 0, cast_op<half>{}).check();

    queue.enqueue_read_buffer(cache.data().buffer, 0, memory.size() * sizeof(half), memory.data());
    expect(memory == next.appended_by_loop(),
           "each key is in its slot, and the other slots are as they were");
}
