// The generated source of every conversion, against the host's. One program holds them all, because
// a build takes a second.
#include <cmath>
#include <random>

#include "convert/float8_cases.hpp"
#include "opencl/checks.hpp"

namespace opslib::test {
namespace {

using detail::formula;

constexpr dtype real_types[] = {dtype::i8,  dtype::u8,   dtype::i16, dtype::u16,
                                dtype::i32, dtype::u32,  dtype::i64, dtype::u64,
                                dtype::f16, dtype::bf16, dtype::f32, dtype::f64};

bool has_form(const detail::conversion& rule) {
    return !detail::changes_nothing(detail::simplified(rule)) && !detail::goes_through_f32(rule);
}

ocl::conversion_form form_of(const detail::conversion& given) {
    const auto [kind, from, to, mode] = detail::simplified(given);
    return {kind, from, to, false, mode.saturate, mode.rounding};
}

// One source for each way to a float, as every form lengthens the build.
const std::vector<plain::cast_case>& float8_casts() {
    static const auto all = [] {
        std::vector<plain::cast_case> cases;
        for (const plain::float8& format : plain::float8s) {
            for (const dtype to : {dtype::f16, dtype::f32})
                cases.push_back(plain::widening(format, to));
            for (const dtype from : {dtype::f64, dtype::i64})
                cases.push_back(plain::narrowing(from, format, {}));
            for (const float8_mode mode : format.modes())
                cases.push_back(plain::narrowing(dtype::f32, format, mode));
        }
        return cases;
    }();
    return all;
}

ocl::signature every_conversion() {
    ocl::signature all;
    for (const dtype from : real_types) {
        for (const dtype to : real_types) {
            if (from != to) all.push_back({formula::cast, from, to, false});
            if (!detail::is_floating(to)) all.push_back({formula::quantize, from, to, false});
            if (!detail::is_floating(from) && detail::is_floating(to))
                all.push_back({formula::dequantize, from, to, false});
        }
        for (const formula kind : {formula::affine, formula::accumulate})
            all.push_back({kind, from, from, false});
    }
    for (const dtype type : {dtype::c64, dtype::c128}) {
        all.push_back({formula::cast, type, type == dtype::c64 ? dtype::c128 : dtype::c64, false});
        for (const formula kind : {formula::affine, formula::accumulate, formula::conjugate})
            all.push_back({kind, type, type, false});
    }
    const auto add_once = [&](const detail::conversion& rule) {
        if (has_form(rule) && std::ranges::find(all, form_of(rule)) == all.end())
            all.push_back(form_of(rule));
    };
    for (const auto& [from, to] : plain::pairs()) add_once({formula::truncate, from, to});
    for (const plain::cast_case& each : float8_casts())
        add_once({formula::cast, each.from, each.to, each.mode});
    for (const plain::float8& format : plain::float8s) {
        all.push_back({formula::accumulate, format.type, format.type, false});
        if (format.is_power()) continue;
        all.push_back({formula::quantize, dtype::f32, format.type, false});
        all.push_back({formula::dequantize, format.type, dtype::f16, false});
    }
    for (const dtype type : detail::dtypes.all)
        if (detail::size_of(type) > 1) all.push_back({formula::byteswap, type, type, false});
    if (!within_device({}).has_doubles)
        std::erase_if(all, [](const ocl::conversion_form& form) { return form.needs_doubles(); });
    return all;
}

// A kernel that applies the conversion of a given number to arrays.
compute::kernel kernel_for(const ocl::signature& forms, bool for_gpus) {
    std::string source = ocl::definition("FOR_GPUS", for_gpus ? "1" : "0");
    if ((*ocl::library_of(queue()))->limits().is_rusticl) source += "#define RUSTICL 1\n";
    if (ocl::needs_doubles(forms)) source += "#define NEEDS_DOUBLES";
    source.append(ocl::rounding_source).append(ocl::float8_source);
    std::string cases;
    for (std::size_t k = 0; k < forms.size(); ++k) {
        const std::string name = "convert_" + std::to_string(k);
        const std::string out =
            detail::spliced({"((global ", ocl::spelling_of(forms[k].to).name, "*)out)[i]"});
        const std::string pair = ocl::pair_type(forms[k]);
        source += ocl::function_source(name, forms[k], forms[k].to);
        cases += detail::spliced({"if (which == ", std::to_string(k), ") { const ", pair,
                                  " own = ((global ", pair, "*)pair)[zero]; ", out, " = ", name,
                                  "(((global ", ocl::spelling_of(forms[k].from).name,
                                  "*)in)[i], &own, ", out, "); }\n"});
    }
    // Rusticl 22.3 crashes on copying a struct from a cast pointer at a constant index of 0.
    // It would also make a switch into branches that nest deeper than llvmpipe can follow.
    source +=
        "kernel void apply(uint which, global void* in, global void* pair, global void* out) {"
        "const size_t i = get_global_id(0), zero = get_global_id(1);" +
        cases + "}";
    return {*opencl(queue()).program(source, ocl::options_for_arithmetic(queue().get_device())),
            "apply"};
}

class elements {
public:
    explicit elements(dtype type) : type_(type), size_(as_size(detail::size_of(type))) {}

    const bytes& all() const { return all_; }

    void add(const detail::number& value) { detail::store_number(type_, value, append()); }

    // Also the elements whose bits are one less and one more.
    void add_with_neighbours(const detail::number& value) {
        std::uint64_t bits = 0;
        detail::store_number(type_, value, reinterpret_cast<std::byte*>(&bits));
        for (const std::uint64_t near : {bits - 1, bits, bits + 1}) add_bits(near);
    }

    void add_bits(std::uint64_t bits) { std::memcpy(append(), &bits, size_); }

private:
    std::byte* append() { return &*all_.insert(all_.end(), size_, std::byte{}); }

    dtype type_;
    std::size_t size_;
    bytes all_;
};

// The limits of every type, ties of every precision, and random bits.
bytes awkward_values(dtype type) {
    elements values(type);
    std::mt19937_64 random(1);
    if (detail::is_complex(type)) {
        const auto part = [&] { return static_cast<double>(random() % 4096) / 16 - 128; };
        for (int i = 0; i < 100; ++i) values.add(std::complex<double>(part(), part()));
        return values.all();
    }
    for (const double sign : {1.0, -1.0}) {
        for (const double size : {0.0, 0.5, 1.5, 2.5, 126.5, 127.5, 128.5, 254.5, 255.5, 32767.5,
                                  65519.0, 65520.0, 65535.5, 0x1p-24, 0x1p-25, 1e300, HUGE_VAL})
            values.add_with_neighbours(sign * size);
        for (const int power : {7, 8, 11, 15, 16, 24, 25, 31, 32, 40, 53, 62, 63, 64})
            for (const double tie : {0.0, 0x1p-8, 0x3p-8, 0x1p-11, 0x3p-11, 0x1p-24, 0x3p-24})
                values.add_with_neighbours(sign * std::ldexp(1 + tie, power));
    }
    values.add(std::nan(""));
    for (int i = 0; i < 100; ++i) values.add_bits(random() >> (i % 2 == 0 ? 0 : i % 64));
    return values.all();
}

// NaNs may differ in their payloads.
bool agree(dtype type, const std::byte* found, const std::byte* expected) {
    if (std::memcmp(found, expected, as_size(detail::size_of(type))) == 0) return true;
    return std::isnan(detail::load_number(type, found).real) &&
           std::isnan(detail::load_number(type, expected).real);
}

// As a float: subnormal halves are kept on any device.
bool is_subnormal(dtype type, const std::byte* element) {
    const double size = std::abs(detail::load_number(type, element).real);
    return size > 0 && size < std::numeric_limits<float>::min();
}

bool device_has(cl_device_fp_config feature) {
    return (queue().get_device().get_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) &
            feature) != 0;
}

// With the built-in functions that the kernels for GPUs use, and without.
class Formulas : public testing::TestWithParam<bool> {
protected:
    // The destination holds the inputs in reverse, for those that accumulate.
    void check(const ocl::conversion_form& form, const bytes& in) {
        if (form.kind == formula::quantize && !form.needs_doubles() &&
            !device_has(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
            return;
        const bool flushes = !device_has(CL_FP_DENORM);
        const std::size_t in_size = as_size(detail::size_of(form.from));
        const std::size_t out_size = as_size(detail::size_of(form.to));
        const std::size_t count = in.size() / in_size;
        bytes held(count * out_size);
        for (std::size_t i = 0; i < count && form.kind == formula::accumulate; ++i)
            std::memcpy(&held[i * out_size], &in[(count - 1 - i) * in_size], in_size);

        // Products are exact, so that it does not matter whether the host fuses them with sums.
        const double turn = detail::is_complex(form.from) ? 4 : 0;
        const detail::coefficient_pair pair{{form.kind == formula::quantize ? 3 : -0.5, turn},
                                            {2, -turn}};
        std::vector<double> wide{pair.a.real, pair.b.real};
        if (turn != 0) wide = {pair.a.real, pair.a.imaginary, pair.b.real, pair.b.imaginary};
        const compute::buffer pairs = detail::works_in_double(form.rule())
                                          ? upload(wide)
                                          : upload(std::vector<float>(wide.begin(), wide.end()));
        const bytes found = applied(form, in, pairs, held);

        for (std::size_t i = 0; i < count; ++i) {
            std::byte* const expected = &held[i * out_size];
            detail::convert_element(form.rule(), pair, &in[i * in_size], expected, expected);
            if (agree(form.to, &found[i * out_size], expected)) continue;
            if (flushes &&
                (is_subnormal(form.from, &in[i * in_size]) || is_subnormal(form.to, expected)))
                continue;
            FAIL() << "formula " << static_cast<int>(form.kind) << " from " << form.from << " to "
                   << form.to << std::hexfloat << " takes "
                   << detail::load_number(form.from, &in[i * in_size]).real << " to "
                   << detail::load_number(form.to, &found[i * out_size]).real << ", not "
                   << detail::load_number(form.to, expected).real;
        }
    }

    // For a form without coefficients. Not even a NaN or a subnormal may differ.
    void check_bits(const ocl::conversion_form& form, const bytes& in, const bytes& expected) {
        if (form.needs_doubles() && !within_device({}).has_doubles) return;
        EXPECT_TRUE(same_bytes(applied(form, in, markers(8), bytes(expected.size())), expected))
            << "formula " << static_cast<int>(form.kind) << " from " << form.from << " to "
            << form.to;
    }

    const ocl::signature forms = every_conversion();

private:
    bytes applied(const ocl::conversion_form& form, const bytes& in, const compute::buffer& pairs,
                  const bytes& held) {
        const compute::buffer src = upload(in);
        const compute::buffer dst = upload(held);
        kernel_.set_args(static_cast<cl_uint>(std::ranges::find(forms, form) - forms.begin()), src,
                         pairs, dst);
        queue().enqueue_1d_range_kernel(kernel_, 0, in.size() / *dtype_size(form.from), 1);
        return download<std::byte>(dst);
    }

    compute::kernel kernel_ = kernel_for(forms, GetParam());
};

INSTANTIATE_TEST_SUITE_P(, Formulas, testing::Bool());

TEST_P(Formulas, AllAgreeWithTheHostOnLimitsTiesInfinitiesAndNans) {
    std::map<dtype, bytes> values;
    for (const ocl::conversion_form& form : forms) {
        if (!values.contains(form.from)) values[form.from] = awkward_values(form.from);
        check(form, values[form.from]);
    }
}

TEST_P(Formulas, TruncateTakeBoolAndSwapAsPlainCodeDoes) {
    std::map<dtype, bytes> values;
    for (const dtype type : detail::dtypes.all) {
        const bytes& in = values[type] = plain::with_single_bits(type, awkward_values(type));
        if (detail::size_of(type) == 1) continue;
        const ocl::conversion_form swap{formula::byteswap, type, type, false};
        check_bits(swap, in, plain::swapped(type, in));
        check_bits(swap, plain::swapped(type, in), in);
    }
    for (const auto& [from, to] : plain::pairs())
        if (const detail::conversion rule{formula::truncate, from, to}; has_form(rule))
            check_bits(form_of(rule), values[from], plain::cast(from, to, values[from]));
}

// The host has these right by plain code.
TEST_P(Formulas, EveryEightBitFloatWidensAndEveryTieBetweenTwoNarrows) {
    for (const plain::cast_case& each : float8_casts())
        if (const auto form = form_of({formula::cast, each.from, each.to, each.mode});
            !form.needs_doubles() || within_device({}).has_doubles)
            check(form, each.src);
}

TEST_P(Formulas, EveryHalfAndBfloat16WidensAndEveryTieBetweenTwoNarrows) {
    for (const dtype narrow : {dtype::f16, dtype::bf16}) {
        elements every(narrow);
        for (std::uint64_t bits = 0; bits <= 0xffff; ++bits) every.add_bits(bits);
        for (const dtype to : {dtype::f32, narrow == dtype::f16 ? dtype::bf16 : dtype::f16})
            check({formula::cast, narrow, to, false}, every.all());

        for (const dtype wide : {dtype::f32, dtype::f64}) {
            if (wide == dtype::f64 && !within_device({}).has_doubles) continue;
            elements near(wide);
            for (std::size_t at = 0; at + 2 < every.all().size(); at += 2) {
                const double value = detail::load_number(narrow, &every.all()[at]).real;
                near.add(value);
                near.add_with_neighbours(
                    (value + detail::load_number(narrow, &every.all()[at + 2]).real) / 2);
            }
            check({formula::cast, wide, narrow, false}, near.all());
        }
    }
}

}  // namespace
}  // namespace opslib::test
