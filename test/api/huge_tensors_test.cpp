// Counts and offsets that do not fit 32 bits.
#include <sys/mman.h>

#include <cstring>
#include <random>

#include "api/checks.hpp"
#include "support/guarded_buffer.hpp"

namespace opslib::test {
namespace {

using byte = std::uint8_t;

byte* bytes_of(const guarded_buffer& memory) {
    return reinterpret_cast<byte*>(memory.front(0).data());
}

// The source is zero but for a few marks, so that it takes no memory.
class OverFourBillionElements : public testing::Test {
protected:
    static constexpr index_t rows = 65'539;
    static constexpr index_t columns = 65'600;
    static constexpr std::size_t count = rows * columns;
    static_assert(count > std::size_t{1} << 32);

    OverFourBillionElements() {
        std::minstd_rand dice;
        for (index_t row = rows - 1; row >= 0; row -= 10)
            marks_.push_back(
                {row, row == rows - 1 ? columns - 1 : static_cast<index_t>(dice()) % columns});
        for (const auto& [row, column] : marks_) src_(row, column) = value_at(row);
            // Hints, each of which saves a million page faults.
#ifdef MADV_POPULATE_READ
        madvise(src_.data(), count, MADV_POPULATE_READ);
#endif
        madvise(dst_, count, MADV_HUGEPAGE);
        std::memset(dst_, 255, count);
    }

    // Checks and clears each mark; all else must then be zero.
    template <class Position>
    void expect_marks_at(Position position) {
        for (const auto& [row, column] : marks_)
            ASSERT_EQ(std::exchange(dst_[position(row, column)], 0), value_at(row)) << row;
        EXPECT_EQ(dst_[0], 0);
        EXPECT_EQ(std::memcmp(dst_, dst_ + 1, count - 1), 0);
    }

    static byte value_at(index_t row) { return static_cast<byte>(1 + row % 251); }

    guarded_buffer source_{count};
    guarded_buffer destination_{count};
    view<byte> src_{bytes_of(source_), {rows, columns}};
    byte* dst_ = bytes_of(destination_);
    std::vector<std::pair<index_t, index_t>> marks_;
};

TEST_F(OverFourBillionElements, AreReversedAndTransposed) {
    ASSERT_TRUE(
        succeeds(slice(cpu, view(src_.data(), {count}), view(dst_, {count}), {range{.step = -1}})));
    expect_marks_at(
        [](index_t row, index_t column) { return (rows - row) * columns - 1 - column; });

    std::memset(dst_, 255, count);
    ASSERT_TRUE(succeeds(permute(cpu, src_, view(dst_, {columns, rows}), {1, 0})));
    expect_marks_at([](index_t row, index_t column) { return column * rows + row; });
}

TEST(HugeStrides, WorkInEveryKernel) {
    constexpr index_t side = 70;
    constexpr index_t far = (index_t{1} << 26) + 7;  // 69 of these pass 2^32
    const guarded_buffer source(side * far);
    const guarded_buffer destination(side * far);
    const auto check = [&](const shape& extents, const strides& from, const strides& to) {
        const tensor_spec src = tensor_spec::with_strides(extents, from);
        const tensor_spec dst = tensor_spec::with_strides(extents, to);
        const view in(bytes_of(source) + src.origin, extents, from);
        const view out(bytes_of(destination) + dst.origin, extents, to);
        const numbers read = src.positions();
        const numbers written = dst.positions();
        for (std::size_t i = 0; i < read.size(); ++i)
            bytes_of(source)[read[i]] = static_cast<byte>(1 + i % 251);
        for (const std::string_view kernel : *kernels_for(cpu, copy_op{}, in, out)) {
            ASSERT_TRUE(
                succeeds(make_plan(cpu, copy_op{}, in, out, {kernel})->run(in.data(), out.data())));
            for (std::size_t i = 0; i < read.size(); ++i)
                ASSERT_EQ(std::exchange(bytes_of(destination)[written[i]], 0), 1 + i % 251)
                    << kernel << " from " << list_text(from) << " to " << list_text(to);
        }
    };
    check({side, side}, {far, 1}, {1, far});
    check({side, side}, {-far, 1}, {far, 1});
    check({side, side}, {far, -1}, {-far, 1});
    check({side, 3}, {far, 1}, {1, 34 * far});
    check({3, side}, {1, 3}, {34 * far, 1});
    check({3, side}, {34 * far, 1}, {1, 3});
    check({2, 2, 2, 2, 2, 2}, {65 * far, 16, 8, 4, 2, 1}, {1, 2, 4, 8, 16, 65 * far});
}

}  // namespace
}  // namespace opslib::test
