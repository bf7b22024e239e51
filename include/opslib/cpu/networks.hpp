// Rearranging elements among a few registers. Each lane is a problem of its own.
#pragma once

#include <bit>

#include <opslib/cpu/primitives.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

constexpr int log2_of(index_t power) { return std::countr_zero(as_size(power)); }

// Each round is a perfect shuffle of all elements: it doubles every index, modulo the last.
template <index_t Size, int Rounds, class Vector, std::size_t Count>
OPSLIB_INLINE void zip_rounds(Vector (&v)[Count]) {
    if constexpr (Rounds > 0) {
        Vector next[Count];
        OPSLIB_UNROLL
        for (std::size_t i = 0; i < Count / 2; ++i)
            zip<Size>(v[i], v[i + Count / 2], next[2 * i], next[2 * i + 1]);
        zip_rounds<Size, Rounds - 1>(next);
        OPSLIB_UNROLL
        for (std::size_t i = 0; i < Count; ++i) v[i] = next[i];
    }
}

template <index_t Size, int Rounds, class Vector, std::size_t Count>
OPSLIB_INLINE void unzip_rounds(Vector (&v)[Count]) {
    if constexpr (Rounds > 0) {
        Vector next[Count];
        OPSLIB_UNROLL
        for (std::size_t i = 0; i < Count / 2; ++i)
            unzip<Size>(v[2 * i], v[2 * i + 1], next[i], next[i + Count / 2]);
        unzip_rounds<Size, Rounds - 1>(next);
        OPSLIB_UNROLL
        for (std::size_t i = 0; i < Count; ++i) v[i] = next[i];
    }
}

// Transposes the square that one lane of each vector makes.
template <index_t Size, class Vector>
OPSLIB_INLINE void transpose_lanes(Vector (&v)[lane_bytes / Size]) {
    zip_rounds<Size, log2_of(lane_bytes / Size)>(v);
}

// Three shares no factor with a lane's length, so in three lanes of pixels the elements of a
// channel all stand at different positions: two blends collect them, and one shuffle sorts them.
// Blending picks `b` where position `i` of vector `Index` holds channel `Channel`.
template <int Index, int Channel>
struct blend_pattern {
    static constexpr int at(int i, int n) { return (Index * n + i) % 3 == Channel ? n + i : i; }
};
template <int Channel>
struct sort_channel_pattern {
    static constexpr int at(int i, int n) { return (3 * i + Channel) % n; }
};
template <int Channel, int Channels = 3>
struct spread_channel_pattern {
    static constexpr int at(int i, int n) {
        int pixel = 0;
        while ((Channels * pixel + Channel) % n != i) ++pixel;
        return pixel;
    }
};

template <index_t Size, int Channel, class Vector>
OPSLIB_INLINE Vector channel_of_three(Vector a, Vector b, Vector c) {
    const Vector mixed =
        shuffle<Size, blend_pattern<2, Channel>>(shuffle<Size, blend_pattern<1, Channel>>(a, b), c);
    return shuffle<Size, sort_channel_pattern<Channel>>(mixed, mixed);
}

template <index_t Size, int Index, class Vector>
OPSLIB_INLINE Vector pixels_of_three(Vector a, Vector b, Vector c) {
    return shuffle<Size, blend_pattern<Index, 2>>(shuffle<Size, blend_pattern<Index, 1>>(a, b), c);
}

// Takes `b` at the positions that have `Bit`.
template <int Bit>
struct blend_at_bit_pattern {
    static constexpr int at(int i, int n) { return (i & Bit) != 0 ? n + i : i; }
};
struct every_fourth_pattern {
    static constexpr int at(int i, int n) { return 4 * i % n; }
};

// Turns each position of some vectors round by `Turn` vectors for each element before it in its
// lane: one round of blends for each bit of the position.
template <index_t Size, std::size_t Turn, class Vector, std::size_t Count>
OPSLIB_INLINE void turn_positions(Vector (&v)[Count]) {
    if constexpr (Size < lane_bytes) {
        Vector next[Count];
        OPSLIB_UNROLL
        for (std::size_t k = 0; k < Count; ++k)
            next[k] = shuffle<Size, blend_at_bit_pattern<1>>(v[k], v[(k + Turn) % Count]);
        turn_positions<2 * Size, 2 * Turn>(next);
        OPSLIB_UNROLL
        for (std::size_t k = 0; k < Count; ++k) v[k] = next[k];
    }
}

// Makes pixels of an odd number of planes, each in the order of `spread_channel_pattern`. Position
// `i` of vector `k` wants plane `(k * n + i) % Count`, where a lane has `n` elements.
template <index_t Size, class Vector, std::size_t Count>
OPSLIB_INLINE void join_spread_planes(Vector (&v)[Count]) {
    constexpr std::size_t n = lane_bytes / Size;
    constexpr std::size_t to_next_plane = [] {
        std::size_t k = 0;
        while (k * n % Count != 1) ++k;
        return k;
    }();
    Vector first[Count];
    OPSLIB_UNROLL
    for (std::size_t k = 0; k < Count; ++k) first[k] = v[k * n % Count];
    turn_positions<Size, to_next_plane>(first);
    OPSLIB_UNROLL
    for (std::size_t k = 0; k < Count; ++k) v[k] = first[k];
}

// The planes of pixels that have three elements and start at every second. It reads no further
// than their last.
template <class V, index_t Size>
OPSLIB_INLINE void load_overlapping_pixels(const std::byte* src, typename V::vector* planes) {
    typename V::vector same;
    unzip<Size>(V::load(src), V::load(src + V::width), planes[0], planes[1]);
    unzip<Size>(V::load(src + Size), V::load(src + Size + V::width), same, planes[2]);
    OPSLIB_UNROLL
    for (index_t k = 0; k < 3; ++k) planes[k] = zip_halves(planes[k]);
}

// Of four vectors. It takes half the loads and a third of the shuffles that the network would.
template <class V>
OPSLIB_INLINE typename V::vector every_fourth_byte(const std::byte* src) {
    const auto quarter = [&](index_t k) {
        const auto pixels = V::load(src + k * V::width);
        return shuffle<1, every_fourth_pattern>(pixels, pixels);
    };
    return zip_quarters(shuffle<4, blend_at_bit_pattern<2>>(
        shuffle<4, blend_at_bit_pattern<1>>(quarter(0), quarter(1)),
        shuffle<4, blend_at_bit_pattern<1>>(quarter(2), quarter(3))));
}

// Between pixels of `Channels` elements and planes, on `count` vectors. In the planar form, each
// channel has `depth` vectors in a row.
template <class V, index_t Size, index_t Channels>
struct channel_network {
    using vector = typename V::vector;
    static constexpr bool blends = Channels == 3 && (V::has_lookup || Size == 8);
    static constexpr index_t depth = Channels == 3 && !blends ? 2 : 1;
    static constexpr index_t count = Channels * depth;
    static constexpr index_t lane_pixels = depth * lane_bytes / Size;
    static constexpr index_t pixels = depth * V::width / Size;

    OPSLIB_INLINE static void to_planes(vector (&v)[count]) {
        if constexpr (blends) {
            const vector a = v[0], b = v[1], c = v[2];
            v[0] = channel_of_three<Size, 0>(a, b, c);
            v[1] = channel_of_three<Size, 1>(a, b, c);
            v[2] = channel_of_three<Size, 2>(a, b, c);
        } else if constexpr (Channels == 3 || log2_of(lane_pixels) <= 2 * log2_of(Channels)) {
            zip_rounds<Size, log2_of(lane_pixels)>(v);
        } else {
            unzip_rounds<Size, log2_of(Channels)>(v);
        }
    }

    OPSLIB_INLINE static void to_pixels(vector (&v)[count]) {
        if constexpr (blends) {
            const vector a = shuffle<Size, spread_channel_pattern<0>>(v[0], v[0]);
            const vector b = shuffle<Size, spread_channel_pattern<1>>(v[1], v[1]);
            const vector c = shuffle<Size, spread_channel_pattern<2>>(v[2], v[2]);
            v[0] = pixels_of_three<Size, 0>(a, b, c);
            v[1] = pixels_of_three<Size, 1>(a, b, c);
            v[2] = pixels_of_three<Size, 2>(a, b, c);
        } else if constexpr (Channels == 3) {
            unzip_rounds<Size, log2_of(lane_pixels)>(v);
        } else {
            zip_rounds<Size, log2_of(Channels)>(v);
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
