// Chains that are not linear, with every kernel, against the host's reference. They use few
// signatures, because each is a program to build. The suite Chains also runs under Oclgrind.
#include <set>

#include "opencl/checks.hpp"
#include "opencl/packable.hpp"
#include "opencl/variants.hpp"
#include "support/dice.hpp"
#include "support/random_cases.hpp"
#include "support/random_chains.hpp"

namespace opslib::test {
namespace {

struct pipeline_case {
    std::string label;
    tensor_spec src;
    tensor_spec dst;
    dtype input;
    detail::pipeline only = {};
};

template <class In, class Op>
pipeline_case described(const std::string& label, const Op& operation, const tensor_spec& src,
                        const tensor_spec& dst) {
    pipeline_case made{label, src, dst, detail::dtype_of<In>};
    detail::describe_pipeline(
        detail::name_of<Op>, detail::refer_to(operation),
        view(static_cast<const In*>(nullptr), src.extents, layout_of(src)),
        view(static_cast<output_t<Op, In>*>(nullptr), dst.extents, layout_of(dst)), made.only)
        .check();
    return made;
}

// Small whole numbers, on which the tests' arithmetic is exact.
bytes numbers_of(dtype type, index_t size, index_t count) {
    bytes all(as_size(count * size));
    fill_pattern(all);
    for (std::size_t at = 0; at < all.size() && type != detail::opaque; at += as_size(size)) {
        const auto value = static_cast<double>(all[at]);
        detail::store_number(type, std::complex<double>(value, 7 - value), &all[at]);
    }
    return all;
}

// Runs a case with each kernel that can, in buffers that end where the tensors end.
class chain_sweep {
public:
    explicit chain_sweep(ocl::device_limits most = {})
        : backend_(detail::ocl::with_limits(opencl(queue()), within_device(most))) {}

    // The tensors start `lead` elements into their buffers.
    void check(const pipeline_case& call, index_t lead = 0) {
        const detail::pipeline& part = call.only;
        const index_t in_size = part.element_size;
        const bytes source = numbers_of(call.input, in_size, lead + call.src.storage);
        const bytes before =
            numbers_of(part.output_type, part.output_size, lead + call.dst.storage);
        bytes expected = before;
        std::byte* const dst = expected.data() + (lead + call.dst.origin) * part.output_size;
        detail::reference_pipeline(part, source.data() + (lead + call.src.origin) * in_size, dst)
            .run(0, part.count);
        if (part.pads()) detail::clear_padding(part.dst, part.output_size, dst);
        check(call, lead, source, before, expected);
    }

    template <class In, class Op>
    void check(const chain_case<In, Op>& call) {
        check(described<In>(call.label, call.operation, call.src, call.dst), 0,
              bytes_of(call.source), bytes_of(call.before), bytes_of(call.expected));
    }

    std::set<std::string> ran;
    std::set<kernel_variant> launched;  // between aligned tensors

private:
    template <class T>
    static bytes bytes_of(const std::vector<T>& elements) {
        const auto all = std::as_bytes(std::span(elements));
        return {all.begin(), all.end()};
    }

    void check(const pipeline_case& call, index_t lead, const bytes& source, const bytes& before,
               const bytes& expected) {
        if (!within_device({}).has_doubles && ocl::needs_doubles(ocl::signature_of(call.only)))
            return;
        const device_ptr<std::byte> src(upload(source), lead + call.src.origin);
        const auto schedule_with = [&](std::string_view name) {
            detail::pipeline only = call.only;
            detail::checked_call whole(*only.op, 1, 1);
            whole.add_with_operands(only);
            return *detail::schedule<ocl::device>::make(
                detail::device_of(backend_), std::move(whole), &detail::lower_steps, name);
        };
        for (const std::string_view name : *schedule_with("")->kernels()) {
            const device_ptr<std::byte> dst(upload(before), lead + call.dst.origin);
            const auto plan = schedule_with(name);
            ASSERT_EQ(plan->kernel_name(), name);
            detail::run_on(*plan, src, dst).check();
            ASSERT_TRUE(same_bytes(download<std::byte>(dst.buffer), expected))
                << name << ", " << call.label;
            ran.emplace(name);
            if (lead != 0 || !plan->jobs()) continue;
            plan->jobs()->for_each_launch(ocl::widest_word, [&](const ocl::launch& task) {
                launched.emplace(task.chosen, task.form);
            });
        }
    }

    opencl backend_;
};

// Random steps that keep a shape, so that they fit into any case of a linear chain.
class stirrer {
public:
    explicit stirrer(std::uint64_t seed) : roll_(seed) {}

    // A shift, which pads one end of some axes and crops the other.
    pad_op pad(const shape& extents) {
        std::vector<index_t> before;
        std::vector<index_t> after;
        for (const index_t extent : extents) {
            const index_t shift =
                extent > 1 && below(4) == 0 ? below(2 * extent - 1) - extent + 1 : 0;
            before.push_back(shift);
            after.push_back(-shift);
        }
        if (below(2) == 0) return pad_op::constant(before, after, 114 * below(2));
        return {before, after, static_cast<pad_mode>(1 + below(4))};
    }

    auto reshape(const shape& extents) {
        std::vector<index_t> order = counting(as_index(extents.rank()));
        shape turned = extents;
        if (extents.rank() > 1 && below(3) == 0) {
            const index_t axis = below(as_index(extents.rank()) - 1);
            std::swap(order[as_size(axis)], order[as_size(axis + 1)]);
            std::swap(turned[axis], turned[axis + 1]);
        }
        return reshape_op(turned) | permute_op(axes(order));
    }

    // Powers of two and whole numbers.
    affine_op affine(const shape& extents) {
        const index_t axis = below(as_index(extents.rank()));
        std::vector<double> scales;
        std::vector<index_t> shifts;
        for (index_t i = 0; i < extents[axis]; ++i) {
            scales.push_back(1.0 / static_cast<double>(1 << below(3)));
            shifts.push_back(below(50));
        }
        return affine_op::along(axis, scales, shifts);
    }

private:
    index_t below(index_t limit) { return roll_.between(0, limit - 1); }

    dice roll_;
};

shape shape_before_into(const move_case& move) {
    return *infer_shape(move.slice | permute_op(move.order) | move.second_slice, move.src.extents);
}

// `middle` goes between the steps of a linear case and its destination.
template <class In, class Op>
pipeline_case within(const move_case& move, const Op& middle) {
    const auto whole = move.slice | permute_op(move.order) | move.second_slice | middle |
                       into_op(move.into.value_or(slice_op()));
    pipeline_case made = described<In>(case_text(move), whole, move.src, move.dst);
    made.only.clears_padding = !move.into;
    return made;
}

// All that convert share a signature, with two tables. Their constants come before it and after it.
auto converting_steps(stirrer& random, const shape& extents) {
    const auto first = random.pad(extents) | cast_op<float>{};
    const auto second = first | random.affine(extents);
    const auto third = second | random.reshape(extents);
    const auto fourth = third | random.affine(extents) | cast_op<half>{};
    return fourth | random.pad(extents);
}

void check_random(chain_sweep& sweep, std::uint64_t first_seed, std::uint64_t count, index_t size) {
    for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
        const move_case move = random_case(seed, size);
        const shape extents = shape_before_into(move);
        stirrer random(seed);
        const auto lead = static_cast<index_t>(seed % 4 == 0 ? seed / 4 % 5 : 0);
        if (seed % 3 != 0 && extents.rank() != 0) {
            sweep.check(within<std::uint8_t>(move, converting_steps(random, extents)), lead);
        } else {
            const auto padded = random.pad(extents);
            sweep.check(within<std::uint16_t>(move, padded | random.reshape(extents)), lead);
        }
        if (testing::Test::HasFatalFailure()) return;
    }
}

pipeline_case converted_permutation(const shape& extents, const axes& order, std::uint64_t seed) {
    const shape out = *infer_shape(permute_op(order), extents);
    stirrer random(seed);
    const affine_op first = random.affine(extents);
    return described<std::uint8_t>(
        to_string(extents) + " by " + to_string(order),
        cast_op<float>{} | first | permute_op(order) | random.affine(out) | cast_op<half>{},
        tensor_spec::dense(extents), tensor_spec::dense(out));
}

TEST(Chains, RandomOnesAgreeWithTheHost) {
    chain_sweep sweep({.group_size = is_simulated() ? 32 : 256});
    check_random(sweep, 0, is_simulated() ? 12 : 600, is_simulated() ? 256 : 1024);
    for (const char* name : {"convert_rows", "convert_tiled", "cpu_convert", "rows", "reference"})
        EXPECT_TRUE(sweep.ran.contains(name)) << name;
}

TEST(Chains, OfEveryOperatorThatMovesAgreeWithOneAtATime) {
    chain_sweep sweep({.group_size = is_simulated() ? 32 : 256});
    for (std::uint64_t seed = 0; seed < (is_simulated() ? 8 : 300) && !HasFailure(); ++seed)
        sweep.check(random_moving_case(seed, is_simulated() ? 64 : 512));
}

TEST(Chains, RandomOnesWithinLoweredLimits) {
    driver_calls::most_groups = driver_calls::largest_group = 0;
    chain_sweep tight({.group_size = 16, .local_bytes = 600, .groups = 3, .span = 400});
    check_random(tight, 10'000, is_simulated() ? 9 : 200, is_simulated() ? 256 : 1024);
    EXPECT_EQ(driver_calls::most_groups, 3U);
    EXPECT_LE(driver_calls::largest_group, 16U);
    chain_sweep bare({.group_size = 1, .local_bytes = 0});
    check_random(bare, 20'000, is_simulated() ? 3 : 30, 128);
}

TEST(Chains, ConvertWholeAndRaggedTiles) {
    chain_sweep sweep({.group_size = is_simulated() ? 32 : 256});
    for (std::uint64_t seed = 0; seed < (is_simulated() ? 1 : 3); ++seed) {
        sweep.check(converted_permutation({35, 67}, {1, 0}, seed));
        sweep.check(converted_permutation({9, 11, 3}, {1, 0, 2}, seed));
        if (is_simulated()) continue;
        sweep.check(converted_permutation({2, 131, 270}, {0, 2, 1}, seed));
        sweep.check(converted_permutation({41, 53, 3}, {2, 0, 1}, seed));
        sweep.check(converted_permutation({4, 41, 53}, {1, 2, 0}, seed));
        sweep.check(converted_permutation({5, 1100}, {0, 1}, seed));
        sweep.check(converted_permutation({40'001 + as_index(seed)}, {0}, seed));
        sweep.check(
            converted_permutation({2, 3, 2, 3, 2, 3, 2, 3}, {6, 3, 7, 0, 5, 2, 4, 1}, seed));
    }
}

TEST(Chains, ConvertPacksWithCoefficientsAlongAnyAxis) {
    chain_sweep sweep({.group_size = 8});
    ocl::signature forms;
    for (std::uint64_t seed = 0; seed < (is_simulated() ? 8 : 400) && !HasFailure(); ++seed) {
        const move_case move = packable_copy(seed, is_simulated() ? 600 : 4000);
        const pipeline_case call = described<std::uint8_t>(
            case_text(move),
            cast_op<float>{} | stirrer(seed).affine(move.src.extents) | cast_op<half>{}, move.src,
            move.dst);
        forms = ocl::signature_of(call.only);
        sweep.check(call, seed % 16 == 15 ? 1 : 0);
    }
    if (is_simulated()) return;
    std::vector<std::string> ran, known;
    std::ranges::transform(sweep.launched, std::back_inserter(ran), name_of);
    std::ranges::transform(converting_variants(forms), std::back_inserter(known), name_of);
    EXPECT_EQ(ran, known);
}

TEST(Chains, AccumulateComplexNumbersWithAConstantAmongTheConversions) {
    if (!within_device({}).has_doubles) GTEST_SKIP() << "The device has no doubles.";
    using complex = std::complex<double>;
    const auto mixed =
        conjugate_op{} | cast_op<complex>{} | pad_op::constant({1, 0}, {0, 0}, complex(3, -1)) |
        permute_op({1, 0}) |
        affine_op::along(0, {complex(1, 2), 2, 3, 4, 5}, {1, 2, 3, 4, complex(0, 1)}) |
        accumulate_op(complex(0, 2), -1);
    chain_sweep sweep({.group_size = 32});
    sweep.check(described<std::complex<float>>("complex", mixed, tensor_spec::dense({6, 5}),
                                               tensor_spec::with_tag({5, 7}, "aB4b")));
    EXPECT_EQ(sweep.ran.size(), 4U);
}

// Between its steps, one integer changes its sign without any.
TEST(Chains, SwapTruncateAndTakeBool) {
    const pad_op border = pad_op::constant({1, 0}, {0, 0}, 300);
    const auto mixed = byteswap_op{} | cast_op<float>{} | border | permute_op({1, 0}) |
                       cast_op<std::int32_t>(cast_mode::truncate) |
                       cast_op<std::uint32_t>(cast_mode::truncate) | byteswap_op{} |
                       cast_op<std::int16_t>(cast_mode::truncate) | cast_op<bool>{};
    chain_sweep sweep({.group_size = 32});
    sweep.check(described<std::int16_t>("bits", mixed, tensor_spec::dense({35, 20}),
                                        tensor_spec::dense({20, 36})));
    for (const char* name : {"convert_rows", "convert_tiled", "cpu_convert", "reference"})
        EXPECT_TRUE(sweep.ran.contains(name)) << name;
}

TEST(Chains, CompleteAPartialBlockBesideTheirBorders) {
    chain_sweep sweep({.group_size = 32});
    const tensor_spec src = tensor_spec::dense({2, 11, 5});
    const tensor_spec dst = tensor_spec::with_tag({2, 11, 8}, "aBc8b");
    for (const float value : {0.0F, 9.0F}) {
        const pad_op border = pad_op::constant({0, 0, 1}, {0, 0, 2}, value);
        sweep.check(described<float>("moved", border, src, dst));
        sweep.check(described<float>("scaled", border | affine_op::along(0, {2, 3}), src, dst));
    }
}

TEST(Chains, PadAnEmptySourceThatHasNoBuffer) {
    chain_sweep().check(described<std::uint16_t>("empty", pad_op::constant({1, 2}, {1, 0}, 9),
                                                 tensor_spec::dense({0, 3}),
                                                 tensor_spec::dense({2, 5})));
}

TEST(Chains, WithTablesThatOutgrowOneOffsetGoToTheReference) {
    const std::vector<float> scales(70'000, 2);
    const affine_op each = affine_op::along(0, scales);
    const pipeline_case call = described<std::uint8_t>(
        "long tables", cast_op<float>{} | each | each | cast_op<half>{} | slice_op({range{69'990}}),
        tensor_spec::dense({70'000}), tensor_spec::dense({10}));
    chain_sweep sweep;
    sweep.check(call);
    EXPECT_EQ(sweep.ran, std::set<std::string>{"reference"});
}

// These build dozens of programs.
#ifdef OPSLIB_FULL_TESTS
template <class T>
void check_every_kernel_of() {
    chain_sweep().check(described<T>(
        "types",
        permute_op({1, 0}) | quantize_op<std::int16_t>::along(0, {1, 2, 3}, {4, 5, 6}) |
            dequantize_op<float>(2, 1) | cast_op<T>{} | accumulate_op(1, 0.5),
        tensor_spec::dense({150, 3}), tensor_spec::dense({3, 150})));
}

TEST(Signatures, EveryRealTypeIsReadAndWritten) {
    []<class... T>(std::tuple<T...>) {
        (check_every_kernel_of<T>(), ...);
    }(std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                 std::uint32_t, std::int64_t, std::uint64_t, half, bfloat16, float, double>{});
}

TEST(Signatures, BoolAndSwappedBytesAreReadAndWritten) {
    chain_sweep sweep;
    const auto check = [&]<class In>(In, const auto& operation) {
        const tensor_spec src = tensor_spec::dense({68, 36});
        sweep.check(described<In>("rows", operation, src, src));
        sweep.check(described<In>("turned", permute_op({1, 0}) | operation, src,
                                  tensor_spec::dense({36, 68})));
    };
    const auto check_type = [&]<class T>(T element) {
        check(element, cast_op<bool>{});
        check(false, cast_op<T>{});
        check(element, byteswap_op{});
    };
    check_type(float{});
    check_type(std::complex<double>{});
}

TEST(Signatures, OfRandomChainsAgreeWithOneOpAtATime) {
    chain_sweep sweep;
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        sweep.check(random_widening_case(seed));
        sweep.check(random_quantizing_case(seed));
        sweep.check(random_accumulating_case(seed));
        sweep.check(random_conjugating_case(seed));
    }
}

TEST(Signatures, ManyMoreRandomChains) {
    chain_sweep sweep;
    check_random(sweep, 100'000, 4000, 8192);
}

#endif

}  // namespace
}  // namespace opslib::test
