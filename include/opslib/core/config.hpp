// Macros that keep files compiled for different instruction sets from sharing machine code.
//
// The linker keeps one copy of each inline function, and it could be the AVX-512 one. So functions
// live in the inline namespace OPSLIB_ISA, and the types that such files pass to each other stay
// outside it, with every member forced inline.
#pragma once

#if __cplusplus < 202002L
#error "opslib needs C++20: compile with -std=c++20 or later."
#endif

#include <opslib/version.hpp>

// Conversions use these two, which a processor with AVX may lack.
#if defined(__F16C__) && defined(__FMA__)
#define OPSLIB_WITH_FLOATS(isa) isa##_f16c_fma
#elif defined(__F16C__)
#define OPSLIB_WITH_FLOATS(isa) isa##_f16c
#elif defined(__FMA__)
#define OPSLIB_WITH_FLOATS(isa) isa##_fma
#else
#define OPSLIB_WITH_FLOATS(isa) isa
#endif

#if defined(OPSLIB_ISA)
// The build names it, for files whose flags differ in ways that this list does not tell apart.
#elif defined(__AVX512FP16__)
#define OPSLIB_ISA isa_avx512fp16
#elif defined(__AVX512VBMI2__)
#define OPSLIB_ISA isa_avx512vbmi2
#elif defined(__AVX512VBMI__)
#define OPSLIB_ISA isa_avx512vbmi
#elif defined(__AVX512BW__) && defined(__AVX512VL__) && defined(__AVX512DQ__)
#define OPSLIB_ISA isa_x86_64_v4
#elif defined(__AVX512BW__)
#define OPSLIB_ISA isa_avx512bw
#elif defined(__AVX512F__)
#define OPSLIB_ISA isa_avx512f
#elif defined(__AVX2__) && defined(__BMI2__)
#define OPSLIB_ISA OPSLIB_WITH_FLOATS(isa_avx2_bmi2)
#elif defined(__AVX2__)
#define OPSLIB_ISA OPSLIB_WITH_FLOATS(isa_avx2)
#elif defined(__AVX__)
#define OPSLIB_ISA OPSLIB_WITH_FLOATS(isa_avx)
#elif defined(__SSE4_2__)
#define OPSLIB_ISA isa_sse4_2
#elif defined(__SSE4_1__)
#define OPSLIB_ISA isa_sse4_1
#elif defined(__SSSE3__)
#define OPSLIB_ISA isa_ssse3
#elif defined(__SSE3__)
#define OPSLIB_ISA isa_sse3
#elif defined(__ARM_FEATURE_SVE)
#define OPSLIB_ISA isa_sve
#else
#define OPSLIB_ISA isa_baseline
#endif

// GCC for Windows takes the stack to be aligned for AVX, which it is not (GCC bug 54412). This has
// the assembler use the unaligned moves throughout the file, which are as fast.
#if defined(__SEH__) && defined(__AVX__) && !defined(__clang__)
asm(R"(.ifndef .Lopslib_unaligned; .Lopslib_unaligned = 1
.irp kind, ps, pd; .macro vmova\kind all:vararg; vmovu\kind \all; .endm; .endr
.irp bits, , 32, 64; .macro vmovdqa\bits all:vararg; vmovdqu\bits \all; .endm; .endr
.endif)");
#endif

// Tests that mix no instruction sets define it as `inline`, which is quicker to compile.
#if !defined(OPSLIB_INLINE)
#define OPSLIB_INLINE [[gnu::always_inline]] inline
#endif
#define OPSLIB_NOINLINE [[gnu::noinline]]
// Runs once for many elements, so it is optimised lightly, which is much quicker to do. GCC's
// `cold` would spread to the callers.
#if defined(OPSLIB_DISPATCH_ARCH)
// These files must inline all of the standard library, which light optimisation does not.
#define OPSLIB_PLANNING OPSLIB_NOINLINE
#elif defined(__OPTIMIZE__) && !defined(__clang__)
#define OPSLIB_PLANNING [[gnu::optimize("O1"), gnu::noinline]]
#else
#define OPSLIB_PLANNING [[gnu::cold, gnu::noinline]]
#endif

// Builds text. Left to itself, the compiler would not inline all of std::string in those files.
#if defined(OPSLIB_DISPATCH_ARCH)
#define OPSLIB_TEXT [[gnu::flatten]]
#else
#define OPSLIB_TEXT
#endif

// Loops over registers must unroll at -O2 as well.
#define OPSLIB_UNROLL _Pragma("GCC unroll 16")
// Loops over axes and leftovers are short, and unrolling them only slows the compiler.
#define OPSLIB_NO_UNROLL _Pragma("GCC unroll 1")

// The implicit copy operations of a shared type, forced inline like its other members.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define OPSLIB_COPYABLE(type)                            \
    OPSLIB_INLINE constexpr type(const type&) = default; \
    OPSLIB_INLINE constexpr type& operator=(const type&) = default
// The same for one that owns memory.
#define OPSLIB_OWNING(type)                                   \
    OPSLIB_INLINE type(const type&) = default;                \
    OPSLIB_INLINE type(type&&) noexcept = default;            \
    OPSLIB_INLINE type& operator=(const type&) = default;     \
    OPSLIB_INLINE type& operator=(type&&) noexcept = default; \
    OPSLIB_INLINE ~type() = default
// NOLINTEND(bugprone-macro-parentheses)

namespace opslib {
inline namespace OPSLIB_ISA {}
namespace detail {
inline namespace OPSLIB_ISA {}
}  // namespace detail
}  // namespace opslib
