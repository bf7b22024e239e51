// An array on the heap. It stands in for std::unique_ptr, because <memory> is slow to compile.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include <opslib/core/config.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

template <class T>
class owned_array {
public:
    owned_array() = default;
    // Null if the memory was not to be had.
    explicit owned_array(std::size_t count) : items_(new(std::nothrow) T[count]) {}
    owned_array(owned_array&& other) noexcept : items_(other.items_) { other.items_ = nullptr; }
    owned_array& operator=(owned_array other) noexcept {
        std::swap(items_, other.items_);
        return *this;
    }
    ~owned_array() { delete[] items_; }

    explicit operator bool() const { return items_ != nullptr; }
    T* get() const { return items_; }

private:
    T* items_ = nullptr;
};

}  // namespace opslib::detail::inline OPSLIB_ISA
