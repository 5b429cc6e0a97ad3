#pragma once

#include "repo/result.hpp"
#include "tuner/program/program.hpp"
#include "tuner/recorded/recording.hpp"

namespace paretune::recorded {

/// The standing results of a history whose values the program declares, with its derived metrics.
/// A run that was cut short counts as a failure.
Recording from_history(const program::Program& program, const repo::History& history);

} // namespace paretune::recorded
