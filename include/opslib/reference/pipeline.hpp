// The definition of right for a pipeline: each element of the destination by itself, back through
// the steps to where it comes from.
#pragma once

#include <opslib/call/steps.hpp>
#include <opslib/reference/reference.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class reference_pipeline {
public:
    reference_pipeline(const pipeline& call, const std::byte* src, std::byte* dst)
        : call_(call), src_(src), dst_(dst) {}

    // Writes a range of the destination's window, in row-major order.
    void run(index_t first, index_t last) {
        const shape extents = call_.to.extents();
        for (index_t position = first; position < last; ++position) {
            const tensor_index index = unravel(position, extents);
            target_ = dst_ + call_.dst.offset(through(call_.to, index)) * call_.output_size;
            std::memmove(target_, element(call_.steps.size(), index), as_size(call_.output_size));
        }
    }

private:
    // The element at an index of the window that follows the first `done` steps.
    const std::byte* element(std::size_t done, const tensor_index& in_window) {
        if (done == 0)
            return src_ + call_.src.offset(through(call_.from, in_window)) * call_.element_size;
        const step& last = call_.steps[done - 1];
        tensor_index index = through(last.after, in_window);
        switch (last.kind) {
            case step_kind::reshape:
                return element(done - 1, unravel(ravel(index, last.out), last.in));
            case step_kind::pad:
                return unpad(last, index) ? element(done - 1, index)
                                          : &call_.constants[last.constant];
            case step_kind::convert: break;
        }
        const std::size_t pair = last.axis == no_axis ? 0 : as_size(index[last.axis]);
        convert_element(last.rule, call_.pairs_of(last)[pair], element(done - 1, index), target_,
                        converted_);
        return converted_;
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

    const pipeline& call_;
    const std::byte* src_;
    std::byte* dst_;
    std::byte* target_ = nullptr;
    std::byte converted_[max_number_size] = {};
};

}  // namespace opslib::detail::inline OPSLIB_ISA
