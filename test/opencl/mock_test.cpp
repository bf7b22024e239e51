// Devices that are not at hand, made by changing what the driver reports of one that is.
#include <cstring>

#include "opencl/checks.hpp"

namespace opslib::test {
namespace {

// Changes the answers to one question for as long as it lives.
class pretence {
public:
    using change = std::function<void(void* asked, void* answer)>;

    pretence(cl_uint name, change edit) : name_(name) { all()[name] = std::move(edit); }
    template <class T>
        requires std::is_arithmetic_v<T>
    pretence(cl_uint name, T value)
        : pretence(name, [=](void*, void* answer) { std::memcpy(answer, &value, sizeof value); }) {}
    pretence(const pretence&) = delete;
    ~pretence() { all().erase(name_); }

    static void apply(cl_uint name, void* asked, void* answer) {
        if (const auto found = all().find(name); answer && found != all().end())
            found->second(asked, answer);
    }

private:
    static std::map<cl_uint, change>& all() {
        static std::map<cl_uint, change> changes;
        return changes;
    }

    cl_uint name_;
};

// Spoils a word of a text.
pretence::change without(const char* word) {
    return [=](void*, void* answer) {
        for (char* at; (at = std::strstr(static_cast<char*>(answer), word));) *at = '_';
    };
}

// opslib asks a device once for each context.
status transposes_on_new_context(std::string* text = nullptr, std::string_view kernel = {}) {
    const compute::command_queue own = queue_of_new_context();
    const int_view src(upload(iota(200 * 300), own), {200, 300});
    const int_view dst(upload(ints(200 * 300), own), {300, 200});
    const auto plan = make_plan(opencl(own), permute_op({1, 0}), src, dst, {kernel});
    if (!plan) return plan.error();
    if (text) *text = to_string(*plan);
    const status outcome = plan->run(src.data(), dst.data());
    const ints found = download<int>(dst.data().buffer, own);
    for (std::size_t i = 0; i < found.size(); ++i)
        if (found[i] != static_cast<int>(i % 200 * 300 + i / 200))
            return {errc::device_error, "element {} is wrong", i};
    return outcome;
}

TEST(MockDevice, LimitsOneKernelWithoutLimitingTheOthers) {
    if (!allows_groups_of(256)) GTEST_SKIP() << "The driver has smaller work-groups.";
    const pretence gpu(CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_GPU});
    const pretence fast(CL_DEVICE_LOCAL_MEM_TYPE, cl_device_local_mem_type{CL_LOCAL});
    const pretence one_unit(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{1});
    std::vector<std::string> built;
    const pretence limit(CL_KERNEL_WORK_GROUP_SIZE, [&](void* asked, void* answer) {
        built.push_back(compute::kernel(static_cast<cl_kernel>(asked)).name());
        if (built.back() != "rows") *static_cast<std::size_t*>(answer) = 48;
    });
    std::string text;
    transposes_on_new_context(&text, "rows").check();
    EXPECT_NE(text.find("of size 256"), text.npos) << text;
    for (const std::string_view kernel : {"", "packed", "tiled", "reference"}) {
        driver_calls::largest_group = 0;
        transposes_on_new_context(nullptr, kernel).check();
        EXPECT_EQ(driver_calls::largest_group, 32U) << kernel;
    }
    for (const std::string& name : built) EXPECT_FALSE(name.starts_with("cpu_")) << name;
}

TEST(MockDevice, WhoseLocalMemoryIsMainMemoryUsesNone) {
    if (ocl::limits_of(queue().get_device()).is_rusticl) GTEST_SKIP() << "Rusticl always says so.";
    const pretence gpu(CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_GPU});
    const pretence slow(CL_DEVICE_LOCAL_MEM_TYPE, cl_device_local_mem_type{CL_GLOBAL});
    cl_ulong used = 1;
    const pretence spy(CL_KERNEL_LOCAL_MEM_SIZE,
                       [&](void*, void* answer) { used = *static_cast<cl_ulong*>(answer); });
    std::string text;
    transposes_on_new_context(&text).check();
    EXPECT_NE(text.find("kernel rows"), text.npos) << text;
    EXPECT_LT(used, sizeof(ocl::device_loop));
}

void expect_unsupported(const std::string& words) {
    const compute::command_queue own = queue_of_new_context();
    const opencl backend(own);
    const int_view four(upload(iota(4), own), {4}), one(upload(ints{0}, own), {1});
    const int builds = driver_calls::builds;
    for (const status& outcome :
         {copy(backend, four, four), fill(backend, four, 1), transposes_on_new_context(),
          can_run(backend, copy_op{}, four, four), can_run(backend, roll_op({1}, {0}), four, four),
          can_run(backend, gather_op(0), std::tie(four, one), one),
          can_run(backend, gather_elements_op(0), std::tie(four, one), one),
          can_run(backend, gather_nd_op(), std::tie(four, one), int_view(nullptr, {})),
          scatter(backend, one, one, four, 0)})
        expect_refusal(outcome, errc::unsupported, words);
    EXPECT_EQ(driver_calls::builds, builds);
}

TEST(MockDevice, OfTheEmbeddedProfileMayBeUnsupported) {
    {
        const pretence few(CL_DEVICE_MAX_PARAMETER_SIZE, std::size_t{256});
        expect_unsupported("256 bytes of arguments");
    }
    const pretence embedded(CL_DEVICE_PROFILE, without("FULL"));
    const pretence narrow(CL_DEVICE_EXTENSIONS, without("cles_khr_int64"));
    expect_unsupported("no 64-bit integers");
}

TEST(MockDevice, WithoutDoublesSaysSoFromCanRun) {
    const pretence singles(CL_DEVICE_EXTENSIONS, without("cl_khr_fp64"));
    const opencl backend(queue_of_new_context());
    const device_view<double> wide(nullptr, {4});
    const device_view<float> narrow(nullptr, {4});
    expect_refusal(can_run(backend, cast_op<double>{}, narrow, wide), errc::unsupported,
                   "cast: the device has no double precision");
    expect_refusal(can_run(backend, any_op::cast(dtype::f32), wide, narrow), errc::unsupported,
                   "no double precision");
    const int_view indices(nullptr, {4});
    expect_refusal(gather(backend, narrow, indices, wide, 0, cast_op<double>{}), errc::unsupported,
                   "gather: the device has no double precision");
    expect_refusal(make_scatter_plan(backend, wide, indices, narrow, 0, cast_op<float>{}).error(),
                   errc::unsupported, "scatter: the device has no double precision");
    EXPECT_TRUE(can_run(backend, roll_op({1}, {0}), wide, wide));
    EXPECT_TRUE(can_run(backend, affine_op(2, 1), narrow, narrow));
}

// The first device of the context can build nothing, as one without doubles cannot build those.
TEST(MockDevice, BesideOneThatCannotBuildStillGetsItsPrograms) {
    const compute::device whole = queue().get_device();
    if (whole.get_info<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2)
        GTEST_SKIP() << "The device cannot be divided.";
    // Never released: PoCL 3.1 frees what it still uses.
    const auto& parts = *new std::vector(whole.partition_equally(whole.compute_units() / 2));
    const compute::context both(parts);
    const compute::command_queue own(both, parts[1]);
    driver_calls::unable_device = parts[0].id();
    const int_view src(upload(iota(4), own), {4}), dst(upload(ints(4), own), {4});
    EXPECT_TRUE(run(opencl(own), flip_op(0), src, dst));
    EXPECT_EQ(download<int>(dst.data().buffer, own), ints({3, 2, 1, 0}));
    EXPECT_TRUE(opencl(own).program("kernel void nothing() {}"));
    expect_refusal(opencl(own).program("kernel void wrong() { misspelt_name = 1; }").error(),
                   errc::device_error, "misspelt_name");
    driver_calls::unable_device = nullptr;
}

}  // namespace
}  // namespace opslib::test

// The linker's --wrap sends this program's calls here.
extern "C" {

decltype(clGetDeviceInfo) __real_clGetDeviceInfo;
decltype(clGetKernelWorkGroupInfo) __real_clGetKernelWorkGroupInfo;

cl_int __wrap_clGetDeviceInfo(cl_device_id device, cl_device_info name, std::size_t size,
                              void* answer, std::size_t* needed) {
    const cl_int code = __real_clGetDeviceInfo(device, name, size, answer, needed);
    opslib::test::pretence::apply(name, device, answer);
    return code;
}

cl_int __wrap_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                       cl_kernel_work_group_info name, std::size_t size,
                                       void* answer, std::size_t* needed) {
    const cl_int code = __real_clGetKernelWorkGroupInfo(kernel, device, name, size, answer, needed);
    opslib::test::pretence::apply(name, kernel, answer);
    return code;
}
}
