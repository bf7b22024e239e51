// A list that grows, and remembers a failed allocation instead of throwing.
#pragma once

#include <new>
#include <utility>

#include <opslib/core/status.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

inline constexpr status no_memory{errc::out_of_memory, "there is no memory for the plan"};

template <class T>
class heap_list {
public:
    heap_list() = default;
    heap_list(const heap_list& other) : failed_(other.failed_) {
        if (T* next = append(other.size_))
            for (const T& item : other) *next++ = item;
    }
    heap_list(heap_list&& other) noexcept { swap(other); }
    heap_list& operator=(heap_list other) noexcept {
        swap(other);
        return *this;
    }
    ~heap_list() { delete[] items_; }

    // Whether entries are missing because memory was not to be had.
    bool failed() const { return failed_; }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    T* data() { return items_; }
    const T* data() const { return items_; }
    T* begin() { return items_; }
    const T* begin() const { return items_; }
    T* end() { return items_ + size_; }
    const T* end() const { return items_ + size_; }
    T& back() { return items_[size_ - 1]; }
    const T& back() const { return items_[size_ - 1]; }
    T& operator[](std::size_t i) { return items_[i]; }
    const T& operator[](std::size_t i) const { return items_[i]; }

    // Gives the first of `count` new entries for the caller to fill, or null.
    T* append(std::size_t count = 1) {
        if (count > capacity_ - size_ && !grow(size_ + (count > size_ ? count : size_)))
            return nullptr;
        size_ += count;
        return end() - count;
    }

    bool push_back(const T& item) {
        T* const added = append();
        if (added) *added = item;
        return added != nullptr;
    }

    void truncate(std::size_t size) { size_ = size; }

private:
    OPSLIB_NOINLINE bool grow(std::size_t capacity) {
        T* const larger = new (std::nothrow) T[capacity];
        failed_ |= !larger;
        if (!larger) return false;
        for (std::size_t i = 0; i < size_; ++i) larger[i] = std::move(items_[i]);
        delete[] items_;
        items_ = larger;
        capacity_ = capacity;
        return true;
    }

    void swap(heap_list& other) noexcept {
        std::swap(items_, other.items_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        std::swap(failed_, other.failed_);
    }

    T* items_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    bool failed_ = false;
};

template <class T>
void erase(heap_list<T>& list, std::size_t position) {
    for (std::size_t i = position + 1; i < list.size(); ++i) list[i - 1] = list[i];
    list.truncate(list.size() - 1);
}

}  // namespace opslib::detail::inline OPSLIB_ISA
