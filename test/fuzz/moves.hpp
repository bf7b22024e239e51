// Chains of built-in ops, drawn from a fuzz input.
#pragma once

#include <functional>
#include <vector>

#include <opslib/opslib.hpp>

#include "fuzz/tensors.hpp"

namespace opslib::fuzz {

// Ops chosen at run time. Exactly one of the two is set, by whether the op is linear.
struct any_op {
    std::function<status(detail::window&)> linear;
    std::function<status(detail::trace&)> general;
};

// A list of them as one built-in op, which takes the same road as their `|` would.
template <class Window>
struct steps : detail::built_in_op<steps<Window>> {
    static constexpr std::string_view name = "steps";

    std::span<const any_op> list;

    status map_source(Window& view) const {
        for (const any_op& next : list) {
            status mapped;
            if (next.linear) mapped = next.linear(view);
            if constexpr (std::same_as<Window, detail::trace>)
                if (next.general) mapped = next.general(view);
            if (!mapped) return mapped;
        }
        return {};
    }
};

// The same, where the list converts to `Out`.
template <class Out>
struct steps_to : steps<detail::trace> {
    template <class In>
    using output_type = Out;
};

template <class Window>
struct moves_of {
    static steps<Window> make(std::span<const any_op> list) { return {{}, list}; }
};

// A chain's type tells which element types its kernels are compiled for.
template <class Middle, class Out>
struct conversions_of {
    static auto make(std::span<const any_op> list) {
        return steps_to<Middle>{} | steps_to<Out>{{{}, list}};
    }
};

// Builds a list of ops, and follows the shape through it.
class chain_builder {
public:
    chain_builder(input& in, const shape& extents, bool has_numbers)
        : in_(in), extents_(extents), has_numbers_(has_numbers) {}

    const std::vector<any_op>& list() const { return list_; }
    const shape& extents() const { return extents_; }  // before the first op that inference refused
    bool is_refused() const { return is_refused_; }
    bool is_tame() const { return is_tame_; }  // no parameter is extreme

    void add_moves(bool only_linear) {
        for (index_t left = in_.between(0, 3); left > 0; --left)
            if (only_linear || in_.one_in(2))
                add_linear_move();
            else
                add_general_move();
    }

    // Ops may pass through huge shapes, but the result must fit in memory.
    void shrink_to(index_t most_elements) {
        if (extents_.count() > 0 && extents_.count() <= most_elements) return;
        std::vector<range> parts;
        for (const index_t extent : extents_) {
            const index_t kept = std::min({extent, most_elements, in_.between(1, 40)});
            const index_t first = in_.pick({index_t{0}, (extent - kept) / 2, extent - kept});
            most_elements /= std::max<index_t>(kept, 1);
            parts.push_back({first, first + kept});
        }
        add(slice_op(parts));
    }

    // Multipliers are powers of two, so a multiply-add gives the same whether or not it fuses.
    void add_affine(bool is_complex) {
        const auto scale = [&] { return exact_factor(is_complex); };
        const auto shift = [&] { return in_.pick({1.0, 0.0, -0.5, 100.0}); };
        add_with_coefficients<affine_op>(scale, shift);
    }

    void add_accumulate(bool is_complex) {
        const std::complex<double> alpha = exact_factor(is_complex);
        add(accumulate_op(alpha, in_.one_in(4) ? 0 : exact_factor(is_complex)));
    }

    template <class From, class To>
    void add_conversion() {
        const auto scale = [&] { return in_.pick({0.5, 0.37, -3.0, 1.0}); };
        const auto zero_point = [&] { return number(0, 100); };
        if constexpr (detail::integer_number<To>)
            if (in_.one_in(2)) return add_with_coefficients<quantize_op<To>>(scale, zero_point);
        if constexpr (detail::integer_number<From> && detail::floating_number<To>)
            if (in_.one_in(2)) return add_with_coefficients<dequantize_op<To>>(scale, zero_point);
        if (in_.one_in(4)) add(conjugate_op{});
        add(cast_op<To>{});
    }

private:
    template <class Op>
    void add(const Op& operation) {
        subject += " | " + to_string(operation);
        const auto map = [operation](auto& view) { return detail::map_source(operation, view); };
        if constexpr (detail::is_linear<Op>())
            list_.push_back({map, {}});
        else
            list_.push_back({{}, map});
        const result<shape> next = infer_shape(operation, extents_);
        is_refused_ |= !next || std::ranges::count(*next, unknown) > 0;
        if (!is_refused_) extents_ = *next;
    }

    // Now and then, a number that is likely to be refused or to overflow.
    index_t number(index_t least, index_t most) {
        constexpr index_t largest = std::numeric_limits<index_t>::max();
        if (!in_.one_in(128)) return in_.between(least, std::min(most, least + 60000));
        is_tame_ = false;
        return in_.pick<index_t>({least - 1, most + 1, 0, -1, 1000, index_t{1} << 31,
                                  index_t{1} << 40, index_t{1} << 59, -(index_t{1} << 40), largest,
                                  -largest, -largest - 1});
    }

    index_t rank() const { return std::ssize(extents_); }
    index_t draw_axis() { return number(-rank(), std::max<index_t>(rank() - 1, -rank())); }
    index_t extent_of(index_t axis) const {
        if (axis < -rank() || axis >= rank()) return 1;
        return std::min<index_t>(extents_[detail::as_size((axis + rank()) % rank())], 1000);
    }

    template <class Draw>
    std::vector<index_t> per_axis(Draw draw) {
        std::vector<index_t> numbers;
        for (index_t axis = 0; axis < rank(); ++axis) numbers.push_back(draw(extent_of(axis)));
        return numbers;
    }

    std::complex<double> exact_factor(bool is_complex) {
        const double real = in_.pick({2.0, 1.0, -1.0, 0.25});
        return {real, is_complex ? in_.pick({0.0, 1.0, -2.0}) : 0};
    }

    template <class Op, class First, class Second>
    void add_with_coefficients(First first, Second second) {
        const bool has_axis = rank() > 0 && in_.one_in(2);
        const index_t axis = has_axis ? draw_axis() : 0;
        // A period that is no power of two tells the lanes of a vector apart.
        std::vector<decltype(first())> firsts;
        std::vector<decltype(second())> seconds;
        for (std::size_t i = 0; i < (has_axis ? detail::as_size(extent_of(axis)) : 1); ++i) {
            firsts.push_back(i < 3 ? first() : firsts[i - 3]);
            seconds.push_back(i < 5 ? second() : seconds[i - 5]);
        }
        add(has_axis ? Op::along(axis, firsts, seconds) : Op(firsts[0], seconds[0]));
    }

    slice_op draw_slice() {
        std::vector<slice_entry> entries;
        for (index_t axis = 0; axis < rank(); ++axis) {
            const index_t extent = extent_of(axis);
            if (in_.one_in(16)) entries.emplace_back(new_axis);
            const index_t kind = in_.between(0, 7);
            if (kind < 3)
                entries.emplace_back(all);
            else if (kind == 3)
                entries.emplace_back(range{.step = in_.pick({-1, 2, -1, 3, -2, 4})});
            else if (kind < 6)
                entries.emplace_back(range{number(0, extent / 3), number(-1 - extent / 3, -1)});
            else if (kind == 6)
                entries.emplace_back(range{
                    number(-extent, extent), {}, in_.one_in(2) ? number(-3, -1) : number(1, 3)});
            else
                entries.emplace_back(number(0, std::max<index_t>(extent - 1, 0)));
        }
        return slice_op(entries);
    }

    // Deals the prime factors of the count out to new axes, mostly in their order.
    reshape_op draw_reshape() {
        shape next{1};
        for (index_t extent : extents_) {
            for (const index_t factor : draw_order(in_, 3)) {
                for (const index_t prime = std::array{2, 3, 5}[detail::as_size(factor)];
                     extent > 1 && extent % prime == 0; extent /= prime) {
                    if (next.rank() < 8 && in_.one_in(3)) next.push_back(1);
                    detail::multiply(next[next.rank() - 1], prime);
                }
            }
            detail::multiply(next[next.rank() - 1], extent);
            if (next.rank() < 8 && in_.one_in(3)) next.push_back(1);
        }
        if (in_.one_in(3)) std::swap(next[0], next[in_.below(next.rank())]);
        if (in_.one_in(3)) next[in_.below(next.rank())] = number(-1, -1);
        return reshape_op(next);
    }

    pad_op draw_pad() {
        const auto amount = [&](index_t extent) {
            return in_.one_in(2) ? number(-extent / 3, in_.one_in(8) ? 3 * extent : 3) : 0;
        };
        const std::vector<index_t> before = per_axis(amount);
        const std::vector<index_t> after = per_axis(amount);
        const auto mode = static_cast<pad_mode>(in_.between(0, 3));
        if (mode != pad_mode::constant || !has_numbers_) return {before, after, mode};
        return pad_op::constant(before, after, in_.pick({114, 0, -3}));
    }

    // Has a shape that the op takes, unless a parameter is extreme.
    void add_depth_move() {
        if (rank() != 4) return;
        const auto order = in_.pick({depth_order::dcr, depth_order::crd});
        const index_t block = in_.between(1, 3);
        if (extents_[1] % (block * block) == 0 && in_.one_in(2))
            add(depth_to_space_op(number(block, block), order));
        else if (extents_[2] % block == 0 && extents_[3] % block == 0)
            add(space_to_depth_op(number(block, block), order));
    }

    void add_linear_move() {
        switch (in_.between(0, 5)) {
            case 0:
            case 1: {
                axes order = draw_order(in_, extents_.rank());
                if (rank() > 0) order[0] = number(order[0], order[0]);
                return add(permute_op(order));
            }
            case 2: return add(flip_op(draw_axis()));
            case 3: {
                std::vector<index_t> target(extents_.begin(), extents_.end());
                for (index_t& extent : target)
                    if (extent == 1) extent = number(1, 20);
                if (in_.one_in(2)) target.insert(target.begin(), number(0, 3));
                return add(broadcast_op(target));
            }
            default: return add(draw_slice());
        }
    }

    void add_general_move() {
        switch (in_.between(0, 7)) {
            case 0:
                return add(
                    tile_op(per_axis([&](index_t) { return in_.one_in(2) ? number(1, 4) : 1; })));
            case 1: {
                const index_t axis = draw_axis();
                return add(roll_op(number(-40, 40), axis));
            }
            case 2: return add_depth_move();
            case 3: return add(rearrange_op<"(a p) ... b -> ... (p b) a">({{"p", number(1, 2)}}));
            case 4:
            case 5: return add(draw_reshape());
            default: return add(draw_pad());
        }
    }

    input& in_;
    shape extents_;
    bool has_numbers_;  // the elements are numbers
    std::vector<any_op> list_;
    bool is_refused_ = false;
    bool is_tame_ = true;
};

}  // namespace opslib::fuzz
