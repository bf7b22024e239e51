#include <map>

#include "cpu/suites.hpp"
#include "peers/peers.hpp"

namespace bench {
namespace {

struct picture_kind {
    std::string name;
    picture_move move;
    std::vector<int> channels;
    std::string slice;
    std::string perm;
};

problem problem_of(const std::string& name, const picture_kind& kind, const picture_task& task) {
    problem_text text{.name = name,
                      .dtype = "u8",
                      .shape = join({task.height, task.width, task.channels}),
                      .slice = kind.slice,
                      .perm = kind.perm};
    if (task.move == picture_move::to_pixels)
        text.shape = join({task.channels, task.height, task.width});
    if (task.move == picture_move::grey_to_rgb) text.broadcast = join({task.height, task.width, 3});
    return problem(text);
}

runner picture_runner(const std::string& peer, [[maybe_unused]] const picture_task& picture,
                      const problem& task, buffers tensors) {
#ifdef OPSLIB_BENCH_LIBYUV
    if (peer == "libyuv") return libyuv_runner(picture, tensors);
#endif
    return native_runner(peer, task, tensors);
}

}  // namespace

suite pictures_suite(arena& memory) {
    using enum picture_move;
    const picture_kind kinds[] = {{"turn_right", turn_right, {1, 2, 3, 4}, "::-1", "1,0,2"},
                                  {"turn_left", turn_left, {1, 3, 4}, ":,::-1", "1,0,2"},
                                  {"half_turn", half_turn, {1, 3, 4}, "::-1,::-1", "-"},
                                  {"transpose", transpose, {1, 3}, "-", "1,0,2"},
                                  {"mirror", mirror, {1, 2, 3, 4}, ":,::-1", "-"},
                                  {"to_planes", to_planes, {2, 3, 4}, "-", "2,0,1"},
                                  {"to_pixels", to_pixels, {2, 3, 4}, "-", "1,2,0"},
                                  {"swap_red_blue", swap_red_blue, {3}, ":,:,::-1", "-"},
                                  {"drop_alpha", drop_alpha, {4}, ":,:,:3", "-"},
                                  {"take_alpha", take_alpha, {4}, ":,:,3:", "-"},
                                  {"grey_to_rgb", grey_to_rgb, {1}, "-", "-"}};
    const struct {
        std::string name;
        int height, width;
    } sizes[] = {{"vga", 480, 640}, {"1080p", 1080, 1920}, {"12mp", 3024, 4032}};

    std::vector<problem> problems;
    std::map<std::string, picture_task> tasks;
    for (const auto& size : sizes) {
        for (const picture_kind& kind : kinds) {
            for (const int channels : kind.channels) {
                const std::string name =
                    kind.name + "_c" + std::to_string(channels) + '_' + size.name;
                tasks[name] = {kind.move, size.height, size.width, channels};
                problems.push_back(problem_of(name, kind, tasks[name]));
            }
        }
    }
    const auto find = [tasks](const std::string& peer, const problem& task, buffers tensors) {
        return picture_runner(peer, tasks.at(task.text.name), task, tensors);
    };
    return peer_suite(memory, "pictures", problems, {{"libyuv", "opencv"}, find});
}

}  // namespace bench
