// The factors of the estimates for chains. They are cycles of Zen 3 unless they say otherwise,
// fitted to the times of 1,400 chains in one pass and at every cut. `bench/run chains` shows how
// well they choose.
#pragma once

namespace opslib::detail::chain_factors {

// Of the lesser of instructions and traffic, the part that the other does not hide.
inline constexpr double unhidden = 0.29;
inline constexpr double times_in_pieces = 1.1;

// An element in one pass.
inline constexpr double cast = 0.15;
inline constexpr double formula = 0.24;
inline constexpr double quantizing = 0.39;
inline constexpr double accumulating = 0.38;
inline constexpr double to_integer = 0.1;    // more
inline constexpr double to_bfloat16 = 0.17;  // more
inline constexpr double to_float8 = 0.2;     // more, by the count of instructions
inline constexpr double times_in_doubles = 2.5;
inline constexpr double long_integer = 0.8;         // more for each end of 8 bytes
inline constexpr double listed_pair = 0.15;         // more if a table varies along the row
inline constexpr double run_of_pairs = 0.49;        // if each is written out for a run of elements
inline constexpr double converted_element = 0.058;  // more in a row that passes reach on both sides
inline constexpr double converted_row = 17;
inline constexpr double chunk_row = 23;     // that they reach on one side at most
inline constexpr double times_fetched = 2;  // of moving the element without converting it
inline constexpr double times_delivered = 1.5;
inline constexpr double times_in_tiles = 0.5;  // of that moving, where a fused pass transposes
inline constexpr double repeated_byte = 0.03;  // that a fused pass writes to planes
inline constexpr double converting_nest = 350;

// Moving.
inline constexpr double moving_nest = 160;
inline constexpr double plane = 14;
inline constexpr double long_item = 1.4;  // a lane or more that lies in a row on both sides
inline constexpr double long_item_byte = 0.039;
inline constexpr double times_singly = 1.7;  // of `moving_cost`
inline constexpr double near_byte = 0.092;   // in vectors, if the next element is within four
inline constexpr double far_byte = 0.16;
inline constexpr double nines_byte = 0.055;  // of a pixel of three by three
inline constexpr double gap_byte = 0.062;    // that is transposed with the elements
inline constexpr double short_write = 26;    // the bytes of a run that double those
inline constexpr double short_read = 0.9;

// A short run at the border of sliding windows, in one pass. Nothing hides it.
inline constexpr double window_border = 14;

// Stitching.
inline constexpr double stitched_row = 0.75;
inline constexpr double stitched_item = 3.8;
inline constexpr double stitched_byte = 0.034;
inline constexpr double long_stitched_item = 30;
inline constexpr double looked_up_row = 2.3;
inline constexpr double looked_up_lane = 1.4;
inline constexpr double lane_load = 0.62;
inline constexpr double run_of_rows = 18;

// A byte of a line that another nest has lately touched.
inline constexpr double woven_again = 0.028;

// In prices of a byte.
inline constexpr double touched_again = 0.87;     // by a nest that runs apart
inline constexpr double turned_read = 0.18;       // more where lines are reached out of order
inline constexpr double read_in_pieces = 0.56;    // more, as no read overlaps a later stage
inline constexpr double stitched = 1.3;           // as it prefetches only along long runs
inline constexpr double scattered_stitch = 0.65;  // more where stitches jump about the source
inline constexpr double far_line = 0.11;          // that is fetched for one stitch

// More of those, where the destination is best streamed and a kernel may be unable to.
inline constexpr double scattered_write = 0.99;
inline constexpr double short_item_write = 0.74;
inline constexpr double repeated_write = 1.2;  // of short items
inline constexpr double copied_write = 1.1;    // of a conversion that repeats
inline constexpr double turned_write = 0.14;   // of a conversion that transposes
inline constexpr double accumulated_write = 0.3;
inline constexpr double plane_write = 0.12;  // of a fused pass that repeats
inline constexpr double unstreamed_stitch = 0.7;

}  // namespace opslib::detail::chain_factors
