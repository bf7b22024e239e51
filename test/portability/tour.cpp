// Every family of operators on `cpu` or `dispatch`, against `reference`. It needs no library but
// the standard's, so that any compiler can build it. All values and coefficients keep the
// arithmetic exact.
#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#include <opslib/opslib.hpp>
#ifdef TOUR_DISPATCH
#include <opslib/dispatch.hpp>
#endif

namespace {

using namespace opslib;

#ifdef TOUR_DISPATCH
constexpr dispatch_t tuned;
#else
constexpr cpu_t tuned;
#endif

int failures = 0;

template <class T>
std::vector<T> numbers(index_t count, unsigned seed) {
    std::vector<T> made(static_cast<std::size_t>(count));
    for (T& element : made) {
        seed = seed * 1664525 + 1013904223;
        element = static_cast<T>(static_cast<float>(seed >> 24));
    }
    return made;
}

// `write(backend, destination)` must give the same bytes on both backends, and change some.
template <class Out, class Write>
void compare(const std::string& what, index_t count, Write write) {
    const std::vector<Out> before = numbers<Out>(count, 2);
    std::vector<Out> expected = before;
    std::vector<Out> written = before;
    write(reference, expected.data()).check();
    write(tuned, written.data()).check();
    const std::size_t bytes = before.size() * sizeof(Out);
    if (std::memcmp(written.data(), expected.data(), bytes) == 0 &&
        std::memcmp(written.data(), before.data(), bytes) != 0)
        return;
    std::printf("Wrong: %s\n", what.c_str());
    ++failures;
}

template <class In, class Layout = row_major, class Op>
void check(const Op& operation, const shape& in) {
    using Out = output_t<Op, In>;
    const std::vector<In> source = numbers<In>(in.count(), 1);
    const view src(source, in);
    const shape out = *infer_shape(operation, in);
    const view<Out, Layout> unplaced(nullptr, out);
    const std::string what = std::string(Op::name) + " of " + to_string(in);
    compare<Out>(what, unplaced.storage_size(), [&](auto backend, Out* dst) {
        return run(backend, operation, src, view<Out, Layout>(dst, out));
    });
    const auto kernels = *kernels_for(tuned, operation, src, unplaced);
    for (const std::string_view kernel : kernels)
        compare<Out>(
            what + " by " + std::string(kernel), unplaced.storage_size(),
            [&]<class Backend>(Backend backend, Out* dst) {
                const plan_options options{std::same_as<Backend, reference_t> ? "" : kernel};
                return make_plan(backend, operation, src, unplaced, options)->run(src.data(), dst);
            });
}

void moves() {
    check<float>(permute_op({1, 0}), {67, 45});
    check<float>(permute_op({2, 0, 1}), {4, 5, 3});
    check<std::uint8_t>(*slice_op::parse("3:40, ::-1, ::-1") | permute_op({2, 0, 1}), {41, 77, 3});
    check<float, nChw8c>(copy_op{}, {2, 11, 5, 9});

    const std::vector<float> source = numbers<float>(16, 1);
    compare<float>("fixed permute", 16, [&](auto backend, float* dst) {
        return permute<1, 0>(backend, view<const float, fixed<4, 4>>(source),
                             view<float, fixed<4, 4>>(dst));
    });
    compare<float>("into", 32, [&](auto backend, float* dst) {
        return run(backend, into_op({all, range{2, 6}}), view(source, {4, 4}), view(dst, {4, 8}));
    });
}

void index_maps() {
    check<float>(permute_op({1, 0}) | reshape_op({14, -1}), {21, 34});
    check<float>(pad_op({2, 3}, {1, 40}, pad_mode::reflect), {9, 37});
    check<std::uint8_t>(pad_op::constant({1, 2, 0}, {3, 0, 1}, 114), {9, 37, 3});
    check<float>(flip_op(1) | roll_op(5, 1) | tile_op({2, 3}) | broadcast_op({2, 14, 111}),
                 {7, 37});
    check<float>(depth_to_space_op(2) | flip_op(3) | space_to_depth_op(2), {2, 8, 5, 19});
    check<float>(rearrange_op<"n c (h p) w -> n (c p) h w">({{"p", 2}}), {2, 3, 8, 19});
}

void conversions() {
    const auto planar = permute_op({2, 0, 1});
    check<std::uint8_t>(
        planar | cast_op<float>{} | affine_op::along(0, {0.5, 2.0, 4.0}, {1, -2, 3}), {13, 71, 3});
    check<float>(cast_op<half>{}, {1003});
    check<float>(cast_op<bfloat16>{}, {1003});
    check<half>(cast_op<float>{}, {1003});
    check<float>(quantize_op<float8_e4m3fn>(0.25) | cast_op<half>{}, {1003});
    check<half>(cast_op<float8_e4m3fn>{} | cast_op<float>{}, {1003});
    check<double>(affine_op(-300) | cast_op<std::int16_t>{}, {1003});
    check<float, nChw16c>(quantize_op<std::int8_t>(4, -3), {2, 19, 5, 7});
    // The reciprocal of this scale overflows in fixed point.
    check<std::uint8_t>(
        cast_op<float>{} | affine_op(0x1p-120, 0x1p-120) | quantize_op<std::int8_t>(0x1p-120),
        {1003});
    check<std::uint8_t>(dequantize_op<float>(0.25, 7), {1003});
    check<std::uint8_t>(permute_op({2, 0, 1}) | flip_op({1}) | cast_op<float>{}, {5, 75, 3});
    check<std::int8_t>(cast_op<std::uint8_t>{}, {1003});
    check<float>(affine_op(-0.75) | cast_op<std::int16_t>(cast_mode::truncate) | byteswap_op{} |
                     cast_op<std::uint8_t>(cast_mode::truncate),
                 {1003});
    check<double>(affine_op(-0.75) | cast_op<std::int64_t>(cast_mode::truncate), {1003});
    check<float>(cast_op<bool>{} | cast_op<double>{}, {1003});
    check<double>(permute_op({1, 0}) | accumulate_op(-1, 2), {33, 47});
    check<std::complex<float>>(affine_op(std::complex(1.0, 2.0)) | conjugate_op{}, {301});
}

void several_tensors() {
    const std::vector<float> source = numbers<float>(6 * 50, 1);
    const view whole(source, {6, 50});
    compare<float>("concat", 6 * 70, [&](auto backend, float* dst) {
        return concat(backend, {whole, view(source, {6, 20})}, view(dst, {6, 70}), 1);
    });
    compare<float>("split", 6 * 50, [&](auto backend, float* dst) {
        return split(backend, whole, {view(dst, {6, 13}), view(dst + 6 * 13, {6, 37})}, 1);
    });
    const std::vector<std::int32_t> rows{5, -2, 0};
    compare<float>("gather", 3 * 50, [&](auto backend, float* dst) {
        return gather(backend, whole, view(rows, {3}), view(dst, {3, 50}), 0);
    });
    const std::vector<std::int32_t> targets{2, 0, -1, 1, 0, 4};
    compare<half>("scatter", 5 * 50, [&](auto backend, half* dst) {
        return scatter(backend, whole, view(targets, {6}), view(dst, {5, 50}), 0, cast_op<half>{});
    });
    const std::vector<std::int64_t> columns = numbers<std::int64_t>(3 * 70, 3);
    compare<float>("scatter_elements", 3 * 256, [&](auto backend, float* dst) {
        return scatter_elements(backend, view(source, {3, 70}), view(columns, {3, 70}),
                                view(dst, {3, 256}), 1);
    });
    compare<float>("fill", 77,
                   [](auto backend, float* dst) { return fill(backend, view(dst, {77}), 1.5); });
}

// On the reference, or each configuration would compile every kernel and conversion.
void weights() {
    const std::vector<std::uint8_t> bytes = numbers<std::uint8_t>(70 * 50, 1);
    const std::vector<float> values = numbers<float>(70 * 100, 1),
                             factors = numbers<float>(70 * 4, 3);
    const view packed(bytes, {70, 50});
    const view real(values, {70, 100});
    const view scales(factors, {70, 4});
    for (const axes& order : {axes{0, 1}, axes{1, 0}}) {
        const auto load =
            unpack_op<int4>{} | dequantize_op<half>::blocked(1, 32) | permute_op(order);
        compare<half>("4-bit weights to halves", 7000, [&](auto backend, half* dst) {
            return run(backend, load, std::tie(packed, scales),
                       view(dst, *infer_shape(load, {70, 50})));
        });
        const auto save =
            quantize_op<std::uint8_t>::blocked(1, 32) | permute_op(order) | pack_op<uint4>{};
        compare<std::uint8_t>("floats to 4-bit weights", 3500,
                              [&](auto backend, std::uint8_t* dst) {
                                  return run(backend, save, std::tie(real, scales),
                                             view(dst, *infer_shape(save, {70, 100})));
                              });
    }
    check<std::uint8_t>(unpack_op<float4_e2m1>{} | affine_op(0.75) | pack_op<float4_e2m1>{},
                        {5, 37});
}

void run_time_chain() {
    const std::vector<float> source = numbers<float>(6 * 5, 1);
    const any_op chain = any_op::rearrange("(a b) -> b a", {{"a", 6}}) | pad_op({0, 1}, {0, 0}) |
                         any_op::cast(dtype::f64);
    const auto typed =
        reshape_op({6, 5}) | permute_op({1, 0}) | pad_op({0, 1}, {0, 0}) | cast_op<double>{};
    compare<double>("any_op", 5 * 7, [&]<class Backend>(Backend, double* dst) {
        if constexpr (std::same_as<Backend, reference_t>)
            return run(reference, typed, view(source, {30}), view(dst, {5, 7}));
        else
            return run(reference, chain, any_const_view(source, dtype::f32, {30}),
                       any_view(dst, dtype::f64, {5, 7}));
    });
}

// The reference reads a copy.
void onto_itself() {
    constexpr index_t rows = 1021, columns = 1031;
    compare<double>(
        "permute in place", rows * columns, []<class Backend>(Backend backend, double* dst) {
            const std::vector<double> copied(dst, dst + rows * columns);
            const double* const src = std::same_as<Backend, reference_t> ? copied.data() : dst;
            return permute(backend, view(src, {rows, columns}), view(dst, {columns, rows}), {1, 0});
        });
}

}  // namespace

int main() {
    moves();
    onto_itself();
    index_maps();
    conversions();
    several_tensors();
    weights();
    run_time_chain();
    return failures == 0 ? 0 : 1;
}
