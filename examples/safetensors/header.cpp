// A file is a length of 8 bytes, a JSON header of that length, and then the tensors' bytes.
#include "header.hpp"

#include <bit>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

namespace example {
namespace {

using nlohmann::json;
using opslib::dtype;
using opslib::index_t;

static_assert(std::endian::native == std::endian::little, "The format is little-endian.");

struct element_type {
    index_t bits;
    std::optional<dtype> type;
};

const std::map<std::string, element_type> element_types{
    {"F4", {4, {}}},
    {"F6_E2M3", {6, {}}},
    {"F6_E3M2", {6, {}}},
    {"BOOL", {8, dtype::boolean}},
    {"U8", {8, dtype::u8}},
    {"I8", {8, dtype::i8}},
    {"F8_E4M3", {8, dtype::f8_e4m3fn}},
    {"F8_E4M3FNUZ", {8, dtype::f8_e4m3fnuz}},
    {"F8_E5M2", {8, dtype::f8_e5m2}},
    {"F8_E5M2FNUZ", {8, dtype::f8_e5m2fnuz}},
    {"F8_E8M0", {8, dtype::f8_e8m0}},
    {"U16", {16, dtype::u16}},
    {"I16", {16, dtype::i16}},
    {"F16", {16, dtype::f16}},
    {"BF16", {16, dtype::bf16}},
    {"U32", {32, dtype::u32}},
    {"I32", {32, dtype::i32}},
    {"F32", {32, dtype::f32}},
    {"U64", {64, dtype::u64}},
    {"I64", {64, dtype::i64}},
    {"F64", {64, dtype::f64}},
    {"C64", {64, dtype::c64}},
};

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
    std::ostringstream message;
    (message << ... << parts);
    throw std::runtime_error(message.str());
}

// Checks each number, since json's own conversion would wrap -1 and cut 2.5 short.
std::vector<index_t> whole_numbers(const json& entry, const char* key) {
    if (!entry.contains(key) || !entry[key].is_array()) refuse("it has no list '", key, "'");
    for (const json& number : entry[key])
        if (!number.is_number_unsigned() || !std::in_range<index_t>(number.get<std::uint64_t>()))
            refuse("'", key, "' must have whole numbers from 0 to 2^63 - 1, but has ",
                   number.is_primitive() ? number.dump() : "a nested value");
    return entry[key].get<std::vector<index_t>>();
}

stored_tensor read_entry(const std::string& name, const json& entry, byte_span data) try {
    if (!entry.contains("dtype") || !entry["dtype"].is_string()) refuse("it has no string 'dtype'");
    const auto known = element_types.find(entry["dtype"].get<std::string>());
    if (known == element_types.end()) refuse("the dtype ", entry["dtype"], " is unknown");
    const auto& [type_name, element] = *known;

    const std::vector<index_t> extents = whole_numbers(entry, "shape");
    index_t bits = element.bits;
    for (const index_t extent : extents)
        if (__builtin_mul_overflow(bits, extent, &bits))
            refuse("the size of the shape ", entry["shape"], " overflows");
    if (bits % 8 != 0) refuse(type_name, " ", entry["shape"], " is not a whole number of bytes");

    const std::vector<index_t> offsets = whole_numbers(entry, "data_offsets");
    if (offsets.size() != 2 || offsets[0] > offsets[1])
        refuse("the data_offsets ", entry["data_offsets"], " are not a begin and an end");
    const index_t begin = offsets[0], end = offsets[1];
    if (end > std::ssize(data))
        refuse("it ends at byte ", end, " of the data, which has only ", data.size(),
               ": the file is truncated, or its offsets are wrong");
    if (end - begin != bits / 8)
        refuse(type_name, " ", entry["shape"], " needs ", bits / 8, " bytes, but its offsets span ",
               end - begin);
    return {name, type_name, element.type, extents, {data.begin() + begin, data.begin() + end}};
} catch (const std::runtime_error& fault) {
    refuse("tensor '", name, "': ", fault.what());
}

// The format allows neither gaps nor overlaps. A name that is there twice leaves a gap too.
void check_coverage(const std::vector<stored_tensor>& sorted, byte_span data) {
    std::size_t covered = 0;
    for (const stored_tensor& next : sorted) {
        if (next.bytes.data() != data.data() + covered)
            refuse("tensor '", next.name, "' begins at byte ", next.bytes.data() - data.data(),
                   " of the data, but those before it end at ", covered);
        covered += next.bytes.size();
    }
    if (covered != data.size())
        refuse("the tensors end at byte ", covered, " of the data, which has ", data.size());
}

}  // namespace

std::vector<stored_tensor> read_header(byte_span file) try {
    std::uint64_t length = 0;
    if (file.size() < sizeof length)
        refuse("it has ", file.size(), " bytes, too few for a safetensors file");
    std::memcpy(&length, file.data(), sizeof length);
    const byte_span rest = file.subspan(sizeof length);
    if (length > rest.size())
        refuse("the header's length is ", length, ", but only ", rest.size(),
               " bytes follow: the file is truncated, or is not safetensors");

    const auto* const text = reinterpret_cast<const char*>(rest.data());
    const json header = json::parse(text, text + length);
    if (!header.is_object()) refuse("the header is a JSON ", header.type_name(), ", not an object");

    const byte_span data = rest.subspan(length);
    std::vector<stored_tensor> tensors;
    for (const auto& [name, entry] : header.items())
        if (name != "__metadata__") tensors.push_back(read_entry(name, entry, data));
    std::ranges::sort(tensors, {}, [](const stored_tensor& tensor) {
        return std::pair(tensor.bytes.data(), tensor.bytes.size());
    });
    check_coverage(tensors, data);
    return tensors;
} catch (const json::exception& fault) {
    refuse("the header is not valid JSON: ", fault.what());
}

}  // namespace example
