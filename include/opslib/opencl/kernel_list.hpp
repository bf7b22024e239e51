// The lists of OpenCL kernels, and the source of their programs.
#pragma once

#include <opslib/opencl/kernels/claim_slices.hpp>
#include <opslib/opencl/kernels/cpu_convert.hpp>
#include <opslib/opencl/kernels/cpu_pick.hpp>
#include <opslib/opencl/kernels/cpu_rows.hpp>
#include <opslib/opencl/kernels/cpu_tiled.hpp>
#include <opslib/opencl/kernels/pack_rows.hpp>
#include <opslib/opencl/kernels/packed.hpp>
#include <opslib/opencl/kernels/pick_rows.hpp>
#include <opslib/opencl/kernels/prelude.hpp>
#include <opslib/opencl/kernels/rows.hpp>
#include <opslib/opencl/kernels/tiled.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Best first: a piece gets the first kernel that fits it well. On any device, one always does.
inline constexpr std::array kernel_list{tiled::entry, packed::entry, rows::entry, cpu_tiled::entry,
                                        cpu_rows::entry};

inline constexpr std::array converting_list{packed::converting_entry, rows::converting_entry,
                                            cpu_convert::entry};
inline constexpr std::array packing_list{pack_rows::entry};
inline constexpr std::array gathering_list{pick_rows::gathering_entry, cpu_pick::gathering_entry};
inline constexpr std::array scattering_list{pick_rows::scattering_entry,
                                            cpu_pick::scattering_entry};
inline constexpr std::array claiming_list{claim_slices::entry};

constexpr list_view<const kernel> kernels_of(const piece& work) {
    switch (work.indices.use) {
        case index_use::gather: return gathering_list;
        case index_use::scatter: return scattering_list;
        case index_use::claim: return claiming_list;
        case index_use::none: break;
    }
    if (work.packs) return packing_list;
    if (work.converts()) return converting_list;
    return kernel_list;
}

constexpr std::string_view word_type(index_t bytes) {
    constexpr std::string_view types[] = {"uchar", "ushort", "uint", "ulong", "uint4"};
    return types[std::countr_zero(as_size(bytes))];
}

// The program of one kernel. The signature is empty unless it converts.
inline std::string program_source(const kernel& entry, const variant& form, const signature& forms,
                                  const device_limits& limits) {
    std::string text;
    const auto define = [&](std::string_view name, index_t value) {
        text += definition(name, std::to_string(value));
    };
    define("MAX_LOOPS", max_device_loops);
    define("HAS_LOCAL_MEMORY", +limits.has_local_memory);
    define("RUSTICL", +limits.is_rusticl);
    define("CONVERSIONS", as_index(forms.size()));
    define("LOADED", form.loaded);
    define("STORED", form.stored);
    define("ITEM_ELEMENTS", form.item_elements);
    define("FOR_GPUS", form.item_elements != 0 ? 1 : 0);
    define("PAIRS_BY_ELEMENT", +form.pairs_by_element);
    define("PAIRS_BY_SLOT", +form.pairs_by_slot);
    define("PICKS", form.indices != index_use::none ? 1 : 0);
    define("SCATTERS", form.indices == index_use::scatter ? 1 : 0);
    text += definition("NAME", entry.name);
    if (form.word != 0) {
        define("WORD_BYTES", form.word);
        text += definition("WORD", word_type(form.word));
    }
    const index_t in_size = forms.empty() ? form.word : size_of(forms.front().from);
    const index_t out_size = forms.empty() ? form.word : size_of(forms.back().to);
    text += definition("LOAD", form.loaded == 1 ? "IN" : word_type(form.loaded * in_size));
    text += definition("STORE", form.stored == 1 ? "OUT" : word_type(form.stored * out_size));
    text += program_prelude;
    if (!forms.empty()) text += source_of_conversions(forms);
    for (const std::string_view part : entry.sources) text += part;
    return text;
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
