// The passes of a nest, bound to their coefficients.
#pragma once

#include <opslib/cpu/convert/bound_pass.hpp>
#include <opslib/cpu/convert/nibble_selector.hpp>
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
    // Null, or the loop over a byte's nibbles if they are neighbours on the other side too. It is
    // then not in `work`, whose element is two.
    const table_loop* nibble_loop = nullptr;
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
        const nibble_selector ends(selector_, call_);
        std::size_t first = selector_.next_conversion(work_.first_step);
        if (call_.steps[first].rule.kind == formula::unpack) {
            const nibble_choice unpacking = ends.unpacking(first);
            add_nibble_pass(unpacking);
            first = unpacking.end;
        }
        const auto add = [&](const fused_rule& rule) { add_pass(rule); };
        if (call_.packing()) {
            const nibble_choice packing = ends.packing(first);
            selector_.select(first, packing.rule.step, add);
            add_nibble_pass(packing).adds_high_nibbles =
                nibbles_of(call_, work_) == nibbles_written::high;
        } else {
            selector_.select(first, call_.steps.size(), add);
        }
        return {sequence_, store_.failed() ? 0 : count_};
    }

private:
    OPSLIB_PLANNING bound_pass& add_nibble_pass(const nibble_choice& chosen) {
        add_pass(chosen.rule);
        bound_pass& added = sequence_[count_ - 1];
        added.nibble_table = table_at(call_, chosen.step);
        added.first_nibble = work_.table_offset[added.nibble_table];
        added.format = store_.keep_copy(chosen.format, sizeof chosen.format).data();
        return added;
    }

    OPSLIB_PLANNING void add_pass(fused_rule rule) {
        bound_pass& added = sequence_[count_++];
        added.code = selector_.find(rule.with_one_pair());
        added.varying_code = rule.varies ? selector_.find(rule) : nullptr;
        added.in_size = added.unpacks() ? 1 : size_of(rule.from);
        added.out_size = added.packs() ? 1 : size_of(rule.to);
        if (works_on_nibbles(rule.kind)) return;
        if (rule.work == nibbles) rule.work = dtype::f32;
        added.pair_size = size_of(rule.work);
        if (rule.varies) added.table = table_at(call_, rule.step);
        if (rule.varies && call_.steps[rule.step].block_size != 0)
            keep_scale_sources(rule.work, added);
        else if (rule.kind == formula::to_bool || rule.kind == formula::from_bool)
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

    void keep_scale_sources(dtype work, bound_pass& added) {
        const block_scaling& all = *call_.scaling;
        scale_source sources[2];
        for (std::size_t k = 0; k < all.count; ++k) {
            const bool is_apart = k == 1 && all.lie_apart;
            const std::size_t table = is_apart ? zero_point_table : added.table;
            const dtype type = all.tensors[k].type;
            const index_t first = all.tensors[k].placed.lowest + work_.table_offset[table];
            sources[k] = {selector_.find({type, work, work}), size_of(type), size_of(work),
                          first * size_of(type), table};
        }
        added.scales = store_.keep_copy(sources, all.count);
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
