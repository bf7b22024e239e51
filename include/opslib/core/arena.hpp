// Memory for many small objects that last together and never move.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include <opslib/core/heap_list.hpp>
#include <opslib/core/list_view.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

class arena {
public:
    arena() = default;
    arena(arena&& other) noexcept
        : newest_(std::exchange(other.newest_, nullptr)),
          next_(other.next_),
          left_(std::exchange(other.left_, 0)),
          total_(other.total_),
          failed_(other.failed_) {}
    ~arena() {
        while (newest_) ::operator delete(std::exchange(newest_, newest_->older));
    }

    // Whether any request got null, because memory was not to be had.
    bool failed() const { return failed_; }
    void fail() { failed_ = true; }

    // At least `reach` bytes from the result on can be read, whatever they hold.
    OPSLIB_NOINLINE std::byte* allocate(std::size_t size, std::size_t reach = 0) {
        size = (size + sizeof(header) - 1) / sizeof(header) * sizeof(header);
        if (std::max(size, reach) >= left_ && !grow(std::max(size, reach))) return nullptr;
        left_ -= size;
        return std::exchange(next_, next_ + size);
    }

    template <class T>
    T* keep(std::size_t count = 1) {
        T* const first = room_for<T>(count);
        for (std::size_t i = 0; first && i < count; ++i) ::new (static_cast<void*>(first + i)) T;
        return first;
    }

    // Empty on failure.
    template <class T>
    list_view<const T> keep_copy(const T* items, std::size_t count) {
        T* const first = room_for<T>(count);
        if (!first) return {};
        for (std::size_t i = 0; i < count; ++i) ::new (static_cast<void*>(first + i)) T(items[i]);
        return {first, count};
    }

private:
    struct alignas(std::max_align_t) header {
        header* older;
    };

    template <class T>
    T* room_for(std::size_t count) {
        static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignof(header));
        return reinterpret_cast<T*>(allocate(count * sizeof(T)));
    }

    // By an eighth, so that little is left unused.
    bool grow(std::size_t least) {
        const std::size_t size =
            least + std::max(total_ / 8, std::min<std::size_t>(least, 4096)) + 512;
        void* const memory = ::operator new(sizeof(header) + size, std::nothrow);
        failed_ |= !memory;
        if (!memory) return false;
        allocated_so_far += sizeof(header) + size;
        newest_ = ::new (memory) header{newest_};
        next_ = reinterpret_cast<std::byte*>(newest_ + 1);
        total_ += left_ = size;
        return true;
    }

    header* newest_ = nullptr;
    std::byte* next_ = nullptr;
    std::size_t left_ = 0;
    std::size_t total_ = 0;
    bool failed_ = false;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
