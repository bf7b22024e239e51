#include <array>

#include <opslib/opencl.hpp>

int main() {
    namespace compute = boost::compute;
    if (compute::system::device_count() == 0) return 77;
    compute::command_queue queue = compute::system::default_queue();

    std::array values{0, 1, 2, 3, 4, 5};
    const compute::buffer memory(queue.get_context(), sizeof values, CL_MEM_COPY_HOST_PTR,
                                 values.data());
    opslib::permute(opslib::opencl{queue}, opslib::device_view<int>(memory, {2, 3}),
                    opslib::device_view<int>(memory, {3, 2}), {1, 0})
        .check();
    queue.enqueue_read_buffer(memory, 0, sizeof values, values.data());
    return values == std::array{0, 3, 1, 4, 2, 5} ? 0 : 1;
}
