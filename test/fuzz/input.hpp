// What every fuzz target needs: choices drawn from its input, and a way to fail.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <span>
#include <string>

#include <opslib/core/index.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace opslib::fuzz {

// Any bytes are a valid series of choices. Past their end, each choice is the first possible one.
class input {
public:
    input(const std::uint8_t* data, std::size_t size) : rest_(data, size) {}

    bool empty() const { return rest_.empty(); }

    std::uint8_t byte() {
        if (empty()) return 0;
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
};

// What the current input stands for, in words. A failure prints it.
inline std::string subject;

inline void require(bool holds, const char* property) {
    if (holds) return;
    std::fprintf(stderr, "This does not hold: %s\n%s\n", property, subject.c_str());
    std::abort();
}

}  // namespace opslib::fuzz
