#include <array>

#include <opslib/opencl.hpp>
#include <opslib/permute.hpp>

int main() {
    namespace compute = boost::compute;
    const compute::device device = compute::system::default_device();
    const compute::context context(device);
    compute::command_queue queue(context, device);

    std::array<float, 6> values{0, 1, 2, 3, 4, 5};
    const compute::buffer buffer(context, sizeof values);
    queue.enqueue_write_buffer(buffer, 0, sizeof values, values.data());
    const opslib::device_view<float> src(buffer, {2, 3});
    const opslib::device_view<float> dst(buffer, {3, 2});
    opslib::permute(opslib::opencl{queue}, src, dst, {1, 0}).check();
    queue.enqueue_read_buffer(buffer, 0, sizeof values, values.data());
    return values == std::array<float, 6>{0, 3, 1, 4, 2, 5} ? 0 : 1;
}
