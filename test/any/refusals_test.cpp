// Which step a refusal names, and the compile errors of typed calls as statuses.
#include "any/tensor.hpp"

namespace opslib::test {
namespace {

// For a source and a destination of shape (2, 3).
void expect_refused(const any_op& chain, dtype from, dtype to, errc code, const std::string& text) {
    any_tensor src(dtype::c128, {2, 3}), dst(dtype::c128, {2, 3});
    const any_view in(src.bytes, from, src.extents), out(dst.bytes, to, dst.extents);
    EXPECT_TRUE(refused(run(cpu, chain, in, out), code, text));
    EXPECT_TRUE(refused(run(reference, chain, in, out), code, text));
    EXPECT_TRUE(refused(can_run(cpu, chain, in, out), code, text));
    EXPECT_TRUE(refused(make_plan(cpu, chain, in, out).error(), code, text));
    EXPECT_TRUE(refused(kernels_for(cpu, chain, in, out).error(), code, text));
    EXPECT_TRUE(dst.is_untouched());
}

template <class Op>
void expect_step(const Op& typed, const std::string& message) {
    const view<float> tensor(nullptr, {2, 3});
    EXPECT_TRUE(refused(can_run(cpu, typed, tensor, tensor), errc::invalid_argument, message));
    expect_refused(typed, dtype::f32, dtype::f32, errc::invalid_argument, message);
}

struct two_flips {
    static constexpr std::string_view name = "two_flips";

    static auto expand(const shape&) { return flip_op(0) | flip_op(7); }
};

// NOLINTBEGIN(misc-redundant-expression): a chain may repeat an op
TEST(Refusals, NameTheStepOfAChain) {
    const flip_op good(0);
    const permute_op bad({0, 0});
    const std::string twice = "permute: axis 0 appears twice in the order";
    expect_step(bad, twice);
    expect_step(bad | good, "step 1, " + twice);
    expect_step(good | reshape_op({3, 2}) | bad | bad, "step 3, " + twice);
    expect_step(good | ((good | good) | (bad | good)), "step 4, " + twice);
    expect_step(two_flips{}, "flip: axis 7 is out of range for rank 2");
    expect_step(good | good | two_flips{}, "step 3, flip: axis 7 is out of range for rank 2");
    expect_step(good | into_op({all, all, all}) | accumulate_op(1, 1),
                "step 2, into: 3 axes are indexed, but the tensor has 2");

    constexpr status as_constant = infer_shape(flip_op(0) | flip_op(1), {4}).error();
    EXPECT_TRUE(as_constant.message().starts_with("step 2, flip: "));
}

template <class Result>
std::string step_of(const Result& refusal) {
    const std::string message = refusal.error().message();
    return message.substr(0, message.find(':'));
}

TEST(Refusals, ThatALaterStepWouldFindNameTheOneAtFault) {
    const flip_op flip(0);
    expect_refused(flip | slice_op({all, deferred}) | flip | reshape_op({2}), dtype::u8, dtype::u8,
                   errc::not_known,
                   "step 2, slice: a deferred bound on axis 1 of the source has no value: bind it "
                   "before running");

    const any_view tensor(nullptr, dtype::f32, {2, 3}), empty(nullptr, dtype::f32, {0});
    const reshape_op same({2, 3}), flat({6});
    EXPECT_EQ(step_of(view_of(same | pad_op({0, 1}, {0, 0}) | flip, tensor)), "step 2, pad");
    EXPECT_EQ(step_of(view_of(any_op(same) | flip | flat | flip, tensor)), "step 3, reshape");
    EXPECT_EQ(step_of(view_of(any_op::cast(dtype::f16) | flip, empty)), "step 1, cast");
    const auto pairs = quantization::along(1, {1, 2, 3});
    EXPECT_EQ(step_of(infer_quantization(same | reshape_op({3, 2}) | flip, {2, 3}, pairs)),
              "step 2, reshape");
}

TEST(Refusals, OfTheTensorsNameNoStep) {
    expect_refused(flip_op(0) | permute_op({1, 0}), dtype::u8, dtype::u8, errc::shape_mismatch,
                   "permute: axis 0 of the result has extent 3, but the destination's has 2");
}

TEST(Refusals, OfAWrongElementType) {
    using enum dtype;
    const any_op flip = flip_op(0);
    expect_refused({}, f32, i32, errc::invalid_argument,
                   "copy: the result's elements are f32, but the destination's are i32");
    expect_refused(any_op::cast(bf16) | flip, u8, boolean, errc::invalid_argument,
                   "flip: the result's elements are bf16, but the destination's are boolean");

    const auto expect_not_taken = [&](const any_op& step, dtype from, const std::string& text) {
        expect_refused(flip | step, from, from, errc::unsupported, "step 2, " + text);
        EXPECT_TRUE(
            refused(infer_dtype(flip | step, from).error(), errc::unsupported, "step 2, " + text));
    };
    expect_not_taken(
        any_op::cast(f32), c64,
        "cast: takes real numbers to real ones and complex to complex, not c64 to f32");
    expect_not_taken(any_op::quantize(boolean, quantization(1)), f32,
                     "quantize: gives numbers, not boolean");
    expect_not_taken(affine_op(2), boolean, "affine: takes numbers, not boolean");
    expect_not_taken(any_op::quantize(f16, quantization(1)), f32,
                     "quantize: takes reals to integers, not f32 to f16");
    expect_not_taken(
        any_op::quantize(f8_e8m0, quantization(1)), f32,
        "quantize: takes reals to integers or signed 8-bit floats, not f32 to f8_e8m0");
    const std::string widens = "dequantize: takes integers or signed 8-bit floats to wider floats";
    expect_not_taken(dequantize_op<float>(1), f8_e8m0, widens + ", not f8_e8m0 to f32");
    expect_not_taken(any_op::dequantize(f8_e5m2, quantization(1)), i8,
                     widens + ", not i8 to f8_e5m2");
    expect_not_taken(dequantize_op<float>(1), f64,
                     "dequantize: takes integers to floats, not f64 to f32");
    EXPECT_TRUE(refused(infer_dtype(flip_op(0) | dequantize_op<float>(1), f64).error(),
                        errc::unsupported,
                        "step 2, dequantize: takes integers to floats, not f64 to f32"));
}

TEST(Refusals, OfAnUnlistedCastMode) {
    using enum dtype;
    for (const any_op& cast :
         {any_op::cast(u8, cast_mode{7}), any_op(cast_op<std::uint8_t>(cast_mode{7}))})
        expect_refused(cast, f32, u8, errc::invalid_argument, "cast: 7 is not a cast_mode");
    expect_refused(any_op::cast(f8_e8m0, {.rounding = e8m0_rounding{3}}), f32, f8_e8m0,
                   errc::invalid_argument, "cast: 3 is not an e8m0_rounding");
}

TEST(Refusals, OfAZeroPointThatAnEightBitFloatLacks) {
    for (const int zero_point : {17, 480})
        expect_refused(quantize_op<float8_e4m3fn>(1, zero_point), dtype::f32, dtype::f8_e4m3fn,
                       errc::invalid_argument,
                       "quantize: zero point 0 is not a value of the quantised type");
}

TEST(Refusals, OfAViewOrAQuantizationOfSwappedBytes) {
    using enum dtype;
    any_tensor src(u8, {2});
    for (const any_op& changing : {any_op(byteswap_op{}), any_op::cast(i8, cast_mode::truncate)}) {
        EXPECT_EQ(view_of(changing, src.all()).error().code(), errc::unsupported);
        EXPECT_EQ(infer_quantization(changing, {2}, quantization(1)).error().code(),
                  errc::unsupported);
    }
}

TEST(Refusals, OfAnUnlistedDtype) {
    for (const int number : {0, 8, 21, 32, -1, 1 << 30}) {
        const auto odd = static_cast<dtype>(number);
        const std::string said = std::to_string(number);
        const std::string is_none = " is not the number of a supported element type";
        expect_refused({}, odd, odd, errc::unsupported,
                       "copy: the source has dtype " + said + ", which" + is_none);
        expect_refused(affine_op(2), dtype::f32, odd, errc::unsupported,
                       "affine: the destination has dtype " + said + ", which" + is_none);
        expect_refused(any_op::cast(odd), dtype::f32, dtype::f32, errc::unsupported,
                       "cast: dtype: " + said + is_none);
        EXPECT_EQ(to_string(any_op::cast(odd)), "cast<dtype(" + said + ")>");
        EXPECT_EQ(infer_dtype(any_op(), odd).error().code(), errc::unsupported);
        EXPECT_EQ(fill(cpu, any_view(nullptr, odd, {0}), 1).code(), errc::unsupported);
    }
}

TEST(Refusals, OfAStepThatMustBeLast) {
    const any_op into = into_op({all}), add = accumulate_op(1, 1), copy = copy_op{};
    const auto expect_misplaced = [](const any_op& chain, const std::string& which) {
        expect_refused(chain, dtype::f32, dtype::f32, errc::invalid_argument,
                       which + ": it must be the last op of its chain");
    };
    expect_misplaced(into | copy, "step 1, into");
    expect_misplaced(into | into, "step 1, into");
    expect_misplaced(copy | add | add, "step 2, accumulate");
    expect_misplaced(add | into | add, "step 1, accumulate");

    any_tensor src(dtype::f32, {2}), dst(dtype::f32, {2});
    EXPECT_EQ(concat(cpu, {src.all()}, dst.all(), 0, into).code(), errc::invalid_argument);
    EXPECT_EQ(split(cpu, src.all(), {dst.all()}, 0, add).code(), errc::invalid_argument);
    EXPECT_EQ(view_of(into, src.all()).error().code(), errc::unsupported);
    EXPECT_TRUE(dst.is_untouched());
}
// NOLINTEND(misc-redundant-expression)

}  // namespace
}  // namespace opslib::test
