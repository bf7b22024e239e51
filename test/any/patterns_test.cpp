// einops patterns from strings.
#include <map>

#include "any/tensor.hpp"

namespace opslib::test {
namespace {

TEST(Patterns, DoWhatTheirLiteralsDo) {
    const rearrange_op<"(h p) ... w -> h ... (p w)"> typed({{"p", 2}});
    any_tensor src(dtype::u16, {4, 1, 2}, {0, 1, 2, 3, 4, 5, 6, 7});
    const std::map<std::string, int> lengths{{"p", 2}};
    for (const std::string pattern : {"(h p) ... w -> h ... (p w)", "(h\tp)...w->h…( p\n w ) "}) {
        const any_tensor expected = result_of(typed, src);
        for (const any_op& read : {any_op::rearrange(pattern, {{std::string("p"), 2}}),
                                   any_op::rearrange(pattern, lengths)}) {
            const any_tensor found = result_of(read, src);
            EXPECT_TRUE(found.extents == (shape{2, 1, 4}) && found.bytes == expected.bytes);
        }
    }
    EXPECT_EQ(to_string(any_op::rearrange("(h p) ... w -> h ... (p w)", lengths)),
              to_string(typed));
}

// The pattern and the op are gone before the message is read.
std::string complaint(const std::string& pattern, const std::map<std::string, int>& lengths = {}) {
    const status found = infer_shape(any_op::rearrange(pattern, lengths), {6}).error();
    EXPECT_EQ(found.code(), errc::invalid_argument) << pattern;
    const any_op in_its_memory = any_op::rearrange(std::string(pattern.size(), 'x'));
    return found.message().substr(std::string_view("rearrange: ").size());
}

TEST(Patterns, MistakesAreNamed) {
    EXPECT_EQ(complaint(""), "the pattern needs one -> between its sides");
    EXPECT_EQ(complaint("a, -> a"),
              "character 2 of the pattern starts no name, 1, parenthesis or ellipsis");
    EXPECT_EQ(complaint("(a -> a"), "character 4 of the pattern leaves the parentheses unbalanced");
    EXPECT_EQ(complaint("((a)) -> a"), "character 2 of the pattern nests parentheses");
    EXPECT_EQ(complaint("a -> a 2"),
              "character 8 of the pattern starts a number other than 1: name the axis instead");
    EXPECT_EQ(complaint("_a -> _a"),
              "character 1 of the pattern starts a name that begins with no letter or ends in _");
    EXPECT_EQ(complaint("a -> a a"),
              "character 8 of the pattern repeats a name, or the ellipsis, of its side");
    EXPECT_EQ(complaint("(...) -> ..."),
              "character 2 of the pattern is an ellipsis in parentheses on the left");
    EXPECT_EQ(complaint("a depth -> a"), "'depth' is only on the left");
    EXPECT_EQ(complaint("a -> b a"),
              "character 6 of the pattern starts a name, or an ellipsis, that is not on the left: "
              "only repeat adds axes");
    EXPECT_EQ(complaint(std::string(2000, 'a') + " -> a"),
              "character 1 of the pattern is past the most axes or letters");
}

TEST(Patterns, AStatusOutlivesTheNamesInIt) {
    EXPECT_EQ(complaint("a -> a", {{"rows", 2}}),
              "a length is given for 'rows', which names no axis");
    EXPECT_EQ(complaint("(rows p) -> p rows", {{"p", 4}}),
              "axis 0 has extent 6, which (rows p) cannot split: it is not a multiple of 4");
    EXPECT_EQ(
        complaint("(größe_der_ahöööhe p) -> p größe_der_ahöööhe", {{"p", 4}}),
        "axis 0 has extent 6, which (größe_der_ahöö... cannot split: it is not a multiple of 4");
}

}  // namespace
}  // namespace opslib::test
