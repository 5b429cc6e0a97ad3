#include "programs/network/generated.hpp"

#include "support/random.hpp"

#include <algorithm>
#include <span>

namespace paretune::network {

namespace {

struct Point {
    double x;
    double y;
};

Random stream_for(int seed, Part part) {
    return Random(3 * static_cast<std::uint64_t>(seed) + 1 + static_cast<int>(part));
}

double within(Random& random, double reach) {
    return reach * (2 * random.uniform() - 1);
}

/// The points are in fractions of the side, from the centre.
void draw_stroke(std::span<float> picture, int side, Point from, Point to) {
    const int dabs = 1 + static_cast<int>(1.5 * side * std::hypot(to.x - from.x, to.y - from.y));
    for (int dab = 0; dab <= dabs; ++dab) {
        const double along = static_cast<double>(dab) / dabs;
        const int x = static_cast<int>((0.5 + from.x + along * (to.x - from.x)) * side);
        const int y = static_cast<int>((0.5 + from.y + along * (to.y - from.y)) * side);
        for (int row = std::max(y - 1, 0); row <= std::min(y, side - 1); ++row) {
            for (int column = std::max(x - 1, 0); column <= std::min(x, side - 1); ++column) {
                picture[row * side + column] = 1;
            }
        }
    }
}

} // namespace

Samples draw_glyphs(int count, int side, int seed, Part part) {
    std::array<std::array<Point, 5>, 10> alphabet{};
    Random design(3 * static_cast<std::uint64_t>(seed));
    for (auto& letter : alphabet) {
        std::ranges::generate(letter, [&] { return Point{within(design, 0.32), within(design, 0.32)}; });
    }
    Random random = stream_for(seed, part);
    Samples samples{.shape = {side, side, 1}};
    samples.values.resize(count * samples.shape.size());
    for (int index = 0; index < count; ++index) {
        const std::span picture = std::span(samples.values).subspan(index * samples.shape.size(), samples.shape.size());
        samples.labels.push_back(static_cast<int>(index % alphabet.size()));
        auto corners = alphabet[samples.labels.back()];
        const Point shift{within(random, 0.12), within(random, 0.12)};
        const double slant = within(random, 0.3);
        for (Point& corner : corners) {
            corner = {corner.x + slant * corner.y + shift.x + within(random, 0.06),
                      corner.y + shift.y + within(random, 0.06)};
        }
        for (std::size_t corner = 1; corner < corners.size(); ++corner) {
            draw_stroke(picture, side, corners[corner - 1], corners[corner]);
        }
        const Point stray{within(random, 0.4), within(random, 0.4)};
        draw_stroke(picture, side, stray, {stray.x + within(random, 0.3), stray.y + within(random, 0.3)});
        for (float& pixel : picture) {
            pixel += static_cast<float>(within(random, 0.4));
        }
    }
    return samples;
}

Samples draw_recall(int count, int steps, int seed, Part part) {
    Random random = stream_for(seed, part);
    Samples samples{.shape = {steps, 1, recall_symbols}};
    samples.values.resize(count * samples.shape.size());
    for (std::int64_t step = 0; step < std::int64_t{count} * steps; ++step) {
        const int symbol = static_cast<int>(random.below(recall_symbols));
        samples.values[step * recall_symbols + symbol] = 1;
        if (step % steps == 0) {
            samples.labels.push_back(symbol);
        }
    }
    return samples;
}

} // namespace paretune::network
