#include <numeric>
#include <string>
#include <vector>

#include "api/allocations.hpp"
#include "mpi/world.hpp"

namespace opslib::test {
namespace {

// Valid as they start: each rank holds 2 rows of the source and 3 of its transpose.
struct arguments {
    explicit arguments(int ranks) : src_shape{2, 3 * ranks}, dst_shape{3, 2 * ranks} {}

    shape src_shape;
    shape dst_shape;
    mpi::transposition how{.src_axis = 0, .dst_axis = 0, .order = {1, 0}};
};

class mpi_refusal : public world {
protected:
    using ints = std::vector<std::int32_t>;

    status call(const arguments& given) {
        return mpi::transpose(cpu, view(src, given.src_shape), view(dst, given.dst_shape),
                              given.how, comm);
    }

    auto valid_plan() {
        return mpi::make_plan(cpu, view(src, valid.src_shape), view(dst, valid.dst_shape),
                              valid.how, comm);
    }

    // Also expects that nothing was written, and that no message is left to spoil the next call.
    void expect_on_all(const status& outcome, errc code, const std::string& message) {
        EXPECT_EQ(outcome.code(), code) << message;
        EXPECT_EQ(outcome.message(), message);
        EXPECT_TRUE(dst == untouched) << message;
        EXPECT_TRUE(call(valid));
        EXPECT_EQ(std::ranges::count(dst, 1), valid.dst_shape.count());
        std::ranges::fill(dst, -1);
    }

    void expect_from(int culprit, const status& outcome, errc code, const std::string& message) {
        expect_on_all(outcome, code,
                      rank == culprit ? message
                                      : "mpi::transpose: rank " + std::to_string(culprit) +
                                            " refused the call: its status says why");
    }

    // The last rank alone makes the change.
    template <class Change>
    status call_with(Change change) {
        arguments given = valid;
        if (rank == last) change(given);
        return call(given);
    }

    const int last = ranks - 1;
    const arguments valid{ranks};
    const ints src = ints(100, 1);
    const ints untouched = ints(100, -1);
    ints dst = untouched;
};

TEST_F(mpi_refusal, a_bad_argument_on_one_rank) {
    expect_from(last, call_with([](arguments& a) { a.how.src_axis = 2; }), errc::out_of_range,
                "mpi::transpose: src_axis is 2, but the tensor has 2 axes");
    expect_from(last, call_with([](arguments& a) { a.how.dst_axis = -3; }), errc::out_of_range,
                "mpi::transpose: dst_axis is -3, but the tensor has 2 axes");
    expect_from(last, call_with([](arguments& a) { a.src_shape = a.dst_shape = {}; }),
                errc::out_of_range, "mpi::transpose: src_axis is 0, but the tensor has 0 axes");
    expect_from(last, call_with([](arguments& a) { a.how.order[1] = 1; }), errc::invalid_argument,
                "permute: axis 1 appears twice in the order");
    expect_from(last, call_with([](arguments& a) { a.dst_shape = {6}; }), errc::shape_mismatch,
                "mpi::transpose: the source has 2 axes, but the destination has 1");
    expect_from(last, call_with([](arguments& a) { a.src_shape[0] = -2; }), errc::invalid_argument,
                "mpi::transpose: axis 0 of the source has the negative extent -2");
    expect_from(last, call_with([](arguments& a) {
                    a.dst_shape = {101, 1};
                }),
                errc::buffer_too_small,
                "mpi::transpose: the destination needs 101 elements, but its memory holds 100");

    const view aliased(dst, valid.dst_shape, strides{rank == 0 ? 0 : 2 * ranks, 1});
    expect_from(0, mpi::transpose(cpu, view(src, valid.src_shape), aliased, valid.how, comm),
                errc::aliased_destination,
                "mpi::transpose: the destination may alias itself: axis 0 has stride 0, but the "
                "axes with smaller strides span 1 elements");
}

TEST_F(mpi_refusal, parts_that_do_not_add_up) {
    expect_on_all(call_with([](arguments& a) { ++a.src_shape[0]; }), errc::shape_mismatch,
                  "mpi::transpose: over all ranks, axis 0 of the source has extent " +
                      std::to_string(2 * ranks + 1) + ", but axis 1 of the destination has " +
                      std::to_string(2 * ranks));
    if (ranks == 1) return;
    arguments huge = valid;
    huge.src_shape = {INT64_MAX, 0};
    expect_on_all(call(huge), errc::overflow,
                  "mpi::transpose: the extents of a split axis add up to more than "
                  "9223372036854775807");
}

TEST_F(mpi_refusal, ranks_that_disagree) {
    if (ranks == 1) GTEST_SKIP() << "One rank agrees with itself.";
    const std::string on = "mpi::transpose: the ranks disagree on ";
    const auto invalid = errc::invalid_argument;
    expect_on_all(call_with([](arguments& a) { a.how.src_axis = 1; }), invalid,
                  on + "src_axis: 0 and 1");
    expect_on_all(call_with([](arguments& a) { a.how.dst_axis = 1; }), invalid,
                  on + "dst_axis: 0 and 1");
    expect_on_all(call_with([](arguments& a) { a.how.order = {}; }), invalid,
                  on + "the order at axis 0: 0 and 1");
    expect_on_all(call_with([](arguments& a) {
                      a.src_shape = a.dst_shape = {1};
                      a.how = {};
                  }),
                  invalid, on + "the number of axes: 1 and 2");
    expect_on_all(call_with([](arguments& a) { a.src_shape[1] = 1; }), errc::shape_mismatch,
                  on + "the source's shape at axis 1: 1 and " + std::to_string(3 * ranks));
    expect_on_all(call_with([](arguments& a) { a.dst_shape[1] = 1; }), errc::shape_mismatch,
                  on + "the destination's shape at axis 1: 1 and " + std::to_string(2 * ranks));

    const auto last_with = [&]<class T>(T* none) {
        if (rank != last) return call(valid);
        return mpi::transpose(cpu, view(none, valid.src_shape), view(none, valid.dst_shape),
                              valid.how, comm);
    };
    expect_on_all(last_with(static_cast<std::uint8_t*>(nullptr)), invalid,
                  on + "the element size: 1 and 4");
    expect_on_all(last_with(static_cast<float*>(nullptr)), invalid, on + "the element type");
}

TEST_F(mpi_refusal, a_plan_misused_on_one_rank) {
    auto first = *valid_plan();
    const std::string with_count = "a null pointer, with " + std::to_string(6 * ranks);
    expect_from(0, first.run(rank == 0 ? nullptr : src.data(), dst.data()), errc::invalid_argument,
                "mpi::transpose: the source is " + with_count + " elements to move");
    expect_from(last, first.run(src.data(), rank == last ? nullptr : dst.data()),
                errc::invalid_argument,
                "mpi::transpose: the destination is " + with_count + " elements to move");

    auto taken = std::move(first);
    // NOLINTNEXTLINE(bugprone-use-after-move): the mistake under test
    expect_from(0, (rank == 0 ? first : taken).run(src.data(), dst.data()), errc::invalid_argument,
                "mpi::transpose: the plan has been moved from");
    if (ranks == 1) return;

    auto second = *valid_plan();
    const std::string mixed = "mpi::transpose: the ranks are not all running the same plan";
    expect_on_all((rank == 0 ? second : taken).run(src.data(), dst.data()), errc::invalid_argument,
                  mixed);
    expect_on_all(rank == 0 ? call(valid) : taken.run(src.data(), dst.data()),
                  errc::invalid_argument, mixed);
}

TEST_F(mpi_refusal, each_allocation_failing_on_one_rank) {
    std::iota(dst.begin(), dst.end(), 0);
    const ints before = dst;
    std::size_t allowed = 0;
    for (; allowed < 10; ++allowed) {
        status outcome;
        {
            const allocation_watch watch(rank == last ? allowed : SIZE_MAX);
            // In place, so that running allocates too.
            outcome = mpi::transpose(cpu, view(dst, valid.src_shape), view(dst, valid.dst_shape),
                                     valid.how, comm);
        }
        if (outcome) break;
        EXPECT_EQ(outcome.code(), errc::out_of_memory);
        EXPECT_TRUE(dst == before);
    }
    EXPECT_EQ(allowed, 3U);
}

TEST_F(mpi_refusal, communicators_without_one_group) {
    const auto on = [&](MPI_Comm other) {
        return mpi::transpose(cpu, view(src, {1}), view(dst, {1}), {}, other);
    };
    expect_on_all(on(MPI_COMM_NULL), errc::invalid_argument,
                  "mpi::transpose: the communicator is MPI_COMM_NULL");
    if (ranks == 1) return;
    MPI_Comm side = MPI_COMM_NULL;
    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Comm_split(comm, rank % 2, rank, &side);
    MPI_Intercomm_create(side, 0, comm, 1 - rank % 2, 0, &bridge);
    expect_on_all(on(bridge), errc::unsupported,
                  "mpi::transpose: an intercommunicator has no single group of ranks");
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&side);
}

TEST(mpi_part, bad_arguments) {
    const auto why = [](const result<mpi::part>& held) { return held.error().message(); };
    EXPECT_EQ(why(mpi::part_of({4, 4}, 2, 0, 1)),
              "mpi::part_of: the axis is 2, but the tensor has 2 axes");
    EXPECT_EQ(why(mpi::part_of({4}, 0, 2, 2)), "mpi::part_of: rank 2 is not one of 2 ranks");
    EXPECT_EQ(why(mpi::part_of({4}, 0, 0, 0)), "mpi::part_of: rank 0 is not one of 0 ranks");
    EXPECT_EQ(why(mpi::part_of({4, -1}, 0, 0, 1)),
              "mpi::part_of: axis 1 of the array has the negative extent -1");
    EXPECT_EQ(why(mpi::part_of({unknown}, 0, 0, 1)),
              "mpi::part_of: the extent of axis 0 is not known");
    EXPECT_EQ(why(mpi::part_of({4}, 0, MPI_COMM_NULL)),
              "mpi::part_of: the communicator is MPI_COMM_NULL");
}

}  // namespace
}  // namespace opslib::test
