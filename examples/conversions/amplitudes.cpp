// Coupled-cluster codes often need 2 T(i, j, a, b) - T(i, j, b, a), in f64.
#include <cmath>
#include <vector>

#include <opslib/opslib.hpp>

#include "examples.hpp"
#include "expect.hpp"

void combine_with_permutation() {
    using namespace opslib;
    constexpr int occupied = 5;
    constexpr int virtuals = 19;
    const shape extents{occupied, occupied, virtuals, virtuals};

    std::vector<double> amplitudes(static_cast<std::size_t>(extents.count()));
    for (std::size_t i = 0; i < amplitudes.size(); ++i) amplitudes[i] = std::sin(i);
    const view t(amplitudes, extents);

    // The destination starts as T, and one pass makes it -1 * permute(T) + 2 * T.
    const auto combine = permute_op({0, 1, 3, 2}) | accumulate_op(-1, 2);
    std::vector<double> combined = amplitudes;
    const view u(combined, extents);
    run(cpu, combine, t, u).check();

    bool right = true;
    for (int i = 0; i < occupied; ++i)
        for (int j = 0; j < occupied; ++j)
            for (int a = 0; a < virtuals; ++a)
                for (int b = 0; b < virtuals; ++b)
                    right &= u(i, j, a, b) == 2 * t(i, j, a, b) - t(i, j, b, a);
    expect(right, "each element is 2 T(i, j, a, b) - T(i, j, b, a)");

    // Overlap is safe: the result is as if the source had been copied first.
    run(cpu, combine, t, t).check();
    expect(amplitudes == combined, "the same call works in place");
}
