#pragma once

#include <vector>

#include <opslib/permute.hpp>

template <class Backend>
bool transposes(const Backend& backend) {
    const std::vector<double> hwc{0, 1, 2, 3, 4, 5};
    std::vector<double> chw(6);
    const opslib::view src(hwc, {1, 2, 3});
    const opslib::view dst(chw.data(), {3, 1, 2});
    opslib::permute(backend, src, dst, {2, 0, 1}).check();
    return chw == std::vector<double>{0, 3, 1, 4, 2, 5};
}
