// A list that grows, and remembers a failed allocation instead of throwing.
#pragma once

#include <new>
#include <utility>

#include <opslib/core/allocated.hpp>
#include <opslib/core/status.hpp>

namespace opslib::detail {

inline constexpr status no_memory{errc::out_of_memory, "there is no memory for the plan"};

inline namespace OPSLIB_ISA {

// Gives the items more room, or else null and leaves them.
template <class T>
OPSLIB_NOINLINE T* regrow(T* items, std::size_t size, std::size_t capacity) {
    T* const larger = new (std::nothrow) T[capacity];
    if (!larger) return nullptr;
    // An array with destructors also holds its length.
    allocated_so_far += capacity * sizeof(T) + (std::is_trivially_destructible_v<T> ? 0 : 16);
    for (std::size_t i = 0; i < size; ++i) larger[i] = std::move(items[i]);
    delete[] items;
    return larger;
}

}  // namespace OPSLIB_ISA

template <class T>
class heap_list {
public:
    OPSLIB_INLINE heap_list() = default;
    OPSLIB_INLINE heap_list(const heap_list& other) : failed_(other.failed_) {
        if (T* next = append(other.size_))
            for (const T& item : other) *next++ = item;
    }
    OPSLIB_INLINE heap_list(heap_list&& other) noexcept { take(other); }
    OPSLIB_INLINE heap_list& operator=(heap_list other) noexcept {
        delete[] items_;
        take(other);
        return *this;
    }
    OPSLIB_INLINE ~heap_list() { delete[] items_; }

    // Whether entries are missing because memory was not to be had.
    OPSLIB_INLINE bool failed() const { return failed_; }

    OPSLIB_INLINE std::size_t size() const { return size_; }
    OPSLIB_INLINE bool empty() const { return size_ == 0; }
    OPSLIB_INLINE T* data() { return items_; }
    OPSLIB_INLINE const T* data() const { return items_; }
    OPSLIB_INLINE T* begin() { return items_; }
    OPSLIB_INLINE const T* begin() const { return items_; }
    OPSLIB_INLINE T* end() { return items_ + size_; }
    OPSLIB_INLINE const T* end() const { return items_ + size_; }
    OPSLIB_INLINE T& back() { return items_[size_ - 1]; }
    OPSLIB_INLINE const T& back() const { return items_[size_ - 1]; }
    OPSLIB_INLINE T& operator[](std::size_t i) { return items_[i]; }
    OPSLIB_INLINE const T& operator[](std::size_t i) const { return items_[i]; }

    // Gives the first of `count` new entries for the caller to fill, or null.
    OPSLIB_INLINE T* append(std::size_t count = 1) {
        if (count > capacity_ - size_ && !grow(size_ + (count > size_ ? count : size_)))
            return nullptr;
        size_ += count;
        return end() - count;
    }

    OPSLIB_INLINE bool push_back(const T& item) {
        T* const added = append();
        if (added) *added = item;
        return added != nullptr;
    }

    OPSLIB_INLINE void reserve(std::size_t count) {
        if (count > capacity_) grow(count);
    }

    OPSLIB_INLINE void truncate(std::size_t size) { size_ = size; }

private:
    OPSLIB_INLINE bool grow(std::size_t capacity) {
        T* const larger = detail::regrow(items_, size_, capacity);
        failed_ |= !larger;
        if (!larger) return false;
        items_ = larger;
        capacity_ = capacity;
        return true;
    }

    OPSLIB_INLINE void take(heap_list& other) {
        items_ = other.items_;
        size_ = other.size_;
        capacity_ = other.capacity_;
        failed_ = other.failed_;
        other.items_ = nullptr;
        other.size_ = other.capacity_ = 0;
    }

    T* items_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    bool failed_ = false;
};

template <class T>
OPSLIB_INLINE void erase(heap_list<T>& list, std::size_t position) {
    for (std::size_t i = position + 1; i < list.size(); ++i) list[i - 1] = list[i];
    list.truncate(list.size() - 1);
}

}  // namespace opslib::detail
