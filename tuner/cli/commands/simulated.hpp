#pragma once

#include "tuner/cli/options.hpp"
#include "tuner/recorded/problem.hpp"

namespace paretune::cli {

/// What `simulate` is given: the space, its priors, and what to look for.
struct Simulated {
    recorded::Recording recording;
    std::vector<recorded::Recording> priors;
    recorded::Goal goal;
    program::SearchWishes wishes;
};

/// `results` is a file with the results of `options.program`, or empty. Throws InputError.
Simulated read_simulated(const Options& options, const std::string& results, std::span<const std::string> priors);

} // namespace paretune::cli
