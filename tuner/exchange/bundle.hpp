#pragma once

#include "tuner/campaign/subject.hpp"
#include "tuner/exchange/result_file.hpp"

// A bundle is a zip file with bundle.json, README.md, results.json, and files under program/ and datasets/.

namespace paretune::exchange {

constexpr std::string_view manifest_name = "bundle.json";
constexpr std::string_view bundle_format = "paretune-bundle";
constexpr int bundle_version = 1;

/// Limits that both the writer and the reader keep to.
constexpr std::size_t largest_bundle = 1 << 30;
constexpr std::size_t largest_bundled_file = 256 << 20;
constexpr std::size_t most_bundled_files = 20'000;

/// `notes` gets what was left out. Throws InputError if the program would not work from elsewhere.
std::string bundle_bytes(const campaign::Subject& subject, std::vector<repo::History> histories, bool with_datasets,
                         std::vector<std::string>& notes);

/// Whether a file or folder is a bundle.
bool is_bundle(const std::filesystem::path& path);

/// Writes plain files under `folder` and replaces nothing. If this bundle is there already, or anything is wrong with
/// it, the folder stays as it was. Throws InputError or RunError.
void unpack_bundle(const std::filesystem::path& file, const Labels& labels, const std::filesystem::path& folder);

/// Whether `folder` is an unpacked bundle that has a program file.
bool holds_program(const std::filesystem::path& folder);

/// Empty unless `folder` is an unpacked bundle with this dataset.
std::filesystem::path dataset_in_bundle(const std::filesystem::path& folder, const std::string& name);

} // namespace paretune::exchange
