// The first pass of a pipeline that unpacks, and the last of one that packs.
#pragma once

#include <opslib/cpu/convert/pass_selector.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

struct nibble_choice {
    fused_rule rule;
    std::size_t step;            // that unpacks or packs
    std::size_t end;             // of the steps that it does
    std::byte format[128] = {};  // the table of its `nibble_access`
};

class nibble_selector {
public:
    nibble_selector(const pass_selector& passes, const pipeline& call)
        : passes_(passes), call_(call) {}

    // It looks up what the codes become by as many conversions as it can, or else may dequantise.
    OPSLIB_PLANNING nibble_choice unpacking(std::size_t position) const {
        constexpr index_t codes = 16;
        std::byte values[codes][max_number_size];
        dtype type = call_.steps[position].rule.to;
        for (unsigned code = 0; code < codes; ++code)
            store_number(type, value_of_nibble(type, code), values[code]);
        const auto convert_all = [&](const conversion& rule, const coefficient_pair& pair) {
            for (std::byte* const value : values)
                convert_element(rule, pair, value, nullptr, value);
            type = rule.to;
        };
        const std::size_t second = passes_.next_conversion(position + 1);
        std::size_t next = second;
        for (; next < call_.steps.size() && suits_table(call_.steps[next]);
             next = passes_.next_conversion(next + 1))
            convert_all(call_.steps[next].rule, call_.pairs_of(call_.steps[next])[0]);

        nibble_choice made{
            {{nibbles, nibbles, bits_of_size(size_of(type)), formula::unpack}, position},
            position,
            next};
        if (next == second && can_join(next, formula::dequantize) &&
            call_.steps[next].rule.from == type) {
            convert_all({formula::cast, type, dtype::f32}, {});
            made.rule = with_nibbles(made.end++);
        }
        for (index_t at = 0, size = size_of(type); at < size * codes; ++at) {
            made.format[at] = values[at % codes][at / codes];
            made.format[size * codes + at] = values[at / size][at % size];
        }
        return made;
    }

    // It may also quantise, if that is among the steps from `first` on.
    OPSLIB_PLANNING nibble_choice packing(std::size_t first) const {
        const step& packs = *call_.packing();
        const std::size_t position = as_size(&packs - call_.steps.data());
        std::size_t before = position;
        for (std::size_t i = first; i < position; ++i)
            if (call_.steps[i].kind == step_kind::convert) before = i;
        const dtype from = packs.rule.from;
        const auto mask =
            static_cast<std::int8_t>(static_cast<int>(call_.pairs_of(packs)[0].b.real));

        nibble_choice made{
            {{is_integer(from) ? dtype::u8 : from, nibbles, nibbles, formula::pack}, position},
            position,
            position + 1};
        nibble_limits limits =
            from == dtype::u8 ? nibble_limits{mask, -128, -128, -113} : nibble_limits{-1, 0, -8, 7};
        if (is_integer(from) && mask == -1 && can_join(before, formula::quantize) &&
            call_.steps[before].rule.to == from) {
            made.rule = with_nibbles(before);
            if (from == dtype::u8) limits = {-1, 0, 0, 15};
        }
        std::memcpy(made.format, &limits, sizeof limits);
        return made;
    }

private:
    static bool suits_table(const step& converts) {
        return converts.axis == no_axis && converts.rule.kind != formula::accumulate &&
               size_of(converts.rule.to) <= 4;
    }

    bool can_join(std::size_t position, formula kind) const {
        return position < call_.steps.size() && call_.steps[position].rule.kind == kind &&
               passes_.find(with_nibbles(position));
    }

    // The rule of a step that quantises or dequantises, with nibbles in place of the quantised
    // type.
    fused_rule with_nibbles(std::size_t position) const {
        const step& scales = call_.steps[position];
        const auto [kind, from, to, mode] = scales.rule;
        const bool unpacks = kind == formula::dequantize;
        return {{unpacks ? nibbles : from, nibbles, unpacks ? to : nibbles, kind,
                 scales.axis != no_axis},
                position};
    }

    const pass_selector& passes_;
    const pipeline& call_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
