// What the tests of the public calls share.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include <opslib/copy.hpp>
#include <opslib/into.hpp>
#include <opslib/permute.hpp>
#include <opslib/slice.hpp>

#include "support/kernels.hpp"
#include "support/move_case.hpp"

namespace opslib::test {

using numbers = std::vector<index_t>;

/// What destinations of numbers are preset to.
inline constexpr index_t preset = -77;

inline testing::AssertionResult succeeds(const status& outcome) {
    return outcome ? testing::AssertionSuccess() : testing::AssertionFailure() << outcome.message();
}

inline testing::AssertionResult refused(const status& outcome, errc code,
                                        const std::string& message) {
    if (outcome.code() == code && outcome.message() == message) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "errc " << static_cast<int>(outcome.code()) << ", \"" << outcome.message() << '"';
}

/// What an op makes of a tensor that holds 0, 1, 2, ... The reference and `cpu` must agree.
template <class Op>
numbers applied(const Op& operation, const shape& in, const shape& out) {
    const numbers src = counting(in.count());
    numbers by_reference(detail::as_size(out.count()), preset);
    numbers by_cpu = by_reference;
    EXPECT_TRUE(succeeds(run(reference, operation, view(src, in), view(by_reference, out))));
    EXPECT_TRUE(succeeds(run(cpu, operation, view(src, in), view(by_cpu, out))));
    EXPECT_EQ(by_cpu, by_reference);
    return by_reference;
}

/// Expects inference and running to refuse an op with one message, and nothing to be written.
template <class Op>
void expect_refusal(const Op& operation, const shape& in, errc code, const std::string& message) {
    const numbers src = counting(in.count());
    numbers dst(src.size(), preset);
    EXPECT_TRUE(refused(infer_shape(operation, in).error(), code, message));
    EXPECT_TRUE(refused(run(cpu, operation, view(src, in), view(dst, in)), code, message));
    EXPECT_EQ(dst, numbers(src.size(), preset)) << message;
}

}  // namespace opslib::test
