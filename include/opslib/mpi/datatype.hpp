// Describing a message's rows to MPI, so that it takes them from where they lie.
#pragma once

#include <utility>

#include <opslib/mpi/agreement.hpp>
#include <opslib/mpi/messages.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

// Keeps the last datatype, as most messages in one direction are alike.
class datatype_cache {
public:
    datatype_cache() = default;
    datatype_cache(datatype_cache&& other) noexcept { *this = std::move(other); }
    datatype_cache& operator=(datatype_cache&& other) noexcept {
        std::swap(type_, other.type_);
        std::swap(loops_, other.loops_);
        return *this;
    }
    ~datatype_cache() {
        if (type_ != MPI_DATATYPE_NULL && mpi_is_running()) MPI_Type_free(&type_);
    }

    // Valid until the next call, and for the requests that were started with it.
    MPI_Datatype describe(const parcel& box, const opslib::strides& steps, index_t element_size) {
        loop_list wanted;
        wanted.push_back({element_size, 1});
        for (const std::uint8_t axis : std::span(box.wire.axes, box.extents.rank())) {
            if (box.extents[axis] == 1) continue;
            const index_t stride = steps[axis] * element_size;
            if (stride == wanted.back().extent * wanted.back().stride)
                wanted.back().extent *= box.extents[axis];
            else
                wanted.push_back({box.extents[axis], stride});
        }
        const auto same = [](const dimension& a, const dimension& b) {
            return a.extent == b.extent && a.stride == b.stride;
        };
        if (!std::equal(wanted.begin(), wanted.end(), loops_.begin(), loops_.end(), same))
            rebuild(wanted);
        return type_;
    }

private:
    // In bytes, from the innermost out.
    using loop_list = inline_list<dimension, max_rank + 1>;

    void rebuild(const loop_list& loops) {
        if (type_ != MPI_DATATYPE_NULL) MPI_Type_free(&type_);
        MPI_Type_contiguous(static_cast<int>(loops[0].extent), MPI_BYTE, &type_);
        for (std::size_t i = 1; i < loops.size(); ++i) {
            MPI_Datatype inner = type_;
            MPI_Type_create_hvector(static_cast<int>(loops[i].extent), 1, loops[i].stride, inner,
                                    &type_);
            MPI_Type_free(&inner);
        }
        MPI_Type_commit(&type_);
        loops_ = loops;
    }

    MPI_Datatype type_ = MPI_DATATYPE_NULL;
    loop_list loops_;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
