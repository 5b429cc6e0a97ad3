#pragma once

#include "datasets/table.hpp"

namespace paretune::reduce {

/// Draws the clusters of points that a JSON file describes, the same on every machine. Throws InputError.
datasets::Table draw_blobs(const std::filesystem::path& description);

} // namespace paretune::reduce
