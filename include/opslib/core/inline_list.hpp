// A list of bounded length that never allocates and touches only its live entries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <opslib/core/index.hpp>

namespace opslib::detail {

// Entries past the capacity are counted and dropped, so that building a list cannot fail and the
// call that uses it can report its length.
template <class T, std::size_t Capacity>
class inline_list {
public:
    using value_type = T;
    using size_type = std::size_t;
    using iterator = T*;
    using const_iterator = const T*;

    OPSLIB_INLINE constexpr inline_list() {
        // A constant may not hold indeterminate values.
        if (std::is_constant_evaluated())
            for (T& item : items_) item = T{};
    }
    OPSLIB_INLINE constexpr inline_list(const inline_list& other) : inline_list() { *this = other; }

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): harmless
    OPSLIB_INLINE constexpr inline_list& operator=(const inline_list& other) {
        size_ = other.size_;
        dropped_ = other.dropped_;
        // Counting in bits hides the loop from compilers that would make it a slow `rep movs`.
        std::size_t i = 0;
        OPSLIB_NO_UNROLL
        for (std::uint64_t live = size_ ? ~0ULL >> (64 - size_) : 0; live != 0; live >>= 1, ++i)
            items_[i] = other.items_[i];
        return *this;
    }

    OPSLIB_INLINE constexpr std::size_t size() const { return size_; }
    OPSLIB_INLINE constexpr bool empty() const { return size_ == 0; }
    OPSLIB_INLINE constexpr T* data() { return items_; }
    OPSLIB_INLINE constexpr const T* data() const { return items_; }
    OPSLIB_INLINE constexpr T* begin() { return items_; }
    OPSLIB_INLINE constexpr const T* begin() const { return items_; }
    OPSLIB_INLINE constexpr T* end() { return items_ + size_; }
    OPSLIB_INLINE constexpr const T* end() const { return items_ + size_; }
    OPSLIB_INLINE constexpr T& back() { return items_[size_ - 1]; }
    OPSLIB_INLINE constexpr const T& back() const { return items_[size_ - 1]; }
    OPSLIB_INLINE constexpr T& operator[](std::integral auto i) { return items_[i]; }
    OPSLIB_INLINE constexpr const T& operator[](std::integral auto i) const { return items_[i]; }

    OPSLIB_INLINE constexpr void push_back(const T& item) {
        if (size_ < Capacity)
            items_[size_++] = item;
        else
            ++dropped_;
    }
    OPSLIB_INLINE constexpr void clear() { size_ = dropped_ = 0; }

    // How many entries were given, those past the capacity included.
    OPSLIB_INLINE friend constexpr std::size_t given_size(const inline_list& list) {
        return std::size_t{list.size_} + list.dropped_;
    }
    // New entries are for the caller to fill.
    OPSLIB_INLINE friend constexpr void resize(inline_list& list, std::size_t size) {
        list.size_ = static_cast<std::uint32_t>(size);
    }
    OPSLIB_INLINE friend constexpr void set_given_size(inline_list& list, std::size_t size) {
        list.size_ = static_cast<std::uint32_t>(size < Capacity ? size : Capacity);
        list.dropped_ = static_cast<std::uint32_t>(size - list.size_);
    }
    OPSLIB_INLINE friend constexpr void erase(inline_list& list, std::size_t position) {
        for (std::size_t i = position + 1; i < list.size_; ++i) list.items_[i - 1] = list.items_[i];
        --list.size_;
    }

private:
    static_assert(Capacity <= 64 && std::is_trivial_v<T>);

    std::uint32_t size_ = 0;
    std::uint32_t dropped_ = 0;
    T items_[Capacity];
};

}  // namespace opslib::detail
