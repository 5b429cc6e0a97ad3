#pragma once

#include "repo/synopsis.hpp"

#include <filesystem>
#include <functional>

// Result files of other tuners, and our own exports, whatever their format.

namespace paretune::exchange {

/// What the user says of a file. Whatever is left empty comes from the file, or else from its name.
struct Labels {
    std::string program;
    std::string device;
    /// The unit of times for which the file gives none.
    std::string time_unit;
    /// The characteristic of a Collective Knowledge experiment that is its time.
    std::string time_metric;
    /// The only format to accept; empty for any.
    std::string format;
};

/// What reading a file found, apart from the results.
struct Reading {
    /// "kernel-tuner", "t4", "ktt", "clblast", "ck", "csv", "json" or "bundle".
    std::string format;
    /// What was assumed or left out. Show these to the user.
    std::vector<std::string> notes;
    /// By fingerprint.
    std::map<std::string, repo::Synopsis> synopses;
};

/// Takes a possible result, and may set its id. The context stays at its address until the reading ends.
using ResultTaker = std::function<void(const repo::Context&, repo::Result&)>;

/// Reads a file, plain or gzipped, or a folder. Memory does not grow with a JSON file. Throws InputError.
Reading stream_results(const std::filesystem::path& path, const Labels& labels, const ResultTaker& take);

struct ResultFile : Reading {
    /// Marked as imported. Each successful result has `time` in seconds among its metrics and samples.
    std::vector<repo::History> histories;
};

/// The same, all at once.
ResultFile read_results(const std::filesystem::path& path, const Labels& labels = {});

/// Whether a command's PROGRAM names results, and not a program.
bool is_result_file(const std::filesystem::path& path);

/// Whether a result file would be read as CSV.
bool is_table(const std::filesystem::path& path);

} // namespace paretune::exchange
