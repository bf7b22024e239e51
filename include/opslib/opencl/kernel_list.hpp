// The one list of OpenCL kernels, and the one program that holds them all.
#pragma once

#include <string>

#include <opslib/opencl/kernels/cpu_rows.hpp>
#include <opslib/opencl/kernels/cpu_tiled.hpp>
#include <opslib/opencl/kernels/packed.hpp>
#include <opslib/opencl/kernels/prelude.hpp>
#include <opslib/opencl/kernels/reference.hpp>
#include <opslib/opencl/kernels/rows.hpp>
#include <opslib/opencl/kernels/tiled.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Best first: a piece gets the first kernel that fits it well. On any device, one always does.
inline constexpr std::array kernel_list{tiled::entry, packed::entry, rows::entry, cpu_tiled::entry,
                                        cpu_rows::entry};

inline std::string suffix_of(const variant& form) {
    return "_" + std::to_string(form.word) + "x" + std::to_string(form.lanes);
}

inline std::string program_source() {
    std::string text;
    const auto define = [&](std::string_view name, std::string_view value) {
        text.append("#undef ").append(name.substr(0, name.find('(')));
        text.append("\n#define ").append(name).append(" ").append(value).append("\n");
    };
    define("MAX_LOOPS", std::to_string(max_device_loops));
    text.append(program_prelude).append(matrix_source).append(reference::types);
    for (const variant& form : variants) {
        define("WORD", form.word_type);
        define("WORD_BYTES", std::to_string(form.word));
        define("LANES", std::to_string(form.lanes));
        define("PACK", form.lanes == 1 ? form.word_type : "uint");
        define("NAME(stem)", "stem##" + suffix_of(form));
        text.append(variant_prelude);
        for (const kernel& entry : kernel_list)
            if (form.lanes == 1 || entry.has_lanes) text.append(entry.source);
        if (form.lanes == 1) text.append(reference::source);
    }
    return text;
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
