#pragma once

#include "tuner/recorded/recording.hpp"

#include <filesystem>

namespace paretune::recorded {

/// The rows of a CSV file that agree in the columns program, dataset, device, driver, origin and size:NAME.
struct Table {
    Recording recording;
    /// What those columns say, if the file has any.
    repo::Context context;
    /// Unless it is "time", that column is among the metrics twice: in seconds, and as written.
    std::string time_heading;
};

/// Reads a file, plain or gzipped, with a row for each configuration: its parameters, then its time, status and further
/// metrics. The time becomes the metric `time`, in seconds. There is at least one table. Throws InputError.
std::vector<Table> read_tables(const std::filesystem::path& file);

} // namespace paretune::recorded
