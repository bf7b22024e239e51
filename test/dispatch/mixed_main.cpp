// Usage: mixed Nehalem|Haswell. Runs the parts that this processor can.
#include "mixed_part.hpp"

int main(int argc, char** argv) {
    const opslib::shape extents{2, 11, 20, 30};
    const opslib::slice_op crop({opslib::ellipsis, opslib::range{1, -1}});
    const bool has_avx2 = argc == 2 && std::string_view(argv[1]) == "Haswell";
    const opslib::any_op chain = nehalem_part.chain_of(crop);
    const bool right = nehalem_part.is_right(extents, crop, chain) &&
                       (!has_avx2 || haswell_part.is_right(extents, crop, chain));
    return right ? 0 : 1;
}
