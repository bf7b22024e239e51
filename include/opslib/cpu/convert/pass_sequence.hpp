// The passes of a nest, bound to their coefficients.
#pragma once

#include <opslib/cpu/convert/pass_selector.hpp>
#include <opslib/cpu/job_store.hpp>
#include <opslib/cpu/primitives.hpp>
#include <opslib/lower/index_map.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct conversion_request {
    const pipeline& call;
    const table_nest& work;
    kernel_list movers;  // for the sizes of the pipeline's input and output
    residence level;
    bool reused;
    // Loops that only repeat, and are not in `work`: a chunk is converted once for all of them.
    list_view<const loop> copies = {};
};

inline constexpr std::size_t no_table = max_tables;

// A pass with its coefficients.
struct bound_pass {
    const pass* code = nullptr;  // for one pair per row
    const pass* varying_code = nullptr;
    index_t in_size = 0;
    index_t out_size = 0;
    std::size_t table = no_table;  // of the nest, if the pairs vary along an axis
    index_t pair_size = 0;         // of an `a` or a `b`
    const std::byte* a = nullptr;  // those of the nest's first element
    index_t to_b = 0;

    bool accumulates() const { return code->rule.kind == formula::accumulate; }
};

class sequence_planner {
public:
    sequence_planner(pass_list passes, const conversion_request& request, job_store& store)
        : selector_(passes, request.call),
          call_(request.call),
          work_(request.work),
          store_(store) {}

    // Empty if there is no memory.
    OPSLIB_PLANNING list_view<const bound_pass> plan() {
        std::size_t most = 0;
        for (const step& each : call_.steps) most += each.kind == step_kind::convert ? 3 : 0;
        sequence_ = store_.keep<bound_pass>(most);
        if (!sequence_) return {};
        selector_.select(work_.first_step, [&](const fused_rule& rule) { add_pass(rule); });
        return {sequence_, store_.failed() ? 0 : count_};
    }

private:
    OPSLIB_PLANNING void add_pass(const fused_rule& rule) {
        bound_pass& added = sequence_[count_++];
        added.code = selector_.find(rule.with_one_pair());
        added.varying_code = rule.varies ? selector_.find(rule) : nullptr;
        added.in_size = size_of(rule.from);
        added.out_size = size_of(rule.to);
        added.pair_size = size_of(rule.work);
        if (rule.varies) added.table = table_at(call_, rule.step);
        if (rule.kind == formula::to_bool || rule.kind == formula::from_bool)
            added.a = keep_bool_pattern(call_.steps[rule.step].rule);
        else if (rule.kind != formula::cast && !works_on_bits(rule.kind))
            keep_coefficients(rule, added);
        else if (rule.kind == formula::cast && is_float8(rule.to))
            added.a = keep_mode(rule.mode);
    }

    const std::byte* keep_mode(float8_mode mode) {
        auto* const kept = store_.keep<float8_mode>();
        if (kept) *kept = mode;
        return reinterpret_cast<const std::byte*>(kept);
    }

    // Types of one size share a pass, and differ in this lane of elements. From `bool` each is 1,
    // and to `bool` it has the bits of which any makes it true.
    const std::byte* keep_bool_pattern(const conversion& rule) {
        std::byte* const pattern = store_.keep<std::byte>(lane_bytes);
        if (!pattern) return nullptr;
        if (rule.kind == formula::from_bool) {
            for (index_t at = 0; at < lane_bytes; at += size_of(rule.to))
                store_number(rule.to, 1, pattern + at);
        } else {
            for (index_t at = 0; at < lane_bytes; ++at) {
                const bool is_top = (at + 1) % part_size_of(rule.from) == 0;
                pattern[at] =
                    has_minus_zero(rule.from) && is_top ? std::byte{0x7f} : std::byte{0xff};
            }
        }
        return pattern;
    }

    // All jobs of a call share a table, which ends in a round of zeros for passes to read.
    void keep_coefficients(const fused_rule& rule, bound_pass& added) {
        const step& converts = call_.steps[rule.step];
        const pair_list& pairs = call_.pairs_of(converts);
        const index_t count = rule.varies ? converts.out[converts.axis] : 1;
        const index_t size = added.pair_size;
        added.to_b = count * size;
        const auto make = [&] {
            const index_t spare = rule.varies ? max_round * size : 0;
            std::byte* const a = store_.keep<std::byte>(as_size(2 * added.to_b + spare));
            if (!a) return a;
            std::memset(a + 2 * added.to_b, 0, as_size(spare));
            (needs_double(rule.work) ? store_pairs<double> : store_pairs<float>)(pairs, count, size,
                                                                                 a);
            return a;
        };
        added.a = rule.varies ? store_.table_of(&pairs, rule.work, make) : make();
        if (added.a && rule.varies) added.a += work_.table_offset[added.table] * size;
    }

    // Each list has `count` values, or none.
    template <class Part>
    static void store_pairs(const pair_list& pairs, index_t count, index_t size, std::byte* a) {
        const auto store = [=](const coefficient_list& values, std::byte* to) {
            if (values.size() == 0) std::memset(to, 0, as_size(count * size));
            values.all_of([=](std::size_t i, const coefficient& value) {
                const Part parts[] = {static_cast<Part>(value.real),
                                      static_cast<Part>(value.imaginary)};
                if (size == sizeof(Part))
                    std::memcpy(to + i * sizeof(Part), parts, sizeof(Part));
                else
                    std::memcpy(to + i * sizeof parts, parts, sizeof parts);
                return true;
            });
        };
        store(pairs.a, a);
        store(pairs.b, a + count * size);
    }

    pass_selector selector_;
    const pipeline& call_;
    const table_nest& work_;
    job_store& store_;
    bound_pass* sequence_ = nullptr;
    std::size_t count_ = 0;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
