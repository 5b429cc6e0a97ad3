#include "datasets/dataset.hpp"

#include "datasets/convert.hpp"
#include "datasets/image_formats.hpp"
#include "datasets/npy.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/json.hpp"
#include "support/suggest.hpp"

#include <algorithm>

namespace paretune::datasets {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_file = std::uintmax_t{1} << 32;

auto naming(const std::string& file, const auto& action) {
    try {
        return action();
    } catch (const InputError& error) {
        throw InputError("{}: {}", file, error.what());
    }
}

Bindings count_of(std::size_t items, std::size_t items_per_element, std::string_view unit, ElementType type) {
    if (items == 0 || items % items_per_element != 0) {
        throw InputError("its {} {} do not make one or more whole elements of {}; check the file and the buffer's type",
                         items, unit, type.name());
    }
    return {{"count", static_cast<std::int64_t>(items / items_per_element)}};
}

Bindings with_extent(Bindings sizes, std::size_t width, std::size_t height) {
    sizes["width"] = static_cast<std::int64_t>(width);
    sizes["height"] = static_cast<std::int64_t>(height);
    return sizes;
}

Bindings picture_sizes(std::size_t width, std::size_t height, ElementType type) {
    return with_extent(count_of(width * height, type.stored_lanes() == 4 ? 1 : type.lanes, "pixels", type), width,
                       height);
}

/// An array whose last axis is 4 already holds the padding of a three-lane type.
std::size_t numbers_per_element(const NpyArray& array, ElementType type) {
    return type.lanes == 3 && array.shape.size() > 1 && array.shape.back() == 4 ? 4 : type.lanes;
}

Bindings array_sizes(const NpyArray& array, ElementType type) {
    const std::size_t lanes = numbers_per_element(array, type);
    const Bindings sizes = count_of(array.data.size() / ElementType{array.number}.bytes(), lanes, "numbers", type);
    const std::size_t axes = array.shape.size() - array.is_complex;
    const bool is_matrix = axes == 2 || (axes == 3 && array.shape[2] == lanes);
    return is_matrix ? with_extent(sizes, array.shape[1], array.shape[0]) : sizes;
}

std::string array_elements(const NpyArray& array, ElementType type) {
    std::string numbers = convert(row_major_numbers(array), array.number, type.number);
    if (numbers_per_element(array, type) != 3) {
        return numbers;
    }
    std::string padded;
    for (std::size_t at = 0; at < numbers.size(); at += 3 * type.number_bytes()) {
        padded.append(numbers, at, 3 * type.number_bytes()).append(type.number_bytes(), '\0');
    }
    return padded;
}

} // namespace

Dataset::Format Dataset::format_of(const fs::path& file, std::string_view bytes) {
    std::string extension = file.extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
    const auto is = [&](std::initializer_list<std::string_view> extensions) {
        return std::ranges::find(extensions, extension) != extensions.end();
    };
    if (extension == ".npy" || bytes.starts_with("\x93NUMPY")) {
        return Format::npy;
    }
    if (is({".png", ".jpg", ".jpeg", ".jfif", ".pgm", ".ppm", ".pnm"}) || bytes.starts_with("\x89PNG\r\n\x1a\n") ||
        (!is({".raw", ".bin", ".dat"}) && bytes.starts_with("\xff\xd8\xff"))) {
        return Format::image;
    }
    // Read as raw numbers, these would give rubbish without a word.
    return is({".avif", ".bmp", ".csv", ".exr", ".gif",  ".gz",  ".h5",  ".hdf5", ".heic", ".json", ".mat", ".npz",
               ".pbm",  ".pdf", ".svg", ".tif", ".tiff", ".tsv", ".wav", ".webp", ".xlsx", ".xz",   ".zip", ".txt"})
               ? Format::foreign
               : Format::raw;
}

std::vector<std::string> Dataset::bundled_names() {
    std::vector<std::string> names;
    std::error_code none_bundled;
    for (const fs::path& file : fs::directory_iterator(share_folder() / "datasets", none_bundled)) {
        if (file.extension() == ".json") {
            names.push_back(file.stem().string());
        }
    }
    std::ranges::sort(names);
    return names;
}

Dataset Dataset::open(std::string_view name, const fs::path& folder) {
    const std::vector<std::string> bundled = bundled_names();
    if (std::ranges::find(bundled, name) == bundled.end()) {
        if (std::error_code error; name.find_first_of("./") == std::string::npos && !fs::exists(folder / name, error)) {
            throw InputError("the dataset \"{}\" is neither a file nor bundled; {}", name, suggest(name, bundled));
        }
        return open_file(folder / name);
    }
    const Json file = Json::parse(read_file(share_folder() / fmt::format("datasets/{}.json", name), largest_file));
    const Json& scene = file.at("scene");
    Dataset dataset;
    dataset.name_ = name;
    dataset.description_ = file.at("description");
    dataset.hash_ = content_hash(fmt::format("scene {} {}", scene_version, dump(scene)));
    dataset.scene_ = {scene.at("width"),   scene.at("height"), scene.at("seed"),
                      scene.at("objects"), scene.at("tones"),  scene.at("grain")};
    return dataset;
}

Dataset Dataset::open_file(const fs::path& file) {
    Dataset dataset;
    dataset.bytes_ = read_file(file, largest_file);
    dataset.format_ = format_of(file, dataset.bytes_);
    dataset.name_ = file.filename().string();
    dataset.hash_ = content_hash(dataset.bytes_);
    dataset.file_ = file;
    return dataset;
}

Bindings Dataset::sizes(ElementType type) const {
    return naming(file_.empty() ? name_ : file_.string(), [&] {
        switch (format_) {
        case Format::scene:
            return picture_sizes(scene_.width, scene_.height, type);
        case Format::image: {
            const Image header = decode_image(bytes_, Decode::header);
            return picture_sizes(header.width, header.height, type);
        }
        case Format::npy:
            return array_sizes(parse_npy(bytes_), type);
        case Format::raw:
            return count_of(bytes_.size(), type.bytes(), "bytes", type);
        case Format::foreign:
            break;
        }
        throw InputError("a {} file cannot fill a buffer; convert it to .npy, PNG, JPEG or PGM, or name it .raw to "
                         "use its bytes as they are",
                         file_.extension().string());
    });
}

std::string Dataset::elements(ElementType type) const {
    // This refuses whatever does not divide into elements.
    sizes(type);
    return naming(file_.empty() ? name_ : file_.string(), [&] {
        switch (format_) {
        case Format::scene:
            return to_elements(draw(scene_), type);
        case Format::image:
            return to_elements(decode_image(bytes_, Decode::pixels), type);
        case Format::npy:
            return array_elements(parse_npy(bytes_), type);
        default:
            return bytes_;
        }
    });
}

fs::path Dataset::as_file(const fs::path& folder) const {
    if (format_ != Format::scene) {
        return fs::absolute(file_);
    }
    const fs::path file = fs::absolute(folder / (name_ + ".pgm"));
    write_file(file, encode_pgm(draw(scene_)));
    return file;
}

} // namespace paretune::datasets
