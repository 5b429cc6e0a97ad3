#pragma once

#include "datasets/element_type.hpp"
#include "datasets/scene.hpp"
#include "support/scalar.hpp"

#include <filesystem>

namespace paretune::datasets {

/// Data to fill a buffer from: a bundled scene, an image, a .npy array or a raw file. Opening one decodes and draws
/// nothing. Every InputError that it throws names the file.
class Dataset {
public:
    /// A bundled name, or else a file relative to `folder`.
    static Dataset open(std::string_view name, const std::filesystem::path& folder = {});
    static Dataset open_file(const std::filesystem::path& file);
    static std::vector<std::string> bundled_names();

    /// The bundled name, or the file's name without its folder.
    const std::string& name() const { return name_; }
    /// Empty for a file.
    const std::string& description() const { return description_; }
    /// Of the content, whatever it is called.
    const std::string& hash() const { return hash_; }

    /// `count`, the elements of `type` that it fills; and `width` and `height` for an image or a matrix.
    Bindings sizes(ElementType type) const;

    /// Those elements. Conversions that would lose values are refused.
    std::string elements(ElementType type) const;

    /// The file itself, or for a scene a PGM file that this writes into `folder`.
    std::filesystem::path as_file(const std::filesystem::path& folder) const;

private:
    enum class Format { scene, image, npy, raw, foreign };
    static Format format_of(const std::filesystem::path& file, std::string_view bytes);

    Format format_ = Format::scene;
    std::string name_;
    std::string description_;
    std::string hash_;
    Scene scene_;
    std::filesystem::path file_;
    /// Kept, so that what runs is what was hashed.
    std::string bytes_;
};

} // namespace paretune::datasets
