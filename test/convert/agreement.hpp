// Inputs for recipes, and the comparison of the tuned kernel with the reference.
#pragma once

#include <random>

#include "convert/recipe.hpp"

namespace opslib::test {

inline constexpr dtype real_types[] = {dtype::u8,  dtype::i8,   dtype::u16, dtype::i16,
                                       dtype::u32, dtype::i32,  dtype::u64, dtype::i64,
                                       dtype::f16, dtype::bf16, dtype::f32, dtype::f64};
inline constexpr dtype float8_types[] = {dtype::f8_e4m3fn, dtype::f8_e4m3fnuz, dtype::f8_e5m2,
                                         dtype::f8_e5m2fnuz, dtype::f8_e8m0};

/// Values at which conversions go wrong: every power of two with its neighbours, ties of each
/// narrower type with theirs, the ends of each range, infinities and NaNs. Then random bits.
bytes hard_values(dtype type);

/// Small whole numbers, on which no formula rounds, so that fusing a multiply-add changes nothing.
bytes easy_values(dtype type, std::size_t size, std::minstd_rand& random);

/// A conversion with coefficients of few bits, one pair or one for each of `count` indices.
convert easy_conversion(formula kind, dtype from, dtype to, std::minstd_rand& random,
                        index_t axis = -1, index_t count = 1);

/// The position of the first element that differs, if any, as a message. All NaNs are alike.
std::string difference(dtype type, std::span<const std::byte> found, const bytes& expected);

/// Expects each engine to leave what the reference does, in the gaps of the destination too. Each
/// tensor lies against a guard page, or the destination starts `offset` bytes after one.
void expect_agreement(const recipe& call, const bytes& src, const std::vector<engine>& engines,
                      std::size_t offset = 0);

/// Each instruction set, on data in the nearest caches.
std::vector<engine> plain_engines();

}  // namespace opslib::test
