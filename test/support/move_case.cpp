#include "support/move_case.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <sstream>

namespace opslib::test {
namespace {

using detail::as_size;

// One digit of an axis's index: `index / unit % extent`.
struct digit {
    std::size_t axis;
    index_t unit;
    index_t extent;
    index_t stride;
};

// The digits of a tag, innermost first.
std::vector<digit> digits_of(const std::string& tag, const shape& extents) {
    std::vector<digit> digits;
    std::istringstream in(tag);
    for (char letter = 0; std::isalpha(in.peek()) && in >> letter;)
        digits.push_back({as_size(std::tolower(letter) - 'a'), 0, 0, 0});
    char letter = 0;
    for (index_t size = 0; in >> size >> letter;)
        digits.push_back({as_size(letter - 'a'), 0, size, 0});
    std::reverse(digits.begin(), digits.end());

    std::vector<index_t> units(extents.rank(), 1);
    index_t stride = 1;
    for (digit& part : digits) {
        part.unit = units[part.axis];
        part.stride = stride;
        if (part.extent == 0) part.extent = (extents[part.axis] + part.unit - 1) / part.unit;
        units[part.axis] *= part.extent;
        stride *= part.extent;
    }
    return digits;
}

}  // namespace

tensor_spec tensor_spec::dense(const shape& extents) {
    strides steps(extents);
    index_t product = 1;
    for (std::size_t axis = extents.rank(); axis-- > 0; product *= extents[axis])
        steps[axis] = product;
    return with_strides(extents, steps);
}

tensor_spec tensor_spec::with_strides(const shape& extents, const strides& steps) {
    tensor_spec tensor{extents, steps, "", 0, 0};
    if (extents.count() == 0) return tensor;
    tensor.storage = 1;
    for (std::size_t axis = 0; axis < extents.rank(); ++axis) {
        const index_t reach = std::abs(steps[axis]) * (extents[axis] - 1);
        tensor.storage += reach;
        if (steps[axis] < 0) tensor.origin += reach;
    }
    return tensor;
}

tensor_spec tensor_spec::with_tag(const shape& extents, const std::string& tag) {
    const digit outermost = digits_of(tag, extents).back();
    return {extents, {}, tag, 0, outermost.stride * outermost.extent};
}

std::vector<index_t> tensor_spec::positions() const {
    std::vector<digit> digits = digits_of(tag, extents);
    for (std::size_t axis = 0; axis < steps.size(); ++axis)
        digits.push_back({axis, 1, extents[axis], steps[axis]});
    std::vector<index_t> all{origin};
    for (std::size_t axis = 0; axis < extents.rank(); ++axis) {
        std::vector<index_t> offsets(as_size(extents[axis]));
        for (const digit& part : digits)
            for (index_t i = 0; part.axis == axis && i < extents[axis]; ++i)
                offsets[as_size(i)] += i / part.unit % part.extent * part.stride;
        std::vector<index_t> longer;
        for (const index_t outer : all)
            for (const index_t offset : offsets) longer.push_back(outer + offset);
        all = std::move(longer);
    }
    return all;
}

any_layout layout_of(const tensor_spec& tensor) {
    return with_layout(tensor, [](const auto& layout) { return any_layout(layout); });
}

move_case plain_move(const std::string& label, const tensor_spec& src, const tensor_spec& dst) {
    return {label, src, dst, {}, counting(detail::as_index(dst.extents.rank())), {}, {}, {}};
}

void set_answer(move_case& move, std::span<const index_t> read, std::span<const index_t> written) {
    const std::vector<index_t> from = move.src.positions();
    const std::vector<index_t> to = move.dst.positions();
    const bool clears_padding = !move.dst.tag.empty() && !move.into;
    move.sources.assign(as_size(move.dst.storage), clears_padding ? zero_padding : untouched);
    for (std::size_t i = 0; i < read.size(); ++i)
        move.sources.at(as_size(to.at(as_size(written[i])))) = from.at(as_size(read[i]));
}

void fill_pattern(std::span<std::byte> bytes) {
    std::uint64_t state = 1;
    for (std::byte& byte : bytes) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        byte = static_cast<std::byte>(state >> 56);
        if (byte == std::byte{0} || byte == marker) byte ^= std::byte{1};
    }
}

bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b) {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

std::vector<std::byte> expected_bytes(const move_case& move, std::span<const std::byte> src,
                                      std::size_t element_size) {
    std::vector<std::byte> bytes(move.sources.size() * element_size, marker);
    std::byte* next = bytes.data();
    for (const index_t source : move.sources) {
        if (source == zero_padding) std::fill_n(next, element_size, std::byte{0});
        if (source >= 0) std::copy_n(&src[as_size(source) * element_size], element_size, next);
        next += element_size;
    }
    return bytes;
}

std::vector<index_t> counting(index_t count) {
    std::vector<index_t> numbers(as_size(count));
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

std::string list_text(std::span<const index_t> numbers) {
    std::string text = "(";
    for (const index_t number : numbers)
        text.append(text.size() > 1 ? "," : "").append(std::to_string(number));
    return text + ")";
}

std::string tensor_text(const tensor_spec& tensor) {
    return list_text(tensor.extents) + " as " +
           (tensor.tag.empty() ? list_text(tensor.steps) : tensor.tag);
}

std::string case_text(const move_case& move) {
    return move.label + ": " + tensor_text(move.src) + ", order " + list_text(move.order) +
           ", to " + tensor_text(move.dst);
}

}  // namespace opslib::test
