// slice_op::parse and shape inference, against a second reading of NumPy's rules.
#include <optional>

#include <opslib/ops/slice_op.hpp>

#include "fuzz/text.hpp"

namespace opslib::fuzz::slice_text {
namespace {

__extension__ using wide = __int128;
constexpr index_t largest = std::numeric_limits<index_t>::max();

constexpr std::string_view words[] = {
    ",", ",", ",",  ":", ":",    ":",   ":,", "::-1,", "0", "1",
    "2", "3", "17", "-", "None", "...", "+",  " ",     "-", "9223372036854775807"};

// What stands between two commas. An index has one field, and a range two or three.
struct term {
    bool is_ellipsis = false;
    std::vector<std::optional<wide>> fields;

    bool is_new_axis() const { return fields.size() == 1 && !fields[0]; }
    bool takes_axis() const { return !is_ellipsis && !is_new_axis(); }
};

std::vector<tokens> split_at(const tokens& all_tokens, std::string_view separator) {
    std::vector<tokens> pieces(1);
    for (const std::string& token : all_tokens)
        if (token == separator)
            pieces.emplace_back();
        else
            pieces.back().push_back(token);
    return pieces;
}

bool read_field(const tokens& field, std::optional<wide>& value) {
    if (field.empty() || field == tokens{"None"}) return true;
    const bool has_sign = field[0] == "-" || field[0] == "+";
    if (field.size() != (has_sign ? 2 : 1) || !is_digit(field.back()[0])) return false;
    wide size = 0;
    for (const char digit : field.back())
        size = std::min(size * 10 + (digit - '0'), wide{largest} * 4);
    value = field[0] == "-" ? -size : size;
    return true;
}

std::optional<std::vector<term>> read_terms(const std::string& text) {
    std::vector<tokens> pieces = split_at(tokens_of(text), ",");
    if (pieces.back().empty()) pieces.pop_back();
    std::vector<term> terms;
    for (const tokens& piece : pieces) {
        term& next = terms.emplace_back();
        next.is_ellipsis = piece == tokens{"..."};
        if (next.is_ellipsis) continue;
        for (const tokens& field : split_at(piece, ":"))
            if (!read_field(field, next.fields.emplace_back())) return {};
        if (piece.empty() || next.fields.size() > 3) return {};
    }
    if (terms.size() > 2 * max_rank) return {};
    return terms;
}

// Python's len(range(*slice(...).indices(extent))).
std::optional<index_t> length_of(const term& part, wide extent) {
    const wide step = part.fields.size() == 3 ? part.fields[2].value_or(1) : 1;
    if (step == 0) return {};
    const wide lower = step < 0 ? -1 : 0;
    const wide upper = extent + lower;
    const auto bound = [&](const std::optional<wide>& given, wide omitted) {
        return given ? std::clamp(*given < 0 ? *given + extent : *given, lower, upper) : omitted;
    };
    const wide distance = bound(part.fields[1], step < 0 ? lower : upper) -
                          bound(part.fields[0], step < 0 ? upper : lower);
    return static_cast<index_t>(std::max<wide>((distance + step + (step < 0 ? 1 : -1)) / step, 0));
}

std::optional<shape> numpy_shape(std::vector<term> terms, const shape& in) {
    const auto ellipses = std::ranges::count_if(terms, &term::is_ellipsis);
    const auto left = std::ssize(in) - std::ranges::count_if(terms, &term::takes_axis);
    if (ellipses > 1 || left < 0) return {};
    if (ellipses == 0) terms.push_back({true, {}});

    std::vector<index_t> out;
    const index_t* extent = in.begin();
    for (const term& part : terms) {
        if (part.is_ellipsis) {
            out.insert(out.end(), extent, extent + left);
            extent += left;
        } else if (part.is_new_axis()) {
            out.push_back(1);
        } else if (part.fields.size() == 1) {
            if (*part.fields[0] < -*extent || *part.fields[0] >= *extent) return {};
            ++extent;
        } else if (const std::optional<index_t> length = length_of(part, *extent++)) {
            out.push_back(*length);
        } else {
            return {};
        }
    }
    if (out.size() > max_rank) return {};
    return shape(out);
}

void check_unknown_extent(const slice_op& part, shape in, const shape& known) {
    if (in.rank() == 0) return;
    in[in.rank() / 2] = unknown;
    const result<shape> vague = infer_shape(part, in);
    require(vague && vague->rank() == known.rank(), "an unknown extent keeps the rank");
    for (std::size_t axis = 0; axis < known.rank(); ++axis)
        require((*vague)[axis] == known[axis] || (*vague)[axis] == unknown,
                "an unknown extent changes no other");
}

}  // namespace

void check(input& in) {
    shape extents;
    for (index_t rank = in.one_in(8) ? in.between(0, max_rank) : 4; rank > 0; --rank)
        extents.push_back(in.pick<index_t>({5, 0, 1, 2, 3, 18, index_t{1} << 32, largest}));
    const std::string text = take_text(in, words);
    subject += " on " + to_string(extents);

    const result<slice_op> parsed = parse_with_any_spacing<slice_op>(text);
    const std::optional<std::vector<term>> terms = read_terms(text);
    require(parsed.has_value() == terms.has_value(), "exactly NumPy's notation parses");
    if (!parsed) return;

    const std::string printed = to_string(*parsed);
    const std::size_t first = printed.find('[') + 1;
    const result<slice_op> back =
        slice_op::parse(printed.substr(first, printed.size() - first - 1));
    require(back && to_string(*back) == printed, "what is printed reads back");

    const std::optional<shape> expected = numpy_shape(*terms, extents);
    for (const slice_op& part : {*parsed, *back}) {
        const result<shape> inferred = infer_shape(part, extents);
        require(inferred.has_value() == expected.has_value(), "exactly NumPy's slices are valid");
        if (inferred) require(*inferred == *expected, "the shape is NumPy's");
    }
    if (expected) check_unknown_extent(*parsed, extents, *expected);
}

}  // namespace opslib::fuzz::slice_text
