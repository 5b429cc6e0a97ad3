#pragma once

#include "repo/synopsis.hpp"
#include "tuner/campaign/subject.hpp"
#include "tuner/recorded/recording.hpp"

namespace paretune::recorded {

/// The standing results of a history that lie in the subject's space, with the metrics that its goal watches.
/// A run that was cut short counts as a failure.
Recording from_history(const campaign::Subject& subject, const repo::History& history);

/// All the standing results of an imported history, with all their metrics.
Recording from_history(const repo::Synopsis& synopsis, const repo::History& history);

} // namespace paretune::recorded
