// What reaching a level of the memory adds to the estimates by which a kernel is chosen, in cycles.
#pragma once

namespace opslib::detail {

struct memory_costs {
    // Of reading in the order of the loops, for each that is missed.
    double first_line;  // in the first cache
    double line;        // in the second
    double run;         // of such lines
    double page;        // in the TLB
    double long_line;   // more for a line of a long element that is read out of order
    // Of reading in patches or cells.
    double patch_line;
    double patch_run;
    double moved_line;   // more where elements, not tiles, are moved and stored
    double cell_line;    // more in cells
    double unused_line;  // as many bytes, fetched with those that are moved
    // Of a line that is written with ordinary stores.
    double written;
    double contended;  // more, while another is read
    // Of a byte that memcpy reads or writes, for comparing the ways to run a chain.
    double copied_byte;
};

// clang-format off
inline constexpr memory_costs
    //                 in order                    in patches or cells            written       copied
    zen_core_costs    { 1.4,    0,   0,   0,   0,    1.45, 0.14,   0,   0,   0,       0,   0,     0.06},
    zen_cache_costs   { 1.8, 0.45,  11, 0.5,   0,     2.4, 0.14, 0.9, 0.8, 0.7,    0.25,   0,     0.06},
    zen_memory_costs  { 1.2,  5.1, 3.6,   2, 8.4,     2.8,  3.6,  13, 0.5,   3,     4.5, 6.9,     0.17},
    xeon_core_costs   {0.25,    0,   0,   0,   0,     0.6, 0.14,   0,   0,   0,       0,   0,     0.06},
    xeon_cache_costs  {0.06,    3, 0.6,   5, 1.9,       3, 0.33, 0.8, 0.7, 0.3,     0.3, 0.3,     0.14},
    xeon_memory_costs { 0.8,  2.7,   5, 200,  27,     0.8,  5.4,  16, 2.5, 1.4,     3.6, 4.5,     0.32};
// clang-format on

}  // namespace opslib::detail
