// A video decoder's NV12 frame becomes three full-size planes of floats: Y from 0 to 1, and U and V
// from -0.5 to 0.5. The frame has a plane of Y, and below it pairs of U and V at half the size.
#include <cmath>
#include <cstdint>
#include <vector>

#include <opslib/opslib.hpp>

#include "expect.hpp"

int main() {
    using namespace opslib;
    constexpr int height = 90;
    constexpr int width = 160;
    constexpr int pitch = 192;  // decoders align their rows

    std::vector<std::uint8_t> bytes(std::size_t{height} * 3 / 2 * pitch);
    for (std::size_t i = 0; i < bytes.size(); ++i)
        bytes[i] = static_cast<std::uint8_t>(16 + i * 7 % 220);
    std::vector<float> values(std::size_t{3} * height * width);
    const view frame(bytes, {height * 3 / 2, pitch});
    const view planes(values, {3, height, width});

    // In video range, Y goes from 16 to 235, and U and V from 16 to 240.
    const auto luma = slice_op({range{0, height}, range{0, width}})  //
                      | dequantize_op<float>(1.0 / 219, 16) | into_op({0});
    const auto chroma = slice_op({range{height}, range{0, width}}) |
                        rearrange_op<"h (w c) -> c h w">({{"c", 2}})  // pairs to planes
                        | repeat_op({2, 2})                           // to full size
                        | dequantize_op<float>(1.0 / 224, 128) | into_op({range{1, 3}});
    run(cpu, luma, frame, planes).check();
    run(cpu, chroma, frame, planes).check();

    bool has_luma = true;
    bool has_chroma = true;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            has_luma &= std::abs(planes(0, y, x) - (frame(y, x) - 16) / 219.0) < 1e-6;
            for (int c = 0; c < 2; ++c) {
                const int shared = frame(height + y / 2, x / 2 * 2 + c);
                has_chroma &= std::abs(planes(1 + c, y, x) - (shared - 128) / 224.0) < 1e-6;
            }
        }
    }
    expect(has_luma, "the first plane holds Y");
    expect(has_chroma, "each U and V covers two by two pixels of the other planes");
}
