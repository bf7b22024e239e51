#include <libyuv.h>

#include "peers/peers.hpp"

namespace bench {
namespace {

struct picture {
    const std::uint8_t* src;
    std::uint8_t* dst;
    int height;
    int width;
    int channels;
};

// Most of libyuv's functions take the same arguments.
template <class Function, class... Extra>
runner whole_picture(const picture& p, Function* function, int dst_pitch, Extra... extra) {
    return repeated([=] {
        function(p.src, p.width * p.channels, p.dst, dst_pitch, p.width, p.height, extra...);
    });
}

runner turn(const picture& p, libyuv::RotationMode mode) {
    const int pitch = (mode == libyuv::kRotate180 ? p.width : p.height) * p.channels;
    if (p.channels == 1) return whole_picture(p, libyuv::RotatePlane, pitch, mode);
    return p.channels == 4 ? whole_picture(p, libyuv::ARGBRotate, pitch, mode) : runner{};
}

runner mirror(const picture& p) {
    const int pitch = p.width * p.channels;
    if (p.channels == 1) return whole_picture(p, libyuv::MirrorPlane, pitch);
    if (p.channels == 2) return whole_picture(p, libyuv::MirrorUVPlane, pitch);
    return whole_picture(p, p.channels == 3 ? libyuv::RGB24Mirror : libyuv::ARGBMirror, pitch);
}

// libyuv's ARGB lies in memory as blue, green, red and alpha.
runner to_planes(const picture& p) {
    return repeated([p] {
        const int w = p.width;
        const auto plane = [&](index_t n) { return p.dst + n * p.height * w; };
        if (p.channels == 2)
            libyuv::SplitUVPlane(p.src, 2 * w, plane(0), w, plane(1), w, w, p.height);
        else if (p.channels == 3)
            libyuv::SplitRGBPlane(p.src, 3 * w, plane(0), w, plane(1), w, plane(2), w, w, p.height);
        else
            libyuv::SplitARGBPlane(p.src, 4 * w, plane(2), w, plane(1), w, plane(0), w, plane(3), w,
                                   w, p.height);
    });
}

runner to_pixels(const picture& p) {
    return repeated([p] {
        const int w = p.width;
        const auto plane = [&](index_t n) { return p.src + n * p.height * w; };
        if (p.channels == 2)
            libyuv::MergeUVPlane(plane(0), w, plane(1), w, p.dst, 2 * w, w, p.height);
        else if (p.channels == 3)
            libyuv::MergeRGBPlane(plane(0), w, plane(1), w, plane(2), w, p.dst, 3 * w, w, p.height);
        else
            libyuv::MergeARGBPlane(plane(2), w, plane(1), w, plane(0), w, plane(3), w, p.dst, 4 * w,
                                   w, p.height);
    });
}

}  // namespace

runner libyuv_runner(const picture_task& task, buffers memory) {
    const picture p{reinterpret_cast<const std::uint8_t*>(memory.src),
                    reinterpret_cast<std::uint8_t*>(memory.dst), task.height, task.width,
                    task.channels};
    switch (task.move) {
        case picture_move::turn_right: return turn(p, libyuv::kRotate90);
        case picture_move::turn_left: return turn(p, libyuv::kRotate270);
        case picture_move::half_turn: return turn(p, libyuv::kRotate180);
        case picture_move::transpose:
            return p.channels == 1 ? whole_picture(p, libyuv::TransposePlane, p.height) : runner{};
        case picture_move::mirror: return mirror(p);
        case picture_move::to_planes: return to_planes(p);
        case picture_move::to_pixels: return to_pixels(p);
        case picture_move::swap_red_blue: return whole_picture(p, libyuv::RAWToRGB24, 3 * p.width);
        case picture_move::drop_alpha: return whole_picture(p, libyuv::ARGBToRGB24, 3 * p.width);
        case picture_move::take_alpha: return whole_picture(p, libyuv::ARGBExtractAlpha, p.width);
        case picture_move::grey_to_rgb: break;
    }
    return {};
}

}  // namespace bench
