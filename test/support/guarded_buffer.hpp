#pragma once

#include <cstddef>
#include <span>

namespace opslib::test {

/// Zeroed memory between two pages that fault on any access. Pages are mapped on first use, so a
/// buffer of many gigabytes costs only what is touched.
class guarded_buffer {
public:
    explicit guarded_buffer(std::size_t capacity);
    guarded_buffer(const guarded_buffer&) = delete;
    guarded_buffer& operator=(const guarded_buffer&) = delete;
    ~guarded_buffer();

    /// Bytes that start right after the lower guard page. Throws if there are too few.
    std::span<std::byte> front(std::size_t bytes) const;
    /// Bytes that end right before the upper guard page. Throws if there are too few.
    std::span<std::byte> back(std::size_t bytes) const;

private:
    std::span<std::byte> usable_;
};

}  // namespace opslib::test
