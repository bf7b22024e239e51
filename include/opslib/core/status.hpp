// How calls report failure.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

#include <opslib/core/index.hpp>

namespace opslib {

/// Why a call was refused.
enum class errc {
    ok,                   ///< Success.
    invalid_argument,     ///< A bad parameter, shape, tag or text, or a null pointer.
    shape_mismatch,       ///< The destination does not have the inferred shape.
    out_of_range,         ///< An index lies outside its axis.
    not_known,            ///< An `unknown` extent or a `deferred` bound has no value yet.
    buffer_too_small,     ///< A range or buffer is smaller than its view.
    overflow,             ///< A size or a span reaches 2^60 bytes.
    aliased_destination,  ///< Two elements of the destination may share an address.
    unsupported,          ///< The backend or the requested kernel cannot run this call.
    out_of_memory,        ///< Scratch memory, or a plan's, was not to be had.
    device_error,         ///< A device or its driver failed.
};

/// What `status::check` and `result::value` throw.
class error : public std::runtime_error {
public:
    OPSLIB_INLINE error(errc code, const std::string& message)
        : std::runtime_error(message), code_(code) {}

    OPSLIB_INLINE errc code() const noexcept { return code_; }

private:
    errc code_;
};

namespace detail {

inline constexpr std::size_t max_message_numbers = 6;

// A message before formatting. Each `{}` of the pattern takes the next number, and `{text}` the
// text.
struct fault {
    errc code;
    std::uint32_t step : 31;      // of a chain, counted from 1; or 0
    std::uint32_t owns_text : 1;  // its letters lie in the numbers that the pattern does not take
    const char* pattern;
    const char* text;
    const std::string_view* op;
    index_t numbers[max_message_numbers];
};

inline namespace OPSLIB_ISA {

constexpr std::size_t numbers_taken(std::string_view pattern) {
    std::size_t count = 0;
    for (; !pattern.empty(); pattern.remove_prefix(1)) count += pattern.starts_with("{}");
    return count;
}

OPSLIB_TEXT OPSLIB_PLANNING inline std::string message_of(const fault& failure) {
    if (failure.code == errc::ok) return std::string(std::string_view("success"));
    std::string message;
    const auto add_number = [&](index_t number) {
        char digits[24];
        std::snprintf(digits, sizeof digits, "%lld", static_cast<long long>(number));
        message.append(digits);
    };
    if (failure.step != 0) {
        message.append("step ");
        add_number(failure.step);
        message.append(", ");
    }
    if (failure.op) message.append(*failure.op).append(": ");
    const char* text = failure.text ? failure.text : "tensor";
    if (failure.owns_text)
        text = reinterpret_cast<const char*>(failure.numbers + numbers_taken(failure.pattern));
    std::size_t used = 0;
    for (std::string_view rest = failure.pattern; !rest.empty();) {
        std::size_t taken = 1;
        if (rest.starts_with("{}") && used < max_message_numbers) {
            add_number(failure.numbers[used++]);
            taken = 2;
        } else if (rest.starts_with("{text}")) {
            message.append(text);
            taken = 6;
        } else {
            message.append(rest.data(), 1);
        }
        rest.remove_prefix(taken);
    }
    return message;
}

[[noreturn, gnu::cold]] OPSLIB_TEXT inline void raise(const fault& failure) {
#if defined(__cpp_exceptions)
    throw error(failure.code, message_of(failure));
#else
    std::fprintf(stderr, "opslib: %s\n", message_of(failure).c_str());
    std::abort();
#endif
}

template <class Op>
inline constexpr std::string_view name_of = Op::name;

}  // namespace OPSLIB_ISA
}  // namespace detail

/// Success, or a cause and a message. Allocates nothing until `message()`.
class [[nodiscard]] status {
public:
    /// Success.
    OPSLIB_INLINE constexpr status() : fault_{} {}

    /// A failure. `pattern` is a string literal, and each `{}` in it takes the next number.
    template <detail::whole_number... Numbers>
        requires(sizeof...(Numbers) <= detail::max_message_numbers)
    OPSLIB_INLINE constexpr status(errc code, const char* pattern, Numbers... numbers)
        : fault_{code, 0, 0, pattern, nullptr, nullptr, {detail::integer(numbers).value...}} {}

    /// True on success.
    OPSLIB_INLINE constexpr explicit operator bool() const { return fault_.code == errc::ok; }

    OPSLIB_INLINE constexpr errc code() const { return fault_.code; }

    /// Names the step of a chain, the operator, the axis and the numbers at fault.
    OPSLIB_INLINE std::string message() const { return detail::message_of(fault_); }

    /// Throws `error` on failure; without exceptions, prints the message and aborts.
    OPSLIB_INLINE constexpr void check() const {
        if (!*this) detail::raise(fault_);
    }

private:
    friend detail::internals;

    OPSLIB_INLINE constexpr detail::fault& inner() { return fault_; }

    detail::fault fault_;
};

namespace detail {

// Names the operator, unless one further in has been named. The name must never expire.
OPSLIB_INLINE constexpr status blame(status failure, const std::string_view& op) {
    if (fault& cause = internals::of(failure); !cause.op) cause.op = &op;
    return failure;
}

// Supplies the pattern's `{text}`, which must never expire.
OPSLIB_INLINE constexpr status with_text(status failure, const char* text) {
    internals::of(failure).text = text;
    return failure;
}

// For a failure of an op, or of a chain, that follows `before` steps of a longer chain.
OPSLIB_INLINE constexpr status after_steps(std::size_t before, status failure) {
    fault& cause = internals::of(failure);
    cause.step = (before + (cause.step == 0 ? 1 : cause.step)) & 0x7fffffffU;
    return failure;
}

// For a failure of a chain that stands for one op.
OPSLIB_INLINE constexpr status as_one_step(status failure) {
    internals::of(failure).step = 0;
    return failure;
}

inline namespace OPSLIB_ISA {

// The same as `with_text` for a text that may expire. It gets 8 bytes for each number that the
// pattern does not take, and ends in dots if that is too few.
OPSLIB_PLANNING inline status with_copied_text(status failure,
                                               std::initializer_list<std::string_view> parts) {
    if (failure) return failure;
    fault& cause = internals::of(failure);
    char* const first = reinterpret_cast<char*>(cause.numbers + numbers_taken(cause.pattern));
    char* const last = reinterpret_cast<char*>(cause.numbers + max_message_numbers) - 1;
    cause.text = nullptr;
    cause.owns_text = 1;
    char* next = first;
    for (const std::string_view part : parts) {
        for (const char letter : part) {
            if (next == last) {
                for (next -= 3; next != first && (*next & 0xc0) == 0x80;) --next;  // within UTF-8
                __builtin_memcpy(next, "...", 4);
                return failure;
            }
            *next++ = letter;
        }
    }
    *next = 0;
    return failure;
}

}  // namespace OPSLIB_ISA
}  // namespace detail

}  // namespace opslib
