// Nibbles and blocked scales on a device, against the host's reference.
#include "opencl/checks.hpp"
#include "weights/random_call.hpp"

namespace opslib::test {
namespace {

// Gives the name of the kernel.
std::string_view check_weights(const opencl& backend, const weight_call& call,
                               std::string_view kernel = {}) {
    const auto on_device = [](const weight_tensor& tensor) {
        return any_device_view(device_ptr<void>(upload(tensor.bytes), tensor.origin), tensor.type,
                               tensor.extents, tensor.steps);
    };
    std::vector<any_const_device_view> sources;
    for (const weight_tensor& each : call.sources) sources.emplace_back(on_device(each));
    const any_device_view dst = on_device(call.dst);
    return with_sources(sources, [&](const auto& all) -> std::string_view {
        const auto made = make_plan(backend, call.chain, all, dst, {kernel});
        if (!made && !ocl::limits_of(backend.queue().get_device()).has_doubles) {
            expect_refusal(made.error(), errc::unsupported, "double precision");
            return {};
        }
        const auto& planned = made.value();
        std::apply(
            [&](const auto&... each) {
                planned.enqueue(each.data()..., dst.data(), {}).value().wait();
            },
            detail::as_tuple(all));
        EXPECT_TRUE(download<std::byte>(dst.data().buffer) == call.expected) << call << '\n'
                                                                             << planned;
        return planned.kernel_name();
    });
}

TEST(Chains, UnpackPackAndTakeScales) {
#if defined(OPSLIB_FULL_TESTS)
    const std::uint64_t seeds = is_simulated() ? 24 : 120;
#else
    const std::uint64_t seeds = is_simulated() ? 3 : 9;
#endif
    ocl::device_limits as_gpu = within_device({});
    as_gpu.has_room_for_scales = ocl::limits_of(queue().get_device()).has_room_for_scales;
    const opencl own(queue()), gpu = ocl::with_limits(own, as_gpu);
    std::uint64_t tuned = 0;
    for (std::uint64_t seed = 0; seed < seeds && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const weight_call call = random_weight_call(seed, is_simulated() ? 600 : 20'000);
        tuned += check_weights(seed % 3 == 0 ? own : gpu, call, seed % 3 == 2 ? "reference" : "") !=
                 "reference";
    }
    EXPECT_GE(tuned, seeds / 3);
}

TEST(Operators, BlockedScalesAreCheckedAndMayOverlapTheDestination) {
    const opencl backend(queue());
    const auto load = unpack_op<int4>{} | dequantize_op<float>::blocked(0, 2);
    const device_view<std::uint8_t> packed(upload(std::vector<std::uint8_t>{0xf1, 0x87}), {2});
    const device_view<float> dst(upload(std::vector<float>{9, 2, 0.5, 9}), {4});
    const device_view<float> scales(device_ptr<float>(dst.data().buffer, 1), {2});
    expect_refusal(run(backend, load, std::tuple(packed, scales.at_offset(2)), dst),
                   errc::buffer_too_small, "scale tensor");
    EXPECT_TRUE(can_run(backend, load, std::tie(packed, scales), dst));
    enqueue(backend, load, std::tie(packed, scales), dst).value().wait();
    EXPECT_EQ(download<float>(dst.data().buffer), (std::vector<float>{2, -2, 3.5, -4}));
}

}  // namespace
}  // namespace opslib::test
