// Keeping values in few bytes. Lists have room for the highest rank, and mostly hold a few small
// numbers: packed, a description of some kilobytes takes some tens of bytes.
//
// A value is a number, a list, a struct without padding, or a struct whose member `fields(visit)`
// passes the others to `visit`.
#pragma once

#include <cstring>

#include <opslib/core/heap_list.hpp>
#include <opslib/core/inline_list.hpp>

namespace opslib::detail::inline OPSLIB_ISA {

using packed_bytes = heap_list<std::byte>;

template <class T>
inline constexpr std::size_t words_in = (sizeof(T) + 7) / 8;

struct packer {
    packed_bytes& out;

    template <class... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

private:
    template <class T>
    void put(const T& value) {
        if constexpr (requires(T& own) { own.fields(*this); }) {
            const_cast<T&>(value).fields(*this);
        } else if constexpr (requires { value.size(); }) {
            put(value.size());
            for (const auto& item : value) put(item);
        } else {
            static_assert(std::has_unique_object_representations_v<T>, "Give the struct fields().");
            std::uint64_t words[words_in<T>] = {};
            std::memcpy(words, &value, sizeof(T));
            for (const std::uint64_t word : words) put_word(word);
        }
    }

    // Seven bits a byte, with the sign lowest.
    OPSLIB_NOINLINE void put_word(std::uint64_t word) {
        constexpr std::size_t most_bytes = 10;
        std::byte* next = out.append(most_bytes);
        if (!next) return;
        for (word = word << 1 ^ (0 - (word >> 63)); word >= 128; word >>= 7)
            *next++ = static_cast<std::byte>(word | 128);
        *next++ = static_cast<std::byte>(word);
        out.truncate(as_size(next - out.data()));
    }
};

// Takes the same values in the same order. It allocates only where a `heap_list` has to grow, and
// one that cannot has `failed()`.
struct unpacker {
    const std::byte* next;

    template <class... Values>
    void operator()(Values&... values) {
        (take(values), ...);
    }

private:
    template <class T>
    void take(T& value) {
        if constexpr (requires { value.fields(*this); }) {
            value.fields(*this);
        } else if constexpr (requires { value.size(); }) {
            resize(value, take_word());
            for (auto& item : value) take(item);
        } else {
            std::uint64_t words[words_in<T>];
            for (std::uint64_t& word : words) word = take_word();
            std::memcpy(static_cast<void*>(&value), words, sizeof(T));
        }
    }

    template <class T>
    void take(heap_list<T>& list) {
        list.truncate(0);
        for (std::size_t left = take_word(); left > 0; --left) {
            T dropped;
            T* const added = list.append();
            take(added ? *added : dropped);
        }
    }

    OPSLIB_NOINLINE std::uint64_t take_word() {
        std::uint64_t word = 0;
        for (int shift = 0;; shift += 7) {
            const auto byte = static_cast<std::uint64_t>(*next++);
            word |= (byte & 127) << shift;
            if (byte < 128) return word >> 1 ^ (0 - (word & 1));
        }
    }
};

}  // namespace opslib::detail::inline OPSLIB_ISA
