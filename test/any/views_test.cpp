// `any_view`, and the calls that take it.
#include "any/tensor.hpp"

namespace opslib::test {
namespace {

static_assert(std::convertible_to<view<half, nhwc>, any_view> &&
              std::convertible_to<view<const bool>, any_const_view> &&
              std::convertible_to<any_view, any_const_view>);
static_assert(!std::convertible_to<view<const int>, any_view> &&
              !std::convertible_to<any_const_view, any_view> &&
              !std::convertible_to<view<element<3>>, any_view> &&
              !std::constructible_from<any_view, const int*, dtype, shape> &&
              !std::constructible_from<any_const_view, std::vector<int>, dtype, shape>);

TEST(AnyView, TakesEveryLayout) {
    const numbers src = counting(6);
    const auto stored = [&](const any_layout& layout, std::size_t first = 0) {
        numbers dst(8, preset);
        copy(cpu, any_const_view(src, dtype::i64, {2, 3}),
             any_view(&dst[first], dtype::i64, {2, 3}, layout))
            .check();
        return dst;
    };
    EXPECT_EQ(stored(row_major{}), (numbers{0, 1, 2, 3, 4, 5, preset, preset}));
    EXPECT_EQ(stored(col_major{}), (numbers{0, 3, 1, 4, 2, 5, preset, preset}));
    EXPECT_EQ(stored({4, -1}, 2), (numbers{2, 1, 0, preset, 5, 4, 3, preset}));
    EXPECT_EQ(stored(*blocked::parse("Ba2b")), (numbers{0, 1, 3, 4, 2, 0, 5, 0}));
    EXPECT_EQ(stored(format<"ba">{}), stored(strides{1, 2}));
    EXPECT_EQ(to_string(any_layout(nChw8c{})) + to_string(any_layout({3, 1})),
              "aBcd8bstrided(3, 1)");

    const any_view blocks = view<long long, nChw8c>(nullptr, {1, 3, 2, 2});
    EXPECT_TRUE(blocks.type() == dtype::i64 && blocks.element_size() == 8 &&
                blocks.storage_size() == 32 && blocks.strides().empty());
    EXPECT_EQ(any_view(view<bool, fixed<2, 3>>(nullptr)).strides(), (strides{3, 1}));
}

TEST(AnyView, IsCheckedAsAViewIs) {
    std::vector<char> bytes(23);
    const any_view whole(bytes, dtype::f32, {6});
    EXPECT_TRUE(refused(fill(cpu, whole, 1), errc::buffer_too_small,
                        "fill: the destination needs 6 elements, but its memory holds 5"));
    EXPECT_EQ(fill(cpu, any_view(bytes, dtype::f32, {2}, {0}), 1).code(),
              errc::aliased_destination);
    EXPECT_EQ(fill(cpu, any_view(nullptr, dtype::c128, {1LL << 57}), 1).code(), errc::overflow);
    EXPECT_EQ(bytes, std::vector<char>(23));
}

TEST(AnyView, MayLieAtAnyAddress) {
    const shape extents{1100, 1000};  // large enough to be streamed
    any_tensor src(dtype::f32, extents);
    for (std::size_t i = 0; i < src.bytes.size(); ++i) src.bytes[i] = std::byte(i % 61);
    for (const any_op& chain : {any_op::cast(dtype::f64), any_op(flip_op(1))}) {
        any_tensor aligned(*infer_dtype(chain, src.type), extents);
        run(cpu, chain, src.all(), aligned.all()).check();
        std::vector<std::byte> from(1), to(aligned.bytes.size() + 3);
        from.insert(from.end(), src.bytes.begin(), src.bytes.end());
        run(cpu, chain, any_view(&from[1], src.type, extents),
            any_view(&to[3], aligned.type, extents))
            .check();
        EXPECT_EQ(std::memcmp(&to[3], aligned.bytes.data(), aligned.bytes.size()), 0) << chain;
    }
}

TEST(AnyView, MovesOpaqueElementsOfAnySize) {
    std::string in = "-abcdefghijklmnopqr", out(18, '.');
    const any_const_view src(&in[1], opaque_element{3}, {2, 3});
    const any_view dst(out, opaque_element{3}, {3, 2});
    permute(cpu, src, dst, {1, 0}).check();
    EXPECT_EQ(out, "abcjkldefmnoghipqr");
    const any_const_view column = *view_of(slice_op({all, 1}), src);
    run(cpu, any_op(pad_op({0}, {1})), column, any_view(out, opaque_element{3}, {3})).check();
    EXPECT_EQ(out, std::string("defmno\0\0\0mnoghipqr", 18));

    const auto refusal = [&](const any_op& op, const any_view& into) {
        return run(cpu, op, column, into).code();
    };
    EXPECT_EQ(refusal({}, {out, opaque_element{4}, {2}}), errc::invalid_argument);
    EXPECT_EQ(refusal({}, {out, opaque_element{10}, {2}}), errc::buffer_too_small);
    EXPECT_EQ(refusal({}, {out, opaque_element{0}, {2}}), errc::unsupported);
    EXPECT_EQ(refusal(any_op::cast(dtype::u8), {out, dtype::u8, {2}}), errc::unsupported);
}

TEST(AnyView, MixesWithTypedOpsAndViews) {
    any_tensor src(dtype::u8, {2, 2}, {1, 2, 3, 4}), dst(dtype::u8, {2, 2});
    permute(cpu, src.all(), dst.all(), {1, 0}).check();
    EXPECT_EQ(dst.values(), (reals{1, 3, 2, 4}));
    std::vector<float> out(4);
    run(cpu, cast_op<float>{}, *view_of(flip_op(1), src.all()), view(out, {2, 2})).check();
    EXPECT_EQ(out, (std::vector<float>{2, 1, 4, 3}));
    EXPECT_EQ(copy(cpu, src.all(), view(out, {2, 2})).code(), errc::invalid_argument);

    const any_view last =
        *view_of(any_op::rearrange("a b -> (a b)") | slice_op({3}), any_view(view(out, {2, 2})));
    EXPECT_TRUE(last.data() == &out[3] && last.type() == dtype::f32);

    struct rgb {
        char letters[3];
    } pixels[] = {{"ab"}, {"cd"}};
    run(cpu, any_op(roll_op(1, 0)), view(pixels, {2}), view(pixels, {2})).check();
    EXPECT_STREQ(pixels[0].letters, "cd");
}

TEST(AnyView, Concatenates) {
    any_tensor a(dtype::i16, {2, 1}, {1, 2}), b(dtype::i16, {2, 2}, {3, 4, 5, 6}),
        dst(dtype::i16, {2, 3});
    concat(cpu, {a.all(), b.all()}, dst.all(), 1).check();
    EXPECT_EQ(dst.values(), (reals{1, 3, 4, 2, 5, 6}));
    const std::int16_t column[] = {1, 2};
    run(cpu, concat_op(1), std::tuple(b.all(), view(column, {2, 1})), dst.all()).check();
    EXPECT_EQ(dst.values(), (reals{3, 4, 1, 5, 6, 2}));

    any_tensor other(dtype::f64, {2, 2}, {7, 8, 9, 10}), fresh(dtype::i16, {2, 3});
    const std::vector<any_const_view> mixed{a.all(), other.all()};
    EXPECT_TRUE(refused(concat(cpu, mixed, fresh.all(), 1), errc::invalid_argument,
                        "concat: the result's elements are f64, but the destination's are i16"));
    EXPECT_TRUE(fresh.is_untouched());
    make_concat_plan(cpu, mixed, fresh.all(), 1, any_op::cast(dtype::i16))
        ->run({mixed[0].data(), mixed[1].data()}, fresh.bytes.data())
        .check();
    EXPECT_EQ(fresh.values(), (reals{1, 7, 8, 2, 9, 10}));
}

TEST(AnyView, Splits) {
    any_tensor src(dtype::f32, {3}, {1, 2, 3}), a(dtype::f16, {1}), b(dtype::f16, {2}),
        odd(dtype::i16, {1});
    const any_op narrow = flip_op(0) | cast_op<half>{};
    EXPECT_EQ(split(cpu, src.all(), {odd.all(), b.all()}, 0, narrow).code(),
              errc::invalid_argument);
    EXPECT_TRUE(b.is_untouched() && odd.is_untouched());
    make_split_plan(cpu, src.all(), {a.all(), b.all()}, 0, narrow)
        ->run(src.bytes.data(), {a.bytes.data(), b.bytes.data()})
        .check();
    EXPECT_TRUE(a.values() == reals{3} && b.values() == (reals{2, 1}));
}

TEST(AnyView, Fills) {
    any_tensor small(dtype::i8, {2}), large(dtype::i64, {1}), flags(dtype::boolean, {2});
    fill(cpu, small.all(), -300.5).check();
    EXPECT_EQ(small.values(), (reals{-128, -128}));
    make_fill_plan(cpu, large.all(), (1LL << 60) + 1)->run(large.bytes.data()).check();
    EXPECT_EQ(large.bytes[0], std::byte{1});
    fill(cpu, flags.all(), true).check();
    EXPECT_EQ(flags.bytes, std::vector(2, std::byte{1}));
    EXPECT_EQ(fill(cpu, small.all(), std::complex<float>(1, 2)).code(), errc::invalid_argument);
}

TEST(AnyView, Gathers) {
    any_tensor table(dtype::bf16, {3, 2}, {1, 2, 3, 4, 5, 6});
    for (const dtype type : {dtype::i32, dtype::u32, dtype::i64, dtype::u64}) {
        any_tensor indices(type, {2}, {2, 0}), dst(dtype::bf16, {2, 2});
        gather(cpu, table.all(), indices.all(), dst.all(), 0).check();
        EXPECT_EQ(dst.values(), (reals{5, 6, 1, 2}));
    }
    any_tensor dst(dtype::bf16, {1, 2}), other(dtype::f16, {1, 2}), floats(dtype::f32, {1}, {0});
    const int last = -1;
    EXPECT_TRUE(refused(gather(cpu, table.all(), floats.all(), dst.all(), 0), errc::unsupported,
                        "gather: the indices are f32, not integers of 32 or 64 bits"));
    EXPECT_EQ(gather(cpu, table.all(), view(&last, {1}), other.all(), 0).code(),
              errc::invalid_argument);
    EXPECT_TRUE(dst.is_untouched() && other.is_untouched());
    make_gather_plan(cpu, table.all(), view(&last, {1}), dst.all(), 0)
        ->run(table.bytes.data(), &last, dst.bytes.data())
        .check();
    EXPECT_EQ(dst.values(), (reals{5, 6}));
}

}  // namespace
}  // namespace opslib::test
