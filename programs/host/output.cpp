#include "programs/host/output.hpp"

#include "support/error.hpp"

#include <fmt/format.h>
#include <png.h>

#include <cmath>
#include <filesystem>
#include <set>

namespace paretune::host {

namespace {

std::string encode(const void* samples, std::size_t width, std::size_t height, png_uint_32 format) {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(width),
                    .height = static_cast<png_uint_32>(height),
                    .format = format,
                    .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string file(size, '\0');
    if (png_image_write_to_memory(&image, file.data(), &size, 0, samples, 0, nullptr) == 0) {
        throw RunError("cannot encode the picture: {}", static_cast<const char*>(image.message));
    }
    file.resize(size);
    return file;
}

} // namespace

std::string metrics_line(const Metrics& metrics) {
    std::vector<std::string> fields;
    for (const auto& [name, value] : metrics) {
        if (std::isfinite(value)) {
            // Counts keep every digit.
            fields.push_back(fmt::format("\"{}\": {:.{}g}", name, value, value == std::trunc(value) ? 17 : 6));
        }
    }
    return fmt::format("{{{}}}", fmt::join(fields, ", "));
}

void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
    namespace fs = std::filesystem;
    std::set<fs::path> taken;
    for (const std::string& output : outputs) {
        if (output.empty() || fs::is_other(output)) {
            continue;
        }
        const fs::path path = fs::weakly_canonical(fs::absolute(output));
        if (fs::is_directory(path) || !fs::is_directory(path.parent_path())) {
            throw InputError("{}: it cannot be written; name a file in a folder that exists", output);
        }
        for (const std::string& input : inputs) {
            if (std::error_code missing; fs::equivalent(output, input, missing)) {
                throw InputError("{}: it is the input, and would be lost; write to another file", output);
            }
        }
        if (!taken.insert(path).second) {
            throw InputError("{}: two outputs have that name; give each its own", output);
        }
    }
}

std::string encode_png(std::span<const std::uint8_t> samples, std::size_t width, unsigned channels) {
    return encode(samples.data(), width, samples.size() / width / channels,
                  channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB);
}

std::string encode_png(std::span<const std::uint16_t> samples, std::size_t width) {
    return encode(samples.data(), width, samples.size() / width, PNG_FORMAT_LINEAR_Y);
}

} // namespace paretune::host
