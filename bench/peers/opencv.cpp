#include <array>

#include <opencv2/core.hpp>
#include <opencv2/dnn.hpp>

#include "peers/peers.hpp"

namespace bench {
namespace {

cv::Mat window_in(const frame_crop& crop, std::byte* frame) {
    return cv::Mat(crop.frame_height, crop.frame_width, CV_8UC3,
                   frame)(cv::Rect(crop.left, crop.top, crop.width, crop.height));
}

}  // namespace

std::string opencv_version() { return cv::getVersionString(); }

runner opencv_split_runner(const frame_crop& crop, buffers memory) {
    cv::setNumThreads(1);
    const cv::Mat planes(3 * crop.height, crop.width, CV_32F, memory.dst);
    // The first call allocates the three channels, and later ones reuse them.
    return repeated(
        [=, window = window_in(crop, memory.src), channels = std::array<cv::Mat, 3>()]() mutable {
            cv::split(window, channels.data());
            for (int c = 0; c < 3; ++c)
                channels[static_cast<std::size_t>(2 - c)].convertTo(
                    planes.rowRange(c * crop.height, (c + 1) * crop.height), CV_32F, crop.scale,
                    -crop.means[c] * crop.scale);
        });
}

runner opencv_blob_runner(const frame_crop& crop, buffers memory) {
    cv::setNumThreads(1);
    return repeated(
        [=, window = window_in(crop, memory.src),
         blob = cv::Mat(std::vector{1, 3, crop.height, crop.width}, CV_32F, memory.dst)]() mutable {
            cv::dnn::blobFromImage(window, blob, crop.scale, cv::Size(),
                                   {crop.means[0], crop.means[1], crop.means[2]}, /*swapRB=*/true);
        });
}

}  // namespace bench
