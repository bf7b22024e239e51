#include <array>

#include <opencv2/core.hpp>
#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

#include "peers/peers.hpp"

namespace bench {
namespace {

cv::Mat window_in(const frame_crop& crop, std::byte* frame) {
    return cv::Mat(crop.frame_height, crop.frame_width, CV_8UC3,
                   frame)(cv::Rect(crop.left, crop.top, crop.width, crop.height));
}

std::vector<cv::Mat> planes_at(const picture_task& task, std::byte* first) {
    std::vector<cv::Mat> planes(static_cast<std::size_t>(task.channels));
    for (cv::Mat& plane : planes) {
        plane = cv::Mat(task.height, task.width, CV_8U, first);
        first += plane.total();
    }
    return planes;
}

}  // namespace

runner opencv_runner(const picture_task& task, buffers memory) {
    cv::setNumThreads(1);
    const auto picture_at = [&](std::byte* first, int channels) {
        return cv::Mat(task.height, task.width, CV_8UC(channels), first);
    };
    const cv::Mat in = picture_at(memory.src, task.channels);
    const cv::Mat out = picture_at(memory.dst, task.channels);
    const cv::Mat turned(task.width, task.height, in.type(), memory.dst);
    const auto to_three_channels = [&](cv::ColorConversionCodes code) {
        return repeated([=, rgb = picture_at(memory.dst, 3)] { cv::cvtColor(in, rgb, code); });
    };
    switch (task.move) {
        case picture_move::turn_right:
            return repeated([=] { cv::rotate(in, turned, cv::ROTATE_90_CLOCKWISE); });
        case picture_move::turn_left:
            return repeated([=] { cv::rotate(in, turned, cv::ROTATE_90_COUNTERCLOCKWISE); });
        case picture_move::half_turn: return repeated([=] { cv::rotate(in, out, cv::ROTATE_180); });
        case picture_move::transpose: return repeated([=] { cv::transpose(in, turned); });
        case picture_move::mirror: return repeated([=] { cv::flip(in, out, 1); });
        case picture_move::to_planes:
            return repeated([=, planes = planes_at(task, memory.dst)]() mutable {
                cv::split(in, planes.data());
            });
        case picture_move::to_pixels:
            return repeated([=, planes = planes_at(task, memory.src)] { cv::merge(planes, out); });
        case picture_move::swap_red_blue: return to_three_channels(cv::COLOR_BGR2RGB);
        case picture_move::drop_alpha: return to_three_channels(cv::COLOR_BGRA2BGR);
        case picture_move::take_alpha:
            return repeated(
                [=, alpha = picture_at(memory.dst, 1)] { cv::extractChannel(in, alpha, 3); });
        case picture_move::grey_to_rgb: return to_three_channels(cv::COLOR_GRAY2BGR);
    }
    return {};
}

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
