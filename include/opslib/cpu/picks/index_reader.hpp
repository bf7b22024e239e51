// From indices, of any type and layout, to tables of offsets.
#pragma once

#include <opslib/cpu/job_store.hpp>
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

        const table_loop inner = self.walk_[0];
        const index_t pitch = inner.table[index_table] * index_size;
        const index_t step = chosen_side(scatters, inner), other_step = other_side(scatters, inner);
        table_odometer outer(self.walk_.from(1), first / inner.extent);
        for (index_t start = first % inner.extent; count > 0; start = 0, outer.advance()) {
            const index_t run = std::min(count, inner.extent - start);
            const std::byte* tuple =
                indices + outer.table[index_table] * index_size + start * pitch;
            index_t base = chosen_side(scatters, outer) + start * step;
            for (index_t i = 0; i < run; ++i, tuple += pitch, base += step)
                chosen[i] = base + offset_at(tuple);
            base = other_side(scatters, outer) + start * other_step;
            for (index_t i = 0; i < (all_others ? run : 1); ++i) other[i] = base + i * other_step;
            chosen += run;
            other += run;
            count -= run;
        }
    }

    const pipeline* call_ = nullptr;
    list_view<const table_loop> walk_;
    list_view<const member> members_;
    reading* read_ = nullptr;
    bool is_plain_ = true;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
