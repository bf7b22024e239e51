// Appends 256 tokens to a paged f16 key cache by their slot numbers, in one call.
#include "expect.hpp"
#include "prompt.hpp"

int main() {
    using namespace opslib;
    prompt next;
    std::vector<half> memory = used_cache();
    const view keys(next.keys, {tokens, heads, head_size});
    const view slots(next.slots, {tokens});
    const view cache(memory, {capacity, heads, head_size});

    scatter(cpu, keys, slots, cache, 0, cast_op<half>{}).check();
    const std::vector<half> expected = next.appended_by_loop();
    expect(memory == expected, "each key is in its slot, and the other slots are as they were");

    next.keys.front() = 1;
    next.slots.back() = capacity;
    const status refused = scatter(cpu, keys, slots, cache, 0, cast_op<half>{});
    std::cout << refused.message() << '\n';
    expect(refused.code() == errc::out_of_range && memory == expected,
           "a slot past the end is refused before anything is written");
}
