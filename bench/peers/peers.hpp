// Other libraries, on one thread. A runner is empty if its library cannot express the problem.
#pragma once

#include "peers/picture.hpp"
#include "support/buffers.hpp"
#include "support/contender.hpp"

namespace bench {

// Permutations of rank 2 to 6, and slices of rank 2 to 4.
runner eigen_runner(const problem& task, buffers memory);

// The reorder primitive, created once.
runner onednn_runner(const problem& task, buffers memory);

// The function for the kind of move, in a loop over any outer axes, or else transposeND.
runner opencv_runner(const problem& task, buffers memory);

runner libyuv_runner(const picture_task& task, buffers memory);

std::string eigen_version();
std::string onednn_version();
std::string opencv_version();

// Writes each of `count` elements 2 to 8 times, in a loop that is compiled for that number and for
// their size of 1 to 8 bytes.
runner plain_repeat_runner(index_t count, index_t times, index_t size, buffers memory);

// From f32 nchw to int8 nChw16c, dividing each channel by its scale.
runner onednn_quantize_runner(const numbers& shape, std::vector<float> scales, buffers memory);

// A window of a BGR frame that becomes RGB planes of floats, as (x - mean) * scale.
struct frame_crop {
    int top;
    int left;
    int height;
    int width;

    static constexpr int frame_height = 1080;
    static constexpr int frame_width = 1920;
    static constexpr double means[3] = {123.675, 116.28, 103.53};
    static constexpr double scale = 1 / 57.6;  // blobFromImage takes one for all channels
};

// cv::split, then convertTo for each plane.
runner opencv_split_runner(const frame_crop& crop, buffers memory);

// cv::dnn::blobFromImage.
runner opencv_blob_runner(const frame_crop& crop, buffers memory);

}  // namespace bench
