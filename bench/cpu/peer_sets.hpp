// The libraries that a suite times beside opslib.
#pragma once

#include <string>
#include <vector>

#include "cpu/arena.hpp"
#include "peers/python.hpp"

namespace bench {

struct peer_set {
    std::vector<std::string> names;
    std::function<runner(const std::string& name, const problem&, buffers)> find;

    // For the problem that the arena has loaded.
    void add_to(std::vector<contender>& contenders, const arena& memory,
                const problem& task) const {
        for (const std::string& name : names)
            contenders.push_back(memory.peer(name, find(name, task, memory.tensors())));
    }
};

// Of "eigen", "onednn" or "opencv". Empty too if that was not found at configure time.
runner native_runner(const std::string& name, const problem& task, buffers memory);

// Such as ", Eigen 3.4.0, oneDNN 2.6.3".
std::string native_versions();

peer_set native_peers();

// Those, NumPy, PyTorch and ONNX Runtime.
peer_set all_peers(const interpreter& python);

}  // namespace bench
