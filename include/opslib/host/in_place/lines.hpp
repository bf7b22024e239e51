// Copies between a tensor in memory and a place in the cache, for the passes whose next address no
// kernel could know. Each line that moves prefetches one `ahead` bytes further on in the tensor.
#pragma once

#include <cstring>

#include <opslib/cpu/kernel.hpp>
#include <opslib/cpu/primitives.hpp>

namespace opslib::detail::inline OPSLIB_ISA::in_place {

// Enough to keep the memory busy, and little enough to stay in the first cache.
inline constexpr index_t bytes_in_flight = 4096;

enum class line_way { take, put, exchange };

template <line_way Kind>
OPSLIB_NOINLINE void move_lines(std::byte* tensor, std::byte* cached, index_t bytes,
                                index_t ahead) {
    const auto move = [&](index_t at, std::size_t size) __attribute__((always_inline)) {
        prefetch_to_read(address_of(tensor, at + ahead));
        std::byte held[cache_line];
        std::memcpy(held, (Kind == line_way::put ? cached : tensor) + at, size);
        if constexpr (Kind == line_way::exchange) std::memcpy(tensor + at, cached + at, size);
        std::memcpy((Kind == line_way::put ? tensor : cached) + at, held, size);
    };
    index_t done = 0;
    OPSLIB_NO_UNROLL
    for (; done + cache_line <= bytes; done += cache_line) move(done, cache_line);
    OPSLIB_NO_UNROLL
    for (; done + 8 <= bytes; done += 8) move(done, 8);
    OPSLIB_NO_UNROLL
    for (; done < bytes; ++done) move(done, 1);
    prefetch_to_read(address_of(tensor, bytes - 1 + ahead));
}

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
