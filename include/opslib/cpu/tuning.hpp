// All that differs between processors: when to stream, and how far to prefetch each side.
// docs/performance.md says where the figures come from.
#pragma once

#include <string_view>

#include <opslib/core/index.hpp>

namespace opslib::detail {

// Bytes between what is moved and what is prefetched. Zero leaves it to the processor.
struct lookahead {
    index_t src;
    index_t dst;
};

// How to treat tensors that lie in one level of the memory.
struct memory_policy {
    bool streams_runs;       // where writes run in order
    bool streams_lines;      // where whole cache lines scatter
    lookahead long_rows;     // along a row
    lookahead short_rows;    // from a row to a later one
    lookahead tiles;         // down a strip of tiles: rows of the source, bytes of the destination
    bool prefetches_blocks;  // both sides of a block, while the one before it moves
    bool stages;             // rows that collide in the first cache
};

struct tuning {
    std::string_view name;
    index_t cached_percent;  // of the last cache: a larger destination counts as being in memory
    memory_policy in_core;
    memory_policy in_cache;
    memory_policy in_memory;
};

// clang-format off
inline constexpr tuning tunings[] = {
    //                 streams         long rows     short rows    tiles    blocks stages
    //                 runs   lines    src   dst     src   dst    src dst
    {"generic", 16,   {false, false, {   0,    0}, {   0,    0}, { 0,   0}, false, false},
                      {false, false, {   0,    0}, {1024, 1024}, {16, 128}, false, false},
                      {false, false, {   0,    0}, {2048, 1024}, { 0, 128}, true,  false}},
    {"zen", 22,       {false, false, {   0,    0}, {   0,    0}, { 0,   0}, false, true},
                      {false, false, {   0,    0}, {1024, 1024}, { 0,   0}, false, true},
                      {true,  true,  {2048,    0}, {2048, 2048}, { 0,   0}, true,  true}},
    {"xeon", 16,      {false, false, {   0,    0}, {   0,    0}, { 0,   0}, false, false},
                      {false, false, {2048, 1024}, {2048, 1024}, {16, 128}, true,  false},
                      {false, true,  {2048, 1024}, {2048, 1024}, { 0, 128}, true,  false}},
};
// clang-format on
inline constexpr const tuning& generic_tuning = tunings[0];
inline constexpr const tuning& zen_tuning = tunings[1];
inline constexpr const tuning& xeon_tuning = tunings[2];

// Takes the place of the processor's own row. The library never writes it: benchmarks and tests do,
// before they plan.
inline constinit const tuning* forced_tuning = nullptr;

}  // namespace opslib::detail
