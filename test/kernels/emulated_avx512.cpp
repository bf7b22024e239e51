// The kernels on vectors of 64 bytes that the compiler emulates, so that machines without AVX-512
// run everything that depends on the width. The intrinsics of the real architecture do not run.
#include <cstring>

#include "support/architecture.hpp"

namespace {

struct emulated_avx512 {
    static constexpr bool supported() { return true; }
};

}  // namespace

template <>
struct opslib::detail::registers<emulated_avx512> {
    static constexpr index_t width = 64;
    static constexpr bool has_lookup = true;
    using vector = byte_vector<width>;
    using narrow = registers<xsimd::ssse3>;

    OPSLIB_NOINLINE static vector load(const std::byte* from) {
        vector bytes;
        std::memcpy(&bytes, from, width);
        return bytes;
    }
    OPSLIB_NOINLINE static void store(std::byte* to, vector bytes) {
        std::memcpy(to, &bytes, width);
    }
    // As the instruction does, this faults at an address that is not aligned.
    OPSLIB_NOINLINE static void stream(std::byte* to, vector bytes) {
        if (address_of(to) % width != 0) __builtin_trap();
        store(to, bytes);
    }
    static vector join(const lane (&lanes)[4]) {
        return load(reinterpret_cast<const std::byte*>(lanes));
    }
    static vector broadcast(const std::byte* from) {
        const lane each = narrow::load(from);
        return join({each, each, each, each});
    }
    OPSLIB_NOINLINE static vector lookup(vector bytes, vector positions) {
        lane lanes[4];
        for (index_t i = 0; i < 4; ++i)
            lanes[i] = narrow::lookup(lane_of(bytes, i), lane_of(positions, i));
        return join(lanes);
    }
};

const opslib::test::architecture& opslib::test::architecture_under_test() {
    // The kernels for single bytes serve every element size, and are slow to compile this way.
    constexpr detail::kernel_list every = detail::cpu_kernels<emulated_avx512, 1>();
    static constexpr architecture emulated{
        {every, every, every, every, every}, true, &run_words<simd<emulated_avx512>>};
    return emulated;
}
