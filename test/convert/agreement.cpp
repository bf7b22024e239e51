#include "convert/agreement.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/guarded_buffer.hpp"

namespace opslib::test {
namespace {

using detail::number;

std::size_t size_of(dtype type) { return detail::as_size(detail::size_of(type)); }

dtype part_of(dtype type) {
    return type == dtype::c64 ? dtype::f32 : type == dtype::c128 ? dtype::f64 : type;
}

// Repeats the start of some bytes up to their end.
void repeat(bytes& all, std::size_t period) {
    for (std::size_t done = period; done < all.size(); done *= 2)
        std::memcpy(&all[done], all.data(), std::min(done, all.size() - done));
}

}  // namespace

bytes hard_values(dtype type) {
    type = part_of(type);
    const std::size_t size = size_of(type);
    bytes values;
    // With the bit patterns on either side.
    const auto add = [&](const number& value) {
        std::uint64_t bits = 0;
        detail::store_number(type, value, reinterpret_cast<std::byte*>(&bits));
        for (const std::uint64_t near : {bits - 1, bits, bits + 1}) {
            values.resize(values.size() + size);
            std::memcpy(&values[values.size() - size], &near, size);
        }
    };
    if (detail::is_float8(type)) {
        for (int code = 0; code < 256; ++code) values.push_back(static_cast<std::byte>(code));
        return values;
    }
    const bool whole = detail::is_integer(type);
    for (int power = whole ? 0 : -152; power < (whole ? 8 * static_cast<int>(size) : 130);
         ++power) {
        if ((power > -120 && power < -28) || (power > 66 && power < 125)) continue;
        for (const int digits : {8, 11, 24, 53}) {
            for (const int halves : {-1, 1, 3}) {
                if (whole) {
                    const std::uint64_t half = power < digits ? 0 : 1ULL << (power - digits);
                    const std::uint64_t tie =
                        (1ULL << power) + static_cast<unsigned>(halves + 2) * half;
                    add(tie);
                    add(static_cast<std::int64_t>(0 - tie));
                } else if (digits < 53) {
                    const double tie =
                        std::ldexp(1 + std::ldexp(halves, -digits - (halves < 0)), power);
                    add(halves == 1 ? -tie : tie);
                }
            }
        }
        for (const double away : {-1.5, -0.5, 0.0, 0.5}) {
            add(std::ldexp(power < 0 ? 3 : 1, power) + (power < 0 ? 0 : away));
            add(-std::ldexp(1, power) + (power < 0 ? 0 : away));
        }
    }
    for (const double special :
         {0.0, -0.0, 1e300, -1e300, HUGE_VAL, -HUGE_VAL, 0.0 + NAN, -0.0 - NAN})
        add(special);
    std::minstd_rand random(1);
    for (std::size_t i = 0; i < 256 * size || values.size() % 16 != 0; ++i)
        values.push_back(static_cast<std::byte>(random() >> 8));
    return values;
}

bytes easy_values(dtype type, std::size_t size, std::minstd_rand& random) {
    type = part_of(type);
    bytes values(size);
    const std::size_t period = std::min(size, 1009 * size_of(type));
    for (std::size_t at = 0; at < period; at += size_of(type))
        detail::store_number(type, static_cast<int>(random() % 128) - 16, &values[at]);
    repeat(values, period);
    return values;
}

convert easy_conversion(formula kind, dtype from, dtype to, std::minstd_rand& random, index_t axis,
                        index_t count) {
    convert rule{kind, to, {}, {}, axis};
    const auto draw = [&](unsigned choices) { return static_cast<double>(random() % choices); };
    const double imaginary = detail::is_complex(from) ? 1 : 0;
    for (index_t i = 0; i < count; ++i) {
        rule.a.emplace_back((1 + draw(7)) / 2, imaginary * (draw(5) - 2));
        rule.b.emplace_back(1 + draw(9), imaginary * (draw(5) - 2));
    }
    return rule;
}

std::string difference(dtype type, std::span<const std::byte> found, const bytes& expected) {
    if (std::memcmp(found.data(), expected.data(), expected.size()) == 0) return "";
    type = part_of(type);
    const std::size_t size = size_of(type);
    for (std::size_t at = 0; at < expected.size(); at += size) {
        if (std::memcmp(&found[at], &expected[at], size) == 0) continue;
        const double got = detail::load_number(type, &found[at]).real;
        const double right = detail::load_number(type, &expected[at]).real;
        if (std::isnan(got) && std::isnan(right)) continue;
        return (testing::Message() << "number " << at / size << " is " << got << ", not " << right)
            .GetString();
    }
    return "";
}

void expect_agreement(const recipe& call, const bytes& src, const std::vector<engine>& engines,
                      std::size_t offset) {
    constexpr std::size_t capacity = 64 << 20;
    static const guarded_buffer sources(capacity), destinations(capacity);
    std::minstd_rand random(2);
    const bytes before = easy_values(call.to(), call.dst_bytes(), random);
    bytes expected = before;
    run_recipe(call, {}, src.data(), expected.data());

    static bool at_front = false;
    for (const engine& how : engines) {
        at_front = !at_front;
        const auto from = at_front ? sources.front(src.size()) : sources.back(src.size());
        const std::size_t margin = offset == 0 ? 0 : 64;
        const auto room = at_front || offset != 0
                              ? destinations.front(offset + before.size() + margin)
                              : destinations.back(before.size());
        const auto to = room.subspan(offset, before.size());
        std::memcpy(from.data(), src.data(), src.size());
        std::memset(room.data(), 0xa5, room.size());
        std::memcpy(to.data(), before.data(), before.size());
        run_recipe(call, how, from.data(), to.data());
        ASSERT_EQ(difference(call.to(), to, expected), "")
            << call.text() << " on " << how.code->name << ", level " << static_cast<int>(how.level)
            << ", offset " << offset;
        for (const auto outside : {room.first(offset), room.last(margin)})
            ASSERT_EQ(std::ranges::count(outside, std::byte{0xa5}), std::ssize(outside))
                << call.text();
    }
}

std::vector<engine> plain_engines() {
    std::vector<engine> engines;
    for (const instruction_set& code : instruction_sets()) engines.push_back({&code});
    return engines;
}

}  // namespace opslib::test
