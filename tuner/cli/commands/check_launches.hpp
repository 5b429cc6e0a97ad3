#pragma once

#include "tuner/program/workload.hpp"

namespace paretune::cli {

/// Does what a kernel's campaign does before its first build: plans the launches and computes the fills. Throws
/// InputError if the default could not run, and returns warnings about other configurations that could not.
/// For a command, it warns of parameters that reach nothing and of metrics that nothing declares.
std::vector<std::string> check_launches(const program::Program& program, std::span<const program::Workload> workloads,
                                        const space::Space& space, const space::Point& start);

} // namespace paretune::cli
