#include "chains/listed_chain.hpp"
#include "support/dice.hpp"

namespace bench {
namespace {

class chain_generator : dice {
    using any_op = opslib::any_op;
    using dtype = opslib::dtype;

public:
    chain_generator(index_t seed, index_t most_bytes) : dice(seed), most_bytes_(most_bytes) {}

    listed_chain next(const std::string& name) {
        for (;;) {
            type_ = chance(0.08) ? complex_type() : real_type();
            extents_ = random_shape(between(2, 5), size(), least_bytes / 4, most_bytes_);
            listed_chain chain{name, type_, extents_, {}};
            for (const index_t steps = between(2, 8); std::ssize(chain.steps) < steps;)
                try_to_add(chain, std::ssize(chain.steps) + 1 == steps ? last_step() : step());
            if (rank() == 4 && extents_[1] >= 16 && chance(0.3))
                chain.format = chance(0.5) ? "aBcd16b" : "aBcd8b";
            const index_t bytes = bytes_in_all(chain);
            if (bytes >= least_bytes && bytes <= most_bytes_) return chain;
        }
    }

private:
    static constexpr index_t least_bytes = 256 * kibibyte;

    index_t rank() const { return std::ssize(extents_); }
    index_t size() const { return opslib::detail::size_of(type_); }
    index_t any_axis() { return between(0, rank() - 1); }
    static index_t& at(numbers& list, index_t axis) { return list[static_cast<std::size_t>(axis)]; }

    // Leaves out a step that does not suit the tensor, changes nothing or makes it too large.
    void try_to_add(listed_chain& chain, const any_op& next) {
        const auto extents = infer_shape(next, opslib::shape(extents_));
        const auto type = infer_dtype(next, type_);
        if (!extents || !type || extents->count() == 0 || extents->rank() > 6 ||
            extents->count() * opslib::detail::size_of(*type) > most_bytes_)
            return;
        chain.steps.push_back(next);
        extents_.assign(extents->begin(), extents->end());
        type_ = *type;
    }

    dtype among(std::initializer_list<dtype> types) {
        return types.begin()[between(0, std::ssize(types) - 1)];
    }
    // The common types come up more often.
    dtype real_type() {
        using enum dtype;
        return chance(0.6) ? among({u8, i8, f16, f32, f32})
                           : among({u16, i16, u32, i32, u64, i64, bf16, f64});
    }
    dtype complex_type() { return among({dtype::c64, dtype::c128}); }

    any_op last_step() { return chance(0.05) ? opslib::accumulate_op(0.5, 0.25) : step(); }

    any_op step() {
        using namespace opslib;
        const auto order = chance(0.5) ? depth_order::dcr : depth_order::crd;
        switch (between(0, 19)) {
            case 0:
            case 1:
            case 2: return rank() > 1 ? permute_op(random_order(extents_.size())) : reshape();
            case 3:
            case 4: return slice();
            case 5: return flip_op({any_axis()});
            case 6: return broadcast();
            case 7:
            case 8: return reshape();
            case 9:
            case 10: return pad();
            case 11: return tile();
            case 12: return roll();
            case 13:
                return chance(0.5) ? any_op(depth_to_space_op(2, order))
                                   : space_to_depth_op(2, order);
            case 14:
                return chance(0.5) ? any_op::rearrange("... (a b) -> b ... a", {{"b", 2}})
                                   : any_op::rearrange("a ... b -> ... (b a)");
            case 15:
            case 16: return cast();
            case 17: return affine();
            default: return quantize();
        }
    }

    any_op slice() {
        std::vector<opslib::range> entries(extents_.size());
        for (index_t times = between(1, 2); times > 0; --times) {
            const index_t axis = any_axis();
            const index_t margin = at(extents_, axis) / 4;
            const index_t start = between(0, margin);
            const index_t stop = at(extents_, axis) - between(0, margin);
            entries[static_cast<std::size_t>(axis)] = {start, stop, chance(0.2) ? 2 : 1};
        }
        return opslib::slice_op(entries);
    }

    // Along a new axis.
    any_op broadcast() {
        const index_t axis = between(0, rank());
        numbers target = extents_;
        target.insert(target.begin() + axis, 1);
        const opslib::reshape_op widen{opslib::shape(target)};
        at(target, axis) = between(2, 4);
        return widen | opslib::broadcast_op(target);
    }

    // Merges two axes, splits one, or deals the factors of two anew.
    any_op reshape() {
        numbers target = extents_;
        const index_t axis = any_axis();
        const bool merges = axis + 1 < rank() && chance(0.67);
        if (merges) {
            at(target, axis) *= at(target, axis + 1);
            target.erase(target.begin() + axis + 1);
        }
        if (!merges || chance(0.5)) {
            const index_t whole = at(target, axis);
            auto part = std::lround(std::pow(static_cast<double>(whole), fraction()));
            while (whole % part != 0) --part;
            at(target, axis) = part;
            target.insert(target.begin() + axis, whole / part);
        }
        return opslib::reshape_op(opslib::shape(target));
    }

    any_op pad() {
        numbers before(extents_.size()), after = before;
        for (index_t times = between(1, 3); times > 0; --times) {
            const index_t axis = any_axis();
            const index_t most = std::min<index_t>(at(extents_, axis) / 2, chance(0.8) ? 3 : 64);
            at(before, axis) = between(0, most);
            at(after, axis) = between(0, most);
        }
        if (chance(0.4)) return opslib::pad_op::constant(before, after, 7);
        return opslib::pad_op(before, after, static_cast<opslib::pad_mode>(between(1, 3)));
    }

    any_op tile() {
        numbers repeats(extents_.size(), 1);
        for (index_t times = between(1, 2); times > 0; --times)
            at(repeats, any_axis()) = between(2, 3);
        return opslib::tile_op(repeats);
    }

    any_op roll() {
        numbers shifts, axes;
        for (index_t times = between(1, 2); times > 0; --times) {
            axes.push_back(any_axis());
            shifts.push_back(between(1, at(extents_, axes.back())));
        }
        return opslib::roll_op(shifts, axes);
    }

    any_op cast() {
        return any_op::cast(opslib::detail::is_complex(type_) ? complex_type() : real_type());
    }

    // Powers of two, so that a multiply-add that fuses changes nothing.
    any_op affine() {
        if (opslib::detail::is_complex(type_) && chance(0.5)) return opslib::conjugate_op{};
        const index_t axis = any_axis();
        if (chance(0.5) || at(extents_, axis) > most_scales) return opslib::affine_op(0.5, 3);
        std::vector<double> scales, shifts;
        for (index_t i = 0; i < at(extents_, axis); ++i) {
            scales.push_back(i % 2 == 0 ? 0.5 : 0.25);
            shifts.push_back(static_cast<double>(i % 7));
        }
        return opslib::affine_op::along(axis, scales, shifts);
    }

    // Or dequantises, if the elements are integers.
    any_op quantize() {
        const index_t axis = any_axis();
        opslib::quantization given(0.93, 3);
        if (chance(0.5) && at(extents_, axis) <= most_scales) {
            std::vector<double> scales;
            for (index_t i = 0; i < at(extents_, axis); ++i)
                scales.push_back(0.93 + 0.013 * static_cast<double>(i % 29));
            given = opslib::quantization::along(axis, scales);
        }
        using enum dtype;
        return opslib::detail::is_integer(type_)
                   ? any_op::dequantize(among({f32, f32, f16, bf16}), given)
                   : any_op::quantize(among({i8, u8, i16}), given);
    }

    static constexpr index_t most_scales = 4096;

    index_t most_bytes_;
    // After the steps so far.
    dtype type_{};
    numbers extents_;
};

}  // namespace

std::vector<listed_chain> random_chains(index_t seed, index_t count, index_t most_bytes) {
    chain_generator generator(seed, most_bytes);
    std::vector<listed_chain> chains;
    for (index_t number = 1; number <= count; ++number)
        chains.push_back(generator.next('s' + std::to_string(seed) + '_' + std::to_string(number)));
    return chains;
}

}  // namespace bench
