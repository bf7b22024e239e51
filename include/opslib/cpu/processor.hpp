// What the processor says of itself, and what follows: its tuning, and where a call's bytes will
// be.
#pragma once

#include <algorithm>

#if defined(__SSE2__)
#include <cpuid.h>
#endif

#include <opslib/cpu/kernel.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

enum class maker { other, amd, intel };

// `signature` is the family and the model, as CPUID's first leaf encodes them.
OPSLIB_PLANNING constexpr const tuning& tuning_for(maker made_by, unsigned signature) {
    const unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
    const unsigned model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
    if (made_by == maker::amd && family >= 0x17) return family < 0x1a ? zen_tuning : zen5_tuning;
    // From Skylake-SP to Granite Rapids and Sierra Forest.
    constexpr unsigned xeon_models[] = {0x55, 0x6a, 0x6c, 0x8f, 0xcf, 0xad, 0xae, 0xaf};
    for (const unsigned xeon : xeon_models)
        if (made_by == maker::intel && family == 6 && model == xeon) return xeon_tuning;
    return generic_tuning;
}

struct processor {
    const tuning* tuned = &generic_tuning;
    index_t cache_bytes[4] = {};  // by level; 0 if it does not say
};

OPSLIB_PLANNING inline processor ask_processor() {
    processor found;
#if defined(__SSE2__)
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid(0, &a, &b, &c, &d);
    const maker made_by = b == signature_AMD_ebx     ? maker::amd
                          : b == signature_INTEL_ebx ? maker::intel
                                                     : maker::other;
    __get_cpuid(1, &a, &b, &c, &d);
    found.tuned = &tuning_for(made_by, a);
    const unsigned caches = made_by == maker::amd ? 0x8000001DU : 4U;
    for (unsigned i = 0; i < 8 && __get_cpuid_count(caches, i, &a, &b, &c, &d) && (a & 31) != 0;
         ++i)
        if (const unsigned level = a >> 5 & 7; level < 4)
            found.cache_bytes[level] = index_t{(b >> 22) + 1} * ((b >> 12 & 1023) + 1) *
                                       ((b & 4095) + 1) * (index_t{c} + 1);
#endif
    return found;
}

OPSLIB_PLANNING inline const processor& this_processor() {
    static const processor asked = ask_processor();
    return asked;
}

inline const tuning& current_tuning() {
    return forced_tuning ? *forced_tuning : *this_processor().tuned;
}

inline residence residence_of(index_t bytes_written) {
    constexpr index_t kib = 1024;
    if (bytes_written <= 64 * kib) return residence::core;
    // Source and destination share each cache, and the last one is shared with other cores too.
    const auto& caches = this_processor().cache_bytes;
    if (bytes_written <= caches[2] / 4) return residence::core;
    const index_t share = caches[3] / 100 * current_tuning().cached_percent;
    return bytes_written <= std::clamp(share, 2048 * kib, 8192 * kib) ? residence::shared
                                                                      : residence::memory;
}

inline memory_policy policy_for(residence level) {
    const tuning& tuned = current_tuning();
    if (level == residence::core) return tuned.in_core;
    return level == residence::shared ? tuned.in_cache : tuned.in_memory;
}

}  // namespace opslib::detail::inline OPSLIB_ISA
