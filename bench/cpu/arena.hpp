// The host memory that all cases share, and contenders that work on it.
#pragma once

#include <cstdlib>
#include <memory>
#include <string>

#include "cpu/native.hpp"
#include "support/command_line.hpp"

namespace bench {

class arena {
public:
    // Sets how far past a page boundary both tensors start.
    option offset_option();

    // Makes room for tensors that are larger than the next problem's.
    void reserve(index_t src_bytes, index_t dst_bytes);

    // Makes room for a problem, which must outlive its contenders. Those made earlier expire.
    buffers load(const problem& task);
    buffers tensors() const { return memory_; }

    // Each is checked against the loaded problem.
    contender ours(const std::string& name, const planned& made) const;
    contender peer(const std::string& name, const runner& run) const;
    contender plain_copy(const std::string& name, int threads = 1) const;

private:
    struct block {
        std::unique_ptr<void, decltype(&std::free)> memory{nullptr, std::free};
        index_t size = 0;
    };

    std::byte* grow(block& storage, index_t bytes) const;
    contender checked(const std::string& name, const runner& run,
                      const std::function<bool()>& is_right) const;

    index_t offset_ = 16;
    block src_;
    block dst_;
    buffers memory_;
    const problem* task_ = nullptr;
};

}  // namespace bench
