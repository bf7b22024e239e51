// A transformer appends each token's key and value to f16 caches. A plan holds no address, so one
// per cache serves every position: only the destination's pointer moves.
#include <numeric>
#include <vector>

#include <opslib/opslib.hpp>

#include "examples.hpp"
#include "expect.hpp"

void append_to_caches() {
    using namespace opslib;
    constexpr index_t heads = 4;
    constexpr index_t head_size = 32;
    constexpr index_t capacity = 48;
    constexpr index_t tokens = 40;

    // One token's projection: its query, its key and its value, one after another.
    std::vector<float> numbers(3 * heads * head_size);
    const view projection(numbers, {3 * heads * head_size});
    const auto part = [](int which) {
        return reshape_op({3, heads, head_size}) | slice_op({which}) | cast_op<half>{};
    };

    std::vector<half> key_memory(heads * capacity * head_size, half(0.0F));
    std::vector<half> value_memory = key_memory;
    const view keys(key_memory, {heads, capacity, head_size});
    const view values(value_memory, {heads, head_size, capacity});  // transposed

    // Every position has the shape and the strides of the first.
    const auto append_key =
        *make_plan(cpu, part(1), projection, *view_of(slice_op({all, 0}), keys));
    const auto append_value =
        *make_plan(cpu, part(2), projection, *view_of(slice_op({ellipsis, 0}), values));

    for (index_t position = 0; position < tokens; ++position) {
        std::iota(numbers.begin(), numbers.end(), static_cast<float>(position) / 8);
        append_key.run(projection.data(), &keys(0, position, 0)).check();
        append_value.run(projection.data(), &values(0, 0, position)).check();
    }

    bool keys_right = true;
    bool values_right = true;
    for (index_t position = 0; position < capacity; ++position) {
        for (index_t head = 0; head < heads; ++head) {
            for (index_t i = 0; i < head_size; ++i) {
                const auto expected = [&](index_t which) -> float {
                    if (position >= tokens) return 0;
                    const index_t place = (which * heads + head) * head_size + i;
                    return half(static_cast<float>(place) + static_cast<float>(position) / 8);
                };
                keys_right &= keys(head, position, i) == expected(1);
                values_right &= values(head, i, position) == expected(2);
            }
        }
    }
    expect(keys_right, "the key cache holds each token's key, and nothing beyond");
    expect(values_right, "the transposed value cache holds each token's value, and nothing beyond");
}
