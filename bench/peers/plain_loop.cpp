#include <array>
#include <tuple>

#include "peers/peers.hpp"
#include "support/element_sizes.hpp"

namespace bench {
namespace {

// Integers where there are some, because compilers vectorise them best.
template <std::size_t Size>
using element_of_size = std::tuple_element_t<
    Size - 1, std::tuple<std::uint8_t, std::uint16_t, std::array<std::uint8_t, 3>, std::uint32_t,
                         std::array<std::uint8_t, 5>, std::array<std::uint8_t, 6>,
                         std::array<std::uint8_t, 7>, std::uint64_t>>;

using repeat_function = void(buffers, std::size_t count);

template <class T, std::size_t Times>
void repeat_each(buffers memory, std::size_t count) {
    const T* __restrict const src = reinterpret_cast<const T*>(memory.src);
    T* __restrict const dst = reinterpret_cast<T*>(memory.dst);
    for (std::size_t i = 0; i < count; ++i)
        for (std::size_t k = 0; k < Times; ++k) dst[i * Times + k] = src[i];
}

}  // namespace

runner plain_repeat_runner(index_t count, index_t times, index_t size, buffers memory) {
    repeat_function* const loop = visit_size<1, 2, 3, 4, 5, 6, 7, 8>(size, [&](auto bytes) {
        return visit_size<2, 3, 4, 5, 6, 7, 8>(times, [](auto copies) -> repeat_function* {
            return &repeat_each<element_of_size<decltype(bytes)::value>, copies>;
        });
    });
    return repeated([=] { loop(memory, static_cast<std::size_t>(count)); });
}

}  // namespace bench
