// A BGR camera frame becomes one slot of a detector's f16 batch in one pass: letterboxed to a
// square with grey bars, turned to RGB planes and normalised.
#include <cmath>
#include <cstdint>
#include <vector>

#include <opslib/opslib.hpp>

#include "examples.hpp"
#include "expect.hpp"

void letterbox_frame() {
    using namespace opslib;
    constexpr int height = 180;
    constexpr int width = 320;
    constexpr int bar = (width - height) / 2;
    constexpr int grey = 114;
    constexpr int slots = 3;
    constexpr int slot = 1;

    std::vector<std::uint8_t> pixels(std::size_t{height} * width * 3);
    for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<std::uint8_t>(i % 251);
    constexpr float other_frames = 7;
    std::vector<half> planes(std::size_t{slots} * 3 * width * width, half(other_frames));
    const view frame(pixels, {height, width, 3});
    const view batch(planes, {slots, 3, width, width});

    // (x / 255 - mean) / deviation, as a scale and a shift for each of R, G and B.
    const float means[] = {0.485F, 0.456F, 0.406F};
    const float deviations[] = {0.229F, 0.224F, 0.225F};
    float scales[3];
    float shifts[3];
    for (int c = 0; c < 3; ++c) {
        scales[c] = 1 / (255 * deviations[c]);
        shifts[c] = -means[c] / deviations[c];
    }

    const auto prepare = pad_op::constant({bar, 0, 0}, {bar, 0, 0}, grey)  // normalised too
                         | slice_op({ellipsis, range{.step = -1}})         // BGR to RGB
                         | permute_op({2, 0, 1})                           // pixels to planes
                         | cast_op<float>{} | affine_op::along(0, scales, shifts)  // normalise
                         | cast_op<half>{} | into_op({slot});                      // store
    run(cpu, prepare, frame, batch).check();

    bool normalised = true;
    bool others_kept = true;
    for (int c = 0; c < 3; ++c) {
        for (int y = 0; y < width; ++y) {
            for (int x = 0; x < width; ++x) {
                const float seen = y < bar || y >= bar + height ? grey : frame(y - bar, x, 2 - c);
                const float expected = (seen / 255 - means[c]) / deviations[c];
                normalised &= std::abs(batch(slot, c, y, x) - expected) < 0.002F;
                others_kept &= batch(slot - 1, c, y, x) == other_frames &&
                               batch(slot + 1, c, y, x) == other_frames;
            }
        }
    }
    expect(normalised, "the slot holds the normalised frame between grey bars");
    expect(others_kept, "the other slots of the batch are untouched");
}
