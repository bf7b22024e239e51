#include "weights/random_call.hpp"

#include "support/dice.hpp"

namespace opslib::test {
namespace {

class call_maker {
public:
    call_maker(std::uint64_t seed, index_t most) : roll_(seed), is_plain_(roll_.one_in(2)) {
        const index_t rank = roll_.among({1, 2, 2, 2, 3});
        for (index_t axis = rank; axis > 0; --axis) {
            const index_t wanted =
                roll_.among({1, 2, 3, 16, 33, 64, 96, 130, 256, 640, 1100, 5000});
            now_.push_back(std::min(wanted, most));
            most = std::max<index_t>(most / wanted, 1);
        }
        if (roll_.one_in(2)) std::ranges::reverse(now_);
    }

    weight_call make() {
        using enum dtype;
        const bool unpacks = roll_.one_in(2), packs = roll_.one_in(unpacks ? 5 : 2);
        const bool dequantizes = unpacks ? !packs && !roll_.one_in(4) : !packs && roll_.one_in(2);
        const bool quantizes = !unpacks && (packs ? !roll_.one_in(4) : !dequantizes);
        type_ = unpacks       ? u8
                : dequantizes ? among({i8, u8, i8, i16, i32, f8_e4m3fn, f8_e5m2})
                              : among({f32, f32, f16, f16, bf16, f64, i8, u8, i32});
        call_.sources.push_back(tensor_of(type_, now_, true));
        fill(call_.sources[0], false);
        rearrange();
        if (unpacks) add(with_format([]<class F>(F) -> any_op { return unpack_op<F>{}; }));
        rearrange();
        if (dequantizes) add_scaling(false, among({f16, f16, f32, f32, bf16, f64}));
        if (quantizes)
            add_scaling(true, packs ? among({i8, u8, f32}) : among({i8, u8, i16, f8_e4m3fn}));
        if (roll_.one_in(6)) convert();
        rearrange();
        if (packs) add_packing();
        if (packs && roll_.one_in(12)) add(unpack_op<int4>{});
        if (packs) rearrange();
        if (roll_.one_in(12) && detail::is_floating(type_)) add(accumulate_op(1, 1));
        call_.dst = tensor_of(type_, now_, false);
        fill(call_.dst, false);
        return call_;
    }

private:
    dtype among(std::initializer_list<dtype> types) {
        return types.begin()[roll_.between(0, std::ssize(types) - 1)];
    }
    index_t some_axis() { return roll_.between(0, std::ssize(now_) - 1); }

    template <class Make>
    any_op with_format(Make make) {
        return roll_.one_in(3)   ? make(float4_e2m1{})
               : roll_.one_in(2) ? make(uint4{})
                                 : make(int4{});
    }

    void add(const any_op& next) {
        call_.chain |= next;
        now_ = infer_shape(next, now_).value();
        type_ = infer_dtype(call_.chain, call_.sources[0].type).value();
    }

    void rearrange() {
        if (roll_.one_in(3)) add(permute_op(roll_.order(now_.size())));
        if (is_plain_ || roll_.one_in(2)) return;
        const std::size_t axis = detail::as_size(some_axis());
        std::vector<index_t> before(now_.size()), after = before;
        before[axis] = roll_.among({0, 1, 2, 32});
        after[axis] = roll_.among({0, 1, 2, 32});
        std::vector<range> ranges(now_.size());
        ranges[axis] = {std::min(before[axis], now_[axis] - 1), now_[axis],
                        roll_.among({1, 1, 2, 3})};
        switch (roll_.between(0, 4)) {
            case 0: return add(flip_op(axis));
            case 1: return add(slice_op(ranges));
            case 2: return add(pad_op(before, after, pad_mode::edge));
            case 3: return add(pad_op::constant(before, after, 3));
            default: return add(reshape_op({now_[axis], -1}));
        }
    }

    void convert() {
        const index_t axis = some_axis();
        std::vector<double> factors;
        while (std::ssize(factors) < now_[detail::as_size(axis)])
            factors.push_back(factors.size() % 3 == 0 ? 1 : -2);
        add(roll_.one_in(2)
                ? affine_op::along(axis, factors)
                : any_op::cast(among({dtype::f16, dtype::f32, dtype::i16, dtype::f64})));
    }

    void add_scaling(bool quantizes, dtype to) {
        const dtype quantized = quantizes ? to : type_;
        const index_t axis = roll_.one_in(2) ? std::ssize(now_) - 1 : some_axis();
        const index_t block = roll_.among({32, 32, 32, 32, 16, 64, 128, 48, 1, 2, 5, 1000});
        const bool has_tensors = (type_ != dtype::u8 && to != dtype::i8) || !roll_.one_in(3);
        if (to == dtype::f32 && quantizes) {
            add(quantize_op<float4_e2m1>::blocked(axis, block));
        } else if (has_tensors) {
            add(quantizes ? any_op::quantize_blocked(to, axis, block)
                          : any_op::dequantize_blocked(to, axis, block));
        } else {
            std::vector<double> scales;
            while (std::ssize(scales) < now_[detail::as_size(axis)])
                scales.push_back(0.25 * static_cast<double>(roll_.between(1, 9)));
            const quantization given =
                roll_.one_in(2) ? quantization(0.75, 3) : quantization::along(axis, scales);
            return add(quantizes ? any_op::quantize(to, given) : any_op::dequantize(to, given));
        }
        shape blocks = now_;
        blocks[detail::as_size(axis)] = detail::divide_up(blocks[detail::as_size(axis)], block);
        call_.sources.push_back(
            tensor_of(among({dtype::f32, dtype::f16, dtype::bf16, dtype::f8_e8m0}), blocks, true));
        fill(call_.sources.back(), true);
        if (roll_.one_in(2)) return;
        call_.sources.push_back(tensor_of(quantized, blocks, true));
        fill(call_.sources.back(), true);
    }

    void add_packing() {
        std::vector<index_t> before(now_.size()), after = before;
        after.back() = 1;
        if (now_.back() % 2 != 0) add(pad_op(before, after));
        const cast_mode mode = roll_.one_in(4) ? cast_mode::truncate : cast_mode::round;
        add(with_format([&]<class F>(F) -> any_op { return pack_op<F>(mode); }));
    }

    weight_tensor tensor_of(dtype type, const shape& extents, bool may_alias) {
        weight_tensor made{type, extents, {}};
        std::vector<index_t> order = counting(std::ssize(extents));
        if (roll_.one_in(4)) order = roll_.order(extents.size());
        std::vector<index_t> steps(extents.size());
        index_t span = 1;
        for (std::size_t i = order.size(); i-- > 0;) {
            const std::size_t axis = detail::as_size(order[i]);
            const index_t twist = is_plain_ ? 9 : roll_.between(0, 11);
            if (twist == 0 && may_alias) continue;
            steps[axis] = twist == 1 ? span + 1 : twist == 2 ? -span : span;
            if (twist == 2) made.origin += span * (extents[axis] - 1);
            span += std::abs(steps[axis]) * (extents[axis] - 1);
        }
        made.steps = steps;
        made.bytes.resize(detail::as_size(span * detail::size_of(type)));
        return made;
    }

    // Quarters give many ties. Some scales are 0, and none is so large that a sum could be NaN.
    void fill(weight_tensor& tensor, bool is_small) {
        const std::size_t size = detail::as_size(detail::size_of(tensor.type));
        for (std::size_t at = 0; at < tensor.bytes.size(); at += size) {
            if (at >= 1021 * size)
                std::memcpy(&tensor.bytes[at], &tensor.bytes[at - 1021 * size], size);
            else if (tensor.type == dtype::u8 && !is_small)
                tensor.bytes[at] = static_cast<std::byte>(roll_.between(0, 255));
            else
                detail::store_number(
                    tensor.type,
                    0.25 * static_cast<double>(
                               roll_.between(tensor.type == dtype::f8_e8m0 ? 1 : -9, 9) *
                               (is_small ? 1 : roll_.between(1, 7))),
                    &tensor.bytes[at]);
        }
    }

    dice roll_;
    bool is_plain_;  // dense tensors, and only permutations beside the conversions
    weight_call call_{{}, {}, {dtype::u8, {}, {}}};
    shape now_;
    dtype type_{};
};

}  // namespace

void find_expected(weight_call& call) {
    call.expected = call.dst.bytes;
    std::vector<any_const_view> sources;
    for (weight_tensor& each : call.sources) sources.emplace_back(each.view_at(each.bytes.data()));
    with_sources(sources, [&](const auto& all) {
        run(reference, call.chain, all, call.dst.view_at(call.expected.data())).check();
    });
}

weight_call random_weight_call(std::uint64_t seed, index_t most) {
    weight_call call = call_maker(seed, most).make();
    find_expected(call);
    return call;
}

}  // namespace opslib::test
