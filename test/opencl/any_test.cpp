// Chains and element types that are known only at run time, on a device.
#include <boost/compute/container/vector.hpp>

#include "opencl/checks.hpp"

namespace opslib::test {
namespace {

static_assert(std::convertible_to<int_view, any_const_device_view> &&
              !std::convertible_to<device_view<const int>, any_device_view> &&
              !std::convertible_to<view<int>, any_device_view> &&
              !std::constructible_from<any_device_view, device_ptr<int>, dtype, shape>);
static_assert(!runnable<opencl, any_op, any_view, any_view> &&
              !runnable<cpu_t, any_op, any_device_view, any_device_view>);

TEST(AnyOnDevice, IsTheTypedChain) {
    const opencl backend(queue());
    const auto typed = reshape_op({2, 3}) | permute_op({1, 0}) | cast_op<float>{};
    const any_op chain = any_op::rearrange("(a b) -> b a", {{"a", 2}}) | any_op::cast(dtype::f32);
    const int_view src(device_ptr<int>(upload(iota(7)), 1), {6});
    const any_device_view dst(upload(std::vector<float>(8)), dtype::f32, {3, 2});

    const any_device_plan plan = *make_plan(backend, chain, src, dst);
    const device_view<float> typed_dst(nullptr, {3, 2});
    EXPECT_EQ(to_string(plan), to_string(*make_plan(backend, typed, src, typed_dst)));
    EXPECT_EQ(*kernels_for(backend, chain, src, dst), *kernels_for(backend, typed, src, typed_dst));
    plan.enqueue(src.data(), dst.at_offset(2).data())->wait();
    EXPECT_EQ(download<float>(dst.data().buffer), (std::vector<float>{0, 0, 1, 4, 2, 5, 3, 6}));
    run(backend, chain, src, dst).check();
    EXPECT_EQ(download<float>(dst.data().buffer), (std::vector<float>{1, 4, 2, 5, 3, 6, 3, 6}));
}

TEST(AnyOnDevice, TakesEightBitFloatsAndTheirModes) {
    const any_op chain = permute_op({1, 0}) | quantize_op<float8_e4m3fn>::along(0, {2, 0.5}) |
                         any_op::cast(dtype::f8_e8m0, {.rounding = e8m0_rounding::down}) |
                         cast_op<float>{};
    const any_device_view src(upload(std::vector<float>{3, 1000, 15.9F, 0.3F}), dtype::f32, {2, 2});
    const any_device_view dst(markers(4), dtype::f32, {2, 2});
    run(opencl(queue()), chain, src, dst).check();
    EXPECT_EQ(download<float>(dst.data().buffer), (std::vector<float>{1, 8, 256, 0.5}));
}

TEST(AnyOnDevice, WaitsForEvents) {
    expect_waits([](const opencl& backend, const any_const_device_view& src,
                    const any_device_view& dst, const compute::event& after) {
        return enqueue(backend, any_op(flip_op(0)), src, dst, after);
    });
}

TEST(AnyOnDevice, JoinsCutsFillsAndGathers) {
    const opencl backend(queue());
    const any_device_view whole(markers(6), dtype::i32, {6}), other(markers(6), dtype::i32, {6});
    const any_device_view front = *view_of(slice_op({range{0, 2}}), other);
    const any_device_view back = *view_of(any_op(slice_op({range{5, 1, -1}})), other);
    split(backend, any_device_view(upload(iota(6)), dtype::i32, {6}), {front, back}, 0).check();
    EXPECT_EQ(download<int>(other.data().buffer), ints({0, 1, 5, 4, 3, 2}));
    concat(backend, {back, front}, whole, 0).check();
    EXPECT_EQ(download<int>(whole.data().buffer), ints({2, 3, 4, 5, 0, 1}));
    run(backend, concat_op(0), std::tie(back, front), other).check();
    EXPECT_EQ(download<int>(other.data().buffer), ints({2, 3, 4, 5, 0, 1}));
    fill(backend, back, 6.7).check();
    const any_const_device_view indices(upload(std::vector<index_t>{-1, 2}), dtype::i64, {2});
    gather(backend, whole, indices, front, 0).check();
    EXPECT_EQ(download<int>(other.data().buffer), ints({1, 4, 7, 7, 7, 7}));
}

TEST(AnyOnDevice, RefusesAndWritesNothing) {
    const opencl backend(queue());
    const any_device_view src(upload(iota(4)), dtype::i32, {4});
    const any_device_view dst(markers(4), dtype::f32, {4});
    expect_refusal(copy(backend, src, dst), errc::invalid_argument, "elements are i32, but");
    expect_refusal(run(backend, flip_op(0) | any_op::cast(dtype{8}), src, dst), errc::unsupported,
                   "step 2, cast: dtype: 8 is not");
    expect_refusal(fill(backend, dst.at_offset(1), 0), errc::buffer_too_small, "holds 3");
    compute::vector<char> few(7, queue().get_context());
    expect_refusal(fill(backend, any_device_view(few, dtype::f16, {4}), 0), errc::buffer_too_small,
                   "holds 3");
    EXPECT_EQ(download<int>(dst.data().buffer), ints(4, -1));
}

}  // namespace
}  // namespace opslib::test
