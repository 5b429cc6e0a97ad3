#pragma once

#include "tuner/recorded/recording.hpp"

#include <filesystem>

namespace paretune::recorded {

/// Reads a table with a row for each configuration: its parameters, then its time, status and further metrics.
/// The time becomes the metric `time`, in seconds. Throws InputError.
Recording read_csv(const std::filesystem::path& file);

} // namespace paretune::recorded
