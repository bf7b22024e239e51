// A list of bounded length that never allocates and touches only its live entries.
#pragma once

#include <opslib/core/index.hpp>

namespace opslib::detail {

namespace bases {

struct list_length {
    std::uint32_t size;
    std::uint32_t dropped;
};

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
        length_.size = other.length_.size;
        length_.dropped = other.length_.dropped;
        // Counting in bits hides the loop from compilers that would make it a slow `rep movs`.
        std::size_t i = 0;
        OPSLIB_NO_UNROLL
        for (std::uint64_t live = length_.size ? ~0ULL >> (64 - length_.size) : 0; live != 0;
             live >>= 1, ++i)
            items_[i] = other.items_[i];
        return *this;
    }

    OPSLIB_INLINE constexpr std::size_t size() const { return length_.size; }
    OPSLIB_INLINE constexpr bool empty() const { return length_.size == 0; }
    OPSLIB_INLINE constexpr T* data() { return items_; }
    OPSLIB_INLINE constexpr const T* data() const { return items_; }
    OPSLIB_INLINE constexpr T* begin() { return items_; }
    OPSLIB_INLINE constexpr const T* begin() const { return items_; }
    OPSLIB_INLINE constexpr T* end() { return items_ + length_.size; }
    OPSLIB_INLINE constexpr const T* end() const { return items_ + length_.size; }
    OPSLIB_INLINE constexpr T& back() { return items_[length_.size - 1]; }
    OPSLIB_INLINE constexpr const T& back() const { return items_[length_.size - 1]; }
    OPSLIB_INLINE constexpr T& operator[](std::integral auto i) { return items_[i]; }
    OPSLIB_INLINE constexpr const T& operator[](std::integral auto i) const { return items_[i]; }

    OPSLIB_INLINE constexpr void push_back(const T& item) {
        if (length_.size < Capacity)
            items_[length_.size++] = item;
        else
            ++length_.dropped;
    }
    OPSLIB_INLINE constexpr void clear() { length_ = {}; }

private:
    friend internals;
    static_assert(Capacity <= 64 && std::is_trivial_v<T>);

    OPSLIB_INLINE constexpr list_length& inner() { return length_; }
    OPSLIB_INLINE constexpr const list_length& inner() const { return length_; }

    list_length length_ = {};
    T items_[Capacity];
};

}  // namespace bases
using bases::inline_list;

// How many entries were given, those past the capacity included.
template <class T, std::size_t Capacity>
OPSLIB_INLINE constexpr std::size_t given_size(const inline_list<T, Capacity>& list) {
    return list.size() + internals::of(list).dropped;
}

// New entries are for the caller to fill.
template <class T, std::size_t Capacity>
OPSLIB_INLINE constexpr void resize(inline_list<T, Capacity>& list, std::size_t size) {
    internals::of(list).size = static_cast<std::uint32_t>(size);
}

template <class T, std::size_t Capacity>
OPSLIB_INLINE constexpr void set_given_size(inline_list<T, Capacity>& list, std::size_t size) {
    resize(list, size < Capacity ? size : Capacity);
    internals::of(list).dropped = static_cast<std::uint32_t>(size - list.size());
}

template <class T, std::size_t Capacity>
OPSLIB_INLINE constexpr void erase(inline_list<T, Capacity>& list, std::size_t position) {
    for (std::size_t i = position + 1; i < list.size(); ++i) list[i - 1] = list[i];
    resize(list, list.size() - 1);
}

}  // namespace opslib::detail
