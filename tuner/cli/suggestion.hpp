#pragma once

#include "tuner/campaign/subject.hpp"
#include "tuner/cli/options.hpp"

namespace paretune::cli {

/// Prints the best that related devices have found for the chosen device, which has no results of its own. Otherwise
/// returns why there is nothing to suggest, which is empty if the store has no results of related or other devices.
std::optional<std::string> print_suggestion(const campaign::Subject& subject, const Options& options);

} // namespace paretune::cli
