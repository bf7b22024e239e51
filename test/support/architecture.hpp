// The kernels of one architecture, as plain data that a file compiled for any other can run.
#pragma once

#include <array>

#include <opslib/run.hpp>

#include "support/element.hpp"
#include "support/move_case.hpp"

namespace opslib::test {

struct architecture {
    /// For granules of 1, 2, 4, 8 and 16 bytes.
    std::array<detail::kernel_list, 5> kernels;
    /// SSE2 has no instruction for it, so one listed kernel never applies there.
    bool shuffles_bytes;
    /// Runs a case of 4-byte elements through the architecture's own backend tag.
    status (*run_words)(const move_case& move, const std::byte* src, std::byte* dst);
};

/// What the linked kernel library was compiled for.
const architecture& architecture_under_test();

template <class Backend>
status run_words(const move_case& move, const std::byte* src, std::byte* dst) {
    return with_call(move, reinterpret_cast<const element<4>*>(src),
                     reinterpret_cast<element<4>*>(dst),
                     [](const auto&... call) { return opslib::run(Backend{}, call...); });
}

template <class Arch>
constexpr architecture architecture_of() {
    using detail::moving_kernels;
    return {{moving_kernels<Arch, 1>, moving_kernels<Arch, 2>, moving_kernels<Arch, 4>,
             moving_kernels<Arch, 8>, moving_kernels<Arch, 16>},
            !std::same_as<Arch, xsimd::sse2>,
            &run_words<simd<Arch>>};
}

}  // namespace opslib::test
