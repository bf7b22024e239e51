// Reads an ONNX model, folds each run of data-movement nodes into one `any_plan`, and checks it
// against running the nodes one at a time. Start with nodes.cpp and check.cpp, which use opslib.
#include <charconv>
#include <cstdio>

#include "check.hpp"

using namespace example;

namespace {

constexpr const char* usage =
    "usage: example_onnx MODEL.onnx [NAME=EXTENT ...]\n"
    "Each NAME is a symbolic dimension of the inputs, as in batch=8. Those not given are 1.";

// Takes "batch=8 length=128", "batch = 8, length = 128" and the like.
std::map<std::string, index_t> parse_dimensions(const std::string& text) {
    constexpr const char* gaps = " \t\n,;";
    std::map<std::string, index_t> given;
    for (std::size_t at = 0; (at = text.find_first_not_of(gaps, at)) != text.npos;) {
        const std::size_t equals = text.find('=', at);
        if (equals == text.npos || equals == at)
            fail("'" + text.substr(at) + "' is not NAME=EXTENT, as in batch=8");
        const std::string name = text.substr(at, text.find_last_not_of(gaps, equals - 1) + 1 - at);
        const std::size_t start = std::min(text.find_first_not_of(" \t", equals + 1), text.size());
        at = std::min(text.find_first_of(gaps, start), text.size());
        index_t extent = 0;
        const auto [end, fault] = std::from_chars(&text[start], &text[at], extent);
        if (fault != std::errc() || end != &text[at] || extent < 0)
            fail("the extent of '" + name + "' must be a whole number from 0 to 2^63 - 1, not '" +
                 text.substr(start, at - start) + "'");
        if (!given.emplace(name, extent).second) fail("'" + name + "' is given twice");
    }
    return given;
}

void print_first_elements(const tensor& whole) {
    if (whole.type == dtype::c64 || whole.type == dtype::c128) return;
    const index_t count = whole.view().shape().count(), shown = std::min<index_t>(count, 8);
    tensor first{whole.type, numbers{shown}};
    first.data = whole.data->substr(0, first.bytes());
    std::printf(" =");
    for (const double element : elements_as<double>(first)) std::printf(" %.4g", element);
    if (shown < count) std::printf(" ...");
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 2) fail(std::string("give a model\n") + usage);
    const std::string path = argv[1];
    if (path == "-h" || path == "--help") return std::puts(usage) < 0;
    std::string rest;
    for (int i = 2; i < argc; ++i) rest.append(i > 2 ? " " : "").append(argv[i]);
    const std::map<std::string, index_t> given = parse_dimensions(rest);

    model graph = read_model(path, given);
    for (const auto& [name, extent] : graph.dimensions)
        std::printf("%s = %s%s\n", name.c_str(), std::to_string(extent).c_str(),
                    given.contains(name) ? "" : " by default");
    const findings found = find_runs(graph);

    std::size_t folded = 0;
    int wrong = 0;
    double folded_seconds = 0, stepwise_seconds = 0;
    for (const node_run& nodes : found.runs) {
        std::string name;
        for (const step& next : nodes.steps)
            name +=
                &next == &nodes.steps.back() ? name_of(*next.node) : next.node->op_type() + " | ";
        try {
            const outcome ran = check_run(nodes);
            std::printf("%s: %s -> %s", name.c_str(), nodes.input->text().c_str(),
                        ran.output.text().c_str());
            if (nodes.input->data) print_first_elements(ran.output);
            std::printf(", %s, %.1f us folded, %.1f us one at a time%s\n", ran.kernel.c_str(),
                        ran.folded_seconds * 1e6, ran.stepwise_seconds * 1e6,
                        ran.same_bytes ? "" : ", WRONG: the bytes differ");
            folded += nodes.steps.size();
            wrong += !ran.same_bytes;
            folded_seconds += ran.folded_seconds;
            stepwise_seconds += ran.stepwise_seconds;
        } catch (const opslib::error& refusal) {
            std::printf("%s: WRONG: %s\n", name.c_str(), refusal.what());
            ++wrong;
        }
    }
    for (const std::string& line : found.left_out) std::printf("left out %s\n", line.c_str());

    std::printf("\nnodes: %d, folded: %zu, runs: %zu, left out: %zu, run on shapes at load: %d\n",
                graph.file.graph().node_size(), folded, found.runs.size(), found.left_out.size(),
                found.on_shapes);
    if (wrong + found.disputed > 0) {
        std::printf("WRONG: runs that failed: %d, nodes whose type or shape is not ONNX's: %d\n",
                    wrong, found.disputed);
        return 1;
    }
    if (!found.runs.empty())
        std::printf(
            "Every run gives the same bytes both ways: %.1f us folded, %.1f us one at a time.\n",
            folded_seconds * 1e6, stepwise_seconds * 1e6);
    return 0;
} catch (const std::exception& fault) {
    std::fprintf(stderr, "onnx: %s\n", fault.what());
    return 1;
}
