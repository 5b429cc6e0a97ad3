#include "programs/limbs/picture.hpp"

#include "datasets/image.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::limbs {

double Limb::along(double point_x, double point_y) const {
    return std::abs((point_x - x) * std::cos(angle) + (point_y - y) * std::sin(angle));
}

double Limb::across(double point_x, double point_y) const {
    return std::abs((point_y - y) * std::cos(angle) - (point_x - x) * std::sin(angle));
}

Picture read_photograph(const std::filesystem::path& file) {
    const datasets::Image image = datasets::read_image(file);
    Picture picture{.width = static_cast<int>(image.width), .height = static_cast<int>(image.height)};
    std::vector<std::uint8_t> levels(1 << 16, 255);
    for (unsigned sample = 0; sample < image.max_value; ++sample) {
        levels[sample] = static_cast<std::uint8_t>((sample * 255 + image.max_value / 2) / image.max_value);
    }
    picture.colours.resize(3 * image.width * image.height);
    for (std::size_t pixel = 0; pixel < image.width * image.height; ++pixel) {
        for (unsigned channel = 0; channel < 3; ++channel) {
            picture.colours[3 * pixel + channel] =
                levels[image.samples[pixel * image.channels + (image.channels < 3 ? 0 : channel)]];
        }
    }
    return picture;
}

void draw(Picture& picture, std::span<const Limb> candidates) {
    for (std::size_t rank = candidates.size(); rank-- > 0;) {
        const Limb& limb = candidates[rank];
        const auto green = static_cast<std::uint8_t>(255 * rank / candidates.size());
        const double cosine = std::cos(limb.angle);
        const double sine = std::sin(limb.angle);
        const auto mark = [&](double along, double across) {
            const auto x = static_cast<int>(std::lround(limb.x + along * cosine - across * sine));
            const auto y = static_cast<int>(std::lround(limb.y + along * sine + across * cosine));
            if (x >= 0 && y >= 0 && x < picture.width && y < picture.height) {
                std::ranges::copy(std::initializer_list<std::uint8_t>{255, green, 0}, picture.pixel(x, y));
            }
        };
        const int steps = static_cast<int>(2 * limb.length);
        for (int step = 0; step <= steps; ++step) {
            const double share = static_cast<double>(step) / steps - 0.5;
            for (const double end : {-0.5, 0.5}) {
                mark(share * limb.length, end * limb.width);
                mark(end * limb.length, share * limb.width);
            }
        }
    }
}

} // namespace paretune::limbs
