// What every fuzz target needs: choices drawn from its input, and a way to fail.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <opslib/core/index.hpp>

namespace opslib::fuzz {

// Any bytes are a valid series of choices. Past their end, each choice is the first possible one.
class input {
public:
    input(const std::uint8_t* data, std::size_t size) : rest_(data, size) {}

    bool empty() const { return rest_.empty(); }

    // Of the bytes that are left.
    std::size_t hash() const {
        return std::hash<std::string_view>{}(
            {reinterpret_cast<const char*>(rest_.data()), rest_.size()});
    }

    // Makes the choices past the end random too, from a seed of four bytes.
    void extend_with_noise() {
        std::uint64_t seed = 0;
        for (int i = 0; i < 4; ++i) seed = seed << 8 | byte();
        noise_ = (2 * seed + 1) * 0x9e3779b97f4a7c15U;
    }

    std::uint8_t byte() {
        if (empty()) return static_cast<std::uint8_t>((noise_ *= 0xd1342543de82ef95U) >> 56);
        const std::uint8_t first = rest_.front();
        rest_ = rest_.subspan(1);
        return first;
    }

    // Both ends are included, and are less than 65,536 apart.
    index_t between(index_t least, index_t most) {
        const index_t low = byte();
        return least + (most - least < 256 ? low : low + 256 * byte()) % (most - least + 1);
    }

    std::size_t below(std::size_t count) {
        return static_cast<std::size_t>(between(0, static_cast<index_t>(count) - 1));
    }

    bool one_in(index_t count) { return between(1, count) == count; }

    template <class Choices>
    auto pick(const Choices& choices) {
        return std::begin(choices)[between(0, std::ssize(choices) - 1)];
    }
    template <class T>
    T pick(std::initializer_list<T> choices) {
        return pick<std::initializer_list<T>>(choices);
    }

private:
    std::span<const std::uint8_t> rest_;
    std::uint64_t noise_ = 0;
};

// What the current input stands for, in words. A failure prints it.
inline std::string subject;

// If set, it completes `subject`: to do so for every input would take too long.
inline void (*complete_subject)() = nullptr;

inline void print_subject() {
    if (const auto complete = std::exchange(complete_subject, nullptr)) complete();
    std::fprintf(stderr, "%s\n", subject.c_str());
}

inline void require(bool holds, const char* property) {
    if (holds) return;
    std::fprintf(stderr, "This does not hold: %s\n", property);
    print_subject();
    std::abort();
}

// The targets. Each is in the file of its name.
// clang-format off
namespace chains { void check(input& in); }
namespace format_tag { void check(input& in); }
namespace pattern_text { void check(input& in); }
namespace picks { void check(input& in); }
namespace slice_text { void check(input& in); }
// clang-format on

}  // namespace opslib::fuzz
