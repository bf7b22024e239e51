// A transformer appends each token's key and value to f16 caches on the device. A plan holds no
// buffer, so one per cache serves every position: only the destination's offset moves.
#include <numeric>
#include <vector>

#include <opslib/opencl.hpp>

#include "examples.hpp"
#include "expect.hpp"

void append_to_caches(boost::compute::command_queue& queue) {
    using namespace opslib;
    constexpr index_t heads = 4;
    constexpr index_t head_size = 32;
    constexpr index_t capacity = 48;
    constexpr index_t tokens = 40;
    const opencl device{queue};
    const auto buffer_of = [&](std::size_t bytes) {
        return boost::compute::buffer(queue.get_context(), bytes);
    };

    // Each token's projection: its query, its key and its value, one after another.
    constexpr index_t per_token = 3 * heads * head_size;
    std::vector<float> numbers(tokens * per_token);
    std::iota(numbers.begin(), numbers.end(), 0.25F);
    const device_view<float> projection(buffer_of(numbers.size() * sizeof(float)), {per_token});
    queue.enqueue_write_buffer(projection.data().buffer, 0, numbers.size() * sizeof(float),
                               numbers.data());

    std::vector<half> cache(heads * capacity * head_size);
    const std::size_t cache_bytes = cache.size() * sizeof(half);
    const device_view<half> keys(buffer_of(cache_bytes), {heads, capacity, head_size});
    const device_view<half> values(buffer_of(cache_bytes), {heads, head_size, capacity});
    fill(device, keys, 0).check();
    fill(device, values, 0).check();

    // Every position has the shape and the strides of the first.
    const auto part = [](int which) {
        return reshape_op({3, heads, head_size}) | slice_op({which}) | cast_op<half>{};
    };
    const auto key = *view_of(slice_op({all, 0}), keys);
    const auto value = *view_of(slice_op({ellipsis, 0}), values);  // that cache is transposed
    const auto append_key = *make_plan(device, part(1), projection, key);
    const auto append_value = *make_plan(device, part(2), projection, value);

    for (index_t position = 0; position < tokens; ++position) {
        const device_ptr<float> token = projection.at_offset(position * per_token).data();
        append_key.run(token, key.at_offset(position * head_size).data()).check();
        append_value.run(token, value.at_offset(position).data()).check();
    }

    // `found` sees a cache by head, position and channel.
    const auto holds = [&](index_t which, const device_view<half>& memory, const strides& steps) {
        queue.enqueue_read_buffer(memory.data().buffer, 0, cache_bytes, cache.data());
        const view found(cache, {heads, capacity, head_size}, steps);
        const view given(numbers, {tokens, 3, heads, head_size});
        bool right = true;
        for (index_t head = 0; head < heads; ++head)
            for (index_t position = 0; position < capacity; ++position)
                for (index_t i = 0; i < head_size; ++i)
                    right &= found(head, position, i) ==
                             half(position < tokens ? given(position, which, head, i) : 0.0F);
        return right;
    };
    expect(holds(1, keys, {capacity * head_size, head_size, 1}),
           "the key cache holds each token's key, and nothing beyond");
    expect(holds(2, values, {capacity * head_size, 1, capacity}),
           "the transposed value cache holds each token's value, and nothing beyond");
}
