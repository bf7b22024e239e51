// The definition of right for a pipeline: each element of the destination by itself, back through
// the steps to where it comes from.
#pragma once

#include <opslib/call/steps.hpp>
#include <opslib/reference/indices.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class reference_pipeline {
public:
    // `further` has the operands after the source: indices, or scales and zero points.
    reference_pipeline(const pipeline& call, const std::byte* src, std::byte* dst,
                       const std::byte* const* further = nullptr)
        : call_(call), src_(src), dst_(dst), further_(further) {}

    // Writes a range of the destination's window, in row-major order.
    void run(index_t first, index_t last) {
        const shape extents = call_.to.extents();
        const bool packs = call_.packing() != nullptr;
        for (index_t position = first; position < last; ++position) {
            const tensor_index index = unravel(position, extents);
            target_ = dst_ + offset_in(call_.dst, call_.to, index) * call_.output_size;
            // The second time through has both nibbles to go on with.
            low_nibble_ = {};
            nibble_ = 0;
            if (packs) {
                element(index);
                nibble_ = 1;
            }
            std::memmove(target_, element(index), as_size(call_.output_size));
        }
    }

private:
    index_t offset_in(const geometry& tensor, const window& view, const tensor_index& index) const {
        const index_t offset = tensor.offset(through(view, index));
        if (!call_.picks() || &tensor != &call_.chosen_tensor()) return offset;
        const pick_map& pick = call_.pick;
        const index_t place = pick.indices.offset(through(pick.view, index));
        return offset + chosen_offset(call_, further_[0] + place * pick.index_size);
    }

    // Not recursive, as a chain may be of any length.
    const std::byte* element(const tensor_index& wanted) {
        tensor_index index = wanted;
        const std::size_t first = walk_back(0, index);
        const std::byte* value =
            first == 0 ? src_ + offset_in(call_.src, call_.from, index) * call_.element_size
                       : &call_.constants[call_.steps[first - 1].constant];
        for (std::size_t position = first; call_.pairs && position < call_.steps.size();
             ++position) {
            if (position != first && (position - first) % remembered == 0)
                walk_back(position, index = wanted);
            const step& next = call_.steps[position];
            if (next.kind != step_kind::convert) continue;
            convert_element(next.rule,
                            next.block_size != 0
                                ? block_pair_
                                : call_.pairs_of(next)[pairs_[position % remembered]],
                            value, target_, converted_);
            if (next.rule.kind == formula::pack) low_nibble_ = converted_[0] |= low_nibble_;
            value = converted_;
        }
        return value;
    }

    // Takes an index of the result back to before the step at `stop`, or only to a pad whose
    // constant is there. Gives the first step that applies, and leaves the pairs from it on.
    std::size_t walk_back(std::size_t stop, tensor_index& index) {
        for (std::size_t position = call_.steps.size(); position-- > stop;) {
            const step& last = call_.steps[position];
            index = through(last.after, index);
            switch (last.kind) {
                case step_kind::reshape: index = unravel(ravel(index, last.out), last.in); break;
                case step_kind::pad:
                    if (!unpad(last, index)) return position + 1;
                    break;
                case step_kind::repeat:
                    for (std::size_t axis = 0; axis < index.size(); ++axis)
                        index[axis] /= copies_along(last, axis);
                    break;
                case step_kind::convert:
                    if (last.rule.kind == formula::pack) index[last.axis] = nibble_;
                    if (last.block_size != 0) read_block_pair(last, index);
                    pairs_[position % remembered] = last.axis == no_axis ? 0 : index[last.axis];
            }
        }
        return stop;
    }

    void read_block_pair(const step& blocked, tensor_index index) {
        index[blocked.axis] /= blocked.block_size;
        for (std::size_t k = 0; k < call_.scaling->count; ++k) {
            const auto& [placed, type] = call_.scaling->tensors[k];
            (k == 0 ? block_pair_.a : block_pair_.b).real =
                load_number(type, further_[k] + placed.offset(index) * size_of(type)).real;
        }
    }

    // Turns an index of a pad's result into one of its input. False if the constant is there.
    static bool unpad(const step& pad, tensor_index& index) {
        for (std::size_t axis = 0; axis < index.size(); ++axis) {
            index_t& i = index[axis];
            i -= pad.before[axis];
            if (i < 0 || i >= pad.in[axis]) i = repeated_index(pad.mode, i, pad.in[axis]);
            if (i == unknown) return false;
        }
        return true;
    }

    static tensor_index through(const window& view, const tensor_index& index) {
        tensor_index source = view.origin;
        for (std::size_t axis = 0; axis < index.size(); ++axis)
            if (const window_axis& along = view.axes[axis]; along.source != no_axis)
                source[along.source] += index[axis] * along.step;
        return source;
    }

    static index_t ravel(const tensor_index& index, const shape& extents) {
        index_t position = 0;
        for (std::size_t axis = 0; axis < index.size(); ++axis)
            position = position * extents[axis] + index[axis];
        return position;
    }

    static constexpr std::size_t remembered = 64;

    const pipeline& call_;
    const std::byte* src_;
    std::byte* dst_;
    const std::byte* const* further_;
    std::byte* target_ = nullptr;
    index_t nibble_ = 0;  // that is being packed
    std::byte low_nibble_{};
    coefficient_pair block_pair_{};
    index_t pairs_[remembered] = {};  // which one each of so many steps takes
    std::byte converted_[max_number_size] = {};
};

}  // namespace opslib::detail::inline OPSLIB_ISA
