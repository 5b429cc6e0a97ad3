#include "programs/bodyparts/source.hpp"

#include "programs/bodyparts/figure.hpp"
#include "programs/host/description.hpp"
#include "programs/host/output.hpp"
#include "support/hash.hpp"
#include "support/random.hpp"

#include <atomic>
#include <future>

namespace paretune::bodyparts {

namespace {

namespace fs = std::filesystem;

Source open_generated(const fs::path& file) {
    const host::Description description(file, {"images", "width", "height", "noise", "seed"});
    const auto count = static_cast<int>(description.number("images", 1, 1e7).value_or(100));
    const auto width = static_cast<int>(description.number("width", 8, largest_side).value_or(320));
    const auto height = static_cast<int>(description.number("height", 8, largest_side).value_or(240));
    const double noise = description.number("noise", 0, 100).value_or(1.5);
    const auto seed = static_cast<std::uint64_t>(description.number("seed", 0, 1e9).value_or(1));
    return {file.string(),
            count,
            width,
            height,
            content_hash(fmt::format("{} {} {} {} {}", count, width, height, noise, seed)),
            [=](int number) { return render_figure(width, height, noise, Random((seed << 32) + number).bits()); }};
}

/// By their names without extensions. Hidden files and the like are passed over.
std::map<std::string, fs::path> images_in(const fs::path& folder) {
    if (!fs::is_directory(folder)) {
        throw InputError("{}: there is no such folder; put images of the same names in depth/ and parts/",
                         folder.string());
    }
    std::map<std::string, fs::path> images;
    for (const fs::path& file : fs::directory_iterator(folder)) {
        std::string extension = file.extension();
        std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
        if ((extension == ".png" || extension == ".pgm") && !file.filename().string().starts_with('.') &&
            !images.emplace(file.stem(), file).second) {
            throw InputError("{}: another image has the same name but for its extension; remove one", file.string());
        }
    }
    if (images.empty()) {
        throw InputError("{}: it has no PNG or PGM files", folder.string());
    }
    return images;
}

Source open_folder(const fs::path& folder, double units) {
    const std::map<std::string, fs::path> depths = images_in(folder / "depth");
    const std::map<std::string, fs::path> parts = images_in(folder / "parts");
    std::vector<std::pair<std::string, std::string>> files;
    std::string listing = fmt::format("{}", units);
    for (const auto& [name, depth] : depths) {
        if (!parts.contains(name)) {
            throw InputError("{}: it has no labels; add {}.png", depth.string(), (folder / "parts" / name).string());
        }
        files.emplace_back(depth, parts.at(name));
        listing += fmt::format("/{} {} {}", name, fs::file_size(depth), fs::file_size(parts.at(name)));
    }
    const Frame first = read_depth(files[0].first, units);
    const auto count = static_cast<int>(files.size());
    auto load = [files = std::move(files), units, width = first.width, height = first.height](int number) {
        Frame frame = read_depth(files[number].first, units);
        if (frame.width != width || frame.height != height) {
            throw InputError("{}: it has {} x {} pixels, but {} has {} x {}; all must have one size",
                             files[number].first, frame.width, frame.height, files[0].first, width, height);
        }
        read_parts(files[number].second, frame);
        return frame;
    };
    return {folder.string(), count, first.width, first.height, content_hash(listing), std::move(load)};
}

} // namespace

Source open_source(const fs::path& path, double units) {
    if (path.extension() != ".json" && fs::is_regular_file(path)) {
        throw InputError("{}: labelled images are a folder with depth/ and parts/, or a .json file", path.string());
    }
    return fs::is_directory(path) ? open_folder(path, units) : open_generated(path);
}

void load_frames(const Source& source, int first, int end, const std::function<void(int, Frame&&)>& use) {
    std::atomic<int> next = first;
    std::vector<std::future<void>> threads(
        std::clamp<int>(std::thread::hardware_concurrency(), 1, std::max(end - first, 1)));
    for (std::future<void>& thread : threads) {
        thread = std::async(std::launch::async, [&] {
            for (int number = next++; number < end; number = next++) {
                use(number, source.load(number));
            }
        });
    }
    for (std::future<void>& thread : threads) {
        thread.get();
    }
}

void write_folder(const Source& source, const fs::path& folder) {
    for (const char* name : {"depth", "parts"}) {
        if (fs::exists(folder / name) && !fs::is_empty(folder / name)) {
            throw InputError("{}: it is not empty; name a new folder", (folder / name).string());
        }
        fs::create_directories(folder / name);
    }
    load_frames(source, 0, source.count, [&](int number, const Frame& frame) {
        const std::string name = fmt::format("{:07}.png", number);
        write_file(folder / "depth" / name, host::encode_png(frame.depths, frame.width));
        write_file(folder / "parts" / name, host::encode_png(frame.parts, frame.width, 1));
    });
}

} // namespace paretune::bodyparts
