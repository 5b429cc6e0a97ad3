#include "programs/network/samples.hpp"

#include "programs/network/generated.hpp"
#include "programs/network/idx.hpp"
#include "support/error.hpp"

#include <cmath>

namespace paretune::network {

std::string Shape::text() const {
    return fmt::format("{} x {} x {}", height, width, channels);
}

Scaling Scaling::of(const Samples& samples) {
    // Measured from one of the values, so that a large mean does not swamp a small variance.
    const double origin = samples.values.front();
    double sum = 0;
    double squares = 0;
    for (const float value : samples.values) {
        sum += value - origin;
        squares += (value - origin) * (value - origin);
    }
    const double shift = sum / samples.values.size();
    const double variance = squares / samples.values.size() - shift * shift;
    return {origin + shift, variance > 1e-60 ? std::sqrt(variance) : 1};
}

void Scaling::apply(Samples& samples) const {
    const double factor = 1 / deviation;
    for (float& value : samples.values) {
        value = static_cast<float>((value - mean) * factor);
    }
}

std::vector<std::string> Source::files_and(std::vector<std::string> others) const {
    others.insert(others.end(), {images[0], images[1], labels[0], labels[1]});
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder)) {
        if (entry.path().filename().string().find("idx") != std::string::npos) {
            others.push_back(entry.path());
        }
    }
    return others;
}

Samples Source::load(Part part) const {
    const auto index = static_cast<std::size_t>(part);
    switch (kind) {
    case Kind::folder:
        return read_idx_folder(folder, part);
    case Kind::files:
        return read_idx(images[index], labels[index]);
    case Kind::glyphs:
        return draw_glyphs(counts[index], length, seed, part);
    case Kind::recall:
        return draw_recall(counts[index], length, seed, part);
    case Kind::none:
        break;
    }
    throw InputError(R"(there are no samples; give the graph "data": FOLDER, or add --data FOLDER)");
}

} // namespace paretune::network
