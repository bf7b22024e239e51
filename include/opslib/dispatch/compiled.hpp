// What kernels.ipp and passes.ipp define, once for each instruction set.
#pragma once

#include <opslib/dispatch/kernel_set.hpp>

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define OPSLIB_DECLARE_COMPILED(arch)          \
    namespace opslib::detail::compiled::arch { \
    extern const kernel_set kernels;           \
    extern const pass_list passes;             \
    }

#if defined(__x86_64__)
OPSLIB_DECLARE_COMPILED(sse2)
OPSLIB_DECLARE_COMPILED(sse4_2)
OPSLIB_DECLARE_COMPILED(avx2)
OPSLIB_DECLARE_COMPILED(avx512bw)  // without passes, whose vectors are never wider than AVX2's
#else
OPSLIB_DECLARE_COMPILED(default_arch)
#endif
