// A value or the reason that there is none.
#pragma once

#include <new>
#include <string>  // has std::construct_at, and compiles much faster than <memory>
#include <utility>

#include <opslib/core/status.hpp>

namespace opslib {

/// Like `std::expected<T, status>`. A temporary gives its `T` by value, so nothing dangles.
template <class T>
class [[nodiscard]] result {
public:
    using value_type = T;

    OPSLIB_INLINE constexpr result(const T& value) : value_(value) {}
    OPSLIB_INLINE constexpr result(T&& value) : value_(std::move(value)) {}
    OPSLIB_INLINE constexpr result(const status& failure)
        : status_(failure ? status(errc::invalid_argument, "a result was made without a value")
                          : failure),
          nothing_() {
        blank();
    }

    OPSLIB_INLINE constexpr result(const result& other) : nothing_() { adopt(other); }
    OPSLIB_INLINE constexpr result(result&& other) noexcept : nothing_() {
        adopt(std::move(other));
    }
    OPSLIB_INLINE constexpr result& operator=(result other) noexcept {
        if (status_) value_.~T();
        adopt(std::move(other));
        return *this;
    }
    OPSLIB_INLINE constexpr ~result() {
        if (status_) value_.~T();
    }

    OPSLIB_INLINE constexpr explicit operator bool() const { return has_value(); }
    OPSLIB_INLINE constexpr bool has_value() const { return static_cast<bool>(status_); }

    /// Why there is no value; success if there is one.
    OPSLIB_INLINE constexpr status error() const { return status_; }

    /// The value. Without one, these fail as `status::check` does.
    OPSLIB_INLINE constexpr T& value() & { return status_.check(), value_; }
    OPSLIB_INLINE constexpr const T& value() const& { return status_.check(), value_; }
    OPSLIB_INLINE constexpr T value() && { return std::move(value()); }
    OPSLIB_INLINE constexpr T value() const&& { return value(); }
    OPSLIB_INLINE constexpr T& operator*() & { return value(); }
    OPSLIB_INLINE constexpr const T& operator*() const& { return value(); }
    OPSLIB_INLINE constexpr T operator*() && { return std::move(value()); }
    OPSLIB_INLINE constexpr T operator*() const&& { return value(); }
    OPSLIB_INLINE constexpr T* operator->() { return &value(); }
    OPSLIB_INLINE constexpr const T* operator->() const { return &value(); }

private:
    // Or GCC may warn that the destructor of a value that is not there reads uninitialised memory.
    OPSLIB_INLINE constexpr void blank() {
        if (!std::is_trivially_destructible_v<T> && !std::is_constant_evaluated())
            __builtin_memset(static_cast<void*>(&value_), 0, sizeof(T));
    }

    template <class Other>
    OPSLIB_INLINE constexpr void adopt(Other&& other) {
        status_ = other.status_;
        if (!status_) return blank();
        // std::construct_at would be one function for all instruction sets.
        if (std::is_constant_evaluated())
            std::construct_at(&value_, std::forward<Other>(other).value_);
        else
            ::new (static_cast<void*>(&value_)) T(std::forward<Other>(other).value_);
    }

    status status_;
    union {
        char nothing_;
        T value_;
    };
};

}  // namespace opslib
