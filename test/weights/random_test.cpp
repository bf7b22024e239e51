// The tuned kernels against the reference, between pages that fault.
#include <opslib/dispatch.hpp>

#include "api/checks.hpp"
#include "support/guarded_buffer.hpp"
#include "threads/spawning_executor.hpp"
#include "weights/random_call.hpp"

namespace opslib::test {
namespace {

#if defined(OPSLIB_FULL_TESTS)
constexpr std::uint64_t rounds = 20;
#else
constexpr std::uint64_t rounds = 1;
#endif

// Gives the name of the kernel. The tensors end at a guard, or start at one or just after.
template <class Backend>
std::string_view check_call(const Backend& backend, const weight_call& call, std::uint64_t turn) {
    constexpr std::size_t room = 128 << 20;
    static const guarded_buffer buffers[] = {guarded_buffer(room), guarded_buffer(room),
                                             guarded_buffer(room), guarded_buffer(room)};
    const auto place = [&](const weight_tensor& tensor, std::size_t which) {
        const std::size_t size = tensor.bytes.size(), lead = turn % 3 == 2 ? 1 + turn % 16 : 0;
        const std::span<std::byte> bytes = turn % 3 == 0
                                               ? buffers[which].back(size)
                                               : buffers[which].front(lead + size).subspan(lead);
        std::memcpy(bytes.data(), tensor.bytes.data(), size);
        return bytes.data();
    };
    std::vector<any_const_view> sources;
    for (const weight_tensor& each : call.sources)
        sources.emplace_back(each.view_at(place(each, 1 + sources.size())));
    std::byte* const written = place(call.dst, 0);
    const any_view dst = call.dst.view_at(written);
    const any_plan planned = with_sources(sources, [&](const auto& all) {
                                 return make_plan(backend, call.chain, all, dst);
                             }).value();
    const void *const src = sources[0].data(), *const last = sources.back().data();
    EXPECT_TRUE(succeeds(sources.size() == 1 ? planned.run(src, dst.data())
                         : sources.size() == 2
                             ? planned.run(src, last, dst.data())
                             : planned.run(src, sources[1].data(), last, dst.data())));
    EXPECT_EQ(std::memcmp(written, call.expected.data(), call.expected.size()), 0) << call << '\n'
                                                                                   << planned;
    return planned.kernel_name();
}

TEST(RandomWeights, AgreeWithTheReference) {
    // It takes every tensor for one in memory, and so streams.
    detail::tuning streaming = detail::zen_tuning;
    streaming.in_core = streaming.in_cache = streaming.in_memory;
    std::uint64_t tuned = 0;
    for (std::uint64_t seed = 0; seed < 800 * rounds && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const weight_call call = random_weight_call(seed, seed % 16 == 0 ? 100'000 : 4000);
        tuned += check_call(cpu, call, seed) != "reference";
        check_call(dispatch, call, seed + 1);
        detail::forced_tuning = &streaming;
        check_call(dispatch, call, seed + 2);
        detail::forced_tuning = nullptr;
    }
    EXPECT_GT(tuned, 600 * rounds);
}

TEST(RandomWeights, AgreeOnThreads) {
    spawning_executor threads{3};
    for (std::uint64_t seed = 0; threads.tasks_run < 12 * rounds && !HasFailure(); ++seed) {
        ASSERT_LT(seed, 200 * rounds);
        SCOPED_TRACE(seed);
        check_call(dispatch.on(threads), random_weight_call(seed, 600'000), seed);
    }
}

}  // namespace
}  // namespace opslib::test
