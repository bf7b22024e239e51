#include "cpu/arena.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include <opslib/openmp.hpp>

#include "support/check.hpp"

namespace bench {
namespace {

constexpr index_t page_bytes = 4096;
constexpr index_t line_bytes = 64;
constexpr index_t guard_bytes = 64;  // after the destination, which must stay untouched

std::size_t as_size(index_t bytes) { return static_cast<std::size_t>(bytes); }

// Waking a thread takes longer than copying less than this.
constexpr index_t least_share = 256 * kibibyte;

runner copy_runner(buffers memory, index_t bytes, int threads) {
    if (threads == 1 || bytes < 2 * least_share)
        return repeated([=] { std::memcpy(memory.dst, memory.src, as_size(bytes)); });
    const index_t share = (bytes / threads / line_bytes + 1) * line_bytes;
    return repeated([=] {
        opslib::openmp_executor(threads).parallel_for(as_size(threads), [&](std::size_t thread) {
            const index_t first = std::min(static_cast<index_t>(thread) * share, bytes);
            std::memcpy(memory.dst + first, memory.src + first,
                        as_size(std::min(share, bytes - first)));
        });
    });
}

}  // namespace

option arena::offset_option() {
    option offset = integer_option(
        "--offset", "bytes from a page boundary to each tensor (16, as malloc gives)", offset_, 0,
        page_bytes);
    offset.set = [this, set = offset.set](const std::string& value) {
        set(value);
        if (offset_ % 8 != 0)
            throw std::runtime_error("--offset: doubles need a multiple of 8, which " + value +
                                     " is not");
    };
    return offset;
}

std::byte* arena::grow(block& storage, index_t bytes) const {
    storage = {};
    const index_t pages = (offset_ + bytes) / page_bytes + 1;
    storage.memory.reset(std::aligned_alloc(page_bytes, as_size(pages * page_bytes)));
    if (!storage.memory)
        throw std::runtime_error("there is no memory for " + std::to_string(bytes) + " bytes");
    storage.size = bytes;
    return static_cast<std::byte*>(storage.memory.get()) + offset_;
}

void arena::reserve(index_t src_bytes, index_t dst_bytes) {
    const index_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (src_bytes + dst_bytes > installed)
        throw std::runtime_error(
            "the tensors need " + std::to_string((src_bytes + dst_bytes) / mebibyte) +
            " MiB, but this machine has " + std::to_string(installed / mebibyte));
    if (src_bytes > src_.size) {
        memory_.src = grow(src_, src_bytes);
        fill_source(memory_.src, src_bytes);
    }
    if (dst_bytes > dst_.size) memory_.dst = grow(dst_, dst_bytes);
}

buffers arena::load(const problem& task) {
    task_ = &task;
    // The plain copy reads as many bytes as the destination has.
    reserve(std::max(task.src_bytes, task.dst_bytes), task.dst_bytes + guard_bytes);
    return memory_;
}

contender arena::checked(const std::string& name, const runner& run,
                         const std::function<bool()>& is_right) const {
    return {name, run, [this, is_right](const std::function<void()>& run_once) {
                std::memset(memory_.dst, marker, as_size(task_->dst_bytes + guard_bytes));
                run_once();
                const std::byte* guard = memory_.dst + task_->dst_bytes;
                return is_right() &&
                       std::count(guard, guard + guard_bytes, std::byte{marker}) == guard_bytes;
            }};
}

contender arena::ours(const std::string& name, const planned& made) const {
    contender entrant = checked(name, made.run, [this] { return is_output(*task_, memory_.dst); });
    entrant.kernel = made.kernel;
    return entrant;
}

contender arena::peer(const std::string& name, const runner& run) const {
    contender entrant = ours(name, {run, ""});
    entrant.is_peer = true;
    return entrant;
}

contender arena::plain_copy(const std::string& name, int threads) const {
    return checked(name, copy_runner(memory_, task_->dst_bytes, threads), [this] {
        return std::memcmp(memory_.dst, memory_.src, as_size(task_->dst_bytes)) == 0;
    });
}

}  // namespace bench
