// From the indices of a gather, of any type and layout, to tables of offsets.
#pragma once

#include <opslib/lower/gather.hpp>
#include <opslib/lower/odometer.hpp>
#include <opslib/reference/gather.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Takes the indices in the order in which their slices lie in the destination.
class index_reader {
public:
    // The call must not be empty, and must outlive this.
    OPSLIB_PLANNING explicit index_reader(const pipeline& call)
        : call_(call), walk_(index_nest(call)), linear_(has_linear_indices(call)) {
        simplify_loops(walk_);
        if (walk_.loops.empty()) walk_.loops.push_back({1, 0, max_index});
    }

    // The least distance in bytes between two slices of the destination; `max_index` for one slice.
    index_t pitch() const { return walk_.loops[0].dst; }

    // Whether every slice lies `pitch()` bytes after the one before.
    bool is_regular() const { return linear_ && walk_.loops.size() == 1; }

    // Whether the indices are one array, in the order of the slices, and need no table.
    bool is_plain() const {
        return is_regular() && walk_.loops[0].src == call_.index_size && walk_.dst_offset == 0 &&
               call_.src.block_extent(call_.axis) == 1 && picked_extent(call_) <= INT32_MAX;
    }

    // False if an index is out of range, or the layout is too odd to tell quickly.
    bool all_in_range(const std::byte* indices) const {
        if (!call_.indices.blocks.empty()) return false;
        return with_index_type(call_, [&]<class Index>(std::type_identity<Index>) {
            const loop inner = walk_.loops[0];
            odometer outer(list_view(walk_.loops).from(1));
            bool fine = true;
            for (index_t left = call_.indices.count; left > 0; left -= inner.extent) {
                const std::byte* const first = indices + walk_.src_offset + outer.src;
                fine &= inner.src == sizeof(Index) && picked_extent(call_) <= index_t{1} << 30
                            ? in_range<Index, std::make_unsigned_t<Index>>(first, sizeof(Index),
                                                                           inner.extent)
                            : in_range<Index, std::uint64_t>(first, inner.src, inner.extent);
                outer.advance();
            }
            return fine;
        });
    }

    // Gives the offsets in bytes of `count` slices from `first` on. If `to[0]` will do, because
    // they are regular, `all_targets` may be false.
    void read(const std::byte* indices, index_t first, index_t count, index_t* from, index_t* to,
              bool all_targets) const {
        const bool in_blocks = call_.src.block_extent(call_.axis) != 1;
        const index_t stride =
            in_blocks ? 1 : call_.src.axes[call_.axis].stride * call_.element_size;
        with_index_type(call_, [&]<class Index>(std::type_identity<Index>) {
            if (linear_)
                read_runs<Index>(indices, first, count, stride, from, to, all_targets);
            else
                read_each<Index>(indices, first, count, stride, from, to);
        });
        if (!in_blocks) return;
        for (index_t i = 0; i < count; ++i)
            from[i] = call_.src.offset(call_.axis, from[i]) * call_.element_size;
    }

private:
    // Collects signs instead of comparing, in groups of a fixed size, so that it is vectorised for
    // every instruction set and at -O2. The extent must be at most a quarter of a word's range.
    template <class Index, class Word>
    OPSLIB_INLINE bool in_range(const std::byte* first, index_t stride, index_t count) const {
        const auto extent = static_cast<Word>(picked_extent(call_));
        const Word below = std::is_signed_v<Index> ? extent : 0;
        const auto sign_of = [&](index_t i) -> Word {
            const auto value = static_cast<Word>(load_index<Index>(first + i * stride));
            return (value + below) | (extent - 1 - value);
        };
        Word signs = 0;
        index_t done = 0;
        for (; done + 64 <= count; done += 64)
            for (index_t i = 0; i < 64; ++i) signs |= sign_of(done + i);
        OPSLIB_NO_UNROLL
        for (; done < count; ++done) signs |= sign_of(done);
        return signs >> (8 * sizeof(Word) - 1) == 0;
    }

    template <class Index>
    OPSLIB_INLINE static index_t from_front(const std::byte* index, index_t extent) {
        const auto value = static_cast<index_t>(load_index<Index>(index));
        return value + (value >> 63 & extent);
    }

    template <class Index>
    void read_runs(const std::byte* indices, index_t first, index_t count, index_t stride,
                   index_t* from, index_t* to, bool all_targets) const {
        const loop inner = walk_.loops[0];
        const index_t extent = picked_extent(call_);
        odometer outer(list_view(walk_.loops).from(1), first / inner.extent);
        for (index_t start = first % inner.extent; count > 0; start = 0, outer.advance()) {
            const index_t run = std::min(count, inner.extent - start);
            const std::byte* const index =
                indices + walk_.src_offset + outer.src + start * inner.src;
            for (index_t i = 0; i < run; ++i)
                from[i] = from_front<Index>(index + i * inner.src, extent) * stride;
            const index_t target = walk_.dst_offset + outer.dst + start * inner.dst;
            for (index_t i = 0; i < (all_targets ? run : 1); ++i) to[i] = target + i * inner.dst;
            from += run;
            to += run;
            count -= run;
        }
    }

    // In row-major order, for axes with blocks.
    template <class Index>
    OPSLIB_NOINLINE void read_each(const std::byte* indices, index_t first, index_t count,
                                   index_t stride, index_t* from, index_t* to) const {
        for (index_t i = 0; i < count; ++i) {
            index_t place = 0;
            index_t target = 0;
            index_t position = first + i;
            for (std::size_t axis = call_.indices.axes.size(); axis-- > 0;) {
                const index_t extent = call_.indices.axes[axis].extent;
                place += call_.indices.offset(axis, position % extent);
                target += call_.dst.offset(call_.axis + axis, position % extent);
                position /= extent;
            }
            from[i] = from_front<Index>(indices + place * call_.index_size, picked_extent(call_)) *
                      stride;
            to[i] = target * call_.element_size;
        }
    }

    const pipeline& call_;
    nest walk_;  // `src` steps through the indices
    bool linear_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
