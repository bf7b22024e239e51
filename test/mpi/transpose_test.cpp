#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "api/allocations.hpp"
#include "mpi/world.hpp"
#include "threads/spawning_executor.hpp"

namespace {

constexpr const char* overtaking_hint = "mpi_assert_allow_overtaking";
int receives_in_order = 0;
int receives_in_any_order = 0;

}  // namespace

// MPI 3.1 has a duplicate inherit the hints, which Open MPI does not do.
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* newcomm) {
    MPI_Info hints = MPI_INFO_NULL;
    MPI_Comm_get_info(comm, &hints);
    const int code = MPI_Comm_dup_with_info(comm, hints, newcomm);
    MPI_Info_free(&hints);
    return code;
}

// Messages seldom overtake on one machine, so this notes whether they may.
int MPI_Irecv(void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request* request) {
    MPI_Info hints = MPI_INFO_NULL;
    MPI_Comm_get_info(comm, &hints);
    char value[8] = {};
    int found = 0;
    MPI_Info_get(hints, overtaking_hint, sizeof value - 1, value, &found);
    MPI_Info_free(&hints);
    ++(std::string_view(value) == "true" ? receives_in_any_order : receives_in_order);
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

namespace opslib::test {
namespace {

using detail::as_size;
using number = std::int32_t;
using engine = std::mt19937_64;

index_t below(engine& random, index_t end) { return static_cast<index_t>(random() % as_size(end)); }

std::vector<index_t> shuffled_axes(engine& random, std::size_t rank) {
    std::vector<index_t> order(rank);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    return order;
}

// A rank's part in memory of its own, where all that is not an element holds -1.
struct held_part {
    // Row-major without `random`; with it, in any order, with gaps and with reversed axes.
    explicit held_part(const mpi::part& given, engine* random = nullptr)
        : part(given), steps(view<number>(nullptr, given.extents).strides()) {
        index_t size = part.extents.count();
        if (random) {
            size = 1;
            for (const index_t axis : shuffled_axes(*random, steps.size())) {
                const bool reversed = below(*random, 6) == 0 && part.extents[axis] != 0;
                steps[axis] = reversed ? -size : size;
                if (reversed) origin += size * (part.extents[axis] - 1);
                size *= part.extents[axis] + (below(*random, 4) == 0 ? 1 : 0);
            }
        }
        memory.assign(as_size(size), -1);
    }

    view<number, strided> elements() {
        return {memory.empty() ? nullptr : &memory[as_size(origin)], part.extents, steps};
    }

    // Gives each element the sum of its indices in the whole array, times their weights.
    void number_elements(index_t split_axis, const strides& weights) {
        if (part.extents.count() != 0)
            number_from(0, origin, part.start * weights[split_axis], weights);
    }

    void number_from(std::size_t axis, index_t offset, index_t value, const strides& weights) {
        const index_t extent = part.extents[axis];
        const index_t step = steps[axis];
        const index_t weight = weights[axis];
        const bool innermost = axis + 1 == steps.size();
        number* const first = memory.data();
        for (index_t i = 0; i < extent; ++i, offset += step, value += weight) {
            if (innermost)
                first[offset] = static_cast<number>(value);
            else
                number_from(axis + 1, offset, value, weights);
        }
    }

    mpi::part part;
    strides steps;
    index_t origin = 0;
    std::vector<number> memory;
};

template <class List>
List permuted(const List& list, const axes& order) {
    List result = list;
    for (std::size_t axis = 0; axis < order.size(); ++axis) result[axis] = list[order[axis]];
    return result;
}

// An array whose elements are their own row-major offsets, and what must become of it.
struct job {
    job(const shape& whole, const mpi::transposition& given, const held_part& from,
        const held_part& to)
        : how(given), src(from), dst(to), expected(to) {
        const strides weights = view<number>(nullptr, whole).strides();
        src.number_elements(how.src_axis, weights);
        expected.number_elements(how.dst_axis, permuted(weights, how.order));
    }

    template <class Backend>
    testing::AssertionResult runs_on(const Backend& backend, MPI_Comm comm) {
        const status outcome = mpi::transpose(backend, src.elements(), dst.elements(), how, comm);
        if (outcome && dst.memory == expected.memory) return testing::AssertionSuccess();
        return testing::AssertionFailure()
               << outcome << ": " << src.part.extents << " by " << src.steps << " split on "
               << how.src_axis << ", order " << how.order << ", " << dst.part.extents << " by "
               << dst.steps << " split on " << how.dst_axis;
    }

    mpi::transposition how;
    held_part src;
    held_part dst;
    held_part expected;
};

class mpi_transpose : public world {
protected:
    static job even_job(const shape& whole, const mpi::transposition& how, MPI_Comm among) {
        return {whole, how, held_part(*mpi::part_of(whole, how.src_axis, among)),
                held_part(*mpi::part_of(permuted(whole, how.order), how.dst_axis, among))};
    }

    mpi::part uneven_part(engine& random, const shape& whole, index_t axis) const {
        std::vector<index_t> cuts{0, whole[axis]};
        for (int i = 1; i < ranks; ++i) cuts.push_back(below(random, whole[axis] + 1));
        std::ranges::sort(cuts);
        mpi::part held{whole, cuts[as_size(rank)]};
        held.extents[axis] = cuts[as_size(rank + 1)] - held.start;
        return held;
    }

    // All ranks draw the same splits from `shared`, but each its own layouts.
    job random_job(engine& shared, const shape& whole) const {
        const auto count = static_cast<index_t>(whole.rank());
        const mpi::transposition how{below(shared, count), below(shared, count),
                                     shuffled_axes(shared, whole.rank())};
        engine own(shared() + as_size(rank));
        const held_part src(uneven_part(shared, whole, how.src_axis), &own);
        const held_part dst(uneven_part(shared, permuted(whole, how.order), how.dst_axis), &own);
        return {whole, how, src, dst};
    }
};

TEST(mpi_part, the_first_ranks_take_what_is_left_over) {
    const index_t starts[] = {0, 3, 6, 8, 10};
    for (int rank = 0; rank < 4; ++rank) {
        const mpi::part held = *mpi::part_of({7, 10}, -1, rank, 4);
        EXPECT_EQ(held.start, starts[rank]);
        EXPECT_EQ(held.extents, (shape{7, starts[rank + 1] - starts[rank]}));
    }
    static_assert(mpi::part_of({2, 5}, 0, 3, 4)->extents == shape{0, 5});
    EXPECT_EQ(mpi::part_of({INT64_MAX}, 0, 1, 2)->start, INT64_MAX / 2 + 1);
}

TEST_F(mpi_transpose, every_pair_of_axes_in_every_order) {
    for (const shape& whole : {shape{7, 5, 9}, shape{1, 2, 3}, shape{4, 0, 3}}) {
        axes order{0, 1, 2};
        do {
            for (index_t pair = 0; pair < 9; ++pair)
                EXPECT_TRUE(even_job(whole, {pair / 3, pair % 3, order}, comm).runs_on(cpu, comm));
        } while (std::next_permutation(order.begin(), order.end()));
    }
}

TEST_F(mpi_transpose, uneven_splits_and_a_layout_per_rank) {
    engine shared(1);
    for (int i = 0; i < 150; ++i) {
        shape whole;
        for (index_t left = 1 + below(shared, 5); left > 0; --left)
            whole.push_back(1 + below(shared, 7));
        EXPECT_TRUE(random_job(shared, whole).runs_on(cpu, comm)) << "case " << i;
    }
}

// Rows from 32 elements on go to MPI as they lie, if they keep their order.
TEST_F(mpi_transpose, rows_around_the_length_that_is_not_packed) {
    engine shared(4);
    for (int i = 0; i < 150; ++i) {
        const shape whole{1 + below(shared, 70), 1 + below(shared, 4), 1 + below(shared, 70)};
        EXPECT_TRUE(random_job(shared, whole).runs_on(cpu, comm)) << "case " << i;
    }
}

TEST_F(mpi_transpose, shares_of_many_messages) {
    EXPECT_TRUE(even_job({1501, 1403}, {0, 0, {1, 0}}, comm).runs_on(cpu, comm));
    EXPECT_TRUE(even_job({1501, 1403}, {0, 1, {1, 0}}, comm).runs_on(cpu, comm));
    EXPECT_TRUE(even_job({200'003, 7}, {1, 0}, comm).runs_on(cpu, comm));
    engine shared(2);
    for (const shape& whole :
         {shape{1'000'003}, shape{3, 300'007}, shape{101, 67, 149}, shape{3, 130, 5, 510}})
        for (int i = 0; i < 2; ++i) EXPECT_TRUE(random_job(shared, whole).runs_on(cpu, comm));
}

TEST_F(mpi_transpose, other_backends) {
    EXPECT_TRUE(even_job({9, 11}, {0, 0, {1, 0}}, comm).runs_on(reference, comm));
    spawning_executor threads{2};
    EXPECT_TRUE(even_job({700, 900}, {0, 0, {1, 0}}, comm).runs_on(cpu.on(threads), comm));
    EXPECT_TRUE(ranks > 1 || threads.tasks_run > 0);
}

TEST_F(mpi_transpose, negative_axes_count_from_the_end) {
    job work = even_job({5, 6, 7}, {1, 2, {2, 1, 0}}, comm);
    if (rank == 0) work.how = {-2, -1, {-1, -2, -3}};
    EXPECT_TRUE(work.runs_on(cpu, comm));
}

TEST_F(mpi_transpose, a_plan_runs_many_times_without_allocating) {
    job work = even_job({40, 30}, {0, 0, {1, 0}}, comm);
    auto made = *mpi::make_plan(cpu, view<const number>(nullptr, work.src.part.extents),
                                view<number>(nullptr, work.dst.part.extents), work.how, comm);
    mpi::plan<cpu_t, number> moved = std::move(made);
    const allocation_watch watch;
    for (int i = 0; i < 3; ++i) {
        for (number& element : work.src.memory) ++element;
        for (number& element : work.expected.memory) ++element;
        EXPECT_TRUE(moved.run(work.src.memory.data(), work.dst.memory.data()));
        EXPECT_TRUE(work.dst.memory == work.expected.memory);
    }
    EXPECT_EQ(watch.count, 0U);
}

TEST_F(mpi_transpose, in_place) {
    job work = even_job({601, 503}, {0, 0, {1, 0}}, comm);
    std::vector<number>& memory = work.src.memory;
    memory.resize(std::max(memory.size(), work.dst.memory.size()));
    EXPECT_TRUE(mpi::transpose(cpu, view(memory, work.src.part.extents),
                               view(memory, work.dst.part.extents), work.how, comm));
    memory.resize(work.expected.memory.size());
    EXPECT_TRUE(memory == work.expected.memory);
}

TEST_F(mpi_transpose, takes_part_of_the_ranks_and_none_of_the_callers_messages) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(comm, rank % 2, -rank, &half);
    int received = 0;
    MPI_Request waiting = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &waiting);
    EXPECT_TRUE(even_job({5 + rank % 2, 7}, {0, 1}, half).runs_on(cpu, half));

    int self = 0;
    MPI_Comm_rank(half, &self);
    const int sent = 42;
    MPI_Send(&sent, 1, MPI_INT, self, 0, half);
    MPI_Wait(&waiting, MPI_STATUS_IGNORE);
    EXPECT_EQ(received, sent);
    MPI_Comm_free(&half);
}

TEST_F(mpi_transpose, messages_keep_their_order_where_the_callers_may_overtake) {
    MPI_Info hints = MPI_INFO_NULL;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, overtaking_hint, "true");
    MPI_Comm unordered = MPI_COMM_NULL;
    MPI_Comm_dup_with_info(comm, hints, &unordered);
    MPI_Info_free(&hints);

    receives_in_order = receives_in_any_order = 0;
    EXPECT_TRUE(even_job({1501, 1403}, {0, 0, {1, 0}}, unordered).runs_on(cpu, unordered));
    EXPECT_GE(receives_in_order, 2 * (ranks - 1));
    EXPECT_EQ(receives_in_any_order, 0);
    MPI_Comm_free(&unordered);
}

// All goes from rank 0 to rank 1. The source's rows overlap, so only the destination needs memory.
TEST_F(mpi_transpose, a_share_of_more_than_int_max_elements) {
    if (ranks != 2) GTEST_SKIP() << "Runs once, on 2 ranks.";
    constexpr index_t rows = 2049;
    constexpr index_t columns = (1 << 20) + 1;
    static_assert(rows * columns > INT_MAX);
    std::vector<std::uint8_t> pattern(rows + columns);
    std::ranges::generate(pattern,
                          [random = engine(3)]() mutable { return std::uint8_t(random()); });
    const index_t rows_received = rank == 1 ? rows : 0;
    const auto dst =
        std::make_unique_for_overwrite<std::uint8_t[]>(as_size(rows_received * columns));
    EXPECT_TRUE(mpi::transpose(cpu, view(pattern, {rows, rank == 0 ? columns : 0}, strides{1, 1}),
                               view(dst.get(), {rows_received, columns}), {1, 0}, comm));
    index_t wrong_rows = 0;
    for (index_t row = 0; row < rows_received; ++row)
        wrong_rows +=
            std::memcmp(&dst[as_size(row * columns)], &pattern[as_size(row)], columns) != 0;
    EXPECT_EQ(wrong_rows, 0);
}

}  // namespace
}  // namespace opslib::test
