// The public calls of the operators that are not linear. The suite Operators also runs under
// Oclgrind.
#include "opencl/checks.hpp"
#include "support/move_case.hpp"

namespace opslib::test {
namespace {

using floats = std::vector<float>;

// The one signature of this file.
const affine_op twice_and_one(2, 1);

device_view<float> floats_on_device(const floats& values, const shape& extents) {
    return {upload(values), extents};
}

TEST(Operators, ConcatSplitAndFillRunDirectlyAndAsPlans) {
    const opencl backend(queue());
    const std::array sources{int_view(upload(iota(4)), {2, 2}), int_view(nullptr, {2, 0}),
                             int_view(upload(ints{8, 9}), {2, 1})};
    const device_view<int, format<"aB4b">> joined(markers(8), {2, 3});
    concat(backend, sources, joined, 1).check();
    EXPECT_EQ(download<int>(joined.data().buffer), ints({0, 1, 8, 0, 2, 3, 9, 0}));

    const std::array parts{int_view(markers(2), {2, 1}), int_view(markers(4), {2, 2})};
    make_split_plan(backend, joined, parts, 1)
        ->run(joined.data(), {parts[0].data(), parts[1].data()})
        .check();
    EXPECT_EQ(download<int>(parts[0].data().buffer), ints({0, 2}));
    EXPECT_EQ(download<int>(parts[1].data().buffer), ints({1, 8, 3, 9}));

    for (const std::string_view kernel : {"", "rows", "reference"}) {
        const compute::buffer memory = markers(9);
        make_fill_plan(backend, joined, 7, {kernel})->run({memory, 1}).check();
        EXPECT_EQ(download<int>(memory), ints({-1, 7, 7, 7, 0, 7, 7, 7, 0})) << kernel;
    }
    fill(backend, parts[1], 0).check();
    enqueue(backend, concat_op(1), std::tie(parts[1], parts[0]), joined)->wait();
    EXPECT_EQ(download<int>(joined.data().buffer), ints({0, 0, 0, 0, 0, 0, 2, 0}));
}

TEST(Operators, FillElementsOfAnySize) {
    using pixel = std::array<std::uint8_t, 3>;
    for (const std::string_view kernel : {"", "reference"}) {
        const device_view<pixel> image(upload(std::vector<pixel>(5)), {5});
        make_fill_plan(opencl(queue()), image, {1, 2, 3}, {kernel})->run(image.data()).check();
        EXPECT_EQ(download<pixel>(image.data().buffer), std::vector<pixel>(5, {1, 2, 3}));
    }
}

TEST(Operators, ConcatTakesManySourcesAndConvertsOnTheWay) {
    const device_view<float> one = floats_on_device({0, 1, 2, 3}, {1});
    std::vector<device_view<float>> sources;
    floats expected;
    for (int i = 0; i < 40; ++i) {
        sources.push_back(one.at_offset(i % 4));
        expected.push_back(static_cast<float>(i % 4 * 2 + 1));
    }
    const device_view<float> all = floats_on_device(floats(40), {40});
    concat(opencl(queue()), sources, all, 0, twice_and_one).check();
    EXPECT_EQ(download<float>(all.data().buffer), expected);
}

TEST(Operators, ConvertInPlaceWithoutScratchAndOverlapSafely) {
    const opencl backend(queue());
    for (const std::string_view kernel : {"convert_rows", "cpu_convert"}) {
        const device_view<float> both = floats_on_device({0, 1, 2, 3}, {2, 2});
        const auto plan = *make_plan(backend, twice_and_one, both, both, {kernel});
        const fault no_buffers(driver_calls::buffer_error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        plan.run(both.data(), both.data()).check();
        EXPECT_EQ(download<float>(both.data().buffer), floats({1, 3, 5, 7}));
    }
    const device_view<float> square = floats_on_device({0, 1, 2, 3}, {2, 2});
    run(backend, permute_op({1, 0}) | twice_and_one, square, square).check();
    EXPECT_EQ(download<float>(square.data().buffer), floats({1, 5, 3, 7}));

    // Each part of a concat reads what the other writes.
    const int_view line(upload(iota(5)), {5});
    const int_view head(line.data().buffer, {2});
    concat(backend, {int_view(line.data().buffer, {3}).at_offset(2), head}, line, 0).check();
    EXPECT_EQ(download<int>(line.data().buffer), ints({2, 3, 4, 0, 1}));
    run(backend, pad_op::constant({3}, {0}, 9), head, line).check();
    EXPECT_EQ(download<int>(line.data().buffer), ints({9, 9, 9, 2, 3}));
}

TEST(Operators, FindOverlapThroughSubBuffers) {
    const std::size_t unit =
        queue().get_device().get_info<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    const std::size_t count = unit / sizeof(int);
    compute::buffer whole = upload(iota(2 * count));
    const int_view first(whole.create_subbuffer(CL_MEM_READ_WRITE, 0, unit), {count});
    const int_view second(whole.create_subbuffer(CL_MEM_READ_WRITE, unit, unit), {count});
    split(opencl(queue()), int_view(whole, {2 * count}), {second, first}, 0).check();
    ints expected = iota(2 * count);
    std::rotate(expected.begin(), expected.begin() + as_index(count), expected.end());
    EXPECT_EQ(download<int>(whole), expected);
    expect_refusal(split(opencl(queue()), int_view(markers(2 * count), {2 * count}),
                         {second, int_view(whole, {count}).at_offset(1)}, 0),
                   errc::aliased_destination, "destinations 0 and 1");
}

TEST(Refusals, OfOtherOperatorsNameTheCauseAndLaunchNothing) {
    const opencl backend(queue());
    const int_view four(markers(4), {4});
    const int_view two(markers(2), {2});
    const auto join = *make_concat_plan(backend, std::array{two, two}, four, 0);
    const auto grow = *make_plan(backend, pad_op({1}, {1}, pad_mode::edge), two, four);
    const opencl singles = detail::ocl::with_limits(backend, within_device({.has_doubles = false}));
    const int launches = driver_calls::launches;

    expect_refusal(join.run({two.data()}, four.data()), errc::invalid_argument, "for 2 sources");
    expect_refusal(join.run({two.data(), {}}, four.data()), errc::invalid_argument,
                   "concat: the source has no buffer");
    expect_refusal(join.run({two.data(), two.at_offset(1).data()}, four.data()),
                   errc::buffer_too_small, "source");
    expect_refusal(fill(backend, four.at_offset(1), 1), errc::buffer_too_small, "destination");
    expect_refusal(fill(opencl(compute::command_queue()), four, 1), errc::invalid_argument,
                   "fill: the backend's command queue is null");
    expect_refusal(run(singles, twice_and_one, four, four), errc::unsupported,
                   "affine: the device has no double precision");
    expect_refusal(make_fill_plan(backend, four, 1, {"fastest"}).error(), errc::unsupported,
                   "no kernel of the requested name");
    expect_refusal(make_fill_plan(backend, four, 1, {"convert_rows"}).error(), errc::unsupported,
                   "'convert_rows' cannot run");
    expect_refusal(make_plan(backend, copy_op{}, four, four, {"cpu_convert"}).error(),
                   errc::unsupported, "'cpu_convert' cannot run");
    expect_refusal(make_gather_plan(backend, four, two, two, 0, {"rows"}).error(),
                   errc::unsupported, "'rows' cannot run");
    expect_refusal(make_gather_plan(backend, four, two, two, 0)->run(four.data(), {}, two.data()),
                   errc::invalid_argument, "gather: the index tensor has no buffer");
    const fault no_buffers(driver_calls::buffer_error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    expect_refusal(grow.run(four.data(), four.data()), errc::out_of_memory, "scratch memory");
    expect_refusal(fill(backend, four, 1), errc::out_of_memory, "fill");
    expect_refusal(gather(backend, four, two, two, 0), errc::out_of_memory, "scratch memory");
    EXPECT_EQ(driver_calls::launches, launches);
}

TEST(Events, OrderTheLaunchesOfAPad) {
    const auto reverse = pad_op({0}, {3}, pad_mode::reflect) | slice_op({range{3}});
    expect_waits([&](const opencl& backend, const int_view& src, const int_view& dst, auto after) {
        return enqueue(backend, reverse, src, dst, after);
    });
}

TEST(Plans, WithConstantsAndCoefficientsRunWithoutBuildingAllocatingOrUploading) {
    const device_view<float> src = floats_on_device({1, 2}, {2});
    const device_view<float> dst = floats_on_device(floats(7), {3});
    const auto plan =
        *make_plan(opencl(queue()), pad_op::constant({1}, {0}, 4) | twice_and_one, src, dst);
    const int builds = driver_calls::builds;
    const std::size_t before = allocations();
    {
        const fault no_buffers(driver_calls::buffer_error, CL_MEM_OBJECT_ALLOCATION_FAILURE);
        for (const int offset : {0, 3}) plan.run(src.data(), dst.at_offset(offset).data()).check();
    }
    EXPECT_EQ(allocations(), before);
    EXPECT_EQ(download<float>(dst.data().buffer), floats({9, 3, 5, 9, 3, 5, 0}));

    // Nor do other shapes and coefficients need another program.
    run(opencl(queue()), affine_op(3, 0), dst, dst).check();
    EXPECT_EQ(driver_calls::builds, builds);
}

TEST(Operators, AnEmptyTableIsNotTakenForTheNext) {
    const device_view<float> dst = floats_on_device(floats(2), {2});
    run(opencl(queue()),
        affine_op::along(0, floats()) | pad_op::constant({1}, {1}, 4) | affine_op::along(0, {2, 3}),
        device_view<float>(nullptr, {0}), dst)
        .check();
    EXPECT_EQ(download<float>(dst.data().buffer), floats({8, 12}));
}

TEST(Plans, OfManySmallNestsAreOneLaunch) {
    const int_view src(upload(iota(3 * 3 * 3)), {3, 3, 3});
    const int_view dst(markers(5 * 5 * 5), {5, 5, 5});
    const pad_op border({1, 1, 1}, {1, 1, 1}, pad_mode::edge);
    const int launches = driver_calls::launches;
    run(opencl(queue()), border, src, dst).check();
    EXPECT_EQ(driver_calls::launches, launches + 1);
    EXPECT_EQ(download<int>(dst.data().buffer).back(), 26);

    const auto large =
        kernels_for(detail::ocl::with_limits(opencl(queue()), within_device({})), border,
                    int_view(nullptr, {98, 98, 98}), int_view(nullptr, {100, 100, 100}));
    EXPECT_EQ(large->front(), "rows");
}

TEST(Plans, ForAGpuConvertTransposesThroughTilesWithLongRuns) {
    if (!allows_groups_of(256)) GTEST_SKIP() << "The driver has smaller work-groups.";
    const opencl backend = detail::ocl::with_limits(opencl(queue()), {});
    const auto text_of = [&](const shape& extents, const axes& order) {
        const auto turn = permute_op(order) | twice_and_one;
        return to_string(*make_plan(backend, turn, device_view<float>(nullptr, extents),
                                    device_view<float>(nullptr, *infer_shape(turn, extents))));
    };
    EXPECT_EQ(text_of({1024, 2048}, {1, 0}),
              "affine from (1024, 2048) to (2048, 1024), kernel convert_tiled\n"
              "  convert_tiled converts 4-byte to 4-byte elements, 4 at a time\n"
              "    loops: 1024 x (8192, 4), 2048 x (4, 4096)\n"
              "    blocking: 256 bytes read and 256 written in a row\n"
              "    work-groups: 512 of size 256, with 16636 bytes of local memory");
    EXPECT_NE(text_of({1080, 1920, 3}, {2, 0, 1}).find("12288 bytes read and 4096 written"),
              std::string::npos);
    EXPECT_NE(text_of({64, 64, 64}, {1, 0, 2}).find("kernel convert_rows"), std::string::npos);
}

// With each kernel, against the host's reference. The indices are valid, and some are negative.
template <class Index>
void check_gather(const tensor_spec& src, const tensor_spec& indices, const tensor_spec& dst,
                  index_t axis, const ocl::device_limits& limits = {}) {
    using element = std::uint16_t;
    const ints counted = iota(as_size(src.storage));
    const std::vector<element> source(counted.begin(), counted.end());
    const index_t extent = src.extents[axis];
    std::vector<Index> picks;
    for (index_t i = 0; i < indices.storage; ++i)
        picks.push_back(
            static_cast<Index>(i * 7 % extent - (std::is_signed_v<Index> && i % 2 ? extent : 0)));
    const std::vector<element> before(as_size(dst.storage), 0xa5a5);

    // Calls `body` with views of the three tensors.
    const auto with_views = [&](const element* from, const Index* by, element* to, auto body) {
        body(view(from, src.extents, layout_of(src)), view(by, indices.extents, layout_of(indices)),
             view(to, dst.extents, layout_of(dst)));
    };
    std::vector<element> expected = before;
    with_views(&source[as_size(src.origin)], &picks[as_size(indices.origin)],
               &expected[as_size(dst.origin)],
               [&](const auto&... views) { gather(reference, views..., axis).check(); });

    const bool has_blocks = !(src.tag + indices.tag + dst.tag).empty();
    for (const std::string_view kernel : {"", "gather_rows", "cpu_gather", "reference"}) {
        if (has_blocks && !kernel.empty()) continue;
        const device_ptr<element> out(upload(before), dst.origin);
        const opencl backend = ocl::with_limits(opencl(queue()), within_device(limits));
        with_views(nullptr, nullptr, nullptr, [&](const auto&... views) {
            make_gather_plan(backend,
                             any_device_view(nullptr, any_const_view(views).type(), views.shape(),
                                             views.layout())...,
                             axis, {kernel})
                ->run(device_ptr<element>(upload(source), src.origin),
                      device_ptr<Index>(upload(picks), indices.origin), out)
                .check();
        });
        EXPECT_EQ(download<element>(out.buffer), expected)
            << kernel << " to " << dst.extents << " along " << axis;
    }
}

TEST(Operators, GatherAgreesWithTheHostInEveryLayout) {
    const auto dense = tensor_spec::dense;
    const auto strided = tensor_spec::with_strides;
    const auto tagged = tensor_spec::with_tag;
    check_gather<std::int64_t>(dense({9, 40}), dense({2, 6}), dense({2, 6, 40}), 0);
    check_gather<std::int32_t>(dense({5, 9}), dense({11}), dense({5, 11}), 1);
    check_gather<std::uint32_t>(dense({3, 4, 5}), dense({}), dense({3, 5}), 1);
    check_gather<std::uint64_t>(dense({7}), dense({1}), dense({1}), 0);
    check_gather<std::int32_t>(strided({3, 5, 4}, {0, -1, 6}), strided({2, 3}, {-1, 2}),
                               strided({3, 2, 3, 4}, {1, -40, 3, 10}), 1);
    check_gather<std::int32_t>(dense({4, 6, 3}), strided({30}, {-1}), dense({4, 30, 3}), 1,
                               {.group_size = 4, .groups = 3, .span = 50});
    check_gather<std::int64_t>(tagged({3, 6, 5}, "aBc4b"), tagged({5}, "A2a"),
                               tagged({3, 5, 5}, "abC4c"), 1);
    if (!is_simulated())
        check_gather<std::int32_t>(dense({3, 9001}), dense({5}), dense({5, 9001}), 0);
}

TEST(Operators, GatherGivesZerosForAnIndexOutOfRange) {
    const opencl backend(queue());
    const int_view src(upload(ints{1, 2, 3}), {3});
    const auto gathered = [&]<class Index>(const std::vector<Index>& picks,
                                           std::string_view kernel) {
        const device_view<Index> indices(upload(picks), {picks.size()});
        const int_view dst(markers(picks.size()), {picks.size()});
        make_gather_plan(backend, src, indices, dst, 0, {kernel})
            ->run(src.data(), indices.data(), dst.data())
            .check();
        return download<int>(dst.data().buffer);
    };
    for (const std::string_view kernel : {"gather_rows", "cpu_gather", "reference"}) {
        EXPECT_EQ(
            gathered(std::vector<index_t>{3, -3, -4, INT64_MIN, INT64_MAX, 1L << 32, 2}, kernel),
            ints({0, 1, 0, 0, 0, 0, 3}));
        EXPECT_EQ(gathered(std::vector<std::uint32_t>{UINT32_MAX, 1, 3}, kernel), ints({0, 2, 0}));
    }
    const int_view two(markers(2), {2});
    gather(backend, int_view(nullptr, {0}), int_view(upload(ints{0, -1}), {2}), two, 0).check();
    EXPECT_EQ(download<int>(two.data().buffer), ints({0, 0}));
}

TEST(Operators, GatherMayOverwriteItsSourceOrItsIndices) {
    const opencl backend(queue());
    const int_view values(upload(ints{5, 6, 7}), {3});
    const int_view indices(upload(ints{2, 0, 1}), {3});
    gather(backend, values, indices, values, 0).check();
    EXPECT_EQ(download<int>(values.data().buffer), ints({7, 5, 6}));
    enqueue(backend, gather_op(0), std::tie(values, indices), indices)->wait();
    EXPECT_EQ(download<int>(indices.data().buffer), ints({6, 7, 5}));
}

}  // namespace
}  // namespace opslib::test
