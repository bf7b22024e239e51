// OpenCV's ways, and the entry that Python calls, with an interpreter that only pretends.
#include <cstring>

#include <gtest/gtest.h>

#include "cpu/peer_sets.hpp"
#include "cpu/program.hpp"
#include "cpu/random_problems.hpp"

namespace bench {
namespace {

#ifdef OPSLIB_BENCH_OPENCV
// Whether OpenCV takes the problem. If so, its output must be right.
bool opencv_solves(const problem& task) {
    arena memory;
    const contender peer = memory.peer("", native_runner("opencv", task, memory.load(task)));
    if (!peer.run) return false;
    EXPECT_TRUE(peer.check([&] { peer.run(1); })) << task.text.name;
    return true;
}

TEST(BenchOpenCv, HasAWayForEachKindOfMove) {
    const problem_text kinds[] = {
        {"one element", "f64", "3,3", "1,2"},
        {"crops", "f32", "2,3,40,40", ":,:,4:36,4:36"},
        {"upside down", "u8", "40,50", "::-1"},
        {"split of a crop", "u8", "40,50,3", "4:36,9:41,::-1", "2,0,1"},
        {"merges", "f32", "2,3,20,20", "-", "0,2,3,1"},
        {"turn to the left", "u16x3", "9,11", ":,::-1", "1,0"},
        {"half turn of a crop", "u8x3", "9,11", "::-1,8:2:-1"},
        {"channel", "f16", "9,12", "::2,1::2"},
        {"many axes", "c128", "2,3,2,3,2", "-", "4,2,0,3,1"},
        {.name = "rows again", .dtype = "u8", .shape = "1,7", .broadcast = "5,7"},
        {.name = "enlargement", .dtype = "f32", .shape = "5,1,7,1", .broadcast = "5,2,7,2"}};
    for (const problem_text& kind : kinds) EXPECT_TRUE(opencv_solves(problem(kind))) << kind.name;
}

TEST(BenchOpenCv, IsRightWhereverItRuns) {
    for (const problem& task : random_problems(1, 200, mebibyte)) opencv_solves(task);
}
#endif

struct outcome {
    int code;
    std::string text;

    bool says(const std::string& words) const { return text.find(words) != text.npos; }
};

outcome run_program(std::vector<std::string> words, const interpreter* python) {
    words.insert(words.begin(), {"program", "--rounds=1", "--turn-ms=0"});
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int code = opslib_bench_main(static_cast<int>(argv.size()), argv.data(), python);
    return {code, testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr()};
}

// It solves the case f32_2x2 of the tiny table, and has no PyTorch.
struct pretence {
    static inline std::string task;
    static inline buffers memory;

    static interpreter::outcome plan(const char* name, const char* json, std::byte* src,
                                     std::byte* dst) {
        task = json;
        memory = {src, dst};
        return std::string_view(name) == "torch" ? interpreter::unable : interpreter::done;
    }

    static interpreter::outcome transpose(const char* /*name*/, index_t /*times*/) {
        for (const int i : {0, 1, 2, 3})
            std::memcpy(memory.dst + 4 * i, memory.src + 4 * (i % 2 * 2 + i / 2), 4);
        return interpreter::done;
    }
};

// The first case that matches is f32_2x2.
outcome run_first_tiny(std::vector<std::string> words, const interpreter& python) {
    words.insert(words.end(), {"--match=f32_2x2", "--every=100"});
    return run_program(words, &python);
}

TEST(BenchPython, JoinsThePeersOfATable) {
    const interpreter python{"Python 0.0", pretence::plan, pretence::transpose};
    const outcome all = run_first_tiny({OPSLIB_TINY_TABLE, "--peers", " All "}, python);
    EXPECT_EQ(all.code, 0);
    EXPECT_TRUE(all.says("Python 0.0") && all.says("onnxruntime") && all.says("a peer wins"))
        << all.text;
    EXPECT_FALSE(all.says("is wrong")) << all.text;
    EXPECT_EQ(pretence::task, R"({"dtype": "f32", "offset": 0, "shape": [2,2], "extents": [2,2], )"
                              R"("strides": [2,1], "repeated": [2,2], "order": [1,0]})");
    EXPECT_FALSE(run_first_tiny({OPSLIB_TINY_TABLE, "--peers=native"}, python).says("numpy"));
}

TEST(BenchPython, ChecksTheModule) {
    const outcome right = run_first_tiny({"python"}, {"", pretence::plan, pretence::transpose});
    EXPECT_EQ(right.code, 0);
    EXPECT_TRUE(right.says("time over np.copyto's")) << right.text;
    const outcome idle = run_first_tiny(
        {"python"}, {"", pretence::plan, [](const char*, index_t) { return interpreter::done; }});
    EXPECT_EQ(idle.code, 1);
    EXPECT_TRUE(idle.says("the output of opslib is wrong")) << idle.text;
}

TEST(BenchPython, FailsOnAnException) {
    const auto raise = [](auto...) { return interpreter::failed; };
    for (const interpreter& python :
         {interpreter{"", raise, pretence::transpose}, interpreter{"", pretence::plan, raise}}) {
        const outcome raised = run_first_tiny({OPSLIB_TINY_TABLE, "--peers=all"}, python);
        EXPECT_EQ(raised.code, 1);
        EXPECT_TRUE(raised.says("numpy raised an exception")) << raised.text;
    }
}

TEST(BenchProgram, NamesTheCause) {
    const std::pair<std::vector<std::string>, std::string> faults[] = {
        {{"field", "--peers", "some"}, "'some' is neither native nor all"},
        {{"field", "--peers", "all"}, "--peers all needs Python"},
        {{"python"}, "the suite python needs Python"},
        {{"threads", "--threads", "1"}, "needs 2 or more"}};
    for (const auto& [words, cause] : faults) {
        const outcome refused = run_program(words, nullptr);
        EXPECT_EQ(refused.code, 1);
        EXPECT_TRUE(refused.says(cause)) << refused.text;
    }
}

}  // namespace
}  // namespace bench
