// The passes of a nest, bound to their coefficients.
#pragma once

#include <opslib/cpu/convert/pass_selector.hpp>
#include <opslib/cpu/job_store.hpp>
#include <opslib/cpu/primitives.hpp>
#include <opslib/lower/conversions.hpp>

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
    const table_loop* pair = nullptr;
};

inline constexpr std::size_t no_table = max_tables;

// The scales or the zero points of a blocked op.
struct scale_column {
    const pass* cast;  // to the work type, unless they have it
    index_t size;
    index_t work_size;
    index_t origin;  // in bytes, of those of the nest's first element
    std::size_t table;
};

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
    list_view<const scale_column> columns;  // in place of `a`, for a blocked op

    // For a pass from or to nibbles, where the size is that of a byte.
    std::size_t nibble_table = no_table;  // tells the low one from the high
    index_t first_nibble = 0;
    const std::byte* format = nullptr;  // the table of a `nibble_access`

    bool adds_high_nibbles = false;  // to bytes that another job has written

    bool accumulates() const { return code->rule.kind == formula::accumulate || adds_high_nibbles; }
    bool unpacks() const { return code->rule.from == nibbles; }
    bool packs() const { return code->rule.to == nibbles; }

    index_t bytes_read(index_t count, bool in_pairs) const {
        return in_pairs && unpacks() ? count / 2 : count * in_size;
    }
    index_t bytes_written(index_t count, bool in_pairs) const {
        return in_pairs && packs() ? count / 2 : count * out_size;
    }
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
        std::size_t first = selector_.next_conversion(work_.first_step);
        if (call_.steps[first].rule.kind == formula::unpack) first = add_unpacking(first);
        const step* const packs = call_.packing();
        const std::size_t last = packs ? as_size(packs - call_.steps.data()) : call_.steps.size();
        const fused_rule packing = packs ? packing_rule(first, last) : fused_rule{{}, last};
        selector_.select(first, packing.step, [&](const fused_rule& rule) { add_pass(rule); });
        if (packs) add_packing(packing, last);
        return {sequence_, store_.failed() ? 0 : count_};
    }

private:
    // A pass that has a step's formula, with nibbles in place of one of its types.
    fused_rule with_nibbles(std::size_t position) const {
        const step& scales = call_.steps[position];
        const auto [kind, from, to, mode] = scales.rule;
        const bool unpacks = kind == formula::dequantize;
        return {{unpacks ? nibbles : from, nibbles, unpacks ? to : nibbles, kind,
                 scales.axis != no_axis},
                position};
    }

    // The first pass looks up what the 16 codes become by as many conversions as it can. Gives the
    // step after those.
    OPSLIB_PLANNING std::size_t add_unpacking(std::size_t position) {
        std::byte* const table = store_.keep<std::byte>(8 * lane_bytes);
        std::byte values[lane_bytes][max_number_size];
        dtype type = call_.steps[position].rule.to;
        for (unsigned code = 0; code < lane_bytes; ++code)
            store_number(type, value_of_nibble(type, code), values[code]);
        const auto convert_all = [&](const conversion& rule, const coefficient_pair& pair) {
            for (std::byte* const value : values)
                convert_element(rule, pair, value, nullptr, value);
            type = rule.to;
        };
        std::size_t next = selector_.next_conversion(position + 1);
        const std::size_t unpacked = next;
        for (; next < call_.steps.size(); next = selector_.next_conversion(next + 1)) {
            const step& more = call_.steps[next];
            if (more.axis != no_axis || more.rule.kind == formula::accumulate ||
                size_of(more.rule.to) > 4)
                break;
            convert_all(more.rule, call_.pairs_of(more)[0]);
        }
        if (next == unpacked && next < call_.steps.size() &&
            call_.steps[next].rule.kind == formula::dequantize &&
            call_.steps[next].rule.from == type && selector_.find(with_nibbles(next))) {
            convert_all({formula::cast, type, dtype::f32}, {});
            add_pass(with_nibbles(next++));
        } else {
            add_pass({{nibbles, nibbles, bits_of_size(size_of(type)), formula::unpack}, position});
        }
        for (index_t at = 0, size = size_of(type); table && at < size * lane_bytes; ++at) {
            table[at] = values[at % lane_bytes][at / lane_bytes];
            table[size * lane_bytes + at] = values[at / size][at % size];
        }
        bind_nibbles(position, table);
        return next;
    }

    // For the step that packs, and with it the one before if that quantises.
    OPSLIB_PLANNING fused_rule packing_rule(std::size_t first, std::size_t position) const {
        const step& packs = call_.steps[position];
        const dtype from = packs.rule.from;
        for (std::size_t i = position; is_integer(from) && i-- > first;) {
            const conversion& rule = call_.steps[i].rule;
            if (call_.steps[i].kind != step_kind::convert) continue;
            if (rule.kind == formula::quantize && rule.to == from && mask_of(packs) == -1 &&
                selector_.find(with_nibbles(i)))
                return with_nibbles(i);
            break;
        }
        return {{is_integer(from) ? dtype::u8 : from, nibbles, nibbles, formula::pack}, position};
    }

    std::int8_t mask_of(const step& packs) const {
        return static_cast<std::int8_t>(static_cast<int>(call_.pairs_of(packs)[0].b.real));
    }

    OPSLIB_PLANNING void add_packing(const fused_rule& rule, std::size_t position) {
        const step& packs = call_.steps[position];
        nibble_limits limits{-1, 0, -8, 7};
        if (packs.rule.from == dtype::u8 && rule.kind == formula::quantize) limits = {-1, 0, 0, 15};
        if (packs.rule.from == dtype::u8 && rule.kind == formula::pack)
            limits = {mask_of(packs), -128, -128, -113};
        add_pass(rule);
        sequence_[count_ - 1].adds_high_nibbles = nibbles_of(call_, work_) == nibbles_written::high;
        bind_nibbles(
            position,
            store_.keep_copy(reinterpret_cast<const std::byte*>(&limits), sizeof limits).data());
    }

    void bind_nibbles(std::size_t position, const std::byte* format) {
        bound_pass& added = sequence_[count_ - 1];
        added.nibble_table = table_at(call_, position);
        added.first_nibble = work_.table_offset[added.nibble_table];
        added.format = format;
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
            keep_columns(rule.work, added);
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

    void keep_columns(dtype work, bound_pass& added) {
        const block_scaling& all = *call_.scaling;
        scale_column columns[2];
        for (std::size_t k = 0; k < all.count; ++k) {
            const bool is_apart = k == 1 && all.lie_apart;
            const std::size_t table = is_apart ? zero_point_table : added.table;
            const dtype type = all.tensors[k].type;
            const index_t first = all.tensors[k].placed.lowest + work_.table_offset[table];
            columns[k] = {selector_.find({type, work, work}), size_of(type), size_of(work),
                          first * size_of(type), table};
        }
        added.columns = store_.keep_copy(columns, all.count);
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
