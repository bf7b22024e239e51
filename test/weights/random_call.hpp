// Random chains that unpack, pack or have blocked scales, among other ops and in any strides.
#pragma once

#include <ostream>
#include <vector>

#include "support/kernels.hpp"

namespace opslib::test {

struct weight_tensor {
    dtype type;
    shape extents;
    strides steps;
    index_t origin = 0;  ///< Of element (0, 0, ...), in elements.
    std::vector<std::byte> bytes = {};

    /// On a copy of `bytes`.
    any_view view_at(std::byte* first) const {
        return {first + origin * detail::size_of(type), type, extents, steps};
    }
};

struct weight_call {
    any_op chain;
    std::vector<weight_tensor> sources;  ///< After the first, any scales and zero points.
    weight_tensor dst;
    std::vector<std::byte> expected = {};  ///< By the reference.

    friend std::ostream& operator<<(std::ostream& out, const weight_call& call) {
        out << call.chain;
        for (const weight_tensor& each : call.sources)
            out << "\n  from " << each.type << each.extents << " by " << each.steps;
        return out << "\n  to " << call.dst.extents << " by " << call.dst.steps;
    }
};

/// Sets `expected`.
void find_expected(weight_call& call);

/// Its source has up to about `most` elements. Every backend must give the same bytes.
weight_call random_weight_call(std::uint64_t seed, index_t most);

/// Gives `use` one view, or a tuple of two or three.
template <class View, class Use>
auto with_sources(const std::vector<View>& all, Use use) {
    if (all.size() == 1) return use(all[0]);
    return all.size() == 2 ? use(std::tie(all[0], all[1])) : use(std::tie(all[0], all[1], all[2]));
}

}  // namespace opslib::test
