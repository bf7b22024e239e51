#include "convert/recipe.hpp"

#include <stdexcept>

#include <opslib/any.hpp>
#include <opslib/dispatch/compiled.hpp>

namespace opslib::test {

namespace variants {
extern const detail::pass_list baseline, ivy_bridge, avx2_alone;
}

namespace {

struct recipe_op : detail::built_in_op<recipe_op> {
    static constexpr std::string_view name = "recipe";
    const recipe* call;

    status map_source(detail::trace& view) const {
        for (const auto& step : call->steps) {
            if (const auto* pad = std::get_if<pad_around>(&step)) {
                detail::map_source(pad_op::constant(pad->amounts, pad->amounts, pad->value), view)
                    .check();
                continue;
            }
            const auto& rule = std::get<convert>(step);
            const auto given = rule.a.size() == 1 ? detail::coefficients(rule.a[0], rule.b[0])
                                                  : detail::coefficients(rule.axis, rule.a, rule.b);
            detail::convert_trace(rule.kind, rule.to, given, view, rule.mode).check();
        }
        return {};
    }
};

any_view view_for(dtype type, const std::vector<index_t>& extents, const layout& order) {
    if (const auto* steps = std::get_if<std::vector<index_t>>(&order))
        return {nullptr, type, extents, *steps};
    if (const auto* tag = std::get_if<std::string>(&order))
        return {nullptr, type, extents, *blocked::parse(*tag)};
    return {nullptr, type, extents};
}

// The elements below the first, or above it and with it.
index_t reach(const std::vector<index_t>& extents, const layout& order, bool above) {
    index_t count = 0;
    if (const auto* steps = std::get_if<std::vector<index_t>>(&order)) {
        for (std::size_t axis = 0; axis < extents.size(); ++axis)
            if (((*steps)[axis] > 0) == above)
                count += std::abs((*steps)[axis]) * (extents[axis] - 1);
        return above ? count + 1 : count;
    }
    return above ? view_for(dtype::u8, extents, order).storage_size() : 0;
}

std::size_t bytes_of(dtype type, const std::vector<index_t>& extents, const layout& order) {
    return detail::as_size(detail::size_of(type) *
                           (reach(extents, order, false) + reach(extents, order, true)));
}

std::string text_of(const layout& order) {
    if (const auto* steps = std::get_if<std::vector<index_t>>(&order))
        return to_string(strides(*steps));
    return order.index() == 0 ? "row-major" : std::get<std::string>(order);
}

// A kernel has no state of its own.
const engine* planning_for = nullptr;

struct convert_as_told : detail::convert_kernel {
    static void prepare(detail::job& task) {
        task.level = std::max(task.level, planning_for->level);
        detail::prepare_conversion(task);
    }
};

}  // namespace

dtype recipe::to() const {
    dtype type = from;
    for (const auto& step : steps)
        if (const auto* rule = std::get_if<convert>(&step); rule && rule->to != detail::opaque)
            type = rule->to;
    return type;
}

std::vector<index_t> recipe::result_extents() const {
    std::vector<index_t> result = extents;
    for (const auto& step : steps)
        if (const auto* pad = std::get_if<pad_around>(&step))
            for (std::size_t axis = 0; axis < result.size(); ++axis)
                result[axis] += 2 * pad->amounts[axis];
    return result;
}

std::size_t recipe::src_bytes() const { return bytes_of(from, extents, src); }
std::size_t recipe::dst_bytes() const { return bytes_of(to(), result_extents(), dst); }

std::string recipe::text() const {
    static const char* const names[] = {"cast",       "affine",    "quantize", "dequantize",
                                        "accumulate", "conjugate", "truncate", "wrap",
                                        "to_bool",    "from_bool", "byteswap"};
    std::string text = to_string(from) + to_string(shape(extents)) + " " + text_of(src);
    for (const auto& step : steps) {
        const auto* rule = std::get_if<convert>(&step);
        text += std::string(" | ") + (rule ? names[static_cast<int>(rule->kind)] : "pad");
        if (rule && rule->to != detail::opaque) text += " to " + to_string(rule->to);
        if (rule && rule->a.size() > 1) text += " along " + std::to_string(rule->axis);
    }
    return text + " into " + text_of(dst);
}

const std::vector<instruction_set>& instruction_sets() {
    static const std::vector<instruction_set> able = [] {
        std::vector<instruction_set> sets;
        const auto add = [&](const detail::kernel_set& movers, detail::pass_list passes) {
            sets.push_back({std::string(movers.name), passes, movers.moving});
            return &movers != &detail::dispatched_kernels();
        };
        using namespace detail::compiled;
#if defined(__x86_64__)
        add(sse2::kernels, sse2::passes) && add(sse4_2::kernels, sse4_2::passes) &&
            add(avx2::kernels, avx2::passes) && add(avx512bw::kernels, avx2::passes);
#if defined(OPSLIB_FULL_TESTS)
        if (sets.size() > 2)
            sets.insert(sets.begin(), {{"x86-64", variants::baseline, sse2::kernels.moving},
                                       {"ivybridge", variants::ivy_bridge, sse4_2::kernels.moving},
                                       {"-mavx2", variants::avx2_alone, avx2::kernels.moving}});
#endif
#else
        add(default_arch::kernels, default_arch::passes);
#endif
        return sets;
    }();
    return able;
}

void run_recipe(const recipe& call, const engine& how, const std::byte* src, std::byte* dst) {
    using namespace detail;
    pipeline only;
    describe_pipeline(recipe_op::name, refer_to(recipe_op{{}, &call}),
                      view_for(call.from, call.extents, call.src),
                      view_for(call.to(), call.result_extents(), call.dst), only)
        .check();
    src += reach(call.extents, call.src, false) * size_of(call.from);
    dst += reach(call.result_extents(), call.dst, false) * size_of(call.to());

    planning_for = &how;
    host_device device({});
    device[family::reference] = kernel_table<linear_reference, pipeline_reference>;
    if (how.code) {
        device.passes = how.code->passes;
        device[family::moving] = how.code->movers;
        device[family::weaving] = weaving_kernels<xsimd::default_arch>;
        device[family::converting] = kernel_table<convert_as_told>;
    }
    checked_call whole(recipe_op::name, 1, 1);
    whole.add_with_operands(only);
    const auto planned = *schedule<host_device>::make(device, std::move(whole), &lower_steps, "");
    if (how.code && planned->kernel_name() == reference_kernel && call.dst_bytes() != 0)
        throw std::runtime_error("evaluated element by element: " + call.text());
    std::byte* const operands[] = {const_cast<std::byte*>(src), dst};
    for (index_t share = how.shares; share-- > 0;)
        planned->jobs()->run([&](std::size_t i) { return operands[i]; }, share, how.shares);
}

}  // namespace opslib::test
