// Crops a picture, rotates it and makes it planar: first step by step, then in one pass.
#include <cstdio>
#include <stdexcept>

#include <opslib/permute.hpp>
#include <opslib/slice.hpp>

#include "picture.hpp"
#include "timing.hpp"

using opslib::index_t;
using opslib::range;

// Applies any op or chain of ops, and prints its kernel and speed.
template <class Op>
picture apply(const char* name, const Op& op, const picture& input) {
    picture output(opslib::infer_shape(op, input.shape).value());

    // For a single call, `opslib::run(opslib::cpu, op, src, dst)` does the same without a plan.
    const auto plan = opslib::make_plan(opslib::cpu, op, input.view(), output.view()).value();
    const auto run = [&] { plan.run(input.bytes.data(), output.bytes.data()).check(); };
    run();

    print_speed(name, plan.kernel_name(), run, input, output);
    return output;
}

// A phone stores what its sensor saw, and notes how it was held. Each way is a mirror of the rows,
// of the columns or of both, and from 5 on a transposition.
picture read_upright(const char* path) {
    picture stored = read_picture(path);
    const int way = read_orientation(path);
    if (way == 1) return stored;
    const range rows{.step = way == 3 || way == 4 || way == 6 || way == 7 ? -1 : 1};
    const range columns{.step = way == 2 || way == 3 || way == 7 || way == 8 ? -1 : 1};
    const auto turn = opslib::slice_op({rows, columns}) |
                      (way >= 5 ? opslib::permute_op({1, 0, 2}) : opslib::permute_op({0, 1, 2}));
    picture upright(opslib::infer_shape(turn, stored.shape).value());
    opslib::run(opslib::cpu, turn, stored.view(), upright.view()).check();
    std::printf("Turned the picture upright from EXIF orientation %d.\n\n", way);
    return upright;
}

// The whole job as plain loops.
picture by_hand(const picture& photo, index_t top, index_t left) {
    const index_t height = photo.shape[0] - 2 * top;
    const index_t width = photo.shape[1] - 2 * left;
    picture planes({3, width, height});
    const auto src = photo.view();
    const auto dst = planes.view();
    for (index_t channel = 0; channel < 3; ++channel)
        for (index_t x = 0; x < width; ++x)
            for (index_t y = 0; y < height; ++y)
                dst(channel, x, height - 1 - y) = src(top + y, left + x, channel);
    return planes;
}

int main(int argc, char** argv) try {
    if (argc > 2) throw std::runtime_error("give one JPEG or PNG file, or none for a test card");
    const picture photo = argc == 2 ? read_upright(argv[1]) : test_card();  // height, width, RGB

    // Ops are values that hold no data. Slices follow NumPy, and `a | b` does a, then b.
    const index_t top = photo.shape[0] / 8;
    const index_t left = photo.shape[1] / 8;
    const opslib::slice_op crop({range{top, -top}, range{left, -left}});
    const auto rotate = opslib::slice_op({range{.step = -1}}) | opslib::permute_op({1, 0, 2});
    const opslib::permute_op to_planes({2, 0, 1});

    print_speed_header();
    const picture cropped = apply("crop", crop, photo);
    const picture rotated = apply("rotate", rotate, cropped);
    const picture planar = apply("to_planes", to_planes, rotated);
    const picture fused = apply("crop | rotate | to_planes", crop | rotate | to_planes, photo);

    if (planar != fused || fused != by_hand(photo, top, left))
        throw std::runtime_error("the results differ from those of plain loops");
    std::puts("\nBoth ways give the same bytes as plain loops.");

    write_picture("out/0_input.png", photo);
    write_picture("out/1_cropped.png", cropped);
    write_picture("out/2_rotated.png", rotated);
    write_planes("out/3_planar.png", planar);
    write_planes("out/4_fused.png", fused);
    return 0;
} catch (const std::exception& fault) {
    std::fprintf(stderr, "image: %s\n", fault.what());
    return 1;
}
