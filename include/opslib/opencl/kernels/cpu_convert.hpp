// Converting on CPU devices. One work-item collects a patch of two loops into a small array,
// converts it in loops that the compiler vectorises, and scatters the results.
#pragma once

#include <opslib/opencl/kernels/converting.hpp>
#include <opslib/opencl/kernels/patches.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_convert {

inline constexpr index_t patch_elements = 1024;
inline constexpr index_t most_pairs = 128;  // in a row whose elements have different ones

// Constant steps let the compiler vectorise.
inline constexpr std::string_view source = R"CL(
#define BY_ROWS(manner, statement, along, between)                          \
    SCALAR for (long y = 0; y < height; ++y) {                              \
        manner for (long x = 0; x < width; ++x) {                           \
            const long i = y * width + x, at = y * (between) + x * (along); \
            statement;                                                      \
        }                                                                   \
    }
kernel void NAME(PATCH_ARGUMENTS, uint table_offset CONVERTING_ARGUMENTS) {
    GET_NEST(end);
    FIND_PATCH;
    GET_TABLES;
    const uint first_pair = table_offset + origin.z;
    global const IN* const src = SRC + (int)origin.x;
    global OUT* const dst = DST + origin.y;

    IN in[1024];
    const long from = (int)across.src, below = (int)down.src;
    if (from == 1) BY_ROWS(VECTOR, in[i] = src[at], 1, below)
    else if (from == 3) BY_ROWS(VECTOR, in[i] = src[at], 3, below)
    else if (below != 1 || height < 8) BY_ROWS(SCALAR, in[i] = src[at], from, below)
    else {
        SCALAR for (long x = 0; x < width; ++x) {
            // The next patch's lines, which lie too far apart for the processor to guess.
            SCALAR for (long y = 0; y < height; y += 64 / IN_BYTES)
                PREFETCH(src + (x + width) * from + y);
            SCALAR for (long y = 0; y < height; ++y) in[y * width + x] = src[x * from + y];
        }
    }

    OUT out[1024];
    const long to = across.dst, next = down.dst;
    if (ACCUMULATES && to == 1) BY_ROWS(VECTOR, out[i] = dst[at], 1, next)
    else if (ACCUMULATES) BY_ROWS(SCALAR, out[i] = dst[at], to, next)

    const OUT nothing = ZERO_ELEMENT;
#define CONVERT(i, given) out[i] = converted(in[i], given, ACCUMULATES ? out[i] : nothing)
    if (across.table == 0) {
        const long alike = down.table == 0 ? width * height : width;
        SCALAR for (long first = 0, y = 0; first < width * height; first += alike, ++y) {
            const pairs shared = PAIRS_AT(first_pair + (uint)y * down.table);
            VECTOR for (long i = first; i < first + alike; ++i) CONVERT(i, &shared);
        }
    } else if (TABLES) {
        pairs row[128];
        SCALAR for (long y = 0; y < height; ++y) {
            SCALAR for (long x = 0; x < width && (y == 0 || down.table != 0); ++x)
                row[x] = PAIRS_AT(first_pair + (uint)y * down.table + (uint)x * across.table);
            VECTOR for (long x = 0; x < width; ++x) CONVERT(y * width + x, row + x);
        }
    }

    if (to == 1 && next == width) {
        VECTOR for (long i = 0; i < width * height; ++i) dst[i] = out[i];
    } else if (to == 1) BY_ROWS(VECTOR, dst[at] = out[i], 1, next)
    else BY_ROWS(BY_FOURS, dst[at] = out[i], to, next)
}
)CL";

inline void prepare(launch& task, const device_limits&) {
    const piece& work = task.work;
    const auto [across, down] = innermost_pair(work);
    // A transposed patch is square. A short loop stays whole, so that its cache lines are visited
    // by one work-item.
    const index_t rows = extent_at(work, down);
    const bool turns = transposes(work.loops) || rows < 8;
    index_t width = patch_elements / (turns ? std::min<index_t>(rows, 32) : 1);
    if (work.tables[across] != 0) width = std::min(width, most_pairs);
    describe_patches(task, across, down, round_down(width, 32), patch_elements);
    task.set({work.table_offset});
}

inline constexpr kernel entry{
    "cpu_convert", {patch_source, source}, made_for::cpus, suits_any, prepare};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl::cpu_convert
