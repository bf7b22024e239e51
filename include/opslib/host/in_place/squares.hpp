// One pass that transposes square matrices, by exchanging the tiles across their diagonals.
#pragma once

#include <opslib/host/in_place/lines.hpp>
#include <opslib/host/in_place/planning.hpp>

namespace opslib::detail::inline OPSLIB_ISA::in_place {

class squares {
public:
    // False unless the simplified nest does only that, and its matrices are large enough.
    OPSLIB_PLANNING bool plan(pass_planning& tools, nest work, index_t most_bytes) {
        const in_place_limits& limits = tools.limits;
        if (work.loops.size() < 2 || work.src_offset != work.dst_offset) return false;
        const loop along = work.loops[0];
        // Long elements do as well in cycles, and short rows better in slabs.
        if (along.dst != work.element || work.element > limits.least_slice ||
            along.extent * work.element < limits.least_slice / 2)
            return false;
        loop_list matrices;
        for (const loop& level : list_view(work.loops).from(1)) {
            if (level.src == level.dst)
                matrices.push_back(level);
            else if (level != loop{along.extent, along.dst, along.src})
                return false;
        }
        if (matrices.size() + 2 != work.loops.size()) return false;

        matrices_ = tools.memory.keep_copy(matrices.data(), matrices.size());
        start_ = work.dst_offset;
        element_ = work.element;
        pitch_ = along.src;
        side_ = 1;
        while ((side_ + 1) * (side_ + 1) * element_ <= limits.tile) ++side_;
        side_ = std::min(side_ < 32 ? side_ : round_down(side_, 32), along.extent);
        tiles_ = divide_up(along.extent, side_);
        last_side_ = along.extent - (tiles_ - 1) * side_;
        pairs_ = count_of(matrices) * (tiles_ * (tiles_ + 1) / 2);
        // Rows an even number of lines apart would use only part of the cache.
        buffer_pitch_ = (divide_up(side_ * element_, cache_line) | 1) * cache_line;
        workers_ = std::clamp<index_t>(most_bytes / (2 * buffer_bytes()), 1, tools.threads);

        for (std::size_t shape = 0; shape < 4; ++shape) {
            nest tile;
            tile.element = element_;
            tile.loops.push_back({shape / 2 ? last_side_ : side_, buffer_pitch_, element_});
            tile.loops.push_back({shape % 2 ? last_side_ : side_, element_, buffer_pitch_});
            const bool is_new = shape == 0 || last_side_ != side_;
            turns_[shape] = is_new ? tools.prepare_move(tile, residence::core) : turns_[0];
        }
        return true;
    }

    index_t scratch_bytes() const { return workers_ * 2 * buffer_bytes(); }

    OPSLIB_PLANNING void run(const pass_memory& on) const {
        if (pairs_ == 0) return;
        on.on_workers(workers_, [&](index_t worker) {
            const index_t first = share_start(pairs_, worker, workers_);
            const index_t end = share_start(pairs_, worker + 1, workers_);
            std::byte* const buffers = on.scratch + worker * 2 * buffer_bytes();
            odometer matrix(matrices_);
            for (index_t pair = 0, row = 0, column = 0; pair < end; ++pair) {
                if (pair >= first) exchange(on.tensor + start_ + matrix.dst, row, column, buffers);
                if (++column < tiles_) continue;
                column = row = (row + 1) % tiles_;
                if (row == 0) matrix.advance();
            }
        });
    }

private:
    index_t buffer_bytes() const { return side_ * buffer_pitch_; }

    // Transposes the tile at that place from one buffer to another.
    OPSLIB_PLANNING void turn(index_t row, index_t column, const std::byte* from,
                              std::byte* to) const {
        run_share(*turns_[(row + 1 == tiles_ ? 2 : 0) + (column + 1 == tiles_ ? 1 : 0)], from, to,
                  0, 1);
    }

    // Only whole rows of a tile go to and from the matrix, so that its pitch does not matter.
    OPSLIB_PLANNING void exchange(std::byte* matrix, index_t row, index_t column,
                                  std::byte* buffers) const {
        const auto move_rows = [&](auto* move, index_t down, index_t across, std::byte* buffer) {
            std::byte* const tile = matrix + side_ * (down * pitch_ + across * element_);
            const index_t rows = down + 1 == tiles_ ? last_side_ : side_;
            const index_t bytes = (across + 1 == tiles_ ? last_side_ : side_) * element_;
            const index_t ahead = divide_up(bytes_in_flight, bytes) * pitch_;
            for (index_t i = 0; i < rows; ++i)
                move(tile + i * pitch_, buffer + i * buffer_pitch_, bytes, ahead);
        };
        std::byte *const first = buffers, *const second = buffers + buffer_bytes();
        move_rows(&move_lines<line_way::take>, row, column, first);
        turn(row, column, first, second);
        if (row == column) return move_rows(&move_lines<line_way::put>, row, column, second);
        move_rows(&move_lines<line_way::exchange>, column, row, second);
        turn(column, row, second, first);
        move_rows(&move_lines<line_way::put>, row, column, first);
    }

    list_view<const loop> matrices_;
    const job* turns_[4] = {};  // for whole tiles, those of the last column, the last row, and both
    index_t start_ = 0;
    index_t element_ = 0;
    index_t pitch_ = 0;
    index_t side_ = 0;  // of a tile, in elements
    index_t last_side_ = 0;
    index_t tiles_ = 0;  // along a side of a matrix
    index_t pairs_ = 0;
    index_t buffer_pitch_ = 0;
    index_t workers_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA::in_place
