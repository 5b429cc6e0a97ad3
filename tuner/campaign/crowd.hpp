#pragma once

#include "tuner/campaign/tuning.hpp"

namespace paretune::campaign {

struct CrowdTurn {
    /// Other people's solutions that were measured here, and how many of them beat the default here too.
    std::size_t checked = 0;
    std::size_t confirmed = 0;
    /// Of the search that followed.
    Progress progress;
};

/// A volunteer's work on one program: a trial of the default and of other people's best solutions, then a search for
/// the rest of the time. `pulled` is the session's store. What was measured is in it after an interruption too.
CrowdTurn take_crowd_turn(Session& session, const repo::Store& pulled, TuningSettings settings,
                          const std::function<void(const Progress&)>& on_progress);

} // namespace paretune::campaign
