// The inner loops of a gather or a scatter that read the indices themselves, where a table would
// serve too few rows to pay. Slices are neighbours on the other side, and so are their indices.
#pragma once

#include <opslib/cpu/picks/moves.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct direct_picks {
    const std::byte* src;
    std::byte* dst;
    const std::byte* indices;
    index_t count;
    index_t size;
    loop repeats;
    index_t index_pitch;  // from repeat to repeat
    list_view<const index_reader::member> members;
    index_t step;  // from slice to slice on the chosen side, besides what the index gives
    index_t first;
    index_t pace;
    index_t short_row;  // if not 0, the bytes of a later row that are prefetched at once
    bool is_far;        // the chosen tensor is in memory
};
using direct_function = void(const direct_picks&);

// `Dense` is for a chosen axis that is contiguous, and no `step`.
template <index_t Size, class Index, bool Scatters, bool Dense>
void pick_directly(const direct_picks& given) {
    constexpr index_t lead_bytes = 1024, lead_rows = 8;
    const direct_picks work = given;  // where no store can change it
    const index_t extent = work.members[0].extent;
    const index_t stride = Dense ? Size : work.members[0].stride, step = Dense ? 0 : work.step;
    const index_t src_step = Scatters ? Size : step, dst_step = Scatters ? step : Size;
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* src = work.src + row * work.repeats.src;
        std::byte* dst = work.dst + row * work.repeats.dst;
        const std::byte* next = work.indices + row * work.index_pitch;
        const auto index = [&](index_t k) {
            return index_t{load_index<Index>(next + k * as_index(sizeof(Index)))};
        };
        const auto advance = [&](index_t steps) {
            src = pinned(src, steps * src_step);
            dst = const_cast<std::byte*>(pinned(dst, steps * dst_step));
            next += steps * as_index(sizeof(Index));
        };
        for (index_t line = 0; Dense && line < work.short_row; line += cache_line)
            prefetch(address_of(Scatters ? dst : src,
                                lead_rows * chosen_side(Scatters, work.repeats) + line));
        index_t done = 0;
        for (; done + pick_group <= work.count; done += pick_group, advance(pick_group)) {
            prefetch_to_read(address_of(next, lead_bytes));
            prefetch_to_read(address_of(Scatters ? src : dst, lead_bytes));
            if constexpr (Dense)
                fetch_next_row<Scatters>(src, dst, work.repeats, (work.first + done) * work.pace);
            if (Scatters && !Dense && work.is_far &&
                done + pick_lookahead + pick_group <= work.count) {
                OPSLIB_UNROLL
                for (index_t k = pick_lookahead; k < pick_lookahead + pick_group; ++k)
                    prefetch_to_write(address_of(dst, index(k) * stride + k * step));
            }
            index_t held[pick_group], signs = 0;
            OPSLIB_UNROLL
            for (index_t k = 0; k < pick_group; ++k) signs |= held[k] = in_register(index(k));
            if (signs < 0) [[unlikely]] {
                OPSLIB_UNROLL
                for (index_t& each : held) each += each >> 63 & extent;
            }
            move_group<Size, Scatters>(src, dst,
                                       [&](index_t k) { return held[k] * stride + k * step; });
        }
        OPSLIB_NO_UNROLL
        for (; done < work.count; ++done, advance(1)) {
            const index_t offset = from_front(index(0), extent) * stride;
            std::memcpy(dst + (Scatters ? offset : 0), src + (Scatters ? 0 : offset), Size);
        }
    }
}

// A scatter's misses overlap the reading of its indices only if one loop does both.
template <class Mover, class Index, std::size_t Members>
void scatter_tuples(const direct_picks& given) {
    const direct_picks work = given;
    index_reader::member members[Members];
    std::copy_n(work.members.data(), Members, members);
    for (index_t row = 0; row < work.repeats.extent; ++row) {
        const std::byte* src = work.src + row * work.repeats.src;
        std::byte* const dst = work.dst + row * work.repeats.dst;
        const std::byte* tuple = work.indices + row * work.index_pitch;
        for (const std::byte* const end = src + work.count * work.size; src != end;
             src += work.size, tuple = pinned(tuple, Members * sizeof(Index))) {
            index_t held[Members], signs = 0, offset = 0;
            OPSLIB_UNROLL
            for (std::size_t k = 0; k < Members; ++k)
                signs |= held[k] = load_index<Index>(tuple + k * sizeof(Index));
            if (signs < 0) [[unlikely]] {
                OPSLIB_UNROLL
                for (std::size_t k = 0; k < Members; ++k)
                    held[k] = in_register(from_front(held[k], members[k].extent));
            }
            OPSLIB_UNROLL
            for (std::size_t k = 0; k < Members; ++k) offset += held[k] * members[k].stride;
            Mover::move(dst + offset, src, work.size);
        }
    }
}

}  // namespace opslib::detail::inline OPSLIB_ISA
