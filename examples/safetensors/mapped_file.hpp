#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <system_error>

namespace example {

using byte_span = std::span<const std::byte>;

/// A whole file, mapped for reading only.
class mapped_file {
public:
    explicit mapped_file(const std::filesystem::path& path) {
        std::error_code fault;
        size_ = std::filesystem::file_size(path, fault);
        if (fault) throw std::system_error(fault, "cannot read it");
        if (size_ == 0) return;  // which mmap refuses
        const int file = open(path.c_str(), O_RDONLY);
        if (file < 0) throw std::system_error(errno, std::generic_category(), "cannot read it");
        void* const first = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
        fault.assign(errno, std::generic_category());
        close(file);
        if (first == MAP_FAILED) throw std::system_error(fault, "cannot map it");
        first_ = static_cast<std::byte*>(first);
    }
    mapped_file(const mapped_file&) = delete;
    mapped_file& operator=(const mapped_file&) = delete;
    ~mapped_file() {
        if (first_) munmap(first_, size_);
    }

    byte_span bytes() const { return {first_, size_}; }

    /// Takes the pages around a part of `bytes()` out of this process's memory. They stay readable.
    void release(byte_span part) const {
        constexpr std::size_t huge_page = 2 << 20;  // a fault may map as much at once
        const auto offset = static_cast<std::size_t>(part.data() - first_);
        const std::size_t begin = offset - offset % huge_page;
        madvise(first_ + begin, offset + part.size() - begin, MADV_DONTNEED);
    }

private:
    std::byte* first_ = nullptr;
    std::size_t size_ = 0;
};

}  // namespace example
