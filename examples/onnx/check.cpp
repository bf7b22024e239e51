#include "check.hpp"

#include <chrono>

namespace example {
namespace {

std::string seeded_data(const tensor& like) {
    if (is_floating(like.type)) {
        // Numbers within ±8. Random bits would give NaNs, whose bits a conversion need not keep.
        const tensor integers{dtype::i16, like.extents};
        std::string reals(like.bytes(), '\0');
        plan_for(any_op::dequantize(like.type, opslib::quantization(1 / 4099.0)), integers, like)
            .run(seeded_data(integers).data(), reals.data())
            .check();
        return reals;
    }
    std::string bytes(like.bytes(), '\0');
    std::uint64_t state = 1;
    for (char& byte : bytes) {
        state = state * 6364136223846793005U + 1442695040888963407U;  // Knuth's MMIX generator
        byte = static_cast<char>(state >> (like.type == dtype::boolean ? 63 : 56));
    }
    return bytes;
}

template <class Call>
double best_seconds(const Call& call) {
    std::chrono::duration<double> best = std::chrono::hours(1);
    for (int trial = 0; trial < 5; ++trial) {
        const auto start = std::chrono::steady_clock::now();
        call();
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    return best.count();
}

}  // namespace

outcome check_run(const node_run& nodes) {
    const tensor& input = *nodes.input;
    const std::string source = input.data ? *input.data : seeded_data(input);

    // Folding is all here: one chain, and one plan for it.
    any_op chain;
    for (const step& next : nodes.steps) chain |= next.op;
    tensor output = nodes.steps.back().output;
    const opslib::any_plan folded = plan_for(chain, input, output);
    std::string& result = output.data.emplace(output.bytes(), '\x55');
    const double folded_seconds =
        best_seconds([&] { folded.run(source.data(), result.data()).check(); });

    // Here every node copies, even a Reshape, which a runtime might do in place.
    std::size_t largest = 0;
    for (const step& next : nodes.steps) largest = std::max(largest, next.output.bytes());
    std::string temporaries[] = {std::string(largest, '\x2a'), std::string(largest, '\x2a')};
    const char* latest = nullptr;
    const double stepwise_seconds = best_seconds([&] {
        latest = source.data();
        for (std::size_t i = 0; i < nodes.steps.size(); ++i) {
            nodes.steps[i].alone.run(latest, temporaries[i % 2].data()).check();
            latest = temporaries[i % 2].data();
        }
    });

    const bool same = result == std::string_view(latest, result.size());
    return {std::move(output), std::string(folded.kernel_name()), same, folded_seconds,
            stepwise_seconds};
}

}  // namespace example
