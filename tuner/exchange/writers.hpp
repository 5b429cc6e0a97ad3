#pragma once

#include "tuner/campaign/subject.hpp"

// Each writes the results that it is given, one to a line, and says whose they are.

namespace paretune::exchange {

std::string t4_text(const campaign::Subject& subject, const repo::History& history);

/// A closed cache. The results are of different configurations of the subject's space, and there is at least one.
/// With `complete`, every other combination of values is listed as invalid. Throws InputError if those are too many.
std::string kernel_tuner_text(const campaign::Subject& subject, const repo::History& history, bool complete);

/// A list of `result_json`, for so many histories.
std::string json_text(std::size_t count, const std::function<repo::History(std::size_t)>& history_at);

} // namespace paretune::exchange
