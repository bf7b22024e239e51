// A paged key cache has pages of 16 slots, and each slot holds one token's key. A sequence gets
// whichever pages are free, so the slots of its tokens lie anywhere.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include <opslib/opslib.hpp>

inline constexpr int pages = 64;
inline constexpr int page_size = 16;
inline constexpr int capacity = pages * page_size;
inline constexpr int heads = 8;
inline constexpr int head_size = 64;
inline constexpr int key_size = heads * head_size;
inline constexpr int tokens = 256;

/// What the cache holds before the tokens come.
inline std::vector<opslib::half> used_cache() {
    std::vector<opslib::half> cache(capacity * key_size, opslib::half(-1.0F));
    return cache;
}

/// The tokens to append. The first goes to the middle of a page that earlier ones have begun.
struct prompt {
    std::vector<float> keys = std::vector<float>(tokens * key_size);
    std::vector<std::int64_t> slots;

    prompt() {
        std::iota(keys.begin(), keys.end(), 0.0F);
        for (float& value : keys) value /= 7;
        constexpr int page_table[] = {41, 7,  58, 12, 0, 33, 63, 20, 5,
                                      49, 27, 16, 54, 2, 38, 9,  45};
        constexpr int earlier = 5;
        for (int position = earlier; position < earlier + tokens; ++position)
            slots.push_back(page_table[position / page_size] * page_size + position % page_size);
    }

    /// The cache with these tokens, by a plain loop.
    std::vector<opslib::half> appended_by_loop() const {
        std::vector<opslib::half> cache = used_cache();
        for (std::size_t i = 0; i < keys.size(); ++i)
            cache[static_cast<std::size_t>(slots[i / key_size]) * key_size + i % key_size] =
                opslib::half(keys[i]);
        return cache;
    }
};
