// A pass with its coefficients.
#pragma once

#include <opslib/cpu/convert/pass.hpp>
#include <opslib/numeric/nibbles.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr std::size_t no_table = max_tables;

// The scales or the zero points of a blocked op.
struct scale_source {
    const pass* cast;  // to the work type, unless they have it
    index_t size;
    index_t work_size;
    index_t origin;  // in bytes, of those of the nest's first element
    std::size_t table;
};

struct bound_pass {
    const pass* code = nullptr;  // for one pair per row
    const pass* varying_code = nullptr;
    index_t in_size = 0;
    index_t out_size = 0;
    std::size_t table = no_table;  // of the nest, if the pairs vary along an axis
    index_t pair_size = 0;         // of an `a` or a `b`
    const std::byte* a = nullptr;  // those of the nest's first element
    index_t to_b = 0;
    list_view<const scale_source> scales;  // in place of `a`, for a blocked op

    // For a pass from or to nibbles, where the size is that of a byte.
    std::size_t nibble_table = no_table;  // tells the low one from the high
    index_t first_nibble = 0;
    const std::byte* format = nullptr;  // the table of a `nibble_access`
    bool adds_high_nibbles = false;     // to bytes that another job has written

    bool accumulates() const { return code->rule.kind == formula::accumulate || adds_high_nibbles; }
    bool unpacks() const { return code->rule.from == nibbles; }
    bool packs() const { return code->rule.to == nibbles; }

    index_t bytes_read(index_t count, bool whole_bytes) const {
        return whole_bytes && unpacks() ? count / 2 : count * in_size;
    }
    index_t bytes_written(index_t count, bool whole_bytes) const {
        return whole_bytes && packs() ? count / 2 : count * out_size;
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
