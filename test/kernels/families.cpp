#include "kernels/families.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace opslib::test {
namespace {

move_case strided_copy(const shape& extents, const strides& from, const strides& to) {
    return plain_move("copy", tensor_spec::with_strides(extents, from),
                      tensor_spec::with_strides(extents, to));
}

move_case made_dense(const shape& extents, const strides& from) {
    return strided_copy(extents, from, tensor_spec::dense(extents).steps);
}

move_case permuted(const shape& extents, const axes& order) {
    shape out;
    for (const index_t axis : order) out.push_back(extents[axis]);
    move_case move = plain_move("permute", tensor_spec::dense(extents), tensor_spec::dense(out));
    move.order = order;
    return move;
}

move_case reordered(const shape& extents, const char* from, const char* to) {
    return plain_move("reorder", tensor_spec::with_tag(extents, from),
                      tensor_spec::with_tag(extents, to));
}

// The powers of two up to `most`, and their neighbours.
std::vector<index_t> edges(index_t most) {
    std::vector<index_t> sizes{1, 2};
    for (index_t power = 4; power < most; power *= 2)
        sizes.insert(sizes.end(), {power - 1, power, power + 1});
    return sizes;
}

void transposes(index_t most, const case_sink& emit) {
    for (index_t m = 1; m <= most; ++m)
        for (index_t n = 1; n <= most; ++n) emit(permuted({m, n}, {1, 0}));
}

void rotations_and_crops(index_t most, const case_sink& emit) {
    for (const index_t m : edges(most)) {
        for (const index_t n : edges(most)) {
            emit(made_dense({m, n}, {1, -m}));
            emit(made_dense({m, n}, {-1, m}));
            emit(made_dense({m, n}, {-1, -m - 1}));
            emit(made_dense({m, n}, {2, 2 * m}));
            emit(made_dense({m, n}, {-5, 5 * m + 1}));
            emit(made_dense({3, m, n}, {1, 4, -4 * m}));
            emit(strided_copy({m, n}, {1, m + 3}, {n + 1, 1}));
            emit(strided_copy({m, n}, {1, m}, {detail::round_up(n, 64), 1}));
            emit(permuted({2, m, n}, {0, 2, 1}));
            emit(permuted({m, 3, n}, {2, 1, 0}));
        }
    }
}

void channels_and_planes(index_t most, const case_sink& emit) {
    const auto both_ways = [&](const shape& extents, const strides& pixels, const strides& planes) {
        emit(strided_copy(extents, pixels, planes));
        emit(strided_copy(extents, planes, pixels));
    };
    for (index_t c = 2; c <= 17; ++c) {
        for (index_t n = 1; n <= most; ++n) {
            both_ways({c, 2, n}, {1, c * n + 1, c}, {2 * n + 3, n, 1});
            if (c > 4 && c != 8) continue;
            both_ways({c, n}, {-1, c}, {n, 1});
            both_ways({c, n}, {1, -c}, {n, 1});
            both_ways({c - 1, n}, {1, c}, {n, 1});
            both_ways({c, n}, {1, 2 * c}, {n + 1, 1});
        }
    }
}

void stepped_rows(index_t most, const case_sink& emit) {
    for (const index_t step : {-8, -4, -3, -2, -1, 2, 3, 4, 5, 8, 17}) {
        for (index_t n = 1; n <= most; ++n) {
            emit(made_dense({n}, {step}));
            emit(made_dense({3, n}, {n * std::abs(step) + 1, step}));
            emit(strided_copy({2, n}, {-n * std::abs(step), step}, {n + 2, 1}));
        }
    }
}

// BGR to RGB, mirrors, dropped and skipped alpha, and every second pixel.
void pixel_shuffles(index_t most, const case_sink& emit) {
    for (const index_t c : {2, 3, 4, 5, 8}) {
        for (index_t n = 1; n <= most; ++n) {
            for (const index_t channel_step : {1, -1}) {
                for (const index_t pixel_step : {c, -c, c + 1, -c - 1, 2 * c})
                    emit(made_dense({n, c}, {pixel_step, channel_step}));
                emit(strided_copy({n, c}, {c, channel_step}, {c + 1, 1}));
                emit(made_dense({2, n, c}, {n * c + 2, -c, channel_step}));
            }
            emit(made_dense({n, 2, c}, {2 * c, 1, 2}));
        }
    }
}

void short_rows(index_t most, const case_sink& emit) {
    for (index_t n = 1; n <= most; ++n) {
        for (const index_t rows : {1, 2, 7, 35}) {
            emit(made_dense({rows, n}, {n + 1, 1}));
            emit(made_dense({rows, n}, {-n, 1}));
            emit(strided_copy({rows, n}, {n, 1}, {n + 1, 1}));
            emit(permuted({rows, 5, n}, {1, 0, 2}));
        }
    }
}

void many_short_axes(index_t most, const case_sink& emit) {
    std::minstd_rand dice(static_cast<unsigned>(most));
    for (int round = 0; round < 200; ++round) {
        const index_t longest = round % 3 == 0 ? 2 : round % 3 == 1 ? 3 : 7;
        shape extents;
        for (const index_t count = most << round % 7; extents.count() < count;)
            extents.push_back(2 + static_cast<index_t>(dice()) % (longest - 1));
        axes order(counting(std::ssize(extents)));
        for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[dice() % (i + 1)]);
        emit(permuted(extents, order));
    }
    for (const index_t n : edges(std::min<index_t>(most, 34))) {
        emit(permuted({n, 17, 3, 3}, {2, 3, 1, 0}));
        emit(permuted({3, 3, n, 16}, {3, 2, 0, 1}));
        emit(permuted({9, n, 3, 3}, {0, 2, 3, 1}));
        emit(permuted({2, n, 7, 7}, {0, 2, 3, 1}));
        emit(permuted({3, 2, 2, 5, n}, {0, 3, 1, 4, 2}));
    }
}

void partial_blocks(index_t most, const case_sink& emit) {
    const char* const tags[] = {"abcd", "acdb", "aBcd4b", "aBcd8b", "aBcd16b"};
    for (const char* from : tags)
        for (const char* to : tags)
            for (const index_t c : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 35})
                for (const index_t w : {index_t{1}, index_t{3}, most / 4, most / 2 + 2})
                    if (from != to) emit(reordered({1 + c % 2, c, 1, w}, from, to));
    for (index_t w = 1; w <= most; ++w) {
        for (const char* plain : {"abcd", "acdb"}) {
            for (const char* blocks : {"aBcd4b", "aBcd8b", "aBcd16b"}) {
                emit(reordered({1, 3, 1, w}, plain, blocks));
                emit(reordered({1, 3, 1, w}, blocks, plain));
            }
        }
    }
    for (const char* weights : {"ABcd16b16a", "ABcd16a16b", "ABcd4b16a4b", "aBcd32b"}) {
        for (const index_t o : {1, 16, 19}) {
            for (const index_t i : {3, 16, 33}) {
                emit(reordered({o, i, 3, 3}, "abcd", weights));
                emit(reordered({o, i, 1, 2}, weights, "cdba"));
            }
        }
    }
}

void strided_destinations(index_t most, const case_sink& emit) {
    for (const index_t step : {-2, -1, 2, 3, 4}) {
        for (index_t n = 1; n <= most; ++n) {
            const index_t pitch = n * std::abs(step) + 1;
            emit(strided_copy({n}, {1}, {step}));
            emit(strided_copy({n}, {step}, {step}));
            emit(strided_copy({5, n}, {1, 5}, {pitch, step}));
        }
    }
}

void broadcasts(index_t most, const case_sink& emit) {
    for (index_t n = 1; n <= most; ++n) {
        emit(made_dense({n}, {0}));
        emit(made_dense({2, n, 2}, {0, 1, 0}));
        emit(made_dense({3, 2, n, 2}, {n + 1, 0, 1, 0}));
        emit(strided_copy({2, 2, n, 2}, {-n, 0, 1, 0}, {4 * n + 2, 2 * n + 1, 2, 1}));
        for (const index_t m : {2, 3, 4, 5, 6, 7, 8, 17}) {
            emit(made_dense({m, n}, {0, 1}));
            emit(made_dense({m, n}, {1, 0}));
            emit(made_dense({n, m}, {0, 1}));
            emit(made_dense({n, m}, {1, 0}));
            emit(made_dense({n, m}, {1, 1}));
            emit(made_dense({m, 2, n}, {1, 0, m}));
        }
    }
}

// Three by three windows on planes and on pixels, in the usual orders.
void neighbourhoods(index_t most, const case_sink& emit) {
    for (index_t n = 1; n <= most; ++n) {
        for (const index_t step : {1, 2}) {
            const index_t row = (n - 1) * step + 3;
            emit(made_dense({2, n, 3, 3}, {step * row, step, row, 1}));
            emit(made_dense({3, 2, n}, {1, step * row, step}));
            emit(made_dense({n, 2, 3, 3}, {step, 3 * row, row, 1}));
        }
        emit(made_dense({2, n, 3, 3}, {2 * n, 1, -5 * n, n}));
        emit(made_dense({n, 9}, {1, n + 1}));
    }
    // Planes that collide in the first cache.
    for (const index_t n : {2, 15, 64})
        for (const index_t step : {1, 2})
            emit(made_dense({n, 67, 3, 3}, {step, 1024, 2 * n + 1, 1}));
}

}  // namespace

std::span<const family> small_families() {
    static constexpr family every[] = {
        {"transposes", transposes},
        {"rotations_and_crops", rotations_and_crops},
        {"channels_and_planes", channels_and_planes},
        {"stepped_rows", stepped_rows},
        {"pixel_shuffles", pixel_shuffles},
        {"short_rows", short_rows},
        {"many_short_axes", many_short_axes},
        {"partial_blocks", partial_blocks},
        {"strided_destinations", strided_destinations},
        {"broadcasts", broadcasts},
        {"neighbourhoods", neighbourhoods},
    };
    return every;
}

void shapes_of_size(index_t count, const case_sink& emit) {
    const auto root = [&](double degree) {
        return static_cast<index_t>(std::pow(static_cast<double>(count), 1 / degree));
    };
    const index_t side = root(2) | 1;
    const index_t lines = detail::round_up(side, 64);
    const index_t edge = root(3);
    emit(permuted({side, side + 2}, {1, 0}));
    emit(permuted({lines, count / lines + 1}, {1, 0}));
    emit(permuted({count / 4096 + 1, 4096}, {1, 0}));
    emit(permuted({4096, count / 4096 + 1}, {1, 0}));
    emit(permuted({edge, edge + 1, edge + 3}, {2, 1, 0}));
    emit(permuted({edge, edge + 1, edge + 3}, {1, 0, 2}));
    emit(permuted({48, 3, count / 4608 + 1, 32}, {3, 2, 1, 0}));
    emit(permuted({5, count / 1200 + 1, 15, 16}, {2, 1, 0, 3}));
    emit(permuted({side, side / 3, 3}, {1, 0, 2}));
    // Pitches that collide in the first cache, aligned or not, and blocks too large to buffer
    // whole.
    emit(permuted({1025, count / 1025 + 1}, {1, 0}));
    emit(made_dense({count / 2048 + 63, std::min<index_t>(count / 2048 + 1, 190)}, {1, 2048}));
    emit(made_dense({190, std::min<index_t>(count / 1024 + 1, 192)}, {1, 1024}));
    // Columns whose last cache line ends in the next.
    emit(permuted({count / 1024 + 1, 32, 32}, {0, 2, 1}));
    emit(permuted({count / 4608 + 1, 64, 72}, {0, 2, 1}));
    emit(permuted({64, 5, count / 5760 + 1, 18}, {2, 3, 1, 0}));
    emit(made_dense({2, count / 4}, {count / 2 + 1, 2}));
    for (const index_t c : {2, 3, 4}) {
        emit(permuted({count / c, c}, {1, 0}));
        emit(permuted({c, count / c}, {1, 0}));
    }
    emit(made_dense({count}, {1}));
    emit(made_dense({count}, {-1}));
    emit(made_dense({3, count / 3}, {1, 0}));
    emit(made_dense({side, side}, {1, 0}));
    emit(made_dense({side, side / 2}, {side, 2}));
    emit(made_dense({side, side}, {1, -side}));
    emit(made_dense({side / 2, side}, {2, side}));
    emit(made_dense({3, side / 4, side}, {1, 4, side}));
    emit(made_dense({side, side / 3, 3}, {side, 3, -1}));
    emit(made_dense({count / 4, 3}, {4, 1}));
    emit(made_dense({count / 7, 7}, {1, 0}));
    emit(made_dense({count / 9, 3, 3}, {1, side, 1}));
    emit(made_dense({3, count / 3}, {1, 2}));
    emit(made_dense({side / 2, 2, side / 2, 2}, {side, 0, 1, 0}));
    emit(made_dense({side, side / 3}, {side, -3}));
    emit(made_dense({count / 160, 80}, {160, 1}));
    emit(permuted({3, count / 10752 + 1, 16, 14, 16}, {1, 3, 2, 4, 0}));
    emit(permuted({count / 1575 + 1, 3, 5, 7, 3, 5}, {0, 4, 2, 5, 1, 3}));
    emit(strided_copy({side, side}, {side + 5, 1}, {side + 9, 1}));
    emit(strided_copy({side, side}, {1, side}, {lines + 64, 1}));
    emit(reordered({1, 3, 1, count / 8}, "abcd", "aBcd8b"));
    emit(reordered({1, 3, 1, count / 16}, "acdb", "aBcd16b"));
    emit(reordered({2, 24, 1, count / 64}, "abcd", "aBcd16b"));
    emit(reordered({1, 250, 1, count / 256}, "aBcd8b", "acdb"));

    shape twos;
    while (twos.count() * 2 <= count) twos.push_back(2);
    axes backwards(counting(std::ssize(twos)));
    std::reverse(backwards.begin(), backwards.end());
    emit(permuted(twos, backwards));
}

void random_shapes(index_t count, unsigned seed, const case_sink& emit) {
    std::minstd_rand dice(seed);
    const auto roll = [&](index_t sides) { return static_cast<index_t>(dice()) % sides; };
    for (int round = 0; round < 60; ++round) {
        shape extents;
        strides steps;
        index_t span = 1;
        for (index_t axes_left = 2 + roll(4); axes_left > 0; --axes_left) {
            const index_t kinds[] = {2 + roll(3), 2 + roll(20), 2 + roll(600),
                                     index_t{2} << roll(9)};
            const index_t extent = std::max<index_t>(std::min(kinds[roll(4)], count / span), 1);
            const index_t step = roll(8) == 0 ? 2 : 1;
            extents.push_back(extent);
            steps.push_back(span * (roll(6) == 0 ? -step : step));
            span *= extent * step;
        }
        for (std::size_t i = 1; i < extents.size(); ++i) {
            const index_t other = roll(detail::as_index(i) + 1);
            std::swap(extents[i], extents[other]);
            std::swap(steps[i], steps[other]);
        }
        emit(made_dense(extents, steps));
    }
}

}  // namespace opslib::test
