// What libraries of imaging can do to a picture of bytes.
#pragma once

namespace bench {

enum class picture_move {
    turn_right,
    turn_left,
    half_turn,
    transpose,
    mirror,
    to_planes,
    to_pixels,
    swap_red_blue,
    drop_alpha,
    take_alpha,
    grey_to_rgb,
};

struct picture_task {
    picture_move move;
    int height;  // of the source, as are the next two
    int width;
    int channels;
};

}  // namespace bench
