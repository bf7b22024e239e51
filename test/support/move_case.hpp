// One valid call of a chain of built-in ops, as data that any backend and element size can run.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <opslib/core.hpp>
#include <opslib/core/any_layout.hpp>
#include <opslib/ops/into_op.hpp>
#include <opslib/ops/permute_op.hpp>

namespace opslib::test {

/// A shape and a layout, with arithmetic of its own so that it can check the library's.
struct tensor_spec {
    shape extents;
    strides steps;        ///< Unless there is a tag.
    std::string tag;      ///< In oneDNN's notation.
    index_t origin = 0;   ///< Where element (0, 0, ...) lies in the storage.
    index_t storage = 0;  ///< Elements from the lowest to the highest, padding included.

    static tensor_spec dense(const shape& extents);
    static tensor_spec with_strides(const shape& extents, const strides& steps);
    static tensor_spec with_tag(const shape& extents, const std::string& tag);

    /// Where each element lies in the storage, in row-major order of the logical indices.
    std::vector<index_t> positions() const;
};

/// Entries of `move_case::sources` for elements that come from no source element.
inline constexpr index_t zero_padding = -1;
inline constexpr index_t untouched = -2;

/// `slice | permute_op(order) | second_slice`, then `| into_op(*into)` if there is one.
struct move_case {
    std::string label;
    tensor_spec src;
    tensor_spec dst;
    slice_op slice;
    axes order;
    slice_op second_slice;
    std::optional<slice_op> into;
    /// The right answer: for each element of the destination's storage, one of the source's.
    std::vector<index_t> sources;
};

/// A copy from `src` to `dst`, with no answer yet.
move_case plain_move(const std::string& label, const tensor_spec& src, const tensor_spec& dst);

/// Sets `sources`, given that logical element `read[i]` goes to logical element `written[i]`.
/// Both count in row-major order.
void set_answer(move_case& move, std::span<const index_t> read, std::span<const index_t> written);

/// Calls `f` with the case's chain.
template <class F>
auto with_op(const move_case& move, F f) {
    const auto chain = move.slice | permute_op(move.order) | move.second_slice;
    return move.into ? f(chain | into_op(*move.into)) : f(chain);
}

/// Calls `f` with the tensor's layout, a `strided` or a `blocked`.
template <class F>
auto with_layout(const tensor_spec& tensor, F f) {
    return tensor.tag.empty() ? f(strided(tensor.steps)) : f(*blocked::parse(tensor.tag));
}

/// The same layout in one type, so that what takes it compiles once.
any_layout layout_of(const tensor_spec& tensor);

/// Calls `f(op, source, destination)` with views on the two storages.
template <class T, class F>
auto with_call(const move_case& move, const T* src, T* dst, F f) {
    const view from(src ? src + move.src.origin : src, move.src.extents, layout_of(move.src));
    const view to(dst ? dst + move.dst.origin : dst, move.dst.extents, layout_of(move.dst));
    return with_op(move, [&](const auto& operation) { return f(operation, from, to); });
}

/// The same with null pointers, for plans and queries.
template <class T, class F>
auto with_null_call(const move_case& move, F f) {
    return with_call<T>(move, nullptr, nullptr, f);
}

/// What destinations are preset to.
inline constexpr std::byte marker{0xa5};

/// Fills memory with fixed pseudo-random bytes, none of them zero or `marker`.
void fill_pattern(std::span<std::byte> bytes);

/// As `==`, which compares `std::byte`s one at a time.
bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b);

/// The destination's storage after the call, if it held `marker` before.
std::vector<std::byte> expected_bytes(const move_case& move, std::span<const std::byte> src,
                                      std::size_t element_size);

/// 0, 1, 2, ...
std::vector<index_t> counting(index_t count);

/// As "(2,3,4)".
std::string list_text(std::span<const index_t> numbers);

/// The shape and the layout.
std::string tensor_text(const tensor_spec& tensor);

/// The label, the shapes and the layouts, for the message of a failed test.
std::string case_text(const move_case& move);

}  // namespace opslib::test
