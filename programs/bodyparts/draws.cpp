#include "programs/bodyparts/draws.hpp"

#include "support/random.hpp"

namespace paretune::bodyparts {

namespace {

Random stream(const Recipe& recipe, int purpose, int number) {
    return Random(Random(Random(recipe.seed).bits() + purpose).bits() + number);
}

int between(Random& random, int low, int high) {
    return low + static_cast<int>(random.below(high - low + 1));
}

} // namespace

std::vector<Candidate> draw_candidates(const Recipe& recipe, int tree, int level) {
    Random random = stream(recipe, 1 + tree, level);
    std::vector<Candidate> candidates;
    for (int feature = 0; feature < recipe.features; ++feature) {
        // Long offsets tell where on the body a pixel lies, and short ones the shape around it.
        const int reach = longest_offset >> between(random, 0, 3);
        const auto offset = [&] {
            return Offset{static_cast<std::int16_t>(between(random, -reach, reach)),
                          static_cast<std::int16_t>(between(random, -reach, reach))};
        };
        candidates.push_back(
            {offset(),
             2 * feature < recipe.features ? offset() : Offset(),
             {between(random, -900, -300), between(random, -299, -90), between(random, -89, -20),
              between(random, -19, 19), between(random, 20, 89), between(random, 90, 299), between(random, 300, 900)}});
    }
    return candidates;
}

std::vector<Sample> draw_samples(const Recipe& recipe, int image, const Frame& frame) {
    std::array<std::vector<int>, classes> pixels;
    pixels[background].reserve(frame.parts.size());
    for (int pixel = 0; pixel < std::ssize(frame.parts); ++pixel) {
        if (frame.parts[pixel] != unknown && frame.depths[pixel] != 0) {
            pixels[frame.parts[pixel]].push_back(pixel);
        }
    }
    std::vector<int> in_view;
    for (int part = 1; part < classes; ++part) {
        if (!pixels[part].empty()) {
            in_view.push_back(part);
        }
    }
    const bool has_background = !pixels[background].empty();
    Random random = stream(recipe, 0, image);
    std::vector<Sample> samples;
    for (int drawn = 0; drawn < recipe.trees * recipe.samples && (has_background || !in_view.empty()); ++drawn) {
        const bool is_background = in_view.empty() || (has_background && random.below(4) == 0);
        const int part = is_background ? int{background} : in_view[random.below(in_view.size())];
        const int pixel = pixels[part][random.below(pixels[part].size())];
        samples.push_back({pixel % frame.width, pixel / frame.width, part, drawn / recipe.samples});
    }
    return samples;
}

} // namespace paretune::bodyparts
