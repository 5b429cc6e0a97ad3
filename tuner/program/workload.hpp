#pragma once

#include "datasets/dataset.hpp"
#include "tuner/program/program.hpp"
#include "tuner/space/space.hpp"

#include <memory>
#include <span>

namespace paretune::program {

/// A program's inputs: one dataset and one set of sizes.
struct Workload {
    /// A bundled name or a file's name without its folder; empty if the program takes no dataset.
    std::string dataset;
    /// Of the dataset's content, whatever it is called; empty likewise.
    std::string dataset_hash;
    /// The file's sizes after overrides, and those that the dataset gives.
    Bindings sizes;
    /// The sizes that the dataset gave, and those computed from them.
    std::vector<std::string> sizes_from_dataset;
    /// Null if the program takes no dataset, or if it is a command and gets `dataset_path`.
    std::shared_ptr<const datasets::Dataset> data;
    /// The absolute path of a command's dataset, unless that is bundled.
    std::filesystem::path dataset_path;
};

/// One workload for each of `datasets` (names or files), or for the program's default if there are none.
/// `size_overrides` are NAME=VALUE. Throws InputError.
std::vector<Workload> bind_workloads(const Program& program, std::span<const std::string> datasets,
                                     std::span<const std::string> size_overrides);

/// The configurations that are valid for all the workloads.
space::Space make_space(const Program& program, std::span<const Workload> workloads);

/// Throws InputError, naming the constraint, if the space is empty or the stated default is not in it.
space::Point default_point(const Program& program, std::span<const Workload> workloads, const space::Space& space);

} // namespace paretune::program
