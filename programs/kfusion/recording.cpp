#include "programs/kfusion/recording.hpp"

#include "datasets/image.hpp"
#include "programs/kfusion/ground_truth.hpp"
#include "programs/kfusion/listing.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <memory>
#include <numeric>

namespace paretune::kfusion {

namespace fs = std::filesystem;

namespace {

constexpr Scene icl_nuim_scene{.side = 4.8, .start = {0.34, 0.5, 0.24}, .intrinsics = {481.2, 480, 319.5, 239.5}};

/// The scene of the TUM sensor that the text mentions, as "freiburg1" or "fr1".
std::optional<Scene> tum_scene(const std::string& text) {
    constexpr std::array<Intrinsics, 3> sensors = {
        {{517.3, 516.5, 318.6, 255.3}, {520.9, 521.0, 325.1, 249.7}, {535.4, 539.2, 320.1, 247.6}}};
    for (const char* prefix : {"freiburg", "fr"}) {
        for (std::size_t sensor = 0; sensor < sensors.size(); ++sensor) {
            if (text.find(prefix + std::to_string(sensor + 1)) != std::string::npos) {
                return Scene{.intrinsics = sensors[sensor]};
            }
        }
    }
    return std::nullopt;
}

/// The published intrinsics hold at 640 x 480 only.
Scene at_size(Scene scene, const Sequence& sequence) {
    if (sequence.width != 640 || sequence.height != 480) {
        scene.intrinsics = {};
    }
    return scene;
}

datasets::Image read_depth_image(const fs::path& file) {
    datasets::Image image = datasets::read_image(file);
    if (image.channels != 1 || image.max_value <= 255) {
        throw InputError("{}: this is not a depth image; list 16-bit grey PNG files at 5000 units a metre",
                         file.string());
    }
    if (std::max(image.width, image.height) > largest_image_side) {
        throw InputError("{}: a side is over the limit of {} pixels", file.string(), largest_image_side);
    }
    return image;
}

/// Reads a .raw file's width and height, which precede both the depth and the colour of each frame.
std::array<std::uint32_t, 2> read_raw_size(std::istream& stream) {
    static_assert(std::endian::native == std::endian::little);
    std::array<std::uint32_t, 2> size = {};
    stream.read(reinterpret_cast<char*>(size.data()), sizeof size);
    return size;
}

} // namespace

Sequence open_folder(const fs::path& folder) {
    const fs::path list = folder / (fs::exists(folder / "depth.txt") ? "depth.txt" : "associations.txt");
    if (!fs::exists(list)) {
        throw InputError("{}: it has no depth.txt or associations.txt; give the folder that lists the depth images",
                         folder.string());
    }
    Sequence sequence;
    std::vector<fs::path> files;
    const std::string comments = read_listing(list, "timestamp depth/image.png", [&](ListingLine& line) {
        sequence.stamps.push_back(line.number());
        files.push_back(folder / line.word());
    });
    if (files.empty()) {
        throw InputError("{}: it lists no frames; a line should read \"timestamp depth/image.png\"", list.string());
    }
    const datasets::Image first = read_depth_image(files[0]);
    sequence.width = static_cast<int>(first.width);
    sequence.height = static_cast<int>(first.height);

    // The list's comments name the recording, and survive a renamed folder.
    std::optional<Scene> scene = tum_scene(comments);
    if (!scene) {
        scene = icl_nuim_truths(folder).empty() ? tum_scene(fs::canonical(folder).filename()) : icl_nuim_scene;
    }
    sequence.scene = at_size(scene.value_or(Scene{}), sequence);
    sequence.load = [files, width = first.width, height = first.height](std::size_t number, int, Frame& frame) {
        const datasets::Image image = read_depth_image(files[number]);
        if (image.width != width || image.height != height) {
            throw InputError("{}: it has {} x {} pixels, but the first frame has {} x {}", files[number].string(),
                             image.width, image.height, width, height);
        }
        // Cut to whole millimetres, as SLAMBench does when it makes a .raw file.
        std::ranges::transform(image.samples, frame.begin(), [](std::uint16_t units) { return units / 5; });
    };
    return sequence;
}

Sequence open_raw(const fs::path& file) {
    std::error_code error;
    const std::uintmax_t bytes = fs::file_size(file, error);
    const auto stream = error ? nullptr : std::make_shared<std::ifstream>(file, std::ios::binary);
    if (!stream || !*stream) {
        throw InputError("{}: cannot read it as a file; check the path and its permissions", file.string());
    }
    const auto size = read_raw_size(*stream);
    if (std::min(size[0], size[1]) == 0 || std::max(size[0], size[1]) > largest_image_side) {
        throw InputError("{}: it does not start with an image size as SLAMBench's .raw files do; give one of those, "
                         "a TUM folder or a room's .json file",
                         file.string());
    }
    const std::streamsize pixels = std::streamsize{size[0]} * size[1];
    const std::streamsize frame_bytes = 8 + 2 * pixels + 8 + 3 * pixels;
    if (bytes % frame_bytes != 0) {
        throw InputError("{}: its {} bytes are not whole frames of {} bytes ({} x {}); it may be cut short",
                         file.string(), bytes, frame_bytes, size[0], size[1]);
    }

    Sequence sequence{.width = static_cast<int>(size[0]), .height = static_cast<int>(size[1]), .stored_raw = true};
    sequence.scene = at_size(tum_scene(file.filename()).value_or(icl_nuim_scene), sequence);
    sequence.stamps.resize(bytes / frame_bytes);
    std::iota(sequence.stamps.begin(), sequence.stamps.end(), 0);
    sequence.load = [=](std::size_t number, int, Frame& frame) {
        stream->seekg(static_cast<std::streamoff>(number) * frame_bytes);
        if (read_raw_size(*stream) != size || !stream->read(reinterpret_cast<char*>(frame.data()), 2 * pixels)) {
            throw InputError("{}: frame {} is damaged or has another size than the first", file.string(), number);
        }
    };
    return sequence;
}

} // namespace paretune::kfusion
