// The lists of OpenCL kernels, and the programs that hold them: one for all that move, one per
// signature for those that convert, and one for those that gather.
#pragma once

#include <opslib/opencl/kernels/convert_rows.hpp>
#include <opslib/opencl/kernels/convert_tiled.hpp>
#include <opslib/opencl/kernels/cpu_convert.hpp>
#include <opslib/opencl/kernels/cpu_rows.hpp>
#include <opslib/opencl/kernels/cpu_tiled.hpp>
#include <opslib/opencl/kernels/gather.hpp>
#include <opslib/opencl/kernels/packed.hpp>
#include <opslib/opencl/kernels/prelude.hpp>
#include <opslib/opencl/kernels/rows.hpp>
#include <opslib/opencl/kernels/tiled.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

// Best first: a piece gets the first kernel that fits it well. On any device, one always does.
inline constexpr std::array kernel_list{tiled::entry, packed::entry, rows::entry, cpu_tiled::entry,
                                        cpu_rows::entry};

inline constexpr std::array converting_list{convert_tiled::entry, convert_rows::entry,
                                            cpu_convert::entry};
inline constexpr std::array gather_list{gather_rows::entry, cpu_gather::entry};

constexpr list_view<const kernel> kernels_of(const piece& work) {
    if (work.converts()) return converting_list;
    if (work.gathers) return gather_list;
    return kernel_list;
}

inline std::string shared_source(std::string_view apart) {
    return spliced({"#define MAX_LOOPS ", std::to_string(max_device_loops), "\n#define APART ",
                    apart, program_prelude, matrix_source, patch_source});
}

inline std::string suffix_of(const variant& form) {
    return spliced({"_", std::to_string(form.word), "x", std::to_string(form.pack_words)});
}

// Redefines the macros that kernels/prelude.hpp names.
inline std::string source_of(const variant& form) {
    std::string text;
    const auto define = [&](std::string_view name, std::string_view value) {
        text.append("#undef ").append(name.substr(0, name.find('(')));
        text.append("\n#define ").append(name).append(" ").append(value).append("\n");
    };
    define("WORD", form.word_type);
    define("WORD_BYTES", std::to_string(form.word));
    define("PACK_WORDS", std::to_string(form.pack_words));
    define("PACK", form.pack_words == 1 ? form.word_type : "uint");
    define("NAME(stem)", spliced({"stem##", suffix_of(form)}));
    return text.append("typedef union { PACK all; WORD word[PACK_WORDS]; } NAME(pack);\n");
}

struct program_text {
    std::string source;
    std::vector<std::string> names = {};  // empty for a kernel that a variant does not have

    void add_variant(const variant& form, list_view<const kernel> list) {
        source += source_of(form);
        for (const kernel& entry : list) {
            std::string& name = names.emplace_back();
            if (form.pack_words != 1 && !entry.has_packs) continue;
            name = spliced({entry.name, suffix_of(form)});
            source.append(entry.source);
        }
    }
};

inline program_text moving_program() {
    program_text text{shared_source("restrict")};
    for (const variant& form : variants) text.add_variant(form, kernel_list);
    return text;
}

// With an empty signature it has only the reference kernel.
inline program_text converting_program(const signature& forms) {
    program_text text{shared_source("").append(reference::records_source), {"reference"}};
    text.source += forms.empty() ? "#define CONVERSIONS 0" : source_of_conversions(forms);
    text.source.append(reference::steps_source);
    if (forms.empty()) return text;
    for (const kernel& entry : converting_list) {
        text.source.append(entry.source);
        text.names.emplace_back(entry.name);
    }
    return text;
}

inline program_text gather_program() {
    program_text text{
        spliced({shared_source("restrict"), reference::records_source, gather_prelude}),
        {"reference"}};
    for (const variant& form : variants)
        if (form.pack_words == 1) text.add_variant(form, gather_list);
    return text;
}

// The positions of a launch's kernel among the names of those three.
inline std::size_t moving_position(const launch& task) {
    return variant_index(task.work.element, task.pack_words) * kernel_list.size() +
           as_size(task.chosen - kernel_list.data());
}
inline std::size_t converting_function(const launch& task) {
    return 1 + as_size(task.chosen - converting_list.data());
}
inline std::size_t gather_function(const launch& task) {
    return 1 + variant_index(task.work.element, 1) * gather_list.size() +
           as_size(task.chosen - gather_list.data());
}

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
