// Finding quickly that no index is out of range.
#pragma once

#include <opslib/lower/odometer.hpp>
#include <opslib/lower/simplify.hpp>
#include <opslib/reference/indices.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Collects signs instead of comparing, in groups of a fixed size, so that it is vectorised for
// every instruction set and at -O2. Each extent must be at most a quarter of a word's range.
template <class Index, class Word>
class range_check {
public:
    // Successive indices choose along these axes in turn.
    explicit range_check(list_view<const dimension> axes) : period_(as_index(axes.size())) {
        for (index_t i = 0; i < period_; ++i)
            extents_[i] = static_cast<Word>(axes[as_size(i)].extent);
    }

    bool passes(const std::byte* first, index_t stride, index_t count) {
        Word signs = 0;
        index_t done = 0, phase = 0;
        if (stride == sizeof(Index) && count >= group) {
            for (; known_ < group + period_; ++known_)
                extents_[known_] = extents_[known_ - period_];
            const index_t drift = group % period_;
            Word of_groups[lanes] = {};
            for (; done + group <= count; done += group) {
                add_group(first + done * stride, extents_ + phase, of_groups);
                phase += phase + drift < period_ ? drift : drift - period_;
            }
            for (const Word each : of_groups) signs |= each;
        }
        OPSLIB_NO_UNROLL
        for (; done < count; ++done, phase = phase + 1 == period_ ? 0 : phase + 1)
            signs |= sign_of(first + done * stride, extents_[phase]);
        return signs >> (8 * sizeof(Word) - 1) == 0;
    }

private:
    static constexpr index_t group = 64;
    static constexpr index_t lanes = 64 / sizeof(Word);

    OPSLIB_INLINE static Word sign_of(const std::byte* index, Word extent) {
        const auto value = static_cast<Word>(load_index<Index>(index));
        return (std::is_signed_v<Index> ? value + extent : value) | (extent + ~value);
    }

    OPSLIB_INLINE static void add_group(const std::byte* first, const Word* extents,
                                        Word (&signs)[lanes]) {
        for (index_t i = 0; i < lanes; ++i) {
            OPSLIB_UNROLL
            for (index_t k = i; k < i + group; k += lanes)
                signs[i] |= sign_of(first + k * as_index(sizeof(Index)), extents[k]);
        }
    }

    index_t period_;
    index_t known_ = period_;
    Word extents_[group + max_rank];
};

// `lines` steps through the indices, in bytes, on its `dst` side.
template <class Index, class Word>
bool all_in_range(const nest& lines, list_view<const dimension> axes, const std::byte* indices) {
    range_check<Index, Word> check(axes);
    const loop inner = lines.loops[0];
    odometer outer(list_view(lines.loops).from(1));
    bool fine = true;
    do fine &= check.passes(indices + lines.dst_offset + outer.dst, inner.dst, inner.extent);
    while (outer.advance());
    return fine;
}

// For indices without blocks.
inline bool all_in_range(const pipeline& call, const std::byte* indices) {
    const pick_map& pick = call.pick;
    const auto passes = [&](std::size_t rank, std::size_t member, std::size_t members) {
        nest lines;
        for (const dimension& axis : list_view(pick.indices.axes).first(rank))
            if (axis.extent > 1 && axis.stride != 0)
                lines.loops.push_back({axis.extent, 0, axis.stride * pick.index_size});
        if (lines.loops.empty()) lines.loops.push_back({1, 0, 0});
        lines.dst_offset = pick.within_tuple(member) * pick.index_size;
        simplify_loops(lines);
        const auto axes =
            list_view(call.chosen_tensor().axes).from(pick.axis + member).first(members);
        index_t extents = 0;
        for (const dimension& axis : axes) extents |= axis.extent;
        return with_index_type(pick, [&]<class Index>(std::type_identity<Index>) {
            if (extents < index_t{1} << 30)
                return all_in_range<Index, std::make_unsigned_t<Index>>(lines, axes, indices);
            return extents < index_t{1} << 62 &&
                   all_in_range<Index, std::uint64_t>(lines, axes, indices);
        });
    };
    const std::size_t rank = pick.indices.axes.size();
    // Tuples are taken whole if their axis is the finest, and so comes first in the lines.
    bool whole = pick.axes == 1 || pick.within_tuple(1) > 0;
    for (std::size_t axis = 0; pick.axes > 1 && axis + 1 < rank; ++axis) {
        const auto [extent, stride] = pick.indices.axes[axis];
        whole &= extent == 1 || magnitude(stride) > pick.within_tuple(1);
    }
    if (whole) return passes(rank, 0, pick.axes);
    for (std::size_t member = 0; member < pick.axes; ++member)
        if (!passes(rank - 1, member, 1)) return false;
    return true;
}

// Refuses the first index that is out of range.
inline status check_indices(const pipeline& call, const std::byte* indices) {
    const geometry& tensor = call.pick.indices;
    if (tensor.count == 0 || (tensor.blocks.empty() && all_in_range(call, indices))) return {};
    return check_each_index(call, indices);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
