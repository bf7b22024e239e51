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

// Of at least `Size` bytes. The last move may overlap the one before, so it reads first.
template <line_way Way, index_t Size>
OPSLIB_INLINE void move_by(std::byte* tensor, std::byte* cached, index_t bytes, index_t ahead) {
    struct both {
        std::byte taken[Size];
        std::byte put[Size];

        OPSLIB_INLINE both(const std::byte* in_tensor, const std::byte* in_cache) {
            if constexpr (Way != line_way::put) std::memcpy(taken, in_tensor, Size);
            if constexpr (Way != line_way::take) std::memcpy(put, in_cache, Size);
        }
        OPSLIB_INLINE void write(std::byte* in_tensor, std::byte* in_cache) const {
            if constexpr (Way != line_way::put) std::memcpy(in_cache, taken, Size);
            if constexpr (Way != line_way::take) std::memcpy(in_tensor, put, Size);
        }
    };
    const index_t last = bytes - Size;
    const both end(tensor + last, cached + last);
    OPSLIB_NO_UNROLL
    for (index_t at = 0; at < last; at += Size) {
        prefetch_to_read(address_of(tensor, at + ahead));
        both(tensor + at, cached + at).write(tensor + at, cached + at);
    }
    prefetch_to_read(address_of(tensor, last + ahead));
    prefetch_to_read(address_of(tensor, bytes - 1 + ahead));
    end.write(tensor + last, cached + last);
}

template <line_way Way>
OPSLIB_NOINLINE void move_lines(std::byte* tensor, std::byte* cached, index_t bytes,
                                index_t ahead) {
    if (bytes >= cache_line) return move_by<Way, cache_line>(tensor, cached, bytes, ahead);
    if (bytes != 0) move_by<Way, 1>(tensor, cached, bytes, ahead);
}

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
