// The node tests of ONNX 1.22 that convert, with 8-bit floats, 4-bit types and blocked scales.
#include <cmath>
#include <set>

#include "operators/onnx_node.hpp"

namespace opslib::test {
namespace {

// ONNX's numbers for the types that `dtype` does not list.
enum packed_type { onnx_uint4 = 21, onnx_int4, onnx_float4, onnx_uint2 = 25, onnx_int2 };

// A tensor of any type. ONNX packs one of 4 bits as if it were flat.
class stored_tensor {
public:
    explicit stored_tensor(const onnx::TensorProto& proto)
        : type_(proto.data_type()), extents_(proto.dims()), bytes_(proto.raw_data()) {
        // Each of these has one element, or one packed byte, in its low bytes.
        for (const std::int32_t& entry : proto.int32_data())
            bytes_.append(reinterpret_cast<const char*>(&entry), whole().element_size());
    }

    const shape& extents() const { return extents_; }
    bool is_float4() const { return type_ == onnx_float4; }
    bool is_packed() const { return type_ == onnx_uint4 || type_ == onnx_int4 || is_float4(); }

    dtype unpacked_type() const {
        if (!is_packed()) return dtype{type_};
        return is_float4() ? dtype::f32 : type_ == onnx_int4 ? dtype::i8 : dtype::u8;
    }

    any_const_view whole() const {
        if (is_packed()) return {bytes_, dtype::u8, {(extents_.count() + 1) / 2}};
        return {bytes_, dtype{type_}, extents_};
    }

    // From `whole()` to the elements, in their shape.
    any_op unpacking() const {
        if (!is_packed()) return {};
        const any_op unpack = is_float4()          ? any_op(unpack_op<float4_e2m1>{})
                              : type_ == onnx_int4 ? any_op(unpack_op<int4>{})
                                                   : any_op(unpack_op<uint4>{});
        return unpack | slice_op({range{0, extents_.count()}}) | reshape_op(extents_);
    }

    any_op packing(cast_mode mode) const {
        if (!is_packed()) return {};
        const any_op pack = is_float4()          ? any_op(pack_op<float4_e2m1>(mode))
                            : type_ == onnx_int4 ? any_op(pack_op<int4>(mode))
                                                 : any_op(pack_op<uint4>(mode));
        return reshape_op({-1}) | pad_op::from_onnx({0, extents_.count() % 2}) | pack;
    }

    // The elements as another type, in a buffer of `T`.
    template <class T>
    std::vector<T> values(dtype type = detail::dtype_of<T>) const {
        std::vector<T> all(detail::as_size(extents_.count()) * *dtype_size(type) / sizeof(T));
        EXPECT_TRUE(succeeds(run(reference, unpacking() | any_op::cast(type), whole(),
                                 any_view(all, type, extents_))));
        return all;
    }

    // Expects a call to give this tensor: in each element the same bits, or else a NaN for a NaN.
    template <class Backend, class... Sources>
    void expect_from(const Backend& backend, const any_op& chain, const Sources&... sources) const {
        SCOPED_TRACE(to_string(chain));
        const dtype type = whole().type();
        std::string written = bytes_;
        for (char& byte : written) byte ^= 0x55;
        ASSERT_TRUE(succeeds(
            run(backend, chain, std::tie(sources...), any_view(written, type, whole().shape()))));
        const std::size_t size = whole().element_size();
        for (std::size_t at = 0; at < bytes_.size(); at += size) {
            if (is_nan(type, &written[at]) && is_nan(type, &bytes_[at])) continue;
            EXPECT_EQ(written.substr(at, size), bytes_.substr(at, size)) << "at byte " << at;
        }
    }

private:
    static bool is_nan(dtype type, const char* element) {
        double wide = 0;
        run(reference, cast_op<double>{}, any_const_view(element, type, shape{}),
            any_view(&wide, dtype::f64, shape{}))
            .check();
        return std::isnan(wide);
    }

    int type_;
    shape extents_;
    std::string bytes_;
};

// Calls `check(test, backend, x, y)` for an operator's tests, but for those of 2-bit types.
template <class Check>
void check_conversions(const std::string& type, int to_run, int to_leave_out, Check check) {
    std::set<fs::path> ran, left_out;
    check_nodes(type, to_run + to_leave_out, [&](const node_test& test, const auto& backend) {
        const onnx::TensorProto x = test.stored("input_", 0), y = test.stored("output_", 0);
        const std::set<int> types{x.data_type(), y.data_type()};
        const bool has_two_bits = types.contains(onnx_uint2) || types.contains(onnx_int2);
        (has_two_bits ? left_out : ran).insert(test.directory);
        if (!has_two_bits) check(test, backend, stored_tensor(x), stored_tensor(y));
    });
    EXPECT_EQ(std::ssize(ran), to_run);
    EXPECT_EQ(std::ssize(left_out), to_leave_out);
}

any_op cast_to(const stored_tensor& y, const node_test& test) {
    constexpr cast_mode mode = cast_mode::truncate;
    if (y.is_float4()) return y.packing(mode);
    // Signed for uint4 too, since a negative float would saturate to an unsigned 0 and not wrap.
    if (y.is_packed()) return cast_op<std::int8_t>(mode) | y.packing(mode);
    const std::string rounding = test.attribute("round_mode").s();
    EXPECT_TRUE(rounding.empty() || rounding == "up") << rounding;
    return any_op::cast(y.unpacked_type(), mode,
                        {.saturate = test.attribute("saturate", 1).i() != 0});
}

TEST(OnnxConversions, CastAndCastLike) {
    const auto check = [](const node_test& test, const auto& backend, const stored_tensor& x,
                          const stored_tensor& y) {
        y.expect_from(backend, x.unpacking() | cast_to(y, test), x.whole());
    };
    check_conversions("Cast", 96, 20, check);
    check_conversions("CastLike", 46, 10, check);
}

// The scales and the zero points of a test that is not blocked, as parameters of an op.
quantization pairs_of(const node_test& test) {
    const auto scales = stored_tensor(test.stored("input_", 1)).values<double>();
    std::vector<index_t> zero_points(scales.size());
    if (test.node.input_size() > 2)
        zero_points = stored_tensor(test.stored("input_", 2)).values<index_t>();
    if (scales.size() == 1) return quantization(scales[0], zero_points.at(0));
    return quantization::along(test.attribute("axis", 1).i(), scales, zero_points);
}

// `plain(pairs)` and `blocked(axis, block_size)` give the op. A test that is not blocked runs in
// both forms, in blocks of 1 with broadcast scales, since ONNX's blocked tests have only integers.
template <class Backend, class Plain, class Blocked>
void check_scaling(const node_test& test, const Backend& backend, const stored_tensor& x,
                   const stored_tensor& y, Plain plain, Blocked blocked) {
    const auto whole_chain = [&](const any_op& scaling) {
        return x.unpacking() | scaling | y.packing(cast_mode::round);
    };
    const stored_tensor scales(test.stored("input_", 1));
    index_t axis = test.attribute("axis", 1).i(), block_size = test.attribute("block_size").i();
    shape blocks = scales.extents();
    any_layout layout = row_major{};
    if (block_size == 0) {
        y.expect_from(backend, whole_chain(plain(pairs_of(test))), x.whole());
        numbers steps(x.extents().rank());
        if (blocks.count() == 1)
            axis = 0;
        else
            steps.at(detail::as_size(axis)) = 1;
        block_size = 1;
        blocks = x.extents();
        layout = strides(steps);
    }

    const any_op chain = whole_chain(blocked(axis, block_size));
    const any_const_view factors(scales.whole().data(), scales.unpacked_type(), blocks, layout);
    if (test.node.input_size() == 2) return y.expect_from(backend, chain, x.whole(), factors);
    const stored_tensor zero_points(test.stored("input_", 2));
    const dtype type = zero_points.unpacked_type();
    const auto unpacked = zero_points.values<std::byte>(type);
    y.expect_from(backend, chain, x.whole(), factors,
                  any_const_view(unpacked, type, blocks, layout));
}

TEST(OnnxConversions, QuantizeLinear) {
    const auto check = [](const node_test& test, const auto& backend, const stored_tensor& x,
                          const stored_tensor& y) {
        using to_float4 = quantize_op<float4_e2m1>;
        const auto plain = [&](const quantization& pairs) -> any_op {
            if (y.is_float4()) return to_float4(pairs);
            return any_op::quantize(y.unpacked_type(), pairs);
        };
        const auto blocked = [&](index_t axis, index_t block_size) -> any_op {
            if (y.is_float4()) return to_float4::blocked(axis, block_size);
            return any_op::quantize_blocked(y.unpacked_type(), axis, block_size);
        };
        check_scaling(test, backend, x, y, plain, blocked);
    };
    check_conversions("QuantizeLinear", 11, 2, check);
}

TEST(OnnxConversions, DequantizeLinear) {
    const auto check = [](const node_test& test, const auto& backend, const stored_tensor& x,
                          const stored_tensor& y) {
        const auto plain = [&](const quantization& pairs) {
            return any_op::dequantize(y.unpacked_type(), pairs);
        };
        const auto blocked = [&](index_t axis, index_t block_size) {
            return any_op::dequantize_blocked(y.unpacked_type(), axis, block_size);
        };
        check_scaling(test, backend, x, y, plain, blocked);
    };
    check_conversions("DequantizeLinear", 12, 2, check);
}

}  // namespace
}  // namespace opslib::test
