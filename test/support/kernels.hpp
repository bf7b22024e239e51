// Keeps a test from compiling kernels: they come from the library that kernels.cpp builds.
#pragma once

#include <cstdint>

#include <opslib/run.hpp>

#include "support/element.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a keyword and a type
#define OPSLIB_TEST_PLANS_OF(linkage, T)                   \
    linkage template class opslib::plan<opslib::cpu_t, T>; \
    linkage template class opslib::plan<opslib::parallel<opslib::cpu_t>, T>
// NOLINTEND(bugprone-macro-parentheses)

#define OPSLIB_TEST_PLANS(linkage)                            \
    OPSLIB_TEST_PLANS_OF(linkage, std::uint8_t);              \
    OPSLIB_TEST_PLANS_OF(linkage, std::int8_t);               \
    OPSLIB_TEST_PLANS_OF(linkage, std::uint16_t);             \
    OPSLIB_TEST_PLANS_OF(linkage, std::int16_t);              \
    OPSLIB_TEST_PLANS_OF(linkage, std::uint32_t);             \
    OPSLIB_TEST_PLANS_OF(linkage, std::int32_t);              \
    OPSLIB_TEST_PLANS_OF(linkage, std::uint64_t);             \
    OPSLIB_TEST_PLANS_OF(linkage, std::int64_t);              \
    OPSLIB_TEST_PLANS_OF(linkage, float);                     \
    OPSLIB_TEST_PLANS_OF(linkage, double);                    \
    OPSLIB_TEST_PLANS_OF(linkage, opslib::test::element<1>);  \
    OPSLIB_TEST_PLANS_OF(linkage, opslib::test::element<2>);  \
    OPSLIB_TEST_PLANS_OF(linkage, opslib::test::element<3>);  \
    OPSLIB_TEST_PLANS_OF(linkage, opslib::test::element<4>);  \
    OPSLIB_TEST_PLANS_OF(linkage, opslib::test::element<6>);  \
    OPSLIB_TEST_PLANS_OF(linkage, opslib::test::element<8>);  \
    OPSLIB_TEST_PLANS_OF(linkage, opslib::test::element<12>); \
    OPSLIB_TEST_PLANS_OF(linkage, opslib::test::element<16>)

OPSLIB_TEST_PLANS(extern);
