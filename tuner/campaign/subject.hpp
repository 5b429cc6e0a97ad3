#pragma once

#include "repo/result.hpp"
#include "tuner/measure/goal.hpp"
#include "tuner/program/workload.hpp"

namespace paretune::campaign {

/// What a command is about: a program, its inputs and what counts as good. All of it is checked, and none of it needs
/// a device.
struct Subject {
    program::Program program;
    std::vector<program::Workload> workloads;
    space::Space space;
    measure::Goal goal;
    /// Set if a result file was named in place of a program. Queries then read these, and not the store.
    std::shared_ptr<const std::vector<repo::History>> file_results;

    /// One for each workload.
    std::vector<repo::Context> contexts(const std::string& fingerprint, const repo::Platform& platform) const;
};

struct SubjectChoice {
    std::string program;
    std::vector<std::string> datasets;
    std::vector<std::string> sizes;
    std::vector<program::Objective> objectives;
    std::vector<std::string> requirements;
};

/// Throws InputError.
Subject load_subject(const SubjectChoice& choice);

/// A configuration from elsewhere as the program would spell it: 2.0 is its 2, parameters that it lacks are dropped,
/// and one with a single value need not be given. The result may still lie outside its space.
Bindings in_own_terms(const program::Program& program, const Bindings& config);

/// The configuration that NAME=VALUE `settings` make of `base`. Throws InputError unless it is in the space.
Bindings apply_settings(const Subject& subject, Bindings base, std::span<const std::string> settings);

} // namespace paretune::campaign
