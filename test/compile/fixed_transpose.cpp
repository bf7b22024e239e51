// Its object code is what is checked.
#include <opslib/permute.hpp>

extern "C" void fixed_transpose(const float* src, float* dst) {
    using square = opslib::fixed<4, 4>;
    opslib::permute<1, 0>(opslib::cpu, opslib::view<const float, square>(src),
                          opslib::view<float, square>(dst))
        .check();
}
