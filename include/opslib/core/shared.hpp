// Shared ownership of immutable objects. std::shared_ptr cannot report a failed allocation without
// throwing, and cannot be part of a constant.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include <opslib/core/allocated.hpp>
#include <opslib/core/config.hpp>

namespace opslib::detail {

// The base of what `shared` owns.
struct counted {
    std::size_t owners;
    void (*destroy)(counted*);
};

template <class T>
class shared {
public:
    OPSLIB_INLINE constexpr shared() = default;
    OPSLIB_INLINE constexpr explicit shared(T* first_owner) : object_(first_owner) {}
    OPSLIB_INLINE constexpr shared(const shared& other) noexcept : object_(other.object_) {
        if (object_) __atomic_add_fetch(&object_->owners, 1, __ATOMIC_RELAXED);
    }
    template <class Derived>
    OPSLIB_INLINE constexpr shared(shared<Derived> other) noexcept : object_(other.object_) {
        other.object_ = nullptr;
    }
    OPSLIB_INLINE constexpr shared& operator=(shared other) noexcept {
        T* const replaced = object_;
        object_ = other.object_;
        other.object_ = replaced;
        return *this;
    }
    OPSLIB_INLINE constexpr ~shared() {
        if (object_ && __atomic_sub_fetch(&object_->owners, 1, __ATOMIC_ACQ_REL) == 0)
            object_->destroy(object_);
    }

    OPSLIB_INLINE constexpr explicit operator bool() const { return object_ != nullptr; }
    OPSLIB_INLINE constexpr T* get() const { return object_; }
    OPSLIB_INLINE constexpr T& operator*() const { return *object_; }
    OPSLIB_INLINE constexpr T* operator->() const { return object_; }

private:
    template <class>
    friend class shared;

    T* object_ = nullptr;
};

inline namespace OPSLIB_ISA {

// Null if the memory was not to be had.
template <class T, class... Arguments>
shared<T> share_new(Arguments&&... arguments) {
    T* const made = new (std::nothrow) T(std::forward<Arguments>(arguments)...);
    if (made) {
        allocated_so_far += sizeof(T);
        made->owners = 1;
        made->destroy = [](counted* object) { delete static_cast<T*>(object); };
    }
    return shared<T>(made);
}

}  // namespace OPSLIB_ISA
}  // namespace opslib::detail
