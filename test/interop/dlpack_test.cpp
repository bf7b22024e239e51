#include <opslib/dlpack.hpp>

#include <memory>

#include "api/allocations.hpp"
#include "interop/expectations.hpp"

namespace opslib::test {
namespace {

// A producer's 2 x 3 tensor of floats.
class dlpack : public testing::Test {
protected:
    std::vector<float> elements = ramp<float>(24);
    std::int64_t extents[2] = {2, 3};
    DLTensor tensor{elements.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, extents, nullptr, 0};
};

TEST_F(dlpack, absent_strides_are_row_major) {
    EXPECT_TRUE(covers(*from_dlpack<float>(tensor), elements.data(), {2, 3}, {3, 1}));
    EXPECT_TRUE((is_a<view<const float, strided>>(*from_dlpack<const float>(tensor))));
}

TEST_F(dlpack, the_offset_counts_bytes_and_strides_count_elements) {
    std::int64_t steps[] = {-8, 2};
    tensor.strides = steps;
    tensor.byte_offset = 40;
    const auto seen = *from_dlpack<float>(DLManagedTensor{tensor, nullptr, nullptr});
    steps[0] = extents[0] = 0;
    EXPECT_TRUE(covers(seen, &elements[10], {2, 3}, {-8, 2}));
    EXPECT_EQ(seen(1, 2), 6);
}

TEST_F(dlpack, scalars_need_no_shape_and_empty_tensors_no_data) {
    DLTensor scalar = tensor;
    scalar.ndim = 0;
    scalar.shape = nullptr;
    EXPECT_TRUE(covers(*from_dlpack<float>(scalar), elements.data(), {}, {}));
    extents[0] = 0;
    tensor.data = nullptr;
    EXPECT_EQ(from_dlpack<float>(tensor)->shape(), (shape{0, 3}));
}

TEST_F(dlpack, another_type_is_refused) {
    EXPECT_EQ(refusal(from_dlpack<std::int32_t>(tensor)),
              "invalid_argument, from_dlpack: the elements have type code 2 and 32 bits, but the "
              "view's have code 0 and 32 bits");
    EXPECT_FALSE(from_dlpack<double>(tensor));
    tensor.dtype = {kDLBfloat, 16, 1};
    EXPECT_FALSE(from_dlpack<half>(tensor));
    tensor.dtype = {kDLFloat, 32, 4};
    EXPECT_EQ(refusal(from_dlpack<float>(tensor)),
              "unsupported, from_dlpack: the elements have 4 lanes, but only 1 is supported");
}

TEST_F(dlpack, without_a_type_it_is_an_any_view) {
    std::int64_t steps[] = {1, 4};
    tensor.strides = steps;
    tensor.byte_offset = 8;
    tensor.dtype = {kDLBfloat, 16, 1};
    const any_view seen = *from_dlpack(tensor);
    EXPECT_TRUE(seen.data() == &elements[2] && seen.type() == dtype::bf16 &&
                seen.shape() == (shape{2, 3}) && seen.strides() == (strides{1, 4}));

    const dlpack_ptr<> back = *to_dlpack(seen);
    const DLTensor& made = back->dl_tensor;
    EXPECT_TRUE(made.data == &elements[2] && made.dtype.code == kDLBfloat &&
                made.dtype.bits == 16 && made.ndim == 2 && made.shape[1] == 3 &&
                made.strides[1] == 4);
    EXPECT_TRUE(is_a<any_const_view>(*from_dlpack<const void>(*back)));

    tensor.dtype = {kDLInt, 4, 1};
    EXPECT_EQ(refusal(from_dlpack(tensor)),
              "unsupported, from_dlpack: no dtype has type code 0, 4 bits and 1 lanes");
    EXPECT_EQ(refusal(to_dlpack(any_view(elements, dtype::f32, {1, 3, 1, 1}, nChw8c{}))),
              "unsupported, to_dlpack: strides cannot describe a blocked layout: copy the tensor "
              "to another first");
    EXPECT_EQ(to_dlpack(any_view(elements, dtype{8}, {1})).error().code(), errc::unsupported);
    EXPECT_EQ(refusal(to_dlpack(any_view(elements, opaque_element{4}, {1}))),
              "unsupported, to_dlpack: the elements are opaque, so they have no type to export");
}

TEST_F(dlpack, only_memory_that_the_host_can_address_is_taken) {
    for (const DLDeviceType device : {kDLCUDAHost, kDLROCMHost, kDLCUDAManaged}) {
        tensor.device.device_type = device;
        EXPECT_TRUE(from_dlpack<float>(tensor)) << device;
    }
    for (const DLDeviceType device : {kDLCUDA, kDLOpenCL, kDLVulkan, kDLMetal, kDLROCM}) {
        tensor.device.device_type = device;
        EXPECT_EQ(refusal(from_dlpack<float>(tensor)),
                  "unsupported, from_dlpack: the tensor is on a device of type " +
                      std::to_string(device) + ", not in host memory");
    }
}

TEST_F(dlpack, malformed_tensors_are_refused) {
    const auto with = [&](auto DLTensor::*field, auto value) {
        DLTensor changed = tensor;
        changed.*field = value;
        return from_dlpack<float>(changed).error().message();
    };
    EXPECT_EQ(with(&DLTensor::ndim, -1),
              "from_dlpack: the tensor has -1 axes, but may have from 0 to 32");
    EXPECT_EQ(with(&DLTensor::ndim, 33),
              "from_dlpack: the tensor has 33 axes, but may have from 0 to 32");
    EXPECT_EQ(with(&DLTensor::shape, nullptr),
              "from_dlpack: the tensor has 2 axes, but a null shape");
    EXPECT_EQ(with(&DLTensor::byte_offset, 6U),
              "from_dlpack: the first element lies 2 bytes past a multiple of 4");
    EXPECT_EQ(with(&DLTensor::byte_offset, UINT64_MAX - 3),
              "from_dlpack: the byte offset exceeds 1152921504606846975");
    std::int64_t negative[] = {2, -3};
    EXPECT_EQ(with(&DLTensor::shape, negative),
              "from_dlpack: axis 1 of the tensor has the negative extent -3");
    std::int64_t huge[] = {INT64_MAX, 1};
    EXPECT_EQ(with(&DLTensor::strides, huge),
              "from_dlpack: the span of the tensor overflows: axis 0 has stride "
              "9223372036854775807");
    tensor.byte_offset = 64;
    EXPECT_EQ(with(&DLTensor::data, nullptr),
              "from_dlpack: the tensor is a null pointer, with 6 elements");
}

TEST_F(dlpack, every_dtype_has_its_code) {
    using enum dtype;
    const std::pair<dtype, DLDataType> table[] = {
        {i8, {kDLInt, 8, 1}},       {i16, {kDLInt, 16, 1}},       {i32, {kDLInt, 32, 1}},
        {i64, {kDLInt, 64, 1}},     {u8, {kDLUInt, 8, 1}},        {u16, {kDLUInt, 16, 1}},
        {u32, {kDLUInt, 32, 1}},    {u64, {kDLUInt, 64, 1}},      {f16, {kDLFloat, 16, 1}},
        {f32, {kDLFloat, 32, 1}},   {f64, {kDLFloat, 64, 1}},     {bf16, {kDLBfloat, 16, 1}},
        {c64, {kDLComplex, 64, 1}}, {c128, {kDLComplex, 128, 1}}, {boolean, {6, 8, 1}},
        {f8_e4m3fn, {10, 8, 1}},    {f8_e4m3fnuz, {11, 8, 1}},    {f8_e5m2, {12, 8, 1}},
        {f8_e5m2fnuz, {13, 8, 1}},  {f8_e8m0, {14, 8, 1}}};
    for (const auto& [type, code] : table) EXPECT_EQ(*from_dlpack(code), type);
    EXPECT_EQ(refusal(from_dlpack(DLDataType{kDLFloat, 32, 2})),
              "unsupported, from_dlpack: no dtype has type code 2, 32 bits and 2 lanes");
}

TEST_F(dlpack, eight_bit_floats_go_there_and_back) {
    float8_e4m3fn weights[] = {1.5, -448};
    const dlpack_ptr<> managed = *to_dlpack(view(weights, {2}));
    EXPECT_EQ(from_dlpack<float8_e4m3fn>(*managed)->data(), weights);
    EXPECT_EQ(from_dlpack(*managed)->type(), dtype::f8_e4m3fn);
    EXPECT_FALSE(from_dlpack<float8_e4m3fnuz>(*managed));
    // kDLFloat8_e4m3, which has infinities.
    EXPECT_FALSE(from_dlpack(DLDataType{8, 8, 1}));
}

#if defined(__FLT16_MAX__) && (defined(__clang__) || defined(__SSE2__))
TEST_F(dlpack, the_compilers_half_counts_as_half) {
    tensor.dtype = {kDLFloat, 16, 1};
    EXPECT_TRUE(from_dlpack<const _Float16>(tensor));
    tensor.dtype = {kDLBfloat, 16, 1};
    EXPECT_FALSE(from_dlpack<const _Float16>(tensor));
}
#endif

TEST_F(dlpack, a_view_is_exported_with_its_strides) {
    const dlpack_ptr<> managed = *to_dlpack(view<float, col_major>(&elements[1], {2, 3}));
    const DLTensor& exported = managed->dl_tensor;
    EXPECT_EQ(exported.data, &elements[1]);
    EXPECT_EQ(exported.byte_offset, 0U);
    EXPECT_EQ(exported.device.device_type, kDLCPU);
    EXPECT_EQ(*from_dlpack(exported.dtype), dtype::f32);
    ASSERT_EQ(exported.ndim, 2);
    EXPECT_EQ(shape(std::span(exported.shape, 2)), (shape{2, 3}));
    EXPECT_EQ(strides(std::span(exported.strides, 2)), (strides{1, 2}));

    const view<float, strided> mirrored(&elements[2], {1, 3}, {INT64_MIN, -1});
    EXPECT_TRUE(covers(*from_dlpack<float>(**to_dlpack(mirrored)), &elements[2], {1, 3}, {3, -1}));
    EXPECT_EQ((*to_dlpack(view(elements, {0, 3})))->dl_tensor.data, nullptr);
}

TEST_F(dlpack, the_deleter_releases_the_owner) {
    const auto owner = std::make_shared<float>();
    DLManagedTensor* const handed = (*to_dlpack(view(owner.get(), {}), owner)).release();
    EXPECT_EQ(owner.use_count(), 2);
    handed->deleter(handed);
    EXPECT_EQ(owner.use_count(), 1);

    const view all(elements, {24});
    const dlpack_ptr<> managed = *to_dlpack(all, std::move(elements));
    elements = {};
    EXPECT_EQ((*from_dlpack<float>(*managed))(23), 23);
}

TEST_F(dlpack, a_refused_export_leaves_the_owner) {
    auto owner = std::make_shared<float>();
    const auto exported = [&](const shape& size, std::size_t allocations) {
        const allocation_watch watch(allocations);
        return to_dlpack(view(elements, size), std::move(owner));
    };
    EXPECT_EQ(refusal(exported({5, 5}, 1)),
              "buffer_too_small, to_dlpack: the tensor needs 25 elements, but its memory holds 24");
    EXPECT_EQ(refusal(exported({24}, 0)),
              "out_of_memory, to_dlpack: there is no memory for the managed tensor");
    EXPECT_TRUE(owner);
}

#ifdef DLPACK_MAJOR_VERSION
TEST_F(dlpack, versioned_tensors_carry_constness) {
    const view<const float> constant(elements, {24});
    const auto read_only = *to_dlpack<DLManagedTensorVersioned>(constant);
    EXPECT_EQ(read_only->version.major, 1U);
    EXPECT_EQ(read_only->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
    EXPECT_TRUE(covers(*from_dlpack<const float>(*read_only), elements.data(), {24}, {1}));
    EXPECT_EQ(refusal(from_dlpack<float>(*read_only)),
              "invalid_argument, from_dlpack: the tensor is read-only: ask for a view of const");

    const auto writable = *to_dlpack<DLManagedTensorVersioned>(view(elements, {24}));
    EXPECT_TRUE(from_dlpack<float>(*writable));
    writable->version.major = 2;
    EXPECT_EQ(refusal(from_dlpack<float>(*writable)),
              "unsupported, from_dlpack: the tensor has major version 2, but the header 1");
    EXPECT_EQ(*from_dlpack(DLDataType{kDLBool, 8, 1}), dtype::boolean);
}
#endif

}  // namespace
}  // namespace opslib::test
