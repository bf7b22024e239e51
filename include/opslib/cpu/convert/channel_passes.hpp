// The fused passes between pixels and planes.
#pragma once

#include <opslib/cpu/convert/converter.hpp>
#include <opslib/cpu/moves.hpp>
#include <opslib/cpu/networks.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// From pixels of small integers to planes. One byte lookup both picks a plane's elements and widens
// them, so it takes no more instructions than a plain row.
template <pass_rule Rule, class V = number_registers>
class plane_pass {
    using rule = converter<Rule>;

    using vector = typename V::vector;

    static constexpr index_t lanes = V::width / lane_bytes;
    static constexpr index_t round = rule::round;
    static constexpr index_t round_bytes = round * rule::out_size;
    static constexpr index_t few_planes = 4;

public:
    static void run(const pass_planes& given) {
        if (!given.doubles && given.copy_pitch == 0 && given.lookups->planes.size() <= few_planes &&
            given.count >= 2 * round + given.lookups->lane_pixels)
            return convert_evenly(given);
        for (index_t i = 0; i < given.rows.extent; ++i)
            convert_any(given, given.src + i * given.rows.src, given.dst + i * given.rows.dst);
    }

private:
    // Looks up every lane of a round as it does one of them, the model, so that lookups and pairs
    // stay in registers. At the round's other end it then reads up to a lane too far. So a row's
    // body goes by the first lane, and its rest by the last.
    static void convert_evenly(const pass_planes& given) {
        const pass_planes row = given;
        const plane_lookups& lookups = *row.lookups;
        const index_t planes = as_index(lookups.planes.size());
        const index_t lane_pitch = 4 * row.pitch;
        const index_t body = round_down(row.count - lookups.lane_pixels, round);
        const index_t rest = round_up(row.count - body, round);
        const plane_lookups::plane* listed[few_planes];
        index_t places[few_planes];
        OPSLIB_UNROLL
        for (index_t p = 0; p < few_planes; ++p) {
            listed[p] = &lookups.planes[as_size(p < planes ? p : 0)];
            places[p] = listed[p]->place.dst;
        }
        const auto rule_at = [&](index_t p) {
            return rule(row.a + listed[p]->place.pair, row.to_b);
        };
        const rule rules[few_planes] = {rule_at(0), rule_at(1), rule_at(2), rule_at(3)};

        OPSLIB_NO_UNROLL
        for (index_t turn = 0; turn < 2 * row.rows.extent; ++turn) {
            const bool is_rest = (turn & 1) != 0;
            const index_t model = is_rest ? round / 4 - 1 : 0,
                          first = is_rest ? row.count - rest : 0;
            vector picks[few_planes];
            OPSLIB_UNROLL
            for (index_t p = 0; p < few_planes; ++p)
                picks[p] = load_lanes<V>(listed[p]->bytes + model * lane_bytes, 0);
            const std::byte* src = row.src + ((turn >> 1) * row.rows.src + first * row.pitch +
                                              lookups.lane_src[model] - model * lane_pitch);
            std::byte* dst = row.dst + ((turn >> 1) * row.rows.dst + first * rule::out_size);
            OPSLIB_NO_UNROLL
            for (index_t left = is_rest ? rest : body; left > 0;
                 left -= round, dst = pinned(dst + round_bytes)) {
                prefetch_lines<2 * cache_line, prefetch_to_read>(src, row.ahead.src);
                vector pixels[round_vectors];
                OPSLIB_UNROLL
                for (vector& next : pixels) {
                    next = load_lanes<V>(src, lane_pitch);
                    src = pinned(src, lanes * lane_pitch);
                }
                OPSLIB_UNROLL
                for (index_t p = 0; p < few_planes; ++p) {
                    if (p == planes) break;
                    round_of<float> x;
                    OPSLIB_UNROLL
                    for (index_t k = 0; k < round_vectors; ++k) x[k] = pick(pixels[k], picks[p]);
                    typename rule::finished out;
                    rules[p].compute(x, nullptr, out);
                    prefetch_lines<round_bytes, prefetch_to_write>(dst + places[p], row.ahead.dst);
                    out.store(dst + places[p]);
                }
            }
        }
    }

    OPSLIB_NOINLINE static void convert_any(const pass_planes& given, const std::byte* from,
                                            std::byte* to) {
        const pass_planes row = given;
        const plane_lookups& lookups = *row.lookups;
        const list_view<const plane_lookups::plane> planes = lookups.planes;
        const index_t last = row.count - round;
        for (index_t at = 0;; at = std::min(at + round, last)) {
            const std::byte* const src = pinned(from + (at >> row.repeat_bits) * row.pitch);
            prefetch_lines<2 * cache_line, prefetch_to_read>(src, row.ahead.src);
            std::byte* const dst = to + (at * rule::out_size << row.doubles);
            vector pixels[round_vectors];
            OPSLIB_UNROLL
            for (index_t k = 0; k < round_vectors; ++k) {
                lane parts[lanes];
                OPSLIB_UNROLL
                for (index_t i = 0; i < lanes; ++i)
                    parts[i] = V::narrow::load(src + lookups.lane_src[k * lanes + i]);
                pixels[k] = V::join(parts);
            }
            OPSLIB_NO_UNROLL
            for (const plane_lookups::plane& next : planes) {
                round_of<float> x;
                OPSLIB_UNROLL
                for (index_t k = 0; k < round_vectors; ++k)
                    x[k] = pick(pixels[k], V::load(next.bytes + k * V::width));
                typename rule::finished out;
                rule(row.a + next.place.pair, row.to_b).compute(x, nullptr, out);
                store(row, out, pinned(dst + next.place.dst));
                if (row.copy_pitch != 0)
                    store(row, out, pinned(dst + next.place.dst + row.copy_pitch));
            }
            if (at == last) return;
        }
    }

    OPSLIB_INLINE static floats pick(vector pixels, vector picks) {
        const auto words = ints(V::lookup(pixels, picks));
        return to_floats(std::is_signed_v<typename rule::from> ? words >> (32 - 8 * rule::in_size)
                                                               : words);
    }

    OPSLIB_INLINE static void store(const pass_planes& row, const typename rule::finished& out,
                                    std::byte* dst) {
        prefetch_lines<round_bytes, prefetch_to_write>(dst, row.ahead.dst);
        if (!row.doubles) return out.store(dst);
        prefetch_lines<round_bytes, prefetch_to_write>(dst + round_bytes, row.ahead.dst);
        out.template store_doubled<rule::out_size>(dst);
    }
};

// Puts a round of each of some planes together as pixels. The planes are a round apart.
template <index_t Size, index_t Round, index_t Channels>
OPSLIB_INLINE void store_pixels(const std::byte* planes, std::byte* dst) {
    using V = number_registers;
    using network = channel_network<V, Size, Channels>;
    OPSLIB_UNROLL
    for (index_t part = 0; part < Round * Size; part += V::width) {
        typename V::vector v[Channels];
        OPSLIB_UNROLL
        for (index_t c = 0; c < Channels; ++c) v[c] = V::load(planes + c * Round * Size + part);
        network::to_pixels(v);
        OPSLIB_UNROLL
        for (index_t n = 0; n < Channels * V::width / lane_bytes; ++n)
            V::narrow::store(dst + part * Channels + n * lane_bytes,
                             lane_of(v[n % Channels], n / Channels));
    }
}

// The same for a lane of channels, of pixels that may have more.
template <index_t Size, index_t Round>
OPSLIB_NOINLINE void store_pixel_lanes(const std::byte* planes, std::byte* dst, index_t pitch) {
    using V = number_registers;
    constexpr index_t side = lane_bytes / Size;
    OPSLIB_NO_UNROLL
    for (index_t part = 0; part < Round * Size; part += V::width) {
        typename V::vector v[side];
        OPSLIB_UNROLL
        for (index_t c = 0; c < side; ++c) v[c] = V::load(planes + c * Round * Size + part);
        transpose_lanes<Size>(v);
        OPSLIB_UNROLL
        for (index_t n = 0; n < V::width / Size; ++n) {
            V::narrow::store(dst, lane_of(v[n % side], n / side));
            dst = const_cast<std::byte*>(pinned(dst, pitch));
        }
    }
}

// From planes to pixels of a narrower type: converts a round of each plane, and then has fewer
// bytes to rearrange.
template <pass_rule Rule>
class pixel_pass {
    using rule = converter<Rule>;

    static constexpr index_t size = rule::out_size;
    static constexpr index_t round = rule::round;
    static constexpr index_t side = lane_bytes / size;

public:
    static void run(const pass_pixels& given) {
        const pass_pixels row = given;
        const index_t group = std::min(row.channels, side);
        const index_t last = row.count - round;
        alignas(cache_line) std::byte planes[side][round * size];
        index_t zeros_from = group;
        for (index_t at = 0;; at = std::min(at + round, last)) {
            std::byte* const dst = row.dst + at * row.dst_pitch;
            for (index_t done = 0; done < row.channels; done += group) {
                const index_t first = std::min(done, row.channels - group);
                const index_t given_planes = std::clamp<index_t>(row.planes - first, 0, group);
                const std::byte* src = pinned(row.src, at * rule::in_size + first * row.src_pitch);
                const std::byte* a = pinned(row.a, first * row.pair_pitch);
                OPSLIB_NO_UNROLL
                for (index_t c = 0; c < given_planes; ++c) {
                    prefetch_lines<round * rule::in_size, prefetch_to_read>(src, row.ahead.src);
                    rule(a, row.to_b).convert(src, planes[c]);
                    src = pinned(src, row.src_pitch);
                    a = pinned(a, row.pair_pitch);
                }
                for (index_t c = given_planes; c < zeros_from; ++c)
                    std::memset(pinned(planes[c]), 0, round * size);
                zeros_from = given_planes;
                for (index_t line = 0; row.ahead.dst != 0 && line < group * round * size;
                     line += cache_line)
                    prefetch_to_write(address_of(dst, row.ahead.dst + done * round * size + line));
                store(planes[0], dst + first * size, group, row.dst_pitch);
            }
            if (at == last) return;
        }
    }

private:
    OPSLIB_INLINE static void store(const std::byte* planes, std::byte* dst, index_t channels,
                                    index_t pitch) {
        if (channels == side) return store_pixel_lanes<size, round>(planes, dst, pitch);
        if (channels == 2) return store_pixels<size, round, 2>(planes, dst);
        if (channels == 3) return store_pixels<size, round, 3>(planes, dst);
        if (channels == 4) return store_pixels<size, round, 4>(planes, dst);
        if constexpr (size == 1) store_pixels<size, round, 8>(planes, dst);
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
