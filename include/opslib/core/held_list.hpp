// A list of any length that an op holds.
#pragma once

#include <cstring>
#include <initializer_list>

#include <opslib/core/heap_list.hpp>
#include <opslib/core/shared.hpp>

namespace opslib::detail {
inline namespace OPSLIB_ISA {

template <class T>
struct shared_values : counted {
    heap_list<T> values;
};

}  // namespace OPSLIB_ISA

OPSLIB_INLINE constexpr index_t held_as(integer given) { return given.value; }

// From braces or any range of what converts to `Given`, which `held_as` turns into a `T`. Copies
// share a long list, and a short one allocates nothing.
template <class T, class Given, std::size_t Few>
class held_list {
    // First, or Clang 14 cannot call it in a constant.
    template <class R>
    OPSLIB_INLINE constexpr void append(R& given) {
        if constexpr (std::ranges::sized_range<R>)
            if (const auto size = static_cast<std::size_t>(std::ranges::size(given));
                size > Few && !std::is_constant_evaluated())
                reserve(size - Few);
        for (const Given value : given) {
            if (size_ < Few)
                few_[size_] = held_as(value);
            else if (!std::is_constant_evaluated() && is_whole())
                store(held_as(value));
            if constexpr (std::same_as<Given, integer>) saturated_ |= value.saturated;
            ++size_;
        }
    }

public:
    OPSLIB_INLINE constexpr held_list() = default;
    OPSLIB_INLINE constexpr held_list(std::initializer_list<Given> given) { append(given); }
    template <std::ranges::input_range R>
        requires std::convertible_to<std::ranges::range_reference_t<R>, Given>
    OPSLIB_INLINE constexpr held_list(R&& given) {
        append(given);
    }
    OPSLIB_COPYABLE(held_list);
    OPSLIB_INLINE constexpr ~held_list() = default;

    OPSLIB_INLINE constexpr std::size_t size() const { return size_; }

    // Whether every entry was stored. More than `Few` take memory, which a constant cannot have.
    OPSLIB_INLINE constexpr bool is_whole() const { return size_ <= Few + stored_; }

    // Whether an entry stands for an unsigned value past `index_t`.
    OPSLIB_INLINE constexpr bool is_saturated() const { return saturated_; }

    OPSLIB_INLINE constexpr T operator[](std::size_t i) const {
        return i < Few ? few_[i] : rest_[i - Few];
    }

    // Calls `body(i, entry)` until it gives false, more quickly than indexing would.
    template <class Body>
    OPSLIB_INLINE bool all_of(Body body) const {
        const std::size_t size = size_;
        const T* const rest = rest_;
        for (std::size_t i = 0; i < size && i < Few; ++i)
            if (!body(i, few_[i])) return false;
        for (std::size_t i = Few; i < size; ++i)
            if (!body(i, rest[i - Few])) return false;
        return true;
    }

    // Bit for bit.
    OPSLIB_INLINE bool is_same_as(const held_list& other) const {
        return size_ == other.size_ && std::memcmp(few_, other.few_, sizeof few_) == 0 &&  // NOLINT
               (rest_ == other.rest_ || std::memcmp(rest_, other.rest_, stored_ * sizeof(T)) == 0);
    }

private:
    OPSLIB_INLINE void reserve(std::size_t count) {
        owner_ = share_new<shared_values<T>>();
        if (owner_) static_cast<shared_values<T>&>(*owner_).values.reserve(count);
    }

    OPSLIB_INLINE void store(const T& value) {
        if (!owner_) owner_ = share_new<shared_values<T>>();
        if (!owner_) return;
        heap_list<T>& values = static_cast<shared_values<T>&>(*owner_).values;
        stored_ += values.push_back(value);
        rest_ = values.data();
    }

    std::size_t size_ = 0;
    T few_[Few] = {};
    std::size_t stored_ = 0;
    const T* rest_ = nullptr;
    shared<counted> owner_;
    bool saturated_ = false;
};

using extent_list = held_list<index_t, integer, 16>;

}  // namespace opslib::detail
