// The factors of the estimates in chain_cost.hpp. They are cycles of Zen 3 unless they say
// otherwise, fitted to the times of a thousand chains in one pass and at every cut. `bench/run
// chains` shows how well they choose.
#pragma once

namespace opslib::detail::chain_factors {

// Of the lesser of instructions and traffic, the part that the other does not hide.
inline constexpr double unhidden = 0.3;

// Converting an element.
inline constexpr double cast = 0.13;
inline constexpr double formula = 0.3;
inline constexpr double quantizing = 0.5;
inline constexpr double times_in_doubles = 4;
inline constexpr double long_integer = 0.65;       // more for each end of 8 bytes
inline constexpr double listed_pair = 0.13;        // more if a table varies along the row
inline constexpr double run_of_pairs = 1.2;        // if each is written out for a run of elements
inline constexpr double converted_element = 0.13;  // more in a row that passes reach on both sides
inline constexpr double converted_row = 35;
inline constexpr double converting_nest = 500;

// Moving.
inline constexpr double moving_nest = 150;
inline constexpr double long_item = 2.5;  // a lane or more that lies in a row on both sides
inline constexpr double long_item_byte = 0.02;
inline constexpr double times_singly = 2;  // of `moving_cost`
inline constexpr double near_byte = 0.12;  // in vectors, if the next element is within four
inline constexpr double far_byte = 0.2;
inline constexpr double gap_byte = 0.2;    // that is transposed with the elements
inline constexpr double short_write = 40;  // the bytes of a run that double those
inline constexpr double short_read = 3;
inline constexpr double looked_up_byte = 0.45;  // of a weave
inline constexpr double loaded_byte = 0.045;

// Stitching.
inline constexpr double stitched_row = 1.2;
inline constexpr double stitched_item = 3.7;
inline constexpr double stitched_byte = 0.06;
inline constexpr double long_stitched_item = 20;
inline constexpr double run_of_rows = 13;

// A byte of a line that another nest has lately touched.
inline constexpr double woven_again = 0.08;

// In prices of a byte.
inline constexpr double touched_again = 0.5;     // by a nest that runs apart
inline constexpr double turned_read = 0.4;       // more where lines are reached out of order
inline constexpr double repeated_write = 0.4;    // more where repeats keep a kernel from streaming
inline constexpr double stitched = 1.3;          // as it prefetches only along long runs
inline constexpr double scattered_stitch = 0.7;  // more where stitches jump about the source

}  // namespace opslib::detail::chain_factors
