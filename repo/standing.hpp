#pragma once

#include "repo/result.hpp"

#include <span>

// A configuration may be measured many times. These rules say which of its results stands.

namespace paretune::repo {

/// Whether `newer` takes the place of `older`, both being of one configuration in one context.
bool supersedes(const Result& newer, const Result& older);

/// Its status, or "cut_short".
std::string_view failure_kind(const Result& result);

/// The results that still hold, oldest first. A verdict on an output holds if it was reached against the latest
/// reference, or against one that is known to agree with it because some configuration matched both.
std::vector<const Result*> trusted_results(std::span<const Result> history);

/// For each configuration, the trusted result that stands.
std::vector<const Result*> standing_results(std::span<const Result> history);

} // namespace paretune::repo
