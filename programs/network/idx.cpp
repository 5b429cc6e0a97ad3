#include "programs/network/idx.hpp"

#include "support/error.hpp"
#include "support/gzip.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace paretune::network {

namespace {

namespace fs = std::filesystem;

constexpr double most_numbers = 1 << 30;

template <typename Number>
Number from_big_endian(const char* bytes) {
    std::array<char, sizeof(Number)> own{};
    std::copy_n(bytes, own.size(), own.begin());
    if (std::endian::native == std::endian::little) {
        std::ranges::reverse(own);
    }
    return std::bit_cast<Number>(own);
}

class IdxFile {
public:
    explicit IdxFile(const fs::path& file) : name_(file.string()), reader_(file) {
        std::array<char, 4> word{};
        if (reader_.read(word) != word.size() || word[0] != 0 || word[1] != 0 || word[3] == 0) {
            throw InputError("{}: it is not an IDX file, which starts with two zero bytes, a type and its axes", name_);
        }
        type_ = static_cast<std::uint8_t>(word[2]);
        const unsigned axes = static_cast<std::uint8_t>(word[3]);
        if (axes > 4) {
            throw InputError("{}: it has {} axes; the most are sample, row, column and channel", name_, axes);
        }
        while (extents.size() < axes) {
            if (reader_.read(word) != word.size()) {
                throw InputError("{}: it ends within its header; fetch it again", name_);
            }
            extents.push_back(from_big_endian<std::uint32_t>(word.data()));
            count_ *= extents.back();
        }
        if (count_ == 0 || count_ > most_numbers) {
            throw InputError("{}: its header gives {} numbers; it needs 1 to 2^30, with extents in big-endian order",
                             name_, count_);
        }
    }

    std::vector<float> numbers() {
        switch (type_) {
        case 0x08:
            return read<std::uint8_t>();
        case 0x09:
            return read<std::int8_t>();
        case 0x0b:
            return read<std::int16_t>();
        case 0x0c:
            return read<std::int32_t>();
        case 0x0d:
            return read<float>();
        case 0x0e:
            return read<double>();
        default:
            throw InputError("{}: IDX has no type {:#04x}; bytes are 0x08 and floats 0x0d", name_, type_);
        }
    }

    std::vector<std::uint32_t> extents;

private:
    template <typename Number>
    std::vector<float> read() {
        // Read first, so that a header alone cannot claim memory.
        const auto expected = static_cast<std::size_t>(count_) * sizeof(Number);
        std::string bytes;
        for (std::size_t got = 0; got == bytes.size() && got <= expected;) {
            bytes.resize(std::min(expected + 1, 2 * got + (1 << 20)));
            got += reader_.read(std::span(bytes).subspan(got));
            if (got < bytes.size() && got < expected) {
                throw InputError("{}: it holds {} of the {} numbers that its header gives; fetch it again", name_,
                                 got / sizeof(Number), count_);
            }
            if (got > expected) {
                throw InputError("{}: it goes on past the {} numbers that its header gives; check its type and extents",
                                 name_, count_);
            }
        }
        std::vector<float> values(expected / sizeof(Number));
        for (std::size_t at = 0; at < values.size(); ++at) {
            values[at] = static_cast<float>(from_big_endian<Number>(&bytes[at * sizeof(Number)]));
            if (std::is_floating_point_v<Number> && !std::isfinite(values[at])) {
                throw InputError("{}: sample {} holds {}; replace it with a finite number", name_,
                                 at / (values.size() / extents[0]), values[at]);
            }
        }
        return values;
    }

    std::string name_;
    GzipReader reader_;
    unsigned type_ = 0;
    double count_ = 1;
};

std::vector<int> read_labels(const fs::path& file, const fs::path& images, std::size_t count) {
    IdxFile idx(file);
    if (std::any_of(idx.extents.begin() + 1, idx.extents.end(), [](std::uint32_t extent) { return extent != 1; })) {
        throw InputError("{}: it has several numbers for each sample; labels are one class number each", file.string());
    }
    if (idx.extents[0] != count) {
        throw InputError("{} has {} labels, but {} has {} samples; pair the files of one set", file.string(),
                         idx.extents[0], images.string(), count);
    }
    std::vector<int> labels;
    for (const float label : idx.numbers()) {
        if (label < 0 || label >= most_classes || label != std::floor(label)) {
            throw InputError("{}: sample {} has the label {}; classes are whole numbers from 0 to {}", file.string(),
                             labels.size(), label, most_classes - 1);
        }
        labels.push_back(static_cast<int>(label));
    }
    return labels;
}

fs::path find_in(const fs::path& folder, Part part, const std::string& content) {
    std::error_code error;
    std::set<fs::path> found;
    for (const auto& entry : fs::directory_iterator(folder, error)) {
        const std::string name = entry.path().filename().string();
        const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
        // Unpacking often leaves the gzipped file beside the plain one.
        const bool is_spare =
            name.ends_with(".gz") && is_regular_file(entry.path().parent_path() / entry.path().stem());
        if (entry.is_regular_file() && !name.starts_with('.') && !is_spare && has(content) && has("idx") &&
            (part == Part::train ? has("train") : has("t10k") || has("test"))) {
            found.insert(entry.path());
        }
    }
    if (error) {
        throw InputError("{}: {}; give the folder that holds the IDX files", folder.string(), error.message());
    }
    const char* const remedy = R"(name the four files under "data" in the graph)";
    if (found.empty()) {
        throw InputError("{}: no file here is named like {}-{}-idx{}-ubyte; rename yours, or {}", folder.string(),
                         part == Part::train ? "train" : "t10k", content, content == "images" ? 3 : 1, remedy);
    }
    if (found.size() > 1) {
        throw InputError("{}: both {} and {} could be meant; {}", folder.string(), found.begin()->filename().string(),
                         found.rbegin()->filename().string(), remedy);
    }
    return *found.begin();
}

} // namespace

Samples read_idx(const fs::path& images, const fs::path& labels) {
    IdxFile idx(images);
    const std::vector<int> axes(idx.extents.begin() + 1, idx.extents.end());
    if (axes.empty()) {
        throw InputError("{}: it has one axis, as labels do; samples need two to four", images.string());
    }
    Samples samples{.shape = axes.size() == 1 ? Shape{1, 1, axes[0]}
                                              : Shape{axes[0], axes[1], axes.size() > 2 ? axes[2] : 1}};
    if (samples.shape.size() > most_features) {
        throw InputError("{}: a sample of {} has over 2^24 numbers; scale it down", images.string(),
                         samples.shape.text());
    }
    if (!labels.empty()) {
        samples.labels = read_labels(labels, images, idx.extents[0]);
    }
    samples.values = idx.numbers();
    return samples;
}

Samples read_idx_folder(const fs::path& folder, Part part) {
    const fs::path images = find_in(folder, part, "images");
    return read_idx(images, find_in(folder, part, "labels"));
}

} // namespace paretune::network
