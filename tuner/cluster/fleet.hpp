#pragma once

#include "tuner/cluster/assignment.hpp"

namespace paretune::cluster {

/// The search on one platform.
struct Search {
    std::shared_ptr<campaign::Session> session;
    campaign::Progress progress;
    /// The most stations that worked on it together.
    std::size_t workers = 1;
    /// Why it ended early; empty if it did not.
    std::string error;
};

/// Hears of a campaign as it goes, one call at a time.
struct Observer {
    std::function<void(std::span<const Search>)> on_progress;
    /// Of a station that was lost or did not start.
    std::function<void(const std::string&)> on_warning;
};

/// Runs a campaign on all the seats, with one search for each platform that turns up. A lost station is started again.
/// When this returns, every launcher has ended. Throws InputError, and RunError or Interrupted if no station arrived.
std::vector<Search> tune_on_stations(const Assignment& assignment, const Observer& observer);

} // namespace paretune::cluster
