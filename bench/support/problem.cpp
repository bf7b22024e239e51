#include "support/problem.hpp"

#include <cstdlib>
#include <map>
#include <memory>
#include <numeric>
#include <utility>

#include "support/operation.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

index_t size_of_dtype(std::string_view dtype) {
    static constexpr std::pair<std::string_view, index_t> sizes[] = {
        {"u8", 1},   {"i8", 1},  {"u16", 2}, {"i16", 2},    {"f16", 2},   {"bf16", 2},
        {"u8x3", 3}, {"u32", 4}, {"i32", 4}, {"f32", 4},    {"u16x3", 6}, {"u64", 8},
        {"i64", 8},  {"f64", 8}, {"c64", 8}, {"f32x3", 12}, {"c128", 16}};
    std::string known;
    for (const auto& [name, size] : sizes) {
        if (name == lower_case(dtype)) return size;
        known.append(" ").append(name);
    }
    throw std::runtime_error("dtype: " + in_quotes(dtype) + " is not one of" + known);
}

// "2,3", "2x3", "2X3", "2×3", "2*3", "[2, 3]" or "(2,)".
numbers parse_numbers(std::string_view text, std::string_view what) {
    text = unwrapped(text, "[](){}");
    if (text.ends_with(',')) text.remove_suffix(1);
    // Beside commas, a sign of multiplication is a mistake: "1,024x3".
    std::string list(text);
    if (text.find(',') == text.npos)
        for (const std::string_view times : {"x", "X", "\xc3\x97", "*"})
            for (std::size_t at = 0; (at = list.find(times, at)) != list.npos;)
                list.replace(at, times.size(), ",");
    numbers values;
    for (const std::string_view piece : split(list, ',')) {
        if (piece.find(' ') != piece.npos || (piece.size() > 1 && piece[0] == '0'))
            throw std::runtime_error(std::string(what) + ": " + in_quotes(text) +
                                     " needs commas between its numbers, and nothing within them");
        values.push_back(parse_integer(piece, what));
    }
    return values;
}

std::string tag_for(const std::string& layout, std::size_t rank, const std::string& what) {
    static const std::map<std::string, std::string> names = {
        {"row_major", "-"},   {"nchw", "abcd"},       {"nhwc", "acdb"},
        {"ncdhw", "abcde"},   {"ndhwc", "acdeb"},     {"nChw4c", "aBcd4b"},
        {"nChw8c", "aBcd8b"}, {"nChw16c", "aBcd16b"}, {"OIhw16i16o", "ABcd16b16a"}};
    if (layout == "-") return layout;
    std::string known;
    for (const auto& [name, tag] : names) {
        if (lower_case(name) == lower_case(layout)) return tag;
        known.append(" ").append(name);
    }
    if (lower_case(layout) == "col_major") {
        const std::string axes = to_string(layout_of("-", rank));
        return {axes.rbegin(), axes.rend()};
    }
    const auto parsed = opslib::blocked::parse(layout);
    if (parsed) return to_string(*parsed);
    throw std::runtime_error(what + ": " + in_quotes(layout) + " is not one of" + known +
                             " col_major, nor a valid " + parsed.error().message());
}

// An empty field means none too, and a slice may stand in NumPy's brackets.
problem_text normalised(problem_text text) {
    text.slice = unwrapped(text.slice, "[]");
    for (std::string* field : {&text.slice, &text.perm, &text.from, &text.to, &text.broadcast})
        if (field->empty()) *field = "-";
    return text;
}

template <class Op>
window window_of(const Op& operation, const numbers& shape) {
    opslib::infer_shape(operation, shape).error().check();
    // A view tells its offset only by its address, so it needs memory, which stays untouched.
    const index_t count = opslib::shape(shape).count();
    const std::unique_ptr<void, decltype(&std::free)> memory(
        count == opslib::unknown ? nullptr : std::malloc(static_cast<std::size_t>(count)),
        std::free);
    if (!memory) throw std::runtime_error("the shape " + join(shape) + " does not fit in memory");
    const auto* origin = static_cast<const std::byte*>(memory.get());

    const auto part = opslib::view_of(operation, opslib::view(origin, shape)).value();
    const opslib::strides strides = part.strides();
    return {part.data() - origin,
            {part.shape().begin(), part.shape().end()},
            {strides.begin(), strides.end()}};
}

index_t storage_bytes(const numbers& shape, const std::string& tag, index_t element_size) {
    index_t count = opslib::shape(shape).count();
    if (tag != "-") {
        const opslib::view<std::byte, opslib::blocked> tensor(nullptr, shape, layout_of(tag, 0));
        count = tensor.storage_size();
        if (count < 0)
            throw std::runtime_error("the format " + in_quotes(tag) + " does not fit the shape " +
                                     join(shape));
    }
    if (count == 0) throw std::runtime_error("the shape " + join(shape) + " has nothing to move");
    if (count > INT64_MAX / 4 / element_size)
        throw std::runtime_error("the shape " + join(shape) + " does not fit in memory");
    return count * element_size;
}

}  // namespace

problem::problem(problem_text given)
    : text(normalised(std::move(given))),
      element_size(size_of_dtype(text.dtype)),
      shape(parse_numbers(text.shape, "shape")),
      sliced(window_of(slice_of(*this), shape)),
      repeated(has_broadcast() ? parse_numbers(text.broadcast, "broadcast") : sliced.extents) {
    if (text.perm == "-") {
        order.resize(repeated.size());
        std::iota(order.begin(), order.end(), 0);
    } else {
        order = parse_numbers(text.perm, "perm");
    }
    output = window_of(operation_of(*this), shape);
    for (index_t& axis : order)
        if (axis < 0) axis += std::ssize(order);
    text.from = tag_for(text.from, shape.size(), "from");
    text.to = tag_for(text.to, order.size(), "to");
    src_bytes = storage_bytes(shape, text.from, element_size);
    dst_bytes = storage_bytes(output.extents, text.to, element_size);
}

std::string join(const numbers& values, const char* separator) {
    std::string joined;
    for (const index_t value : values)
        joined.append(joined.empty() ? "" : separator).append(std::to_string(value));
    return joined;
}

}  // namespace bench
