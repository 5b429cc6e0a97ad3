#include "programs/limbs/picture.hpp"

#include "datasets/image.hpp"
#include "datasets/mapped_file.hpp"
#include "programs/limbs/orientation.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::limbs {

double Limb::along(double point_x, double point_y) const {
    return std::abs((point_x - x) * std::cos(angle) + (point_y - y) * std::sin(angle));
}

double Limb::across(double point_x, double point_y) const {
    return std::abs((point_y - y) * std::cos(angle) - (point_x - x) * std::sin(angle));
}

Limb Limb::enlarged(int factor) const {
    return {(x + 0.5) * factor - 0.5, (y + 0.5) * factor - 0.5, angle, length * factor, width * factor, score};
}

Picture read_photograph(const std::filesystem::path& file) {
    const datasets::Image image = datasets::read_image(file);
    const auto [is_transposed, mirrors_x, mirrors_y] = read_orientation(datasets::MappedFile(file).bytes());
    Picture picture{.width = static_cast<int>(is_transposed ? image.height : image.width),
                    .height = static_cast<int>(is_transposed ? image.width : image.height)};
    std::vector<std::uint8_t> levels(1 << 16, 255);
    for (unsigned sample = 0; sample < image.max_value; ++sample) {
        levels[sample] = static_cast<std::uint8_t>((sample * 255 + image.max_value / 2) / image.max_value);
    }
    picture.colours.resize(3 * image.width * image.height);
    const std::uint16_t* stored = image.samples.data();
    for (std::size_t row = 0; row < image.height; ++row) {
        for (std::size_t column = 0; column < image.width; ++column, stored += image.channels) {
            const auto x = static_cast<int>(mirrors_x ? image.width - 1 - column : column);
            const auto y = static_cast<int>(mirrors_y ? image.height - 1 - row : row);
            std::uint8_t* pixel = is_transposed ? picture.pixel(y, x) : picture.pixel(x, y);
            for (unsigned channel = 0; channel < 3; ++channel) {
                pixel[channel] = levels[stored[image.channels < 3 ? 0 : channel]];
            }
        }
    }
    return picture;
}

Picture shrunk(const Picture& picture, int factor) {
    if (factor == 1) {
        return picture;
    }
    Picture result{(picture.width + factor - 1) / factor, (picture.height + factor - 1) / factor};
    for (int top = 0; top < picture.height; top += factor) {
        const int rows = std::min(factor, picture.height - top);
        for (int left = 0; left < picture.width; left += factor) {
            const int columns = std::min(factor, picture.width - left);
            for (int channel = 0; channel < 3; ++channel) {
                int sum = rows * columns / 2;
                for (int y = top; y < top + rows; ++y) {
                    for (int x = left; x < left + columns; ++x) {
                        sum += picture.colours[3 * (y * picture.width + x) + channel];
                    }
                }
                result.colours.push_back(static_cast<std::uint8_t>(sum / (rows * columns)));
            }
        }
    }
    return result;
}

void draw(Picture& picture, std::span<const Limb> candidates) {
    // Thick enough to see when the whole picture fills a screen.
    const int pen = 1 + std::min(picture.width, picture.height) / 800;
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
            for (int outside = 0; outside < pen; ++outside) {
                for (const double end : {-0.5, 0.5}) {
                    mark(share * limb.length, end * (limb.width + 2 * outside));
                    mark(end * (limb.length + 2 * outside), share * limb.width);
                }
            }
        }
    }
}

} // namespace paretune::limbs
