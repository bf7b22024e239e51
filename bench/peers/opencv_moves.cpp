// OpenCV has a function for each kind of move, so this finds the kind from a problem's strides.
#include <algorithm>
#include <array>
#include <climits>
#include <numeric>
#include <utility>

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "peers/peers.hpp"

namespace bench {
namespace {

// An axis of the destination, and the bytes between its entries in the source.
struct axis {
    int extent = 1;
    index_t stride = 0;
};

// A problem with as few axes as can be. A pixel is contiguous in both tensors.
struct nest {
    std::vector<axis> axes;
    int pixel_bytes;

    // Counted from the innermost. Those beyond the outermost have one entry.
    axis inner(std::size_t n) const { return n < axes.size() ? axes[axes.size() - 1 - n] : axis{}; }
};

nest nest_of(const problem& task) {
    nest merged{{}, static_cast<int>(task.element_size)};
    for (std::size_t i = 0; i < task.output.extents.size(); ++i) {
        const axis next{static_cast<int>(task.output.extents[i]),
                        task.output.strides[i] * task.element_size};
        if (next.extent == 1) continue;
        if (!merged.axes.empty() && merged.axes.back().stride == next.stride * next.extent)
            merged.axes.back() = {merged.axes.back().extent * next.extent, next.stride};
        else
            merged.axes.push_back(next);
    }
    if (merged.inner(0).stride == task.element_size) {
        merged.pixel_bytes *= merged.axes.back().extent;
        merged.axes.pop_back();
    }
    return merged;
}

// One call of OpenCV, which covers so many of the innermost axes.
struct way {
    std::size_t axes = 0;
    std::function<void(std::byte* src, std::byte* dst)> call = {};
};

constexpr int no_depth = -1;
constexpr std::size_t most_axes = 32;  // of a cv::Mat

int depth_of(index_t bytes) {
    return bytes == 1   ? CV_8U
           : bytes == 2 ? CV_16U
           : bytes == 4 ? CV_32F
           : bytes == 8 ? CV_64F
                        : no_depth;
}

// The bytes from an axis's first entry down to its lowest.
index_t lowest(axis along) { return std::min<index_t>((along.extent - 1) * along.stride, 0); }

// Rows in the order of their addresses.
cv::Mat picture_at(std::byte* first, axis rows, int columns, int type) {
    return {rows.extent, columns, type, first + lowest(rows),
            static_cast<std::size_t>(std::abs(rows.stride))};
}

// Each entry of `pixels` has `from` channels in the source, and `to` in the destination.
way by_colours(std::size_t axes, axis pixels, int depth, int from, int to, int code,
               index_t shift = 0) {
    return {axes, [=](std::byte* src, std::byte* dst) {
                cv::cvtColor(cv::Mat(1, pixels.extent, CV_MAKETYPE(depth, from), src + shift),
                             cv::Mat(1, pixels.extent, CV_MAKETYPE(depth, to), dst), code);
            }};
}

way as_colours(const nest& moves) {
    const axis inner = moves.inner(0), outer = moves.inner(1);
    const index_t bytes = moves.pixel_bytes;
    if (bytes == 3 && inner.stride == 4)
        return by_colours(1, inner, CV_8U, 4, 3, cv::COLOR_BGRA2BGR);
    const int depth = depth_of(bytes);
    if (inner.extent != 3 || depth == no_depth || depth == CV_64F) return {};
    if (inner.stride == -bytes && outer.stride == 3 * bytes)
        return by_colours(2, outer, depth, 3, 3, cv::COLOR_BGR2RGB, lowest(inner));
    if (inner.stride == 0 && outer.stride == bytes)
        return by_colours(2, outer, depth, 1, 3, cv::COLOR_GRAY2BGR);
    return {};
}

way as_split(const nest& moves) {
    const index_t bytes = moves.pixel_bytes;
    const bool has_rows = std::abs(moves.inner(1).stride) != bytes;
    const axis columns = moves.inner(0), rows = has_rows ? moves.inner(1) : axis{};
    const axis channels = moves.inner(has_rows ? 2 : 1);
    const int depth = depth_of(bytes);
    if (depth == no_depth || channels.extent > 4 || std::abs(channels.stride) != bytes ||
        columns.stride != channels.extent * bytes || rows.stride < 0)
        return {};
    return {has_rows ? 3U : 2U, [=](std::byte* src, std::byte* dst) {
                std::array<cv::Mat, 4> planes;
                for (int c = 0; c < channels.extent; ++c)
                    planes[static_cast<std::size_t>(
                        channels.stride > 0 ? c : channels.extent - 1 - c)] =
                        cv::Mat(rows.extent, columns.extent, depth,
                                dst + bytes * c * rows.extent * columns.extent);
                cv::split(picture_at(src + lowest(channels), rows, columns.extent,
                                     CV_MAKETYPE(depth, channels.extent)),
                          planes.data());
            }};
}

way as_merge(const nest& moves) {
    const axis channels = moves.inner(0), pixels = moves.inner(1);
    const int depth = depth_of(moves.pixel_bytes);
    if (depth == no_depth || channels.extent > 4 || pixels.stride != moves.pixel_bytes) return {};
    return {2, [=](std::byte* src, std::byte* dst) {
                std::array<cv::Mat, 4> planes;
                for (int c = 0; c < channels.extent; ++c)
                    planes[static_cast<std::size_t>(c)] =
                        cv::Mat(1, pixels.extent, depth, src + c * channels.stride);
                cv::merge(planes.data(), static_cast<std::size_t>(channels.extent),
                          cv::Mat(1, pixels.extent, CV_MAKETYPE(depth, channels.extent), dst));
            }};
}

way as_turn(const nest& moves) {
    const axis rows = moves.inner(0), columns = moves.inner(1);
    if (moves.pixel_bytes > 32 || std::abs(columns.stride) != moves.pixel_bytes ||
        rows.stride == 0 || (rows.stride < 0 && columns.stride < 0))
        return {};
    return {2, [=, type = CV_8UC(moves.pixel_bytes)](std::byte* src, std::byte* dst) {
                const cv::Mat in = picture_at(src + lowest(columns), rows, columns.extent, type);
                const cv::Mat out(columns.extent, rows.extent, type, dst);
                if (rows.stride < 0)
                    cv::rotate(in, out, cv::ROTATE_90_CLOCKWISE);
                else if (columns.stride < 0)
                    cv::rotate(in, out, cv::ROTATE_90_COUNTERCLOCKWISE);
                else
                    cv::transpose(in, out);
            }};
}

way as_mirror(const nest& moves) {
    const axis columns = moves.inner(0), rows = moves.inner(1);
    if (moves.pixel_bytes > 32 || columns.stride != -moves.pixel_bytes ||
        (rows.extent > 1 && rows.stride == 0))
        return {};
    return {2, [=, type = CV_8UC(moves.pixel_bytes)](std::byte* src, std::byte* dst) {
                cv::flip(picture_at(src + lowest(columns), rows, columns.extent, type),
                         cv::Mat(rows.extent, columns.extent, type, dst), rows.stride < 0 ? -1 : 1);
            }};
}

way as_enlargement(const nest& moves) {
    const axis across = moves.inner(0), columns = moves.inner(1);
    const axis down = moves.inner(2), rows = moves.inner(3);
    if (moves.pixel_bytes > 32 || across.stride != 0 || columns.stride != moves.pixel_bytes ||
        down.stride != 0 || rows.stride < 0)
        return {};
    return {4, [=, type = CV_8UC(moves.pixel_bytes)](std::byte* src, std::byte* dst) {
                const cv::Mat out(rows.extent * down.extent, columns.extent * across.extent, type,
                                  dst);
                cv::resize(picture_at(src, rows, columns.extent, type), out, out.size(), 0, 0,
                           cv::INTER_NEAREST);
            }};
}

way as_channel(const nest& moves) {
    const axis columns = moves.inner(0), rows = moves.inner(1);
    const int depth = depth_of(moves.pixel_bytes);
    const auto channels = static_cast<int>(columns.stride / moves.pixel_bytes);
    if (depth == no_depth || columns.stride % moves.pixel_bytes != 0 || channels < 2 ||
        channels > CV_CN_MAX || (rows.extent > 1 && rows.stride <= 0))
        return {};
    return {2, [=](std::byte* src, std::byte* dst) {
                cv::extractChannel(
                    picture_at(src, rows, columns.extent, CV_MAKETYPE(depth, channels)),
                    cv::Mat(rows.extent, columns.extent, depth, dst), 0);
            }};
}

way as_rows(const nest& moves) {
    return {1, [rows = moves.inner(0), bytes = moves.pixel_bytes](std::byte* src, std::byte* dst) {
                const cv::Mat out(rows.extent, bytes, CV_8U, dst);
                if (rows.stride == 0)
                    cv::repeat(cv::Mat(1, bytes, CV_8U, src), rows.extent, 1, out);
                else if (rows.stride < 0)
                    cv::flip(picture_at(src, rows, bytes, CV_8U), out, 0);
                else
                    picture_at(src, rows, bytes, CV_8U).copyTo(out);
            }};
}

// Calls a way once for each entry of the axes that it leaves. Empty if OpenCV refuses it, or if
// the calls would be too short to be worth their overhead.
runner over_outer_axes(const nest& moves, const way& inner, index_t dst_bytes, buffers memory) {
    const std::size_t outer = moves.axes.size() - std::min(inner.axes, moves.axes.size());
    std::vector<std::byte*> sources{memory.src};
    for (std::size_t i = outer; i-- > 0;) {
        const std::size_t known = sources.size();
        if (dst_bytes / std::ssize(sources) / moves.axes[i].extent < kibibyte) return {};
        for (int entry = 1; entry < moves.axes[i].extent; ++entry)
            for (std::size_t k = 0; k < known; ++k)
                sources.push_back(sources[k] + entry * moves.axes[i].stride);
    }
    try {
        inner.call(memory.src, memory.dst);
    } catch (const cv::Exception&) {
        return {};
    }
    return repeated([=, share = dst_bytes / std::ssize(sources)] {
        std::byte* dst = memory.dst;
        for (std::byte* src : sources) inner.call(src, std::exchange(dst, dst + share));
    });
}

// An element that is none of OpenCV's numbers is one more axis.
runner transpose_nd_runner(const problem& task, buffers memory) {
    if (task.has_slice() || task.has_broadcast() || task.shape.size() >= most_axes) return {};
    const index_t unit = std::gcd(task.element_size, 8);
    const auto tensor_at = [&](std::byte* first, const numbers& shape) {
        std::vector<int> extents(shape.begin(), shape.end());
        extents.push_back(static_cast<int>(task.element_size / unit));
        return cv::Mat(extents, depth_of(unit), first);
    };
    std::vector<int> order(task.order.begin(), task.order.end());
    order.push_back(static_cast<int>(order.size()));
    return repeated(
        [order, in = tensor_at(memory.src, task.shape),
         out = tensor_at(memory.dst, task.output.extents)] { cv::transposeND(in, order, out); });
}

}  // namespace

runner opencv_runner(const problem& task, buffers memory) {
    if (task.has_formats() || std::max(task.src_bytes, task.dst_bytes) > INT_MAX) return {};
    cv::setNumThreads(1);
    const nest moves = nest_of(task);
    const buffers first{memory.src + task.output.offset * task.element_size, memory.dst};
    // The more special a function is, the faster.
    for (const auto way_for :
         {as_colours, as_split, as_merge, as_turn, as_mirror, as_enlargement, as_channel, as_rows})
        if (const way found = way_for(moves); found.call)
            if (runner run = over_outer_axes(moves, found, task.dst_bytes, first)) return run;
    return transpose_nd_runner(task, memory);
}

}  // namespace bench
