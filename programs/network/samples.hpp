#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace paretune::network {

/// The most numbers in one sample, or in what one layer makes of it.
constexpr std::int64_t most_features = 1 << 24;
constexpr int most_classes = 1 << 16;

/// A picture, or a sequence with one step in each row.
struct Shape {
    int height = 1;
    int width = 1;
    int channels = 1;

    std::int64_t pixels() const { return std::int64_t{height} * width; }
    std::int64_t size() const { return pixels() * channels; }
    std::string text() const;
    bool operator==(const Shape&) const = default;
};

struct Samples {
    Shape shape;
    /// By sample, row, column and channel.
    std::vector<float> values;
    /// Classes count from 0. Empty if they are not known.
    std::vector<int> labels;

    std::size_t count() const { return values.size() / shape.size(); }
};

/// What brings the training samples to a mean of 0 and a deviation of 1.
struct Scaling {
    double mean = 0;
    double deviation = 1;

    static Scaling of(const Samples& samples);
    void apply(Samples& samples) const;
};

enum class Part { train, test };

/// Where samples come from: IDX files, or a generator.
struct Source {
    enum class Kind { none, folder, files, glyphs, recall };

    Kind kind = Kind::none;
    std::filesystem::path folder;
    /// These are by Part.
    std::array<std::filesystem::path, 2> images;
    std::array<std::filesystem::path, 2> labels;
    std::array<int, 2> counts = {8192, 2048};
    /// The side of a glyph, or the steps of a sequence to recall.
    int length = 28;
    int seed = 1;

    /// Throws InputError.
    Samples load(Part part) const;

    /// `others`, and every file that the samples may come from.
    std::vector<std::string> files_and(std::vector<std::string> others) const;
};

} // namespace paretune::network
