#include "programs/limbs/planted.hpp"

#include "programs/host/description.hpp"
#include "programs/host/grain.hpp"
#include "programs/limbs/filters.hpp"

namespace paretune::limbs {

namespace {

using std::numbers::pi;
using Colour = std::array<double, 3>;

/// Calls `paint(pixel, x, y)` over a square, as far as it lies in the picture.
void paint_around(Picture& picture, double centre_x, double centre_y, double radius, const auto& paint) {
    const auto within = [](double place, int size) { return std::clamp(static_cast<int>(place), 0, size); };
    for (int y = within(centre_y - radius, picture.height); y < within(centre_y + radius + 2, picture.height); ++y) {
        for (int x = within(centre_x - radius, picture.width); x < within(centre_x + radius + 2, picture.width); ++x) {
            paint(picture.pixel(x, y), x, y);
        }
    }
}

/// `depth` is how far the pixel lies inside the shape, which softens its edge.
void blend(std::uint8_t* pixel, const Colour& colour, double depth) {
    const double share = std::clamp(depth + 0.5, 0.0, 1.0);
    for (int channel = 0; channel < 3; ++channel) {
        const double level = pixel[channel] + share * (colour[channel] - pixel[channel]);
        pixel[channel] = static_cast<std::uint8_t>(std::clamp(level + 0.5, 0.0, 255.0));
    }
}

/// Overlapping discs, whose single edges must not pass for limbs.
void paint_ground(Picture& picture, int mask, Random& random) {
    const std::size_t discs = picture.colours.size() / 3 / (std::size_t{30} * mask * mask) + 1;
    for (std::size_t disc = 0; disc < discs; ++disc) {
        const double centre_x = picture.width * random.uniform();
        const double centre_y = picture.height * random.uniform();
        const double radius = mask * (2 + 3 * random.uniform());
        const Colour colour = {90 + 75 * random.uniform(), 90 + 75 * random.uniform(), 90 + 75 * random.uniform()};
        paint_around(picture, centre_x, centre_y, radius, [&](std::uint8_t* pixel, int x, int y) {
            blend(pixel, colour, radius - std::sqrt((x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y)));
        });
    }
}

void try_planting(Picture& picture, int mask, Random& random) {
    Limb limb{.angle = pi * random.uniform(), .width = limb_aspect * mask * std::exp2(2 * random.uniform() - 1)};
    limb.length = limb.width * (2.2 + 1.3 * random.uniform());
    limb.x = limb.length / 2 + (picture.width - limb.length) * random.uniform();
    limb.y = limb.length / 2 + (picture.height - limb.length) * random.uniform();
    const auto is_near = [&](const Limb& other) {
        const double room = (other.length + limb.length) / 2;
        return std::abs(other.x - limb.x) < room && std::abs(other.y - limb.y) < room;
    };
    if (limb.length >= std::min(picture.width, picture.height) || std::ranges::any_of(picture.planted, is_near)) {
        return;
    }
    // Each channel goes its own way, so some limbs are as bright as their ground.
    Colour colour;
    const std::uint8_t* ground = picture.pixel(static_cast<int>(limb.x), static_cast<int>(limb.y));
    for (int channel = 0; channel < 3; ++channel) {
        const double contrast = 25 + 55 * random.uniform();
        colour[channel] = ground[channel] + (random.below(2) == 0 ? contrast : -contrast);
    }
    paint_around(picture, limb.x, limb.y, 0.6 * limb.length, [&](std::uint8_t* pixel, int x, int y) {
        blend(pixel, colour, std::min(limb.length / 2 - limb.along(x, y), limb.width / 2 - limb.across(x, y)));
    });
    picture.planted.push_back(limb);
}

bool matches(const Limb& planted, const Limb& candidate) {
    return std::abs(std::log(candidate.width / planted.width)) <= std::log(1.5) &&
           std::abs(std::remainder(candidate.angle - planted.angle, pi)) <= pi / orientations &&
           planted.along(candidate.x, candidate.y) <= planted.length / 2 &&
           planted.across(candidate.x, candidate.y) <= planted.width / 2;
}

} // namespace

Planting read_planting(const std::filesystem::path& file) {
    const host::Description description(file, {"width", "height", "limbs", "noise", "seed"});
    const Planting usual;
    return {.width = static_cast<int>(description.number("width", 1, 8192).value_or(usual.width)),
            .height = static_cast<int>(description.number("height", 1, 8192).value_or(usual.height)),
            .limbs = static_cast<int>(description.number("limbs", 0, 2000).value_or(usual.limbs)),
            .noise = description.number("noise", 0, 255).value_or(usual.noise),
            .seed = static_cast<std::uint64_t>(description.number("seed", 0, 1e15).value_or(usual.seed))};
}

Picture plant(const Planting& planting, int mask) {
    Random random(planting.seed);
    Picture picture{planting.width, planting.height,
                    std::vector<std::uint8_t>(std::size_t{3} * planting.width * planting.height, 128)};
    paint_ground(picture, mask, random);
    for (int tries = 0; tries < 20 * planting.limbs && std::ssize(picture.planted) < planting.limbs; ++tries) {
        try_planting(picture, mask, random);
    }
    for (std::uint8_t& level : picture.colours) {
        level = static_cast<std::uint8_t>(std::clamp(level + 0.5 + planting.noise * host::grain(random), 0.0, 255.0));
    }
    return picture;
}

Metrics quality(std::span<const Limb> planted, std::span<const Limb> candidates) {
    const auto share = [](std::span<const Limb> limbs, const auto& test) {
        return limbs.empty() ? 0 : std::ranges::count_if(limbs, test) / static_cast<double>(limbs.size());
    };
    const auto is_found = [&](const Limb& limb) {
        return std::ranges::any_of(candidates, [&](const Limb& candidate) { return matches(limb, candidate); });
    };
    const auto is_right = [&](const Limb& candidate) {
        return std::ranges::any_of(planted, [&](const Limb& limb) { return matches(limb, candidate); });
    };
    return {
        {"planted", planted.size()}, {"recall", share(planted, is_found)}, {"precision", share(candidates, is_right)}};
}

} // namespace paretune::limbs
