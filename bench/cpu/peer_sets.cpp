#include "cpu/peer_sets.hpp"

#include <algorithm>

#include "peers/peers.hpp"

namespace bench {

runner native_runner([[maybe_unused]] const std::string& name, [[maybe_unused]] const problem& task,
                     [[maybe_unused]] buffers memory) {
#ifdef OPSLIB_BENCH_EIGEN
    if (name == "eigen") return eigen_runner(task, memory);
#endif
#ifdef OPSLIB_BENCH_ONEDNN
    if (name == "onednn") return onednn_runner(task, memory);
#endif
#ifdef OPSLIB_BENCH_OPENCV
    if (name == "opencv") return opencv_runner(task, memory);
#endif
    return {};
}

std::string native_versions() {
    std::string versions;
#ifdef OPSLIB_BENCH_EIGEN
    versions += ", Eigen " + eigen_version();
#endif
#ifdef OPSLIB_BENCH_ONEDNN
    versions += ", oneDNN " + onednn_version();
#endif
#ifdef OPSLIB_BENCH_OPENCV
    versions += ", OpenCV " + opencv_version();
#endif
    return versions;
}

peer_set native_peers() { return {{"eigen", "onednn", "opencv"}, native_runner}; }

peer_set all_peers(const interpreter& python) {
    const std::vector<std::string> native = native_peers().names;
    std::vector<std::string> names = native;
    names.insert(names.end(), {"numpy", "torch", "onnxruntime"});
    return {names, [=](const std::string& name, const problem& task, buffers memory) {
                return std::ranges::count(native, name) > 0
                           ? native_runner(name, task, memory)
                           : python_runner(python, name, task, memory);
            }};
}

}  // namespace bench
