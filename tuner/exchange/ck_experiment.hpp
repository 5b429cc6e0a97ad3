#pragma once

#include "repo/result.hpp"

#include <filesystem>

// Collective Knowledge's experiment entries: a folder with .cm/meta.json and files named ckp-POINT.0001.json and so on.
// Nested values are flattened and names become identifiers: "image cols" is image_cols, and GWS[0] is GWS_0.

namespace paretune::exchange {

struct CkPoint {
    std::string id;
    Bindings choices;
    Bindings features;
    /// A value for each repetition, in order. Booleans are 0 and 1.
    repo::Samples characteristics;
    repo::Status status = repo::Status::ok;
    std::string reason;
    std::int64_t measured_at = 0;
};

struct CkExperiment {
    /// The folder's name.
    std::string name;
    /// Such as device_name and program_name.
    Bindings meta;
    /// In the order of their ids.
    std::vector<CkPoint> points;
};

/// Nested characteristics, such as hardware counters, can outnumber the others a hundredfold.
enum class CkDetail { top_level, everything };

/// `path` is one experiment, a folder that holds some, or a tar or zip archive of either. They come in the order of
/// their names. Throws InputError.
std::vector<CkExperiment> read_ck(const std::filesystem::path& path, CkDetail detail = CkDetail::everything);

/// Whether the folder is an experiment or holds one.
bool holds_ck_experiment(const std::filesystem::path& folder);

} // namespace paretune::exchange
