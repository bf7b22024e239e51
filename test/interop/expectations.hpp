// Comparisons for the conversions' tests. Needs only the core, so that each test compiles quickly.
#pragma once

#include <gtest/gtest.h>

#include <numeric>
#include <string>
#include <vector>

#include <opslib/core.hpp>

namespace opslib::test {

/// 0, 1, 2, ...
template <class T>
std::vector<T> ramp(std::size_t count) {
    std::vector<T> numbers(count);
    std::iota(numbers.begin(), numbers.end(), T{});
    return numbers;
}

template <class View>
testing::AssertionResult covers(const View& seen, const void* first, const shape& extents,
                                const strides& steps) {
    if (seen.data() == first && seen.shape() == extents && seen.strides() == steps)
        return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "at " << static_cast<const void*>(seen.data()) << " for " << first << ", shape "
           << seen.shape() << ", strides " << seen.strides();
}

/// "<errc>, <message>".
template <class T>
std::string refusal(const result<T>& outcome) {
    return to_string(outcome.error().code()) + ", " + outcome.error().message();
}

template <class Expected, class Actual>
constexpr bool is_a(const Actual&) {
    return std::same_as<Expected, Actual>;
}

}  // namespace opslib::test
