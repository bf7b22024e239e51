// A transposition of doubles by MPI_Alltoallw alone, with a derived datatype for each peer.
#pragma once

#include <algorithm>
#include <vector>

#include <opslib/mpi.hpp>

namespace bench {

class alltoallw {
public:
    // Both parts are row-major, and both axes are the source's. Without an `order`, all datatypes
    // are subarrays; with one, those that receive also permute.
    alltoallw(const opslib::shape& whole, opslib::index_t from, opslib::index_t to,
              const opslib::axes& order) {
        int ranks = 0;
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
        const opslib::shape src = opslib::mpi::part_of(whole, from, MPI_COMM_WORLD)->extents;
        const opslib::shape dst = opslib::mpi::part_of(whole, to, MPI_COMM_WORLD)->extents;
        for (int peer = 0; peer < ranks; ++peer) {
            const opslib::mpi::part sent = *opslib::mpi::part_of(src, to, peer, ranks);
            const opslib::mpi::part received = *opslib::mpi::part_of(dst, from, peer, ranks);
            sends_.add(sent, [&] { return subarray(src, to, sent); });
            receives_.add(received, [&] {
                return order.empty() ? subarray(dst, from, received)
                                     : permuted_subarray(dst, from, received, order);
            });
        }
    }

    void run(const double* src, double* dst) const {
        MPI_Alltoallw(src, sends_.counts.data(), sends_.offsets.data(), sends_.types.data(), dst,
                      receives_.counts.data(), receives_.offsets.data(), receives_.types.data(),
                      MPI_COMM_WORLD);
    }

private:
    struct side {
        side() = default;
        side(const side&) = delete;
        ~side() {
            for (MPI_Datatype& type : types)
                if (type != MPI_DOUBLE) MPI_Type_free(&type);
        }

        // A subarray may not be empty.
        template <class Make>
        void add(const opslib::mpi::part& share, const Make& make) {
            counts.push_back(share.extents.count() == 0 ? 0 : 1);
            offsets.push_back(0);
            types.push_back(counts.back() == 0 ? MPI_DOUBLE : make());
            if (counts.back() != 0) MPI_Type_commit(&types.back());
        }

        std::vector<int> counts;
        std::vector<int> offsets;
        std::vector<MPI_Datatype> types;
    };

    static MPI_Datatype subarray(const opslib::shape& held, opslib::index_t axis,
                                 const opslib::mpi::part& share) {
        const std::vector<int> sizes(held.begin(), held.end());
        const std::vector<int> subsizes(share.extents.begin(), share.extents.end());
        std::vector<int> starts(sizes.size());
        starts.begin()[axis] = static_cast<int>(share.start);
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_create_subarray(static_cast<int>(sizes.size()), sizes.data(), subsizes.data(),
                                 starts.data(), MPI_ORDER_C, MPI_DOUBLE, &type);
        return type;
    }

    static MPI_Datatype permuted_subarray(const opslib::shape& held, opslib::index_t axis,
                                          const opslib::mpi::part& share,
                                          const opslib::axes& order) {
        opslib::strides byte_steps(held);
        opslib::index_t step = sizeof(double);
        for (std::size_t place = order.size(); place-- > 0; step *= held[order[place]])
            byte_steps[order[place]] = step;

        MPI_Datatype type = MPI_DOUBLE;
        const auto wrap = [&type](const auto& make_around) {
            MPI_Datatype inner = type;
            make_around(inner);
            if (inner != MPI_DOUBLE) MPI_Type_free(&inner);
        };
        for (std::size_t i = held.rank(); i-- > 0;)
            wrap([&](MPI_Datatype inner) {
                MPI_Type_create_hvector(static_cast<int>(share.extents[i]), 1, byte_steps[i], inner,
                                        &type);
            });
        const MPI_Aint start = share.start * byte_steps[axis];
        wrap([&](MPI_Datatype inner) {
            MPI_Type_create_hindexed_block(1, 1, &start, inner, &type);
        });
        return type;
    }

    side sends_;
    side receives_;
};

}  // namespace bench
