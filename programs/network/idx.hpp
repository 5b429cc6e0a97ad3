#pragma once

#include "programs/network/samples.hpp"

namespace paretune::network {

/// IDX files, plain or gzipped. `labels` may be empty. Throws InputError.
Samples read_idx(const std::filesystem::path& images, const std::filesystem::path& labels);

/// The same, from a folder whose files are named as MNIST's are.
Samples read_idx_folder(const std::filesystem::path& folder, Part part);

} // namespace paretune::network
