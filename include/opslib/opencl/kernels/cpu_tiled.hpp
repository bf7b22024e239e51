// A transpose for CPU devices, whose caches do the job of local memory. One work-item moves a tile,
// 8 by 8 words at a time in vector registers where both sides are contiguous.
#pragma once

#include <opslib/opencl/kernels/matrix_tiles.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_tiled {

inline constexpr index_t longest_side = 256;

inline constexpr std::string_view source = R"CL(
static inline void NAME(fill_table)(uint2* table, const loops* nest, uint first, uint end,
                                    uint index, uint count, uint2 origin) {
    const loop inner = nest->at[first];
    const uint2 step = (uint2)(inner.src, inner.dst);
    uint digit = take_digit(&index, inner);
    for (uint i = 0; i < count; digit = 0, ++index) {
        uint2 at = origin + locate(nest, first + 1, end, index) + digit * step;
        for (const uint stop = min(count, i + inner.extent - digit); i < stop; ++i, at += step)
            table[i] = at;
    }
}

#define MOVE(at) DST[(at).y] = SRC[(int)(at).x]
kernel void NAME(cpu_tiled)(MATRIX_ARGUMENTS, uint run, uint contiguous) {
    FIND_TILE;
    uint2 columns[256], rows[256];
    NAME(fill_table)(columns, &nest, READ_LOOPS, left, width, locate(&nest, BATCH_LOOPS, batch));
    NAME(fill_table)(rows, &nest, WRITTEN_LOOPS, top, height, 0);

    if (run > 1) {
        for (uint x = 0; x < width; ++x) {
            for (uint y = 0; y < height; ++y) {
                const uint2 at = columns[x] + rows[y];
                global const WORD* in = SRC + (int)at.x;
                global WORD* out = DST + at.y;
                if (run == 3) {
                    UNROLL for (uint i = 0; i < 3; ++i) out[i] = in[i];
                } else {
                    for (uint i = 0; i < run; ++i) out[i] = in[i];
                }
            }
        }
        return;
    }

    uint done_width = 0, done_height = 0;
#if WORD_BYTES <= 8
    typedef JOIN(WORD, 8) eight;
    if (contiguous) {
        done_width = width & ~7u;
        done_height = height & ~7u;
    }
    for (uint x = 0; x < done_width; x += 8) {
        for (uint y = 0; y < done_height; y += 8) {
            eight held[8], next[8];
            UNROLL for (uint i = 0; i < 8; ++i)
                held[i] = vload8(0, SRC + (int)(columns[x].x + rows[y + i].x));
            UNROLL for (uint turn = 0; turn < 3; ++turn) {
                UNROLL for (uint i = 0; i < 4; ++i) {
                    next[i] = (eight)(held[2 * i].even, held[2 * i + 1].even);
                    next[i + 4] = (eight)(held[2 * i].odd, held[2 * i + 1].odd);
                }
                UNROLL for (uint i = 0; i < 8; ++i) held[i] = next[i];
            }
            UNROLL for (uint i = 0; i < 8; ++i)
                vstore8(held[i], 0, DST + (columns[x + i].y + rows[y].y));
        }
    }
#endif
    for (uint y = done_height; y < height; ++y)
        for (uint x = 0; x < done_width; ++x) MOVE(columns[x] + rows[y]);
    for (uint x = done_width; x < width; ++x)
        for (uint y = 0; y < height; ++y) MOVE(columns[x] + rows[y]);
}
#undef MOVE
)CL";

inline fit rate(const piece& work, const device_limits& limits) {
    const std::span<const loop> loops = loops_around_run(work);
    if (work.writes_zeros || loops.size() < 2) return fit::cannot;
    const index_t run = shared_run(work);
    if (!limits.is_cpu || run * work.element >= 1024) return fit::poor;
    // What "cpu_rows" would give one work-item.
    const index_t block = work.loops[0].extent * work.loops[1].extent;
    if (block < 256) return fit::good;
    const bool interleaves =
        run == 1 && source_order(loops)[0] == 1 && std::min(loops[0].extent, loops[1].extent) < 8;
    return transposes(loops) && !interleaves ? fit::good : fit::poor;
}

inline void prepare(launch& task, const device_limits&) {
    const piece& work = task.work;
    const std::span<const loop> loops = loops_around_run(work);
    const index_t run = shared_run(work);
    const index_t cell = run * work.element;
    matrix_tiles sides(loops, source_order(loops));
    sides.grow(longest_side, false);
    if (sides.read.length * sides.written.length * run < 512) sides.grow(32, true);

    const index_t cells = std::max<index_t>(index_t{32} * 1024 / cell, 1);
    index_t height = std::min(sides.written.length, std::clamp<index_t>(256 / cell, 16, 64));
    const index_t width = std::min(
        sides.read.length, std::clamp<index_t>(round_down(cells / height, 8), 8, longest_side));
    height = std::min(sides.written.length,
                      std::clamp(round_down(cells / width, 8), height, longest_side));
    sides.describe(task, width, height);

    const bool contiguous = sides.read.run == sides.read.length &&
                            sides.written.run == sides.written.length &&
                            sides.read.loops[0].src == cell && sides.written.loops[0].dst == cell;
    task.set({run, +contiguous});
    task.read_run *= run;
    task.write_run *= run;
}

inline constexpr kernel entry{"cpu_tiled", source, false, rate, prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_tiled
