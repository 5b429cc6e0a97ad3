#include "datasets/scene.hpp"

#include "support/random.hpp"

#include <algorithm>

namespace paretune::datasets {
namespace {

/// The scene is drawn in these many levels of light, which the exposure then maps to grey.
constexpr int light_levels = 1 << 14;

int between(Random& random, int low, int high) {
    return low + static_cast<int>(random.below(high - low + 1));
}

/// Paints a slanted box or an ellipse, lit from one side.
void paint_object(Image& image, Random& random, int reach) {
    const int width = static_cast<int>(image.width);
    const int height = static_cast<int>(image.height);
    const int centre_x = between(random, 0, width - 1);
    const int centre_y = between(random, 0, height - 1);
    const std::int64_t radius_x = between(random, reach / 6 + 1, reach + 1);
    const int radius_y = between(random, reach / 6 + 1, reach + 1);
    const bool is_round = random.below(3) == 0;
    const int slant = random.below(2) == 0 ? 0 : between(random, -256, 256);
    const int shade = between(random, 3000, 11000);
    const int slope_x = between(random, -900, 900) * 256 / static_cast<int>(2 * radius_x + radius_y);
    const int slope_y = between(random, -900, 900) * 256 / radius_y;
    for (int y = std::max(0, centre_y - radius_y); y < std::min(height, centre_y + radius_y); ++y) {
        const int down = y - centre_y;
        const std::int64_t square = radius_x * radius_x * (radius_y * radius_y - down * down) / radius_y / radius_y;
        // IEEE 754 rounds a square root exactly, so this too is the same everywhere.
        const int half = static_cast<int>(is_round ? std::sqrt(square) : static_cast<double>(radius_x));
        const int middle = centre_x + slant * down / 256;
        for (int x = std::max(0, middle - half); x < std::min(width, middle + half); ++x) {
            image.samples[y * image.width + x] = shade + ((x - centre_x) * slope_x + down * slope_y) / 256;
        }
    }
}

/// Adds up to `strength`, interpolated between random values 2^`shift` pixels apart.
void add_texture(Image& image, Random& random, int shift, int strength) {
    const std::size_t columns = (image.width >> shift) + 2;
    std::vector<int> knots(columns * ((image.height >> shift) + 2));
    std::ranges::generate(knots, [&] { return between(random, 0, strength); });
    const int cell = 1 << shift;
    std::vector<int> row(columns);
    for (std::size_t y = 0; y < image.height; ++y) {
        const int* const above = &knots[(y >> shift) * columns];
        const int down = static_cast<int>(y) & (cell - 1);
        for (std::size_t column = 0; column < columns; ++column) {
            row[column] = above[column] * (cell - down) + above[column + columns] * down;
        }
        for (std::size_t x = 0; x < image.width; ++x) {
            const int across = static_cast<int>(x) & (cell - 1);
            image.samples[y * image.width + x] +=
                (row[x >> shift] * (cell - across) + row[(x >> shift) + 1] * across) >> 2 * shift;
        }
    }
}

/// For each level of light, the grey in 256ths that gives the picture the scene's tones.
std::vector<int> exposure(const Image& image, const Scene& scene) {
    std::vector<std::int64_t> pixels(light_levels);
    for (const std::uint16_t light : image.samples) {
        ++pixels[light];
    }
    std::vector<int> greys(light_levels);
    std::int64_t darker = 0;
    std::size_t tone = 1;
    for (int light = 0; light < light_levels; darker += pixels[light++]) {
        const std::int64_t share = darker * 1000000 / static_cast<std::int64_t>(image.samples.size());
        while (scene.tones.at(tone).first < share) {
            ++tone;
        }
        const auto [low_share, low] = scene.tones[tone - 1];
        const auto [high_share, high] = scene.tones[tone];
        greys[light] =
            static_cast<int>(256 * low + 256 * (high - low) * (share - low_share) / (high_share - low_share));
    }
    return greys;
}

} // namespace

Image draw(const Scene& scene) {
    Image image{scene.width, scene.height};
    image.samples.assign(scene.width * scene.height, 7000);
    Random random(scene.seed);
    // Large things first, as walls and furniture lie behind what stands on them.
    for (unsigned object = 0; object < scene.objects; ++object) {
        paint_object(image, random, static_cast<int>(std::max(scene.width, scene.height) * 5 / (object / 2 + 10)));
    }
    add_texture(image, random, 8, 2400);
    add_texture(image, random, 5, 400);
    add_texture(image, random, 2, 160);
    const std::vector<int> greys = exposure(image, scene);
    for (std::uint16_t& sample : image.samples) {
        const std::uint64_t bits = random.bits();
        const int noise = (static_cast<int>(bits & 255) - static_cast<int>(bits >> 56)) * scene.grain;
        sample = std::clamp((greys[sample] + noise + 128) / 256, 0, 255);
    }
    return image;
}

} // namespace paretune::datasets
