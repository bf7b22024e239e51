#include "support/random_chains.hpp"

#include "support/kernels.hpp"
#include "support/random_cases.hpp"

namespace opslib::test {
namespace {

using detail::as_index;
using detail::as_size;
using numbers = std::vector<index_t>;

// How many of `listed_op`'s alternatives a list may have.
enum class repertoire : index_t { linear = 7, moving = 18, converting = 19 };

numbers each_among(dice& roll, std::size_t count, std::initializer_list<index_t> choices) {
    numbers chosen(count);
    for (index_t& number : chosen) number = roll.among(choices);
    return chosen;
}

std::vector<double> random_scales(dice& roll, index_t count) {
    std::vector<double> scales(as_size(count));
    for (double& scale : scales) scale = static_cast<double>(roll.among({1, 2, 2, 4, -2})) / 2;
    return scales;
}

// An affine, quantize or dequantize op.
template <class Op>
Op random_conversion(dice& roll, const shape& in) {
    const index_t rank = as_index(in.rank());
    if (rank == 0 || roll.one_in(4)) {
        const double scale = random_scales(roll, 1)[0];
        return Op(scale, roll.between(-3, 3));
    }
    const index_t axis = roll.between(-rank, rank - 1);
    const index_t extent = in[(axis + rank) % rank];
    const std::vector<double> scales = random_scales(roll, extent);
    return Op::along(axis, scales, each_among(roll, scales.size(), {0, 1, -2, 3, 7}));
}

numbers some_axes(dice& roll, std::size_t rank) {
    numbers chosen;
    for (const index_t axis : roll.order(rank))
        if (roll.one_in(2)) chosen.push_back(roll.one_in(2) ? axis : axis - as_index(rank));
    return chosen;
}

// Deals the prime factors out again, either among all axes or among two neighbours.
shape random_reshape(dice& roll, const shape& in) {
    const bool local = in.rank() > 2 && roll.one_in(2);
    const index_t first = local ? roll.between(0, as_index(in.rank()) - 2) : 0;
    const index_t last = local ? first + 2 : as_index(in.rank());
    index_t left = shape(std::span(in.begin() + first, in.begin() + last)).count();
    numbers dealt(as_size(roll.between(1, 4)), 1);
    if (left == 0) dealt[0] = 0;
    for (index_t prime = 2; left > 1; ++prime)
        for (; left % prime == 0; left /= prime)
            dealt[as_size(roll.between(0, std::ssize(dealt) - 1))] *= prime;
    dealt.insert(dealt.begin(), in.begin(), in.begin() + first);
    dealt.insert(dealt.end(), in.begin() + last, in.end());
    if (roll.one_in(3)) dealt.back() = -1;
    return dealt;
}

shape random_target(dice& roll, const shape& in) {
    shape target(each_among(roll, as_size(roll.between(0, 1)), {1, 2, 5}));
    for (const index_t extent : in) target.push_back(extent == 1 ? roll.among({1, 3, 20}) : extent);
    return target;
}

pad_op random_pad(dice& roll, std::size_t rank) {
    const numbers before = each_among(roll, rank, {0, 0, 0, 0, 1, 2, -1, 9});
    const numbers after = each_among(roll, rank, {0, 0, 0, 0, 1, 3, -2, 14});
    if (roll.one_in(3)) return pad_op::constant(before, after, roll.between(0, 99));
    const auto mode = static_cast<pad_mode>(roll.between(0, 4));
    if (!roll.one_in(4)) return {before, after, mode};
    const numbers on_axes = some_axes(roll, rank);
    return pad_op::from_onnx(each_among(roll, 2 * on_axes.size(), {0, 1, 2, -1}), on_axes, mode);
}

// On one of the longer axes.
window_op random_window(dice& roll, const shape& in) {
    if (in.empty()) return {0, 1, 1};
    index_t axis = roll.between(0, as_index(in.rank()) - 1);
    if (in[axis] < 3) axis = std::ranges::max_element(in) - in.begin();
    const index_t size = std::min(roll.among({2, 3, 3, 5, 18}), in[axis]);
    return {axis, size, roll.among({1, 1, 2, 3, 8})};
}

// It may not suit the shape.
listed_op random_op(dice& roll, const shape& in, index_t kind) {
    const index_t block = roll.among({2, 2, 3});
    const depth_order order = roll.one_in(2) ? depth_order::dcr : depth_order::crd;
    const numbers on_axes = some_axes(roll, in.rank());
    const index_t rank = as_index(in.rank());
    switch (kind) {
        case 0: return random_slice(roll, in);
        case 1: return permute_op(roll.order(in.rank()));
        case 2: return flip_op(on_axes);
        case 3: return broadcast_op(random_target(roll, in));
        case 4: return random_window(roll, in);
        case 5: return squeeze_op(on_axes);
        case 6: return unsqueeze_op(roll.between(-rank - 1, rank));
        case 7: return reshape_op(random_reshape(roll, in));
        case 8: return random_pad(roll, in.rank());
        case 9: return tile_op(each_among(roll, on_axes.size() + 1, {1, 1, 1, 2, 2, 3}));
        case 10: return roll_op(each_among(roll, on_axes.size(), {1, -1, 2, 8, -21}), on_axes);
        case 11: return depth_to_space_op(block, order);
        case 12: return space_to_depth_op(block, order);
        case 13: return split_last_op({{"b", block}});
        case 14: return join_ends_op();
        case 15: return repeat_op(each_among(roll, on_axes.size() + 1, {1, 1, 2, 2, 3}));
        case 16: return repeat_op::from_einops<"a ... -> r ... (a 2)">({{"r", block - 1}});
        case 17: return flatten_op(roll.between(-rank, rank));
        default: return random_conversion<affine_op>(roll, in);
    }
}

template <class T>
T random_element(dice& roll) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(roll.between(1, 1 << 20));
    } else if constexpr (detail::complex_number<T>) {
        const auto real = random_element<float>(roll);
        return {real, random_element<float>(roll)};
    } else {
        return static_cast<T>(static_cast<float>(roll.between(-400, 400)) / 4);
    }
}

template <class T>
std::vector<T> random_elements(dice& roll, index_t count) {
    std::vector<T> elements(as_size(count));
    for (T& next : elements) next = random_element<T>(roll);
    return elements;
}

// A tensor on its way through a chain, in row-major order.
template <class T>
struct stage {
    shape extents;
    std::vector<T> values;
};

template <class In>
class chain_builder {
public:
    chain_builder(std::uint64_t seed, index_t max_elements)
        : roll(seed), most_(4 * max_elements), label_("seed " + std::to_string(seed) + ": ") {
        src_ = random_layout(roll, random_shape(roll, max_elements), true);
        source_ = random_elements<In>(roll, src_.storage);
        first.extents = src_.extents;
        for (const index_t position : src_.positions())
            first.values.push_back(source_[as_size(position)]);
    }

    template <class Op, class T>
    stage<output_t<Op, T>> apply(const Op& operation, const stage<T>& in) {
        stage<output_t<Op, T>> out{*infer_shape(operation, in.extents), {}};
        out.values.resize(as_size(out.extents.count()));
        run(reference, operation, view(in.values, in.extents), view(out.values, out.extents))
            .check();
        return out;
    }

    template <class Op, class T>
    stage<output_t<Op, T>> convert(const Op& operation, const stage<T>& in) {
        label_ += to_string(operation) + " | ";
        return apply(operation, in);
    }

    // Applies up to `count` random ops to a tensor, and gives them.
    template <class T>
    any_ops grow(stage<T>& tensor, repertoire kinds, index_t count) {
        const bool converts_often = kinds == repertoire::converting && roll.one_in(16);
        any_ops list;
        for (index_t left = converts_often ? 10 : roll.between(0, count); left > 0;) {
            const index_t last_kind = static_cast<index_t>(kinds) - 1;
            const bool converts =
                kinds == repertoire::converting && roll.between(0, 3) < (converts_often ? 3 : 1);
            const any_ops next{{},
                               {random_op(roll, tensor.extents,
                                          converts ? last_kind : roll.between(0, last_kind))}};
            const result<shape> out = infer_shape(next, tensor.extents);
            if (!out || out->count() > most_ || out->rank() > 8) continue;
            label_ +=
                std::visit([](const auto& one) { return to_string(one); }, next.ops[0]) + " | ";
            tensor = apply(next, tensor);
            list.ops.push_back(next.ops[0]);
            --left;
        }
        return list;
    }

    // A destination with random contents, which nothing has written yet.
    template <class Op>
    chain_case<In, Op> unanswered(const Op& operation, const shape& extents) {
        const tensor_spec dst = random_layout(roll, extents, false);
        const auto before = random_elements<output_t<Op, In>>(roll, dst.storage);
        return {label_ + tensor_text(src_) + " to " + tensor_text(dst),
                operation,
                src_,
                dst,
                source_,
                before,
                before};
    }

    template <class Op, class Out>
    chain_case<In, Op> finish(const Op& operation, const stage<Out>& last) {
        chain_case<In, Op> made = unanswered(operation, last.extents);
        if (!made.dst.tag.empty()) made.expected.assign(made.expected.size(), Out());
        auto next = last.values.begin();
        for (const index_t position : made.dst.positions())
            made.expected[as_size(position)] = *next++;
        return made;
    }

    dice roll;
    stage<In> first;

private:
    index_t most_;
    std::string label_;
    tensor_spec src_;
    std::vector<In> source_;
};

}  // namespace

linear_case random_linear_case(std::uint64_t seed, index_t max_elements) {
    chain_builder<std::uint16_t> chain(seed, max_elements);
    const op_list<true> list{{}, chain.grow(chain.first, repertoire::linear, 5).ops};
    return chain.finish(list, chain.first);
}

moving_case random_moving_case(std::uint64_t seed, index_t max_elements) {
    chain_builder<std::uint32_t> chain(seed, max_elements);
    const any_ops list = chain.grow(chain.first, repertoire::moving, chain.roll.among({3, 6, 12}));
    return chain.finish(list, chain.first);
}

widening_case random_widening_case(std::uint64_t seed, index_t max_elements) {
    chain_builder<std::uint8_t> chain(seed, max_elements);
    const any_ops bytes = chain.grow(chain.first, repertoire::moving, 3);
    stage<float> wide = chain.convert(cast_op<float>{}, chain.first);
    const any_ops floats = chain.grow(wide, repertoire::converting, 3);
    return chain.finish(bytes | cast_op<float>{} | floats, wide);
}

quantizing_case random_quantizing_case(std::uint64_t seed, index_t max_elements) {
    chain_builder<float> chain(seed, max_elements);
    const any_ops floats = chain.grow(chain.first, repertoire::converting, 2);
    const auto quantize =
        random_conversion<quantize_op<std::int8_t>>(chain.roll, chain.first.extents);
    stage<std::int8_t> narrow = chain.convert(quantize, chain.first);
    const any_ops bytes = chain.grow(narrow, repertoire::converting, 2);
    const auto dequantize = random_conversion<dequantize_op<half>>(chain.roll, narrow.extents);
    stage<half> last = chain.convert(dequantize, narrow);
    const any_ops halves = chain.grow(last, repertoire::moving, 2);
    return chain.finish(floats | quantize | bytes | dequantize | halves, last);
}

accumulating_case random_accumulating_case(std::uint64_t seed, index_t max_elements) {
    chain_builder<double> chain(seed, max_elements);
    const any_ops list = chain.grow(chain.first, repertoire::converting, 4);
    const double alpha = random_scales(chain.roll, 1)[0];
    const auto beta = static_cast<double>(chain.roll.among({0, 1, -1, 2}));
    shape whole;
    numbers written;
    const slice_op part = random_into(chain.roll, chain.first.extents, whole, written);
    accumulating_case made =
        chain.unanswered(list | accumulate_op(alpha, beta) | into_op(part), whole);
    made.label += ", " + to_string(accumulate_op(alpha, beta) | into_op(part));
    const numbers positions = made.dst.positions();
    for (std::size_t i = 0; i < written.size(); ++i) {
        double& sum = made.expected[as_size(positions[as_size(written[i])])];
        sum = alpha * chain.first.values[i] + beta * sum;
    }
    return made;
}

conjugating_case random_conjugating_case(std::uint64_t seed, index_t max_elements) {
    chain_builder<std::complex<float>> chain(seed, max_elements);
    const any_ops before = chain.grow(chain.first, repertoire::converting, 2);
    auto last = chain.convert(conjugate_op{}, chain.first);
    const any_ops after = chain.grow(last, repertoire::converting, 2);
    return chain.finish(before | conjugate_op{} | after, last);
}

}  // namespace opslib::test
