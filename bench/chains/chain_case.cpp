#include "chains/chain_case.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <random>

namespace bench {
namespace {

constexpr index_t margin_bytes = 64;  // after the destination, and compared with it

bool agree(const std::byte* found, const std::vector<std::byte>& expected, const storage& memory,
           double relative, double absolute) {
    if (std::memcmp(found, expected.data(), expected.size()) == 0) return true;
    for (index_t at = 0; at < memory.bytes; at += memory.number_size) {
        const double right = memory.load(expected.data() + at);
        if (!(std::abs(memory.load(found + at) - right) <= absolute + relative * std::abs(right)))
            return false;
    }
    return true;
}

std::vector<contender> contenders_of(arena& memory, const chain_case& call, const problem& copy) {
    storage dst = call.dst;
    dst.bytes += margin_bytes;
    memory.reserve(call.src.bytes, dst.bytes);
    const buffers tensors = memory.load(copy);
    fill_numbers(tensors.src, call.src, 1);

    const auto expected = std::make_shared<std::vector<std::byte>>(dst.bytes);
    fill_numbers(expected->data(), dst, 2);
    call.plan({tensors.src, expected->data()}, "reference").run(1);
    const auto check_within = [&](double relative, double absolute) {
        return [=](const std::function<void()>& run_once) {
            fill_numbers(tensors.dst, dst, 2);
            run_once();
            return agree(tensors.dst, *expected, dst, relative, absolute);
        };
    };

    const planned ours = call.plan(tensors, "");
    std::vector<contender> contenders{
        {"opslib", ours.run, check_within(call.tolerance, call.tolerance), ours.kernel}};
    for (const chain_peer& peer : call.peers)
        contenders.push_back(
            {peer.name, peer.prepare(tensors), check_within(0, peer.tolerance), "", true});
    contenders.push_back(memory.plain_copy("memcpy"));
    return contenders;
}

}  // namespace

void fill_numbers(std::byte* first, const storage& memory, std::uint32_t seed) {
    const index_t period = std::min(65521 * memory.number_size, memory.bytes);
    std::minstd_rand random(seed);
    std::uniform_real_distribution<double> value(1, 120);
    for (index_t done = 0; done < period; done += memory.number_size)
        memory.store(first + done, value(random));
    for (index_t done = period; done < memory.bytes; done += period)
        std::copy_n(first, std::min(period, memory.bytes - done), first + done);
}

suite chain_suite(arena& memory, const std::string& name, const std::string& legend,
                  const std::vector<chain_case>& cases) {
    // The problem of each case is its memcpy.
    std::vector<problem> copies;
    for (const chain_case& call : cases)
        copies.emplace_back(problem_text{call.name, "u8", std::to_string(call.copy_bytes)});

    std::vector<column> figures{ratio_column("opslib", "opslib", "memcpy")};
    for (const chain_case& call : cases)
        for (const chain_peer& peer : call.peers)
            if (std::ranges::count(figures, "over_" + peer.name, &column::name) == 0)
                figures.push_back(ratio_column("over_" + peer.name, "opslib", peer.name));
    std::vector<column> columns{speed_column("memcpy"), time_column("opslib_us", "opslib")};
    columns.insert(columns.end(), figures.begin(), figures.end());

    return {.name = name,
            .legend = legend,
            .problems = copies,
            .contenders =
                [&memory, cases](const problem& copy) {
                    return contenders_of(
                        memory, *std::ranges::find(cases, copy.text.name, &chain_case::name), copy);
                },
            .columns = columns,
            .summarise =
                [figures](const measurements& rows) {
                    print_summary("fraction of memcpy", figures.front(), rows);
                    for (std::size_t i = 1; i < figures.size(); ++i)
                        print_summary("lead " + figures[i].name, figures[i], rows);
                },
            .is_table = false};
}

}  // namespace bench
