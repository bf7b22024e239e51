// Pictures in memory and in files. Failures throw std::runtime_error.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <opslib/core.hpp>

// opslib owns no memory, so the example brings its own container.
struct picture {
    explicit picture(const opslib::shape& extents)
        : shape(extents), bytes(static_cast<std::size_t>(extents.count())) {}

    opslib::view<std::uint8_t> view() { return {bytes, shape}; }
    opslib::view<const std::uint8_t> view() const { return {bytes, shape}; }

    bool operator==(const picture&) const = default;

    opslib::shape shape;
    std::vector<std::uint8_t> bytes;
};

// A JPEG or PNG of at least 8 by 8 pixels, as {height, width, 3}.
picture read_picture(const std::string& path);

// How a JPEG's pixels are stored, by EXIF's numbers 1 to 8. It is 1, upright, unless the file says.
int read_orientation(const std::string& path);

// Stripes where the crop cuts, an arrow that points up, and R, G and B in their colours.
picture test_card();

// A PNG of {height, width, 3}.
void write_picture(const std::string& path, const picture& pixels);

// A grey PNG of {3, height, width}, with the planes one below the other, as they lie in memory.
void write_planes(const std::string& path, const picture& planes);
