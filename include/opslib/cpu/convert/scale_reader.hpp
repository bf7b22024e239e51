// The pairs of a blocked op, read from the tensors of the call a strip at a time.
#pragma once

#include <opslib/cpu/convert/expansion.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class scale_reader {
public:
    // The scales and the zero points, as in a `block_scaling`.
    explicit scale_reader(const std::byte* const* tensors) : tensors_(tensors) {}

    // For a strip of `rows` rows from `at` on, and their `count` elements from `first` on. The
    // pairs stay in `room`, so that the next rows of a block find them there.
    OPSLIB_NOINLINE row_coefficients pairs(const bound_pass& user, const chunk_shape& chunk,
                                           const table_offsets& at, index_t rows, index_t first,
                                           index_t count, std::byte* room) {
        const list_view<const scale_source> sources = user.scales;
        const bool varies = chunk.varies_along_rows(user);
        const bool goes_down = !varies && chunk.varies_down(user);
        strip wanted{&chunk, {}, varies ? first : 0, varies ? count : goes_down ? rows : 1};
        for (std::size_t k = 0; k < sources.size(); ++k) wanted.at[k] = at.table[sources[k].table];
        if (!held_.chunk) std::memset(room, 0, 2 * expansion::to_b);
        for (std::size_t k = 0; k < sources.size() && wanted != held_; ++k) {
            const scale_source& source = sources[k];
            const loop down{rows, chunk.down().table[source.table], 0};
            read(source, tensors_[k] + source.origin + wanted.at[k] * source.size,
                 varies ? chunk.table_rows[source.table] : list_view(&down, 1), wanted.first,
                 wanted.count, room + as_index(k) * expansion::to_b);
        }
        held_ = wanted;
        return {room, expansion::to_b, goes_down ? user.pair_size : 0, varies ? max_index : 0, 0};
    }

    // Converts `count` elements from position `first` on. The `src` of the loops counts elements.
    static void read(const scale_source& source, const std::byte* from, list_view<const loop> loops,
                     index_t first, index_t count, std::byte* to) {
        if (loops[0].src == 1 && first + count <= loops[0].extent && count >= max_round)
            return widen(source, from + first * source.size, count, to);
        if (loops[0].src == 0 && loops[0].extent > 1 && loops.size() > 1 && count > 1)
            return read_short_blocks(source, from, loops, first, count, to);
        alignas(lane_bytes) std::byte dense[batch * sizeof(double)];
        collector* const collect = for_size<collector, 1, 1, 2, 4, 8>(
            source.size, [](auto size) { return &collect_elements<size>; });
        for (index_t done = 0; done < count; done += batch) {
            const index_t some = std::min(batch, count - done), rounds = round_up(some, max_round);
            std::memset(dense + (rounds - max_round) * source.size, 0, max_round * sizeof(double));
            collect(from, loops, first + done, some, dense);
            widen(source, dense, rounds, to + done * source.work_size);
        }
    }

private:
    struct strip {
        const chunk_shape* chunk;
        index_t at[2];
        index_t first;
        index_t count;

        friend bool operator==(const strip&, const strip&) = default;
    };

    static constexpr index_t batch = 128;

    static void widen(const scale_source& source, const std::byte* dense, index_t count,
                      std::byte* to) {
        line_queue none{};
        if (source.cast)
            source.cast->run({dense, to, count, 1, 0, 0, {}, false, {}}, none);
        else
            std::memcpy(to, dense, as_size(count * source.size));
    }

    // Converts one element for each block, and then repeats it.
    OPSLIB_NOINLINE static void read_short_blocks(const scale_source& source, const std::byte* from,
                                                  list_view<const loop> loops, index_t first,
                                                  index_t count, std::byte* to) {
        const index_t size = loops[0].extent, skipped = first % size;
        const index_t blocks = divide_up(skipped + count, size);
        alignas(lane_bytes) std::byte each[expansion::to_b / 2 + max_round * sizeof(double)];
        read(source, from, loops.from(1), first / size, blocks, each);
        for (index_t k = 0, done = 0; k < blocks; ++k) {
            const index_t end = std::min((k + 1) * size - skipped, count);
            source.work_size == 4
                ? expansion::write_run<4>(to + done * 4, each + k * 4, 0, end - done)
                : expansion::write_run<8>(to + done * 8, each + k * 8, 0, end - done);
            done = end;
        }
    }

    using collector = void(const std::byte* from, list_view<const loop> loops, index_t first,
                           index_t count, std::byte* to);

    template <index_t Size>
    static void collect_elements(const std::byte* from, list_view<const loop> loops, index_t first,
                                 index_t count, std::byte* to) {
        const index_t extent = loops[0].extent, step = loops[0].src * Size;
        odometer runs(loops.from(1), first < extent ? 0 : first / extent);
        for (index_t i = first < extent ? first : first % extent; count > 0;
             i = 0, runs.advance()) {
            const index_t length = std::min(extent - i, count);
            const std::byte* const run = from + runs.src * Size + i * step;
            // Those of the next blocks mostly lie beside these, and so reach new lines together.
            if (magnitude(step) >= cache_line && address_of(run) % cache_line < Size)
                for (index_t k = 0; k < length; ++k)
                    prefetch(address_of(run, k * step + cache_line));
#pragma GCC unroll 4
            for (index_t k = 0; k < length; ++k) std::memcpy(to + k * Size, run + k * step, Size);
            to += length * Size;
            count -= length;
        }
    }

    const std::byte* const* tensors_;
    strip held_{};
};

}  // namespace opslib::detail::inline OPSLIB_ISA
