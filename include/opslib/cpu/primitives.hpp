// The SIMD operations that kernels are written in. Every difference between instruction sets,
// compilers and versions of xsimd stays in this file.
//
// A vector is one or two lanes of 16 bytes. Shuffles never cross lanes, which is cheap everywhere;
// lanes change places for free when they are loaded or stored one by one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>
// Architectures and registers alone: xsimd's arithmetic takes longer to compile than all of opslib.
#include <xsimd/config/xsimd_arch.hpp>

#include <opslib/core/index.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr index_t lane_bytes = 16;

template <class T, index_t Bytes>
struct vector_type {
    typedef T type __attribute__((vector_size(Bytes)));  // NOLINT: GCC ignores this on an alias
};
template <index_t Bytes>
using byte_vector = typename vector_type<std::uint8_t, Bytes>::type;
using lane = byte_vector<lane_bytes>;

template <class Arch>
struct xsimd_registers {
    static constexpr index_t width = sizeof(xsimd::types::simd_register<float, Arch>);
    using vector = byte_vector<width>;

    OPSLIB_INLINE static vector load(const std::byte* from) {
        return reinterpret_cast<const unaligned*>(from)->bytes;
    }
    OPSLIB_INLINE static void store(std::byte* to, vector bytes) {
        reinterpret_cast<unaligned*>(to)->bytes = bytes;
    }

private:
    struct [[gnu::packed, gnu::may_alias]] unaligned {
        vector bytes;
    };
};

// What kernels know of an architecture:
//   width, vector, load, store
//   stream      an aligned store past the caches, to be followed by `finish_streaming`
//   join        a vector from its lanes
//   narrow      the same with vectors of one lane
//   broadcast   a vector that has the same bytes in each lane
//   has_lookup  whether bytes can be shuffled freely, and there is
//   lookup      in each lane the bytes at given positions, and zero for position 0x80
//   confine     positions for `lookup`, such that all from 16 on give zero
template <class Arch>
struct registers : xsimd_registers<Arch> {
    using narrow = registers;

    OPSLIB_INLINE static void stream(std::byte* to, lane bytes) {
#if defined(__SSE2__)
        _mm_stream_si128(reinterpret_cast<__m128i*>(to), __m128i(bytes));
#else
        registers::store(to, bytes);
#endif
    }
    OPSLIB_INLINE static lane join(const lane (&lanes)[1]) { return lanes[0]; }
    OPSLIB_INLINE static lane broadcast(const std::byte* from) { return registers::load(from); }

#if defined(__SSSE3__)
    static constexpr bool has_lookup = std::is_base_of_v<xsimd::ssse3, Arch>;
    OPSLIB_INLINE static lane lookup(lane bytes, lane positions) {
        return lane(_mm_shuffle_epi8(__m128i(bytes), __m128i(positions)));
    }
    OPSLIB_INLINE static lane confine(lane positions) {
        return lane(_mm_adds_epu8(__m128i(positions), _mm_set1_epi8(0x70)));
    }
#elif defined(__aarch64__)
    static constexpr bool has_lookup = true;
    OPSLIB_INLINE static lane lookup(lane bytes, lane positions) {
        return lane(vqtbl1q_u8(uint8x16_t(bytes), uint8x16_t(positions)));
    }
    OPSLIB_INLINE static lane confine(lane positions) { return positions; }
#else
    static constexpr bool has_lookup = false;
#endif
};

#if defined(__AVX2__)
template <>
struct registers<xsimd::avx2> : xsimd_registers<xsimd::avx2> {
    using narrow = registers<xsimd::ssse3>;
    static constexpr bool has_lookup = true;

    OPSLIB_INLINE static void stream(std::byte* to, vector bytes) {
        _mm256_stream_si256(reinterpret_cast<__m256i*>(to), __m256i(bytes));
    }
    OPSLIB_INLINE static vector join(const lane (&lanes)[2]) {
        return vector(
            _mm256_insertf128_ps(_mm256_castps128_ps256(__m128(lanes[0])), __m128(lanes[1]), 1));
    }
    OPSLIB_INLINE static vector broadcast(const std::byte* from) {
        return vector(_mm256_broadcastsi128_si256(__m128i(narrow::load(from))));
    }
    OPSLIB_INLINE static vector lookup(vector bytes, vector positions) {
        return vector(_mm256_shuffle_epi8(__m256i(bytes), __m256i(positions)));
    }
    OPSLIB_INLINE static vector confine(vector positions) {
        return vector(_mm256_adds_epu8(__m256i(positions), _mm256_set1_epi8(0x70)));
    }
};
#endif

// Architectures that differ in nothing that moves bytes share their kernels. Vectors of 64 bytes
// lose on Skylake-SP and gain nothing on Zen 4, so AVX-512 brings only its further registers.
template <class Arch>
constexpr auto kernel_architecture() {
#if defined(__SSE2__)
    if constexpr (std::is_base_of_v<xsimd::avx512f, Arch> || std::is_base_of_v<xsimd::avx2, Arch>)
        return xsimd::avx2{};
    else if constexpr (std::is_base_of_v<xsimd::avx, Arch> || std::is_base_of_v<xsimd::ssse3, Arch>)
        return xsimd::ssse3{};
    else if constexpr (std::is_base_of_v<xsimd::sse2, Arch>)
        return xsimd::sse2{};
    else
#elif defined(__ARM_FEATURE_SVE)
    if constexpr (!std::is_base_of_v<xsimd::neon, Arch>)
        return xsimd::neon64{};
    else
#endif
        return Arch{};
}
template <class Arch>
using registers_for = registers<decltype(kernel_architecture<Arch>())>;

template <index_t Size>
using unsigned_of_size = std::conditional_t<
    Size == 1, std::uint8_t,
    std::conditional_t<Size == 2, std::uint16_t,
                       std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>>;

template <index_t Size, class Pattern, class Vector, int... Positions>
OPSLIB_INLINE Vector shuffle_positions(Vector a, Vector b,
                                       std::integer_sequence<int, Positions...>) {
    using elements = typename vector_type<unsigned_of_size<Size>, sizeof(Vector)>::type;
    constexpr int n = lane_bytes / Size;
    constexpr int total = sizeof...(Positions);
    return Vector(
        __builtin_shufflevector(elements(a), elements(b),
                                (Pattern::at(Positions % n, n) / n * total + Positions / n * n +
                                 Pattern::at(Positions % n, n) % n)...));
}

// In each lane of `n` elements of `Size` bytes, element `i` becomes element `Pattern::at(i, n)` of
// that lane of `a` followed by that lane of `b`. The compiler picks the instructions.
template <index_t Size, class Pattern, class Vector>
OPSLIB_INLINE Vector shuffle(Vector a, Vector b) {
    return shuffle_positions<Size, Pattern>(
        a, b, std::make_integer_sequence<int, sizeof(Vector) / Size>{});
}

template <int Half>
struct zip_pattern {
    static constexpr int at(int i, int n) { return Half * n / 2 + i / 2 + i % 2 * n; }
};
template <int Parity>
struct unzip_pattern {
    static constexpr int at(int i, int) { return 2 * i + Parity; }
};
struct evens_first_pattern {
    static constexpr int at(int i, int n) { return 2 * i % n + 2 * i / n; }
};
struct reverse_pattern {
    static constexpr int at(int i, int n) { return n - 1 - i; }
};

// In each lane: the elements of `a` and `b` in turn, the first half in `low`.
template <index_t Size, class Vector>
OPSLIB_INLINE void zip(Vector a, Vector b, Vector& low, Vector& high) {
    low = shuffle<Size, zip_pattern<0>>(a, b);
    high = shuffle<Size, zip_pattern<1>>(a, b);
}

// The inverse of `zip`.
template <index_t Size, class Vector>
OPSLIB_INLINE void unzip(Vector low, Vector high, Vector& a, Vector& b) {
    if constexpr (sizeof(Vector) > lane_bytes && Size < 8) {
        // Compilers miss this short form on wide vectors.
        zip<8>(shuffle<Size, evens_first_pattern>(low, low),
               shuffle<Size, evens_first_pattern>(high, high), a, b);
    } else {
        a = shuffle<Size, unzip_pattern<0>>(low, high);
        b = shuffle<Size, unzip_pattern<1>>(low, high);
    }
}

// Reverses the elements of each lane.
template <class V, index_t Size, class Vector>
OPSLIB_INLINE Vector reverse_lanes(Vector bytes) {
    if constexpr (Size == lane_bytes) {
        return bytes;
    } else if constexpr (V::has_lookup || Size >= 4) {
        return shuffle<Size, reverse_pattern>(bytes, bytes);
    } else {
        using pairs = typename vector_type<unsigned_of_size<2 * Size>, sizeof(Vector)>::type;
        const auto reversed = pairs(reverse_lanes<V, 2 * Size>(bytes));
        return Vector(reversed << (8 * Size) | reversed >> (8 * Size));
    }
}

template <int Index, class Vector>
OPSLIB_INLINE lane lane_of(Vector bytes) {
#if defined(__AVX2__)
    // Unlike a shuffle, this fuses with a store.
    if constexpr (Index == 1 && sizeof(Vector) == 2 * lane_bytes)
        return lane(_mm256_extracti128_si256(__m256i(bytes), 1));
#endif
    using halves = typename vector_type<std::uint64_t, sizeof(Vector)>::type;
    return lane(__builtin_shufflevector(halves(bytes), halves(bytes), 2 * Index, 2 * Index + 1));
}

// For an `index` that is a constant once loops are unrolled.
template <class Vector>
OPSLIB_INLINE lane lane_of(Vector bytes, index_t index) {
    if constexpr (sizeof(Vector) > lane_bytes)
        if (index == 1) return lane_of<1>(bytes);
    return lane_of<0>(bytes);
}

// Lanes `First` and on of a sequence whose lanes run through lane 0 of all the vectors, then
// through lane 1.
template <std::size_t First, class Vector, std::size_t Count>
OPSLIB_INLINE Vector lanes_in_turn(const Vector (&v)[Count]) {
    if constexpr (sizeof(Vector) == lane_bytes) {
        return v[First];
    } else {
        using halves = typename vector_type<std::uint64_t, sizeof(Vector)>::type;
        constexpr int low = First / Count * 2;
        constexpr int high = (First + 1) / Count * 2 + 4;
        return Vector(__builtin_shufflevector(halves(v[First % Count]),
                                              halves(v[(First + 1) % Count]), low, low + 1, high,
                                              high + 1));
    }
}

// The quarters of a vector's lanes, taken from each lane in turn.
template <class Vector>
OPSLIB_INLINE Vector zip_quarters(Vector bytes) {
    if constexpr (sizeof(Vector) == lane_bytes) {
        return bytes;
    } else {
        const auto words = typename vector_type<std::uint32_t, sizeof(Vector)>::type(bytes);
        return Vector(__builtin_shufflevector(words, words, 0, 4, 1, 5, 2, 6, 3, 7));
    }
}

// The same with their halves.
template <class Vector>
OPSLIB_INLINE Vector zip_halves(Vector bytes) {
    if constexpr (sizeof(Vector) == lane_bytes) {
        return bytes;
    } else {
        const auto halves = typename vector_type<std::uint64_t, sizeof(Vector)>::type(bytes);
        return Vector(__builtin_shufflevector(halves, halves, 0, 2, 1, 3));
    }
}

// Loads lanes that lie `pitch` bytes apart.
template <class V>
OPSLIB_INLINE typename V::vector load_lanes(const std::byte* from, index_t pitch) {
    lane lanes[V::width / lane_bytes];
    OPSLIB_UNROLL
    for (index_t i = 0; i < V::width / lane_bytes; ++i)
        lanes[i] = V::narrow::load(from + i * pitch);
    return V::join(lanes);
}

// The first 12 bytes of a lane.
OPSLIB_INLINE lane load_three_quarters(const std::byte* from) {
    std::uint64_t low = 0;
    std::uint32_t high = 0;
    std::memcpy(&low, from, sizeof low);
    std::memcpy(&high, from + sizeof low, sizeof high);
    return lane(vector_type<std::uint64_t, lane_bytes>::type{low, high});
}
OPSLIB_INLINE void store_three_quarters(std::byte* to, lane bytes) {
    const std::uint64_t low = vector_type<std::uint64_t, lane_bytes>::type(bytes)[0];
    const std::uint32_t high = vector_type<std::uint32_t, lane_bytes>::type(bytes)[2];
    std::memcpy(to, &low, sizeof low);
    std::memcpy(to + sizeof low, &high, sizeof high);
}

// The first 12 bytes of each lane of two vectors, side by side.
template <class V>
OPSLIB_INLINE void store_three_quarters(std::byte* to, typename V::vector first,
                                        typename V::vector second) {
    if constexpr (V::width == lane_bytes) {
        V::store(to, first);
        store_three_quarters(to + 12, second);
    } else {
        using words = typename vector_type<std::uint32_t, V::width>::type;
        const words front =
            __builtin_shufflevector(words(first), words(first), 0, 1, 2, 4, 5, 6, 7, 7);
        const words back =
            __builtin_shufflevector(words(second), words(second), 2, 4, 5, 6, 7, 7, 0, 1);
        V::store(
            to, typename V::vector(__builtin_shufflevector(front, back, 0, 1, 2, 3, 4, 5, 14, 15)));
        V::narrow::store(to + V::width, lane_of<0>(back));
    }
}

// Makes the compiler address from this very pointer. Left alone, it keeps a running pointer for
// each row of a tile, and runs out of registers.
template <class T>
OPSLIB_INLINE T* pinned(T* pointer) {
    asm("" : "+r"(pointer));
    return pointer;
}

// The same after a step, which may lead outside any object.
OPSLIB_INLINE const std::byte* pinned(const std::byte* pointer, index_t step) {
    return pinned(reinterpret_cast<const std::byte*>(reinterpret_cast<std::uintptr_t>(pointer) +
                                                     as_size(step)));
}

// Keeps a number out of vectors, where compilers put it only to take it out again.
OPSLIB_INLINE index_t in_register(index_t number) {
    asm("" : "+r"(number));
    return number;
}

// Moves 4 or 8 bytes past the caches, to any address. To be followed by `finish_streaming`.
template <index_t Size>
OPSLIB_INLINE void stream_word(std::byte* to, const std::byte* from) {
#if defined(__x86_64__)
    std::conditional_t<Size == 4, std::uint32_t, std::uint64_t> word;
    std::memcpy(&word, from, Size);
    // The intrinsics take a pointer to an aligned integer.
    asm("movnti {%1, %0|%0, %1}" : "=m"(*reinterpret_cast<std::byte(*)[Size]>(to)) : "r"(word));
#else
    std::memcpy(to, from, Size);
#endif
}

// Orders streaming stores before whatever the caller does next.
OPSLIB_INLINE void finish_streaming() {
#if defined(__SSE2__)
    _mm_sfence();
#endif
}

// Addresses are integers because they may lie outside any object.
template <int ForWriting, int Closeness>
OPSLIB_INLINE void prefetch_as(std::uintptr_t address) {
    __builtin_prefetch(reinterpret_cast<const void*>(address), ForWriting, Closeness);
    asm volatile("");  // or GCC drops the calls of a function that only prefetches
}

// Into the second cache.
OPSLIB_INLINE void prefetch(std::uintptr_t address) { prefetch_as<0, 2>(address); }

// Into the first cache, for what is needed soon.
OPSLIB_INLINE void prefetch_to_read(std::uintptr_t address) { prefetch_as<0, 3>(address); }
OPSLIB_INLINE void prefetch_to_write(std::uintptr_t address) { prefetch_as<1, 3>(address); }

OPSLIB_INLINE std::uintptr_t address_of(const std::byte* base, index_t offset = 0) {
    return reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(offset);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
