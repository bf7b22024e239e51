// All that differs between processors: when to stream, how far to prefetch each side, and what
// memory costs. docs/performance.md says where the figures come from.
#pragma once

#include <string_view>

#include <opslib/core/index.hpp>
#include <opslib/cpu/memory_costs.hpp>

namespace opslib::detail {

// Bytes between what is moved and what is prefetched. Zero leaves it to the processor.
struct lookahead {
    index_t src;
    index_t dst;
};

// In bytes, both ends included.
struct row_lengths {
    index_t least;
    index_t most;
};
inline constexpr row_lengths no_rows{};
inline constexpr row_lengths mid_rows{1024, 2048};
inline constexpr row_lengths big_rows{8193, max_index};

// How rows are put together from parts, which take turns at a few rows each.
struct row_joining {
    index_t turn_bytes;
    index_t bordered_bytes;  // of a turn with a narrow part, which costs more to start than to move
    index_t bordered_rows;   // the least of such a turn
    index_t lead_bytes;      // to the row that is prefetched
    index_t longest_unaligned;  // of the parts whose stores are not worth aligning
};
inline constexpr row_joining long_turns{2048, 4096, 8, 4096, 0};
inline constexpr row_joining short_turns{1024, 1024, 1, 2048, 2048};
inline constexpr row_joining zen5_turns{2048, 4096, 8, 4096, 256};

// The conversions that rearrange inside their pass. Others move a chunk and then convert it.
struct fusing {
    bool planes;             // that do not repeat
    index_t least_channels;  // of the pixels that are made from planes
    bool dense_tiles;        // in place of others, where a rule has them
    bool prefetches_tiles;
    // From so many bytes on, planes that repeat go one at a time, which writes fewer rows at once.
    index_t repeats_singly = max_index;
};
inline constexpr fusing all_fused{true, 0, false, true};
inline constexpr fusing zen_cache_fusing{false, 17, true, false};
inline constexpr fusing zen_memory_fusing{true, 0, true, true};
inline constexpr fusing zen5_cache_fusing{true, 17, true, false};
inline constexpr fusing zen5_memory_fusing{true, 0, false, true, 12 << 20};

// How to treat tensors that lie in one level of the memory.
struct memory_policy {
    bool streams_runs;        // where writes run in order
    bool streams_lines;       // where patches write whole cache lines
    lookahead long_rows;      // along a row
    lookahead short_rows;     // from a row to a later one
    lookahead passes;         // of a conversion, unless it streams
    lookahead tiles;          // down a strip of tiles: rows of the source, bytes of the destination
    bool prefetches_patches;  // while the one before moves; estimates then take the level as slow
    bool buffers;             // what collides in the first cache, or is too short to stream
    bool streams_queue;       // where lines go in turn to like addresses
    row_lengths by_memcpy;    // rows that the C library copies faster
    const row_joining* joining = &long_turns;
    const fusing* fuses = &all_fused;
    const memory_costs* costs = &zen_core_costs;
    bool streams_words = false;     // where runs are written one element of 4 or 8 bytes at a time
    index_t longest_unaligned = 0;  // of the rows whose stores are not worth aligning
};

struct tuning {
    std::string_view name;
    index_t cached_percent;  // of the last cache: a larger destination counts as being in memory
    index_t staging_bytes;   // all the buffers between the stages of a chain; under 1 MiB
    double slowness;         // cycles for the instructions of a chain, over those of Zen 3
    memory_policy in_core;
    memory_policy in_cache;
    memory_policy in_memory;
};

// clang-format off
inline constexpr tuning tunings[] = {
    // name, cached percent, staging bytes, slowness; then in the core, the last cache and memory:
    // streams       long rows     short rows    passes        tiles      patch  buffer queue  memcpy    joining       fuses                costs              words  unaligned
    // runs  lines    src   dst     src   dst     src   dst    src  dst
    {"generic", 16, 640 << 10, 1,
     {false, false, {   0,    0}, {   0,    0}, {   0,    0}, { 0,   0}, false, false, false, no_rows,  &long_turns,  &all_fused,          &zen_core_costs},
     {false, false, {   0,    0}, {1024, 1024}, {1024, 1024}, {16, 128}, false, false, false, no_rows,  &long_turns,  &all_fused,          &zen_cache_costs},
     {false, false, {   0,    0}, {2048, 1024}, {2048, 1024}, { 0, 128}, true,  false, false, no_rows,  &long_turns,  &all_fused,          &xeon_memory_costs}},
    {"zen", 26, 640 << 10, 1,
     {false, false, {   0,    0}, {   0,    0}, {   0,    0}, { 0,   0}, false, true,  false, no_rows,  &long_turns,  &zen_cache_fusing,   &zen_core_costs},
     {false, false, {   0,    0}, {1024, 1024}, {1024,    0}, { 0,   0}, false, true,  false, mid_rows, &long_turns,  &zen_cache_fusing,   &zen_cache_costs},
     {true,  true,  { 512,    0}, {2048, 2048}, {2048, 2048}, { 0,   0}, true,  true,  true,  no_rows,  &long_turns,  &zen_memory_fusing,  &zen_memory_costs}},
    {"xeon", 16, 896 << 10, 1.5,
     {false, false, {   0,    0}, {   0,    0}, {   0,    0}, { 0,   0}, false, false, false, big_rows, &short_turns, &all_fused,          &xeon_core_costs},
     {false, false, {2048, 1024}, {2048, 1024}, {2048, 2048}, {16, 128}, true,  false, false, no_rows,  &short_turns, &all_fused,          &xeon_cache_costs},
     {false, true,  {2048, 1024}, {2048, 1024}, {2048, 2048}, { 0, 128}, true,  false, false, no_rows,  &short_turns, &all_fused,          &xeon_memory_costs}},
    {"zen5", 20, 896 << 10, 1,
     {false, false, {   0,    0}, {   0,    0}, {   0,    0}, { 0,   0}, false, true,  false, no_rows,  &zen5_turns,  &zen5_cache_fusing,  &zen_core_costs},
     {false, false, {   0,    0}, {1024, 1024}, {1024, 1024}, { 0,   0}, false, true,  false, no_rows,  &zen5_turns,  &zen5_cache_fusing,  &zen_cache_costs,  false, 1024},
     {true,  true,  {2048,    0}, {2048, 2048}, {2048, 2048}, { 0,   0}, true,  true,  false, no_rows,  &long_turns,  &zen5_memory_fusing, &zen_memory_costs, true}},
};
// clang-format on
inline constexpr const tuning& generic_tuning = tunings[0];
inline constexpr const tuning& zen_tuning = tunings[1];
inline constexpr const tuning& xeon_tuning = tunings[2];
inline constexpr const tuning& zen5_tuning = tunings[3];

// Takes the place of the processor's own row. The library never writes it: benchmarks and tests do,
// before they plan.
inline constinit const tuning* forced_tuning = nullptr;

}  // namespace opslib::detail
