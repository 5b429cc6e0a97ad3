#pragma once

#include "tuner/campaign/subject.hpp"
#include "tuner/cli/options.hpp"

namespace paretune::cli {

struct SuggestionAttempt {
    bool is_printed = false;
    /// Empty if the store has no results of any other device or contributor either.
    std::string why_not;
};

/// Prints the best that related devices have found for the chosen device, which has no results of its own.
SuggestionAttempt try_to_suggest(const campaign::Subject& subject, const Options& options);

} // namespace paretune::cli
