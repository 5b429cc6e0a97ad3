#pragma once

#include "tuner/campaign/loop.hpp"
#include "tuner/campaign/session.hpp"

namespace paretune::campaign {

struct TuningSettings {
    std::string strategy;
    Budget budget;
    std::uint64_t seed = 0;
};

struct Progress {
    enum class Phase { anchoring, searching, confirming };
    Phase phase = Phase::anchoring;
    /// Configurations run now, and found in the store.
    std::size_t measured = 0;
    std::size_t reused = 0;
    /// The most that the campaign will come to, if that is known.
    std::optional<std::size_t> total;
    /// Whether the strategy may well stop before that.
    bool may_converge = false;
    /// The other contexts that the search learns from, each with its number of results.
    std::vector<std::pair<repo::Context, std::size_t>> priors;
    Ending ending = Ending::interrupted;
};

/// A whole campaign: the default, the search, second looks and the confirmation. The results are in the session's
/// ledger and store, also after an interruption.
Progress tune(Session& session, const TuningSettings& settings,
              const std::function<void(const Progress&)>& on_progress);

} // namespace paretune::campaign
