// Calls of about 2 MiB, enough for seven threads, in the kinds of shape that kernels treat apart.
#pragma once

#include <string>
#include <vector>

#include <opslib/permute.hpp>
#include <opslib/slice.hpp>

#include "support/move_case.hpp"

namespace opslib::test {

/// `slice | permute` between two layouts. An empty tag is row-major.
struct large_move {
    std::size_t element_size;
    shape extents;
    axes order;
    std::string slice = {};
    std::string from = {};
    std::string to = {};

    auto operation() const { return *slice_op::parse(slice) | permute_op(order); }

    template <class T>
    view<const T, blocked> source(const void* data) const {
        return {static_cast<const T*>(data), extents, layout(from, extents)};
    }
    template <class T>
    view<T, blocked> destination(void* data) const {
        const shape out = *infer_shape(operation(), extents);
        return {static_cast<T*>(data), out, layout(to, out)};
    }

    std::size_t source_bytes() const { return bytes_of(source<char>(nullptr)); }
    std::size_t destination_bytes() const { return bytes_of(destination<char>(nullptr)); }

    std::string text() const {
        return std::to_string(element_size) + "-byte " + to_string(extents) + " " + from + " " +
               to_string(operation()) + " " + to;
    }

private:
    static blocked layout(const std::string& tag, const shape& of) {
        const std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
        return *blocked::parse(tag.empty() ? letters.substr(0, of.rank()) : tag);
    }
    std::size_t bytes_of(const auto& tensor) const {
        return static_cast<std::size_t>(tensor.storage_size()) * element_size;
    }
};

inline std::vector<large_move> large_moves() {
    const std::vector<int> reversed{18, 17, 16, 15, 14, 13, 12, 11, 10, 9,
                                    8,  7,  6,  5,  4,  3,  2,  1,  0};
    return {
        // Rows.
        {4, {530001}, {0}},
        {4, {2, 300000}, {0, 1}, ":, 1:"},
        {4, {3, 2, 90000}, {1, 0, 2}},
        {4, {64, 130, 64}, {1, 0, 2}},
        {1, {700, 1100, 3}, {0, 1, 2}, "5:, 7:"},
        {4, {110000, 16}, {0, 1}, ":, 3:8"},
        // Transposes.
        {4, {731, 733}, {1, 0}},
        {4, {1, 512, 1024}, {0, 2, 1}},
        {4, {2, 500, 530}, {0, 2, 1}},
        {1, {1500, 1400}, {1, 0}},
        {8, {20, 13200}, {1, 0}},
        {4, {13200, 40}, {1, 0}},
        {3, {800, 900}, {1, 0}},
        {4, {27, 28, 26, 27}, {3, 2, 1, 0}},
        // A few channels.
        {1, {1, 800, 900, 3}, {0, 3, 1, 2}},
        {1, {2, 3, 600, 600}, {0, 2, 3, 1}},
        {4, {2, 270000}, {1, 0}},
        {4, {270000, 2}, {1, 0}},
        {4, {76000, 7}, {1, 0}},
        // Steps and reordered groups.
        {4, {530001}, {0}, "::-1"},
        {4, {2, 540000}, {0, 1}, ":, ::2"},
        {1, {800, 900, 3}, {0, 1, 2}, "..., ::-1"},
        {1, {800, 900, 3}, {0, 1, 2}, ":, ::-1"},
        {1, {800, 900, 4}, {2, 0, 1}, "..., 2::-1"},
        {4, {2000, 1900}, {0, 1}, ":, ::7"},
        // Many short axes.
        {4, shape(std::vector<int>(19, 2)), reversed},
        {4, {256, 230, 3, 3}, {2, 3, 1, 0}},
        {4, {42, 256, 7, 7}, {0, 2, 3, 1}},
        // Blocked layouts, which take several nests.
        {4, {1, 3, 400, 400}, {0, 1, 2, 3}, "", "", "aBcd8b"},
        {4, {1, 250, 46, 46}, {0, 1, 2, 3}, "", "", "aBcd16b"},
        {1, {2, 24, 210, 210}, {0, 1, 2, 3}, "", "aBcd16b", "acdb"},
        {4, {1, 40, 120, 120}, {0, 1, 2, 3}, ":, 3:", "aBcd8b", "aBcd16b"},
        {4, {250, 250, 3, 3}, {0, 1, 2, 3}, "", "", "ABcd16b16a"},
    };
}

}  // namespace opslib::test
