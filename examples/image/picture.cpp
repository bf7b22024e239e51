#include "picture.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>

#include <libexif/exif-data.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

namespace {

using opslib::index_t;
using colour = std::array<std::uint8_t, 3>;

void write_png(const std::filesystem::path& path, index_t height, index_t width, int channels,
               const picture& source) {
    std::filesystem::create_directories(path.parent_path());
    if (!stbi_write_png(path.string().c_str(), static_cast<int>(width), static_cast<int>(height),
                        channels, source.bytes.data(), 0))
        throw std::runtime_error("cannot write " + path.string());
    std::printf("Wrote %s\n", std::filesystem::absolute(path).string().c_str());
}

// The test card is 32 by 18 squares of 60 pixels.
colour card_colour(index_t y, index_t x) {
    // clang-format off
    static constexpr std::string_view drawing[] = {
        "........................",
        "...........WW...........",
        "..........WWWW..........",
        ".........WWWWWW.........",
        "...........WW...........",
        "...........WW...........",
        "........................",
        "...RRR.....GGG...BBB....",
        "...R..R...G......B..B...",
        "...RRR....G.GG...BBB....",
        "...R.R....G..G...B..B...",
        "...R..R....GGG...BBB....",
        "........................",
        "........................"};
    // clang-format on
    if (y < 135 || y >= 945 || x < 240 || x >= 1680)
        return (x + y) / 60 % 2 == 0 ? colour{240, 200, 0} : colour{0, 0, 0};
    switch (drawing[y / 60 - 2][static_cast<std::size_t>(x / 60 - 4)]) {
        case 'R': return {255, 0, 0};
        case 'G': return {0, 255, 0};
        case 'B': return {0, 0, 255};
        case 'W': return {255, 255, 255};
        default: return (x / 60 + y / 60) % 2 == 0 ? colour{40, 40, 40} : colour{56, 56, 56};
    }
}

}  // namespace

picture read_picture(const std::string& path) {
    if (!std::filesystem::is_regular_file(path))
        throw std::runtime_error("there is no file " + path);
    int width = 0;
    int height = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load(path.c_str(), &width, &height, nullptr, 3), stbi_image_free);
    if (!pixels)
        throw std::runtime_error(path + " is damaged, or is no JPEG or PNG (" +
                                 (stbi_failure_reason() ? stbi_failure_reason() : "unreadable") +
                                 ')');
    if (width < 8 || height < 8)
        throw std::runtime_error(path + " is " + std::to_string(width) + " by " +
                                 std::to_string(height) + " pixels, but the crop needs 8 by 8");
    picture loaded({height, width, 3});
    std::copy_n(pixels.get(), loaded.bytes.size(), loaded.bytes.data());
    return loaded;
}

int read_orientation(const std::string& path) {
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new_from_file(path.c_str()),
                                                              exif_data_unref);
    if (!exif) return 1;
    const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
    const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

picture test_card() {
    picture card({1080, 1920, 3});
    const auto pixels = card.view();
    for (index_t y = 0; y < card.shape[0]; ++y)
        for (index_t x = 0; x < card.shape[1]; ++x)
            std::ranges::copy(card_colour(y, x), &pixels(y, x, 0));
    return card;
}

void write_picture(const std::string& path, const picture& pixels) {
    write_png(path, pixels.shape[0], pixels.shape[1], 3, pixels);
}

void write_planes(const std::string& path, const picture& planes) {
    write_png(path, planes.shape[0] * planes.shape[1], planes.shape[2], 1, planes);
}
