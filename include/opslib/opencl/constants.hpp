// The one buffer with all that a call's kernels read besides tensors: the constants of pads,
// coefficients, and the steps for the reference kernel. Needs no OpenCL header.
#pragma once

#include <map>

#include <opslib/core/list_view.hpp>
#include <opslib/lower/index_map.hpp>
#include <opslib/opencl/kernels/converting.hpp>
#include <opslib/opencl/kernels/reference.hpp>

namespace opslib::detail::inline OPSLIB_ISA::ocl {

inline std::uint32_t index_bits(index_t count) {
    return static_cast<std::uint32_t>(std::bit_width(as_size(std::max<index_t>(count - 1, 0))));
}
inline std::uint32_t index_bits(const scale_tensor& scales) {
    return index_bits(scales.placed.end - scales.placed.lowest);
}

// The bits that the index of a step's pair takes.
inline std::uint32_t index_bits(const pipeline& call, const step& converts) {
    if (converts.block_size != 0) return index_bits(call.scaling->tensors[0]);
    return converts.axis == no_axis ? 0 : index_bits(converts.out[converts.axis]);
}

// Whether the indices of all a pipeline's tables fit one offset, as the tuned kernels need.
inline bool tables_fit(const pipeline& call) {
    std::uint32_t bits = has_zero_point_table(call) ? index_bits(call.scaling->tensors[1]) : 0;
    for (const step& next : call.steps) bits += index_bits(call, next);
    return bits < 32;
}

// One offset or stride, from one for each table, for the steps from `first_step` on.
inline std::uint32_t joined_tables(const pipeline& call, std::size_t first_step,
                                   const index_t* tables) {
    const index_t zero_point = has_zero_point_table(call) ? tables[zero_point_table] : 0;
    std::uint32_t all = 0;
    std::uint32_t shift = 0;
    for (std::size_t i = 0; i < call.steps.size(); ++i) {
        const index_t own = call.steps[i].axis == no_axis ? 0 : *tables++;
        if (i < first_step) continue;
        all += bits_of(own) << shift;
        shift += index_bits(call, call.steps[i]);
    }
    return all + (bits_of(zero_point) << shift);
}

// Each member that adds something gives its position in bytes.
class constant_pool {
public:
    list_view<const std::byte> bytes() const { return bytes_; }

    index_t add(const std::byte* first, std::size_t size) {
        const index_t position = align();
        bytes_.insert(bytes_.end(), first, first + size);
        return position;
    }

    // A `table_field` for each conversion from `first_step` on, and one for any zero points of a
    // blocked one. Adds nothing if none of them has coefficients.
    index_t add_fields(const pipeline& call, std::size_t first_step = 0) {
        const signature forms = signature_of(call, first_step);
        if (std::ranges::none_of(forms, &conversion_form::has_pairs)) return 0;
        std::vector<table_field> fields;
        std::uint32_t shift = 0;
        const auto next_field = [&](index_t position, std::uint32_t bits) {
            bits = std::min(bits, 31U);
            return table_field{position, std::exchange(shift, shift + bits), (1U << bits) - 1};
        };
        table_field of_scales{};
        for (const step& next : list_view(call.steps).from(first_step)) {
            if (next.kind != step_kind::convert) continue;
            const index_t position = next.block_size != 0         ? 0
                                     : works_in_double(next.rule) ? add_pairs<double>(call, next)
                                                                  : add_pairs<float>(call, next);
            fields.push_back(next_field(position, index_bits(call, next)));
            if (next.block_size != 0) of_scales = fields.back();
        }
        if (takes_scales(call, first_step))
            fields.push_back(has_zero_point_table(call)
                                 ? next_field(0, index_bits(call.scaling->tensors[1]))
                                 : of_scales);
        const index_t position = align();
        for (const table_field& field : fields) append(field);
        return position;
    }

    // What the reference kernel takes.
    index_t add_record(const pipeline& call) {
        const index_t constants = add(call.constants.data(), call.constants.size());
        const index_t first_field = add_fields(call);
        align();
        if (call.picks())
            append(reference::record_of(call.pick, call.chosen_tensor(),
                                        call.scatters() ? call.to : call.from));
        for (std::size_t k = 0; call.scaling && k < 2; ++k)
            append(reference::record_of(call.scaling->tensors[k]));
        const index_t position = as_index(bytes_.size());
        append(reference::record_of(call, first_field));
        for (const step& next : call.steps) append(reference::record_of(next, constants));
        return position;
    }

private:
    index_t align() {
        constexpr index_t widest_pair = 4 * sizeof(double);
        bytes_.resize(as_size(round_up(as_index(bytes_.size()), widest_pair)));
        return as_index(bytes_.size());
    }

    template <class T>
    void append(const T& value) {
        bytes_.resize(bytes_.size() + sizeof value);
        std::memcpy(bytes_.data() + bytes_.size() - sizeof value, &value, sizeof value);
    }

    template <class Work>
    index_t add_pairs(const pipeline& call, const step& converts) {
        const index_t position = align();
        const index_t count = converts.axis == no_axis ? 1 : converts.out[converts.axis];
        if (count == 0) return position;  // its pairs would start where the next step's do
        const auto [known, is_new] = tables_.try_emplace(&call.pairs_of(converts), position);
        if (!is_new) return known->second;
        for (index_t i = 0; i < count; ++i) {
            const coefficient_pair pair = call.pairs_of(converts)[i];
            for (const coefficient& number : {pair.a, pair.b}) {
                append(static_cast<Work>(number.real));
                if (is_complex(converts.rule.from)) append(static_cast<Work>(number.imaginary));
            }
        }
        return position;
    }

    std::vector<std::byte> bytes_;
    std::map<const pair_list*, index_t> tables_;  // which pipelines share
};

}  // namespace opslib::detail::inline OPSLIB_ISA::ocl
