// Loads a safetensors file in little more memory than the result takes. load.cpp uses opslib.
#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <fstream>

#include "load.hpp"

using namespace example;

namespace {

constexpr const char* usage =
    "usage: example_safetensors FILE f16|bf16|int4\n"
    "f16 and bf16 transpose and narrow each matrix. int4 quantises it in blocks of 32.\n";

// 32-bit FNV-1a.
std::uint32_t checksum(byte_span bytes) {
    std::uint32_t hash = 2166136261;
    for (const std::byte next : bytes)
        hash = (hash ^ std::to_integer<std::uint8_t>(next)) * 16777619;
    return hash;
}

void print(const stored_tensor& source, const loaded_tensor& loaded) {
    std::string extents;
    for (const auto extent : source.extents)
        extents.append(extents.empty() ? "" : ", ").append(std::to_string(extent));
    std::printf("%s: %s [%s] -> %s, %zu bytes, checksum %08" PRIx32 "\n", source.name.c_str(),
                source.type_name.c_str(), extents.c_str(), loaded.form.c_str(), loaded.size,
                checksum({loaded.bytes.get(), loaded.size}));
}

// The most that has been resident at once, the file's mapped pages included. `getrusage` would
// give the parent process's peak if that were higher.
double peak_mebibytes() {
    std::ifstream status("/proc/self/status");
    for (std::string line; std::getline(status, line);)
        if (line.starts_with("VmHWM:")) return std::stod(line.substr(6)) / 1024;
    return NAN;
}

double mebibytes(std::size_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

void load_and_report(const char* path, std::string_view mode) {
    const opslib::dtype narrow = mode == "bf16" ? opslib::dtype::bf16 : opslib::dtype::f16;
    const auto start = std::chrono::steady_clock::now();
    const mapped_file file(path);
    const std::vector<stored_tensor> sources = read_header(file.bytes());
    std::vector<loaded_tensor> model;
    for (const stored_tensor& source : sources)
        model.push_back(mode == "int4" ? load_quantized(file, source)
                                       : load_transposed(file, source, narrow));
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

    std::size_t total = 0;
    for (std::size_t i = 0; i < model.size(); ++i) {
        print(sources[i], model[i]);
        total += model[i].size;
    }
    std::printf("tensors: %zu, file: %.1f MiB, result: %.1f MiB, peak: %.1f MiB, time: %.1f ms\n",
                model.size(), mebibytes(file.bytes().size()), mebibytes(total), peak_mebibytes(),
                time.count());
}

}  // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string_view> words(argv + 1, argv + argc);
    if (words.size() == 1 && (words[0] == "-h" || words[0] == "--help"))
        return std::fputs(usage, stdout) < 0;
    if (words.size() != 2) {
        std::fprintf(stderr, "give a file and a mode\n%s", usage);
        return 2;
    }
    if (words[1] != "f16" && words[1] != "bf16" && words[1] != "int4") {
        std::fprintf(stderr, "'%s' is not a mode\n%s", argv[2], usage);
        return 2;
    }
    load_and_report(argv[1], words[1]);
} catch (const std::exception& fault) {
    std::fprintf(stderr, "%s: %s\n", argv[1], fault.what());
    return 1;
}
