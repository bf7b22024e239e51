// A tensor may lie at an odd address in the file. A `view<float>` assumes `alignof(float)`, as a
// `float*` does, so the file is read only through `any_const_view`, which assumes no alignment.
#include "load.hpp"

#include <bit>
#include <cmath>

#include <opslib/any.hpp>

namespace example {
namespace {

using namespace opslib;

constexpr index_t block_size = 32;

std::size_t to_size(index_t count) { return static_cast<std::size_t>(count); }

index_t divide_up(index_t count, index_t unit) { return count / unit + (count % unit != 0); }

bool is_matrix(const stored_tensor& tensor) { return tensor.type && tensor.extents.size() == 2; }

bool has_wide_floats(const stored_tensor& tensor) {
    using enum dtype;
    return tensor.type == f64 || tensor.type == f32 || tensor.type == f16 || tensor.type == bf16;
}

// Calls `use(first_row, band)` for each band of a matrix's rows, and then gives its pages back. One
// matrix can be half of a file, so waiting for its end would not keep the peak low.
template <class Use>
void for_each_band(const mapped_file& file, byte_span bytes, dtype type, index_t rows, Use use) {
    if (bytes.empty()) return;
    const index_t row_bytes = std::ssize(bytes) / rows;
    const std::size_t columns = to_size(row_bytes) / *dtype_size(type);
    // About 1 MiB, in a multiple of 64 rows, so that a transposed band spans cache lines.
    const index_t band_rows = 64 * std::max<index_t>(1, (1 << 20) / 64 / row_bytes);
    for (index_t first = 0; first < rows; first += band_rows) {
        const index_t count = std::min(band_rows, rows - first);
        const byte_span band =
            bytes.subspan(to_size(first * row_bytes), to_size(count * row_bytes));
        use(first, any_const_view(band, type, {count, columns}));
        file.release(band);
    }
}

loaded_tensor load_unchanged(const mapped_file& file, const stored_tensor& source) {
    loaded_tensor loaded{"unchanged", source.bytes.size()};
    const auto copy_band = [&](index_t first, const any_const_view& band) {
        copy(cpu, band, any_view(loaded.bytes.get() + first, band.type(), band.shape())).check();
    };
    for_each_band(file, source.bytes, dtype::u8, std::ssize(source.bytes), copy_band);
    return loaded;
}

// Each scale takes its block's largest magnitude to 7. Gives false if that is not finite.
bool find_scales(std::span<const float> row, bfloat16* scales) {
    for (std::size_t at = 0; at < row.size(); at += block_size) {
        // Without their signs, floats are in the order of their bits. Unlike a maximum of floats,
        // this one is vectorised, and cannot miss a NaN.
        std::int32_t bits = 0;
        for (const float value : row.subspan(at, std::min(to_size(block_size), row.size() - at)))
            bits = std::max(bits, std::bit_cast<std::int32_t>(std::abs(value)));
        const auto largest = std::bit_cast<float>(bits);
        if (!std::isfinite(largest)) return false;
        *scales++ = largest / 7;
    }
    return true;
}

}  // namespace

loaded_tensor load_transposed(const mapped_file& file, const stored_tensor& source, dtype narrow) {
    if (!is_matrix(source)) return load_unchanged(file, source);
    const index_t rows = source.extents[0], columns = source.extents[1];
    const dtype type = has_wide_floats(source) ? narrow : *source.type;
    const std::size_t size = *dtype_size(type);
    loaded_tensor loaded{to_string(type) + ", transposed", to_size(rows * columns) * size};

    any_op transpose = permute_op({1, 0});
    if (type != source.type) transpose |= any_op::cast(type);
    const auto transpose_band = [&](index_t first, const any_const_view& band) {
        const any_view some_columns(loaded.bytes.get() + to_size(first) * size, type,
                                    {columns, band.shape()[0]}, strides{rows, 1});
        run(cpu, transpose, band, some_columns).check();
    };
    for_each_band(file, source.bytes, *source.type, rows, transpose_band);
    return loaded;
}

loaded_tensor load_quantized(const mapped_file& file, const stored_tensor& source) {
    if (!is_matrix(source) || !has_wide_floats(source)) return load_unchanged(file, source);
    const index_t rows = source.extents[0], columns = source.extents[1];
    // The last block of a row may be short, and an odd row ends in half a byte of zeros.
    const index_t blocks = divide_up(columns, block_size), pairs = divide_up(columns, 2);
    const auto widen = cast_op<float>{} | pad_op({0, 0}, {0, columns % 2});
    const auto quantize = quantize_op<std::int8_t>::blocked(1, block_size) | pack_op<int4>{};

    const std::size_t scale_bytes = to_size(rows * blocks) * sizeof(bfloat16);
    loaded_tensor loaded{"int4 in blocks", scale_bytes + to_size(rows * pairs)};
    auto* const scales = reinterpret_cast<bfloat16*>(loaded.bytes.get());
    auto* const packed = reinterpret_cast<std::uint8_t*>(loaded.bytes.get() + scale_bytes);

    std::vector<float> aligned;  // `find_scales` cannot read floats where they lie
    const auto quantize_band = [&](index_t first, const any_const_view& band) {
        const index_t count = band.shape()[0];
        aligned.resize(to_size(count * 2 * pairs));
        const view values(aligned, {count, 2 * pairs});
        run(cpu, widen, band, values).check();

        const view factors(scales + first * blocks, {count, blocks});
        for (index_t row = 0; row < count; ++row)
            if (!find_scales({values.data() + row * 2 * pairs, to_size(columns)},
                             factors.data() + row * blocks))
                throw std::runtime_error("tensor '" + source.name + "': row " +
                                         std::to_string(first + row) +
                                         " has a NaN or an infinity, which int4 cannot hold");

        const view some_rows(packed + first * pairs, {count, pairs});
        run(cpu, quantize, std::tie(values, factors), some_rows).check();
    };
    for_each_band(file, source.bytes, *source.type, rows, quantize_band);
    return loaded;
}

}  // namespace example
