// From indices, of any type and layout, to tables of offsets.
#pragma once

#include <opslib/cpu/job_store.hpp>
#include <opslib/cpu/primitives.hpp>
#include <opslib/lower/index_map.hpp>
#include <opslib/reference/indices.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// These give a loop's stride in the tensor that the indices choose from, and in the other.
template <class Strides>
OPSLIB_INLINE constexpr auto& chosen_side(bool scatters, Strides& both) {
    return scatters ? both.dst : both.src;
}
template <class Strides>
OPSLIB_INLINE constexpr auto& other_side(bool scatters, Strides& both) {
    return scatters ? both.src : both.dst;
}

// For an index that has been checked.
OPSLIB_INLINE index_t from_front(index_t index, index_t extent) {
    return index < 0 ? index + extent : index;
}

// Whole runs of a walk's first loop, or a part of one.
struct walk_block {
    const table_offsets& at;
    index_t start;  // in the first loop
    table_loop run;
    table_loop runs;
};

// Covers `count` positions of a walk from `first` on, in order.
template <class Visit>
OPSLIB_INLINE void for_each_block(list_view<const table_loop> walk, index_t first, index_t count,
                                  Visit visit) {
    const index_t length = walk[0].extent;
    const table_loop second = walk.size() > 1 ? walk[1] : table_loop{{1, 0, 0}, {}};
    table_odometer outer(walk.from(walk.size() > 1 ? 2 : 1), first / length / second.extent);
    for (index_t start = first % length, row = first / length % second.extent; count > 0;
         start = 0) {
        table_offsets at = outer;
        at.step(walk[0], start);
        at.step(second, row);
        walk_block block{at, start, walk[0], second};
        block.run.extent = std::min(length - start, count);
        block.runs.extent = block.run.extent < length ? 1 : second.extent - row;
        if (block.run.extent * block.runs.extent > count) block.runs.extent = count / length;
        visit(block);
        count -= block.run.extent * block.runs.extent;
        if ((row += block.runs.extent) < second.extent) continue;
        row = 0;
        outer.advance();
    }
}

// A *slice* is what one index, or one tuple, moves. The *walk* is the loops from slice to slice.
class index_reader {
public:
    // One index of a tuple. All but the extent count bytes.
    struct member {
        index_t place;
        index_t extent;
        index_t stride;
    };

    index_reader() = default;

    // The call must last as long as the store. If that has failed, so has this.
    OPSLIB_PLANNING index_reader(const pipeline& call, list_view<const table_loop> loops,
                                 job_store& store)
        : call_(&call), walk_(store.keep_copy(loops.data(), loops.size())) {
        const pick_map& pick = call.pick;
        member* const members = store.keep<member>(pick.axes);
        if (!members) return;
        members_ = {members, pick.axes};
        for (std::size_t i = 0; i < pick.axes; ++i) {
            const index_t extent = call.chosen_tensor().axes[pick.axis + i].extent;
            members[i] = {pick.within_tuple(i) * pick.index_size, extent, call.chosen_stride(i)};
            is_plain_ &= call.chosen_tensor().block_extent(pick.axis + i) == 1 &&
                         (pick.is_signed || pick.index_size == 8 || extent <= INT32_MAX);
        }
        read_ = !is_plain_             ? &read_runs<void, 0>
                : pick.index_size == 4 ? for_members<std::int32_t>()
                                       : for_members<std::int64_t>();
    }

    const pipeline& call() const { return *call_; }
    bool scatters() const { return call_->pick.scatters; }
    index_t index_size() const { return call_->pick.index_size; }
    list_view<const table_loop> walk() const { return walk_; }
    list_view<const member> members() const { return members_; }
    // Whether the indices read as signed ones, and each only multiplies a stride.
    bool is_plain() const { return is_plain_; }

    // Gives the offsets in bytes of `count` slices from `first` on. Without `all_others` it gives
    // only the first on the other side.
    void read(const std::byte* indices, index_t first, index_t count, index_t* chosen,
              index_t* other, bool all_others) const {
        read_(*this, indices, first, count, chosen, other, all_others);
    }

private:
    using reading = void(const index_reader&, const std::byte*, index_t, index_t, index_t*,
                         index_t*, bool);

    template <class Index>
    reading* for_members() const {
        if (members_.size() == 1) return &read_runs<Index, 1>;
        if (members_.size() == 2) return &read_runs<Index, 2>;
        return members_.size() == 3 ? &read_runs<Index, 3> : &read_runs<Index, 0>;
    }

    // `Members` is 0 for any number, and `Index` is `void` for indices that are not plain.
    template <class Index, std::size_t Members>
    static void read_runs(const index_reader& self, const std::byte* indices, index_t first,
                          index_t count, index_t* chosen, index_t* other, bool all_others) {
        const pipeline& call = *self.call_;
        const bool scatters = call.pick.scatters;
        const index_t index_size = call.pick.index_size;
        member held[Members + 1];  // where no store to a table can change them
        std::copy_n(self.members_.data(), Members, held);
        const auto members = Members == 0 ? self.members_ : list_view<const member>(held, Members);
        const auto offset_at = [&](const std::byte* tuple) {
            index_t offset = 0;
            if constexpr (std::is_void_v<Index>)
                offset =
                    chosen_offset(call, tuple) * (scatters ? call.output_size : call.element_size);
            else
                for (const auto [place, extent, stride] : members)
                    offset += from_front(load_index<Index>(tuple + place), extent) * stride;
            return offset;
        };

        for_each_block(self.walk_, first, count, [&](const walk_block& block) {
            // The inner loop is the longer of the two, and so may skip entries.
            const bool turns = block.run.extent < 8 && block.runs.extent > block.run.extent;
            const table_loop inner = turns ? block.runs : block.run;
            const table_loop& outer = turns ? block.run : block.runs;
            const index_t skip = turns ? block.run.extent : 1;
            const index_t pitch = inner.table[index_table] * index_size;
            const index_t step = chosen_side(scatters, inner);
            table_offsets at = block.at;
            for (index_t row = 0; row < outer.extent; ++row, at.step(outer, 1)) {
                const index_t start = turns ? row : row * inner.extent;
                const index_t end = start + inner.extent * skip;
                const std::byte* tuple = indices + at.table[index_table] * index_size;
                index_t base = chosen_side(scatters, at);
                for (index_t i = start; i != end; i += skip, base += step) {
                    chosen[i] = in_register(base + offset_at(tuple));
                    tuple = pinned(tuple, pitch);
                }
                const index_t other_step = other_side(scatters, inner);
                other[start] = base = other_side(scatters, at);
                for (index_t i = start + skip; all_others && i != end; i += skip)
                    other[i] = in_register(base += other_step);
            }
            chosen += inner.extent * outer.extent;
            other += inner.extent * outer.extent;
        });
    }

    const pipeline* call_ = nullptr;
    list_view<const table_loop> walk_;
    list_view<const member> members_;
    reading* read_ = nullptr;
    bool is_plain_ = true;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
