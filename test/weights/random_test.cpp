// The tuned kernels against the reference, between pages that fault.
#include <opslib/dispatch.hpp>

#include "api/checks.hpp"
#include "support/guarded_buffer.hpp"
#include "threads/spawning_executor.hpp"
#include "weights/random_call.hpp"

namespace opslib::test {
namespace {

#if defined(OPSLIB_FULL_TESTS)
constexpr std::uint64_t rounds = 40;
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

std::string_view check_on_every_backend(const weight_call& call, std::uint64_t turn) {
    // It takes every tensor for one in memory, and so streams.
    detail::tuning streaming = detail::zen_tuning;
    streaming.in_core = streaming.in_cache = streaming.in_memory;
    detail::forced_tuning = &streaming;
    turn % 2 == 0 ? check_call(cpu, call, turn + 1) : check_call(dispatch, call, turn + 1);
    detail::forced_tuning = nullptr;
    check_call(dispatch, call, turn + 2);
    return check_call(cpu, call, turn);
}

TEST(RandomWeights, AgreeWithTheReference) {
    std::uint64_t tuned = 0;
    for (std::uint64_t seed = 0; seed < 400 * rounds && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const weight_call call = random_weight_call(seed, seed % 16 == 0 ? 100'000 : 4000);
        tuned += check_on_every_backend(call, seed) != "reference";
    }
    EXPECT_GT(tuned, 300 * rounds);
}

TEST(RandomWeights, AgreeInEveryBandOfATransposition) {
    spawning_executor threads{3};
    for (const index_t rows : {32, 520, 557}) {
        weight_call call{
            unpack_op<int4>{} | dequantize_op<half>::blocked(2, 64) | permute_op({0, 2, 1}),
            {{dtype::u8, {3, rows, 64}, {rows * 64, 64, 1}},
             {dtype::f8_e8m0, {3, rows, 2}, {rows * 2, 2, 1}},
             {dtype::i8, {3, rows, 2}, {0, 1, rows}}},
            {dtype::f16, {3, 128, rows}, {128 * rows, rows, 1}}};
        call.dst.bytes.resize(detail::as_size(3 * 128 * rows * 2));
        for (weight_tensor& each : call.sources)
            for (index_t i = 0; i < each.extents.count(); ++i)
                each.bytes.push_back(
                    static_cast<std::byte>(each.type == dtype::u8 ? i % 251 : 120 + i % 11));
        find_expected(call);
        check_on_every_backend(call, 0);
        check_call(dispatch.on(threads), call, 1);
    }
}

TEST(RandomWeights, AgreeOnThreads) {
    spawning_executor threads{3};
    for (std::uint64_t seed = 0; threads.tasks_run < 6 * rounds && !HasFailure(); ++seed) {
        ASSERT_LT(seed, 200 * rounds);
        SCOPED_TRACE(seed);
        check_call(dispatch.on(threads), random_weight_call(seed, 600'000), seed);
    }
}

}  // namespace
}  // namespace opslib::test
