#include "support/guarded_buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace opslib::test {
namespace {

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

guarded_buffer::guarded_buffer(std::size_t capacity) {
    const std::size_t page = page_size();
    const std::size_t size = (capacity + page - 1) / page * page;
    void* const mapping = mmap(nullptr, size + 2 * page, PROT_NONE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
    usable_ = {static_cast<std::byte*>(mapping) + page, size};
    if (mprotect(usable_.data(), size, PROT_READ | PROT_WRITE) != 0)
        throw std::system_error(errno, std::generic_category(), "mprotect");
}

guarded_buffer::~guarded_buffer() {
    munmap(usable_.data() - page_size(), usable_.size() + 2 * page_size());
}

std::span<std::byte> guarded_buffer::front(std::size_t bytes) const {
    if (bytes > usable_.size()) throw std::length_error("the guarded buffer is too small");
    return usable_.first(bytes);
}

std::span<std::byte> guarded_buffer::back(std::size_t bytes) const {
    return usable_.last(front(bytes).size());
}

}  // namespace opslib::test
