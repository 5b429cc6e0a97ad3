#pragma once

#include "repo/store.hpp"
#include "repo/synopsis.hpp"
#include "tuner/campaign/subject.hpp"

// Programs that are known only from their results.

namespace paretune::campaign {

/// Of the contexts of one name, the last that has the devices, sizes and datasets asked for. Throws InputError.
const repo::Context& choose_context(std::span<const repo::Context> contexts, const SubjectChoice& choice,
                                    std::span<const std::string> devices);

/// In the synopsis's order, each with its values sorted.
std::vector<space::Parameter> parameters_of(const repo::Synopsis& synopsis);

/// A subject that can be queried but not run, with the inputs of `context`. Throws InputError.
Subject imported_subject(const repo::Context& context, const repo::Synopsis& synopsis, const SubjectChoice& choice);

/// What other tuners would call the program: its first kernel, or else its name.
std::string kernel_name(const program::Program& program);

} // namespace paretune::campaign
