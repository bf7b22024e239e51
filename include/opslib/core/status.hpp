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
    const char* pattern;
    const char* text;
    const std::string_view* op;
    index_t numbers[max_message_numbers];
};

inline namespace OPSLIB_ISA {

OPSLIB_PLANNING inline std::string message_of(const fault& failure) {
    std::string message;
    if (failure.code != errc::ok && failure.op)
        message.append(*failure.op).append(std::string_view(": "));
    std::size_t used = 0;
    for (std::string_view rest = failure.code == errc::ok ? "success" : failure.pattern;
         !rest.empty();) {
        char digits[24];
        std::string_view piece(rest.data(), 1);
        std::size_t taken = 1;
        if (rest.starts_with("{}") && used < max_message_numbers) {
            std::snprintf(digits, sizeof digits, "%lld",
                          static_cast<long long>(failure.numbers[used++]));
            piece = digits;
            taken = 2;
        } else if (rest.starts_with("{text}")) {
            piece = failure.text ? failure.text : "tensor";
            taken = 6;
        }
        message.append(piece);
        rest.remove_prefix(taken);
    }
    return message;
}

[[noreturn, gnu::cold]] inline void raise(const fault& failure) {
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
        : fault_{code, pattern, nullptr, nullptr, {detail::integer(numbers).value...}} {}

    /// True on success.
    OPSLIB_INLINE constexpr explicit operator bool() const { return fault_.code == errc::ok; }

    OPSLIB_INLINE constexpr errc code() const { return fault_.code; }

    /// Names the operator, the axis and the numbers at fault.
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

}  // namespace detail

}  // namespace opslib
