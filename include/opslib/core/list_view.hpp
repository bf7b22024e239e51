// A std::span for the library's own use. Each type of std::span takes the compiler as long as a
// page of kernels does, for the concepts of its iterators.
#pragma once

#include <cstddef>
#include <type_traits>

#include <opslib/core/config.hpp>

namespace opslib::detail {

template <class T>
class list_view {
public:
    OPSLIB_INLINE constexpr list_view() = default;
    OPSLIB_INLINE constexpr list_view(T* first, std::size_t count) : data_(first), size_(count) {}
    template <std::size_t Count>
    OPSLIB_INLINE constexpr list_view(T (&items)[Count]) : data_(items), size_(Count) {}
    template <class List>
        requires requires(List& items, T* first) { first = items.data(); }
    OPSLIB_INLINE constexpr list_view(List&& items) : data_(items.data()), size_(items.size()) {}

    OPSLIB_INLINE constexpr T* data() const { return data_; }
    OPSLIB_INLINE constexpr std::size_t size() const { return size_; }
    OPSLIB_INLINE constexpr bool empty() const { return size_ == 0; }
    OPSLIB_INLINE constexpr T* begin() const { return data_; }
    OPSLIB_INLINE constexpr T* end() const { return data_ + size_; }
    OPSLIB_INLINE constexpr T& front() const { return data_[0]; }
    OPSLIB_INLINE constexpr T& back() const { return data_[size_ - 1]; }
    OPSLIB_INLINE constexpr T& operator[](std::size_t i) const { return data_[i]; }

    OPSLIB_INLINE constexpr list_view first(std::size_t count) const { return {data_, count}; }
    OPSLIB_INLINE constexpr list_view from(std::size_t start) const {
        return {data_ + start, size_ - start};
    }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

template <class List>
list_view(List&& items) -> list_view<std::remove_pointer_t<decltype(items.data())>>;

}  // namespace opslib::detail
