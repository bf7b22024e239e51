// What a benchmark moves. Free of opslib's headers, so that editing those rebuilds no peer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench {

using index_t = std::int64_t;
using numbers = std::vector<index_t>;

inline constexpr index_t kibibyte = index_t{1} << 10;
inline constexpr index_t mebibyte = index_t{1} << 20;

// A problem as a person writes it: one row of a table. "-" means none.
struct problem_text {
    std::string name;
    std::string dtype;
    std::string shape;
    std::string slice = "-";
    std::string perm = "-";
    std::string from = "-";  // layouts; row-major without them
    std::string to = "-";
    std::string broadcast = "-";  // the extents that the slice is repeated to

    bool operator==(const problem_text&) const = default;
};

// Elements of a row-major tensor, by their distances from its first.
struct window {
    index_t offset = 0;
    numbers extents;
    numbers strides;
};

// A slice, a broadcast and then a permutation, from a dense source to a dense destination.
struct problem {
    // Throws std::runtime_error, with the cause, unless the text is a problem that moves something.
    explicit problem(problem_text given);

    bool has_slice() const { return text.slice != "-"; }
    bool has_broadcast() const { return text.broadcast != "-"; }
    bool has_formats() const { return text.from != "-" || text.to != "-"; }

    problem_text text;  // its layouts are format tags
    index_t element_size;
    numbers shape;
    numbers order;  // never negative; the identity if there is no permutation
    window sliced;
    numbers repeated;  // the extents of `sliced` after the broadcast
    window output;     // all three steps
    index_t src_bytes;
    index_t dst_bytes;  // speeds count these
};

// "2,3,4".
std::string join(const numbers& values, const char* separator = ",");

}  // namespace bench
