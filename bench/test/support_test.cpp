// The checks and figures that every benchmark result rests on.
#include <cmath>
#include <fstream>

#include <gtest/gtest.h>

#include "support/check.hpp"
#include "support/suite.hpp"
#include "support/table.hpp"

namespace bench {
namespace {

std::vector<problem> read_text(const std::string& table) {
    const std::string path =
        std::string(testing::UnitTest::GetInstance()->current_test_info()->name()) + ".tsv";
    std::ofstream(path) << table;
    return read_table(path);
}

std::string fault_in(const std::string& table) {
    try {
        read_text(table);
    } catch (const std::runtime_error& fault) {
        return fault.what();
    }
    return "";
}

TEST(BenchCheck, FindsEveryWrongByte) {
    const problem task({"", "u8x3", "4,5", "1:,::-2", "1,0"});
    std::vector<std::byte> src(60);
    std::vector<std::byte> dst;
    fill_source(src.data(), 60);
    for (const int element : {9, 14, 19, 7, 12, 17, 5, 10, 15})
        dst.insert(dst.end(), src.begin() + 3 * element, src.begin() + 3 * element + 3);
    EXPECT_TRUE(is_output(task, dst.data()));
    for (std::byte& value : dst) {
        value ^= std::byte{1};
        EXPECT_FALSE(is_output(task, dst.data()));
        value ^= std::byte{1};
    }
}

TEST(BenchCheck, FindsEveryWrongByteOfABlockedOutput) {
    const problem task({"", "u8", "2,3", "::-1", "-", "col_major", "aB2b"});
    std::vector<std::byte> src(6);
    fill_source(src.data(), 6);
    std::vector<std::byte> dst{src[1], src[3], src[5], {}, src[0], src[2], src[4], {}};
    EXPECT_TRUE(is_output(task, dst.data()));
    for (std::byte& value : dst) {
        value ^= std::byte{1};
        EXPECT_FALSE(is_output(task, dst.data()));
        value ^= std::byte{1};
    }
}

TEST(BenchTable, ReadsWhatSpreadsheetsSave) {
    const std::vector<problem> rows = read_text(
        "\xef\xbb\xbfName\tDtype\tShape\tSlice\tPerm\tTo\r\n"
        "\t\t\t\t\t\r\n"
        "a\tF32\t\"2, 3, 4, 5\"\t\t\"[1,0,2,3]\"\tnChw8c\xc2\xa0\r\n"
        "b\tu8\t6x7\t[::2]\t\t\r\n");
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_EQ(rows[0].output.extents, (numbers{3, 2, 4, 5}));
    EXPECT_EQ(rows[0].dst_bytes, 4 * 3 * 8 * 4 * 5);
    EXPECT_EQ(rows[1].output.extents, (numbers{3, 7}));
}

TEST(BenchTable, SkipsTitlesAndOtherColumns) {
    testing::internal::CaptureStderr();
    const std::vector<problem> rows = read_text(
        "Shapes of our model\t\t\n"
        "Name\tDecoder\n"
        "\n"
        "name\tTicket\tdtype\tshape\tslice\tperm\tRemarks\n"
        "a\tsee #12\tf32\t2,3\t\t1,0\tslow, why?\t\n"
        "b\t\tu8\t4,5\t\t1,0\n"
        "# c\t\tu8\t4,5\t\t\t\n");
    const std::string notes = testing::internal::GetCapturedStderr();
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_EQ(rows[0].text, (problem_text{"a", "f32", "2,3", "-", "1,0"}));
    EXPECT_EQ(rows[1].text, (problem_text{"b", "u8", "4,5", "-", "1,0"}));
    EXPECT_NE(notes.find(".tsv:4: ignoring the column 'Remarks'"), std::string::npos) << notes;
}

TEST(BenchTable, ReadsEachSignOfMultiplication) {
    for (const char* shape : {"2x3x4", "2X3X4", "2 \xc3\x97 3 \xc3\x97 4", "2*3*4"})
        EXPECT_EQ(problem({"a", "u8", shape}).shape, (numbers{2, 3, 4})) << shape;
    EXPECT_THROW(problem({"a", "u8", "1,920x3"}), std::runtime_error);
}

TEST(BenchTable, NamesWhatTheHeaderLacks) {
    EXPECT_NE(fault_in("Shape\nname\ttype\tshape\na\tu8\t2\n")
                  .find(".tsv:2: the header lacks the column 'dtype'"),
              std::string::npos);
    EXPECT_NE(fault_in("name,dtype,shape\na,u8,2\n").find("with tabs between"), std::string::npos);
}

TEST(BenchTable, ReadsWhatItWrites) {
    const problem task({"a", "f16", "2,9,3,4", ":,1:", "0,1,3,2", "acdb", "aBcd16b"});
    const std::string table = write_table({task}, {"note"});
    EXPECT_EQ(write_table(read_text(table), {"note"}), table);
    EXPECT_EQ(task.dst_bytes, 2 * 2 * 16 * 4 * 3);
}

TEST(BenchTable, BroadcastsBetweenTheSliceAndThePermutation) {
    const std::vector<problem> rows = read_text(
        "name\tdtype\tshape\tslice\tbroadcast\tperm\n"
        "a\tu8\t3,2\t1:,1:\t[2, 3]\t1,0\n");
    ASSERT_EQ(rows.size(), 1U);
    std::byte src[6];
    fill_source(src, 6);
    const std::byte dst[] = {src[3], src[5], src[3], src[5], src[3], src[5]};
    EXPECT_EQ(rows[0].output.extents, (numbers{3, 2}));
    EXPECT_TRUE(is_output(rows[0], dst));
    EXPECT_EQ(read_text(write_table(rows, {""})).at(0).repeated, (numbers{2, 3}));
}

TEST(BenchTable, NamesTheCause) {
    const std::pair<std::string, std::string> faults[] = {
        {"a f32 2,3 - 1,0 -", "this row has 1"},
        {"\tf32\t2,3\t-\t-\t-", "name: it is empty"},
        {"a\tf33\t2,3\t-\t-\t-", "'f33' is not one of"},
        {"a\tf32\t2,x\t-\t-\t-", "shape: 'x'"},
        {"a\tf32\t2 3\t-\t-\t-", "needs commas between its numbers"},
        {"a\tf32\t1,024,3\t-\t-\t-", "and nothing within them"},
        {"a\tf32\t2,3\t-\t-\thw", "to: 'hw' is not one of"},
        {"a\tf32\t2,-3\t-\t-\t-", "negative extent -3"},
        {"a\tf32\t2,3\t1:1\t-\t-", "nothing to move"},
        {"a\tf32\t2,3\t::0\t-\t-", "step"},
        {"a\tf32\t2,3\t-\t0,0\t-", "axis 0 appears twice"},
        {"a\tf32\t2,3\t-\t-\tabcd", "does not fit the shape 2,3"},
        {"a\tf32\t4000000000,4000000000\t-\t-\t-", "does not fit in memory"}};
    for (const auto& [row, cause] : faults) {
        const std::string message = fault_in("name\tdtype\tshape\tslice\tperm\tto\n" + row);
        EXPECT_NE(message.find(".tsv:2: "), std::string::npos) << row << ": " << message;
        EXPECT_NE(message.find(cause), std::string::npos) << row << ": " << message;
    }
}

TEST(BenchReport, LeavesOutAbsentPeers) {
    const problem task({"", "u8", "1"});
    const measurements rows{{task, "", {{"opslib", 1}, {"a", 8}, {"b", 9}}},
                            {task, "", {{"opslib", 1}}},
                            {task, "", {{"opslib", 2}, {"b", 1}}}};
    const column lead = lead_column({"a", "b"});
    EXPECT_TRUE(std::isnan(lead.value(rows[1])));
    EXPECT_DOUBLE_EQ(geometric_mean(lead, rows), 2);
    EXPECT_DOUBLE_EQ(lead.value(worst_first(lead, rows).front()), 0.5);
}

TEST(BenchSuite, FailsOnAWrongOutputUnlessItIsAPeers) {
    for (const bool is_peer : {false, true}) {
        const std::vector<contender> contenders{
            {"opslib", [](index_t) {}, [](const auto&) { return true; }},
            {"other", [](index_t) {}, [](const auto&) { return false; }, "", is_peer}};
        const suite one{"suite",
                        "",
                        {problem({"case", "u8", "1"})},
                        [&](const problem&) { return contenders; },
                        {},
                        [](const measurements& rows) { EXPECT_EQ(rows[0].seconds.size(), 1U); }};
        run_settings settings;
        settings.turn_ms = 0;
        EXPECT_EQ(run_suites({one}, settings), is_peer);
    }
}

}  // namespace
}  // namespace bench
