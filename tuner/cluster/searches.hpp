#pragma once

#include "tuner/cluster/fleet.hpp"
#include "tuner/cluster/team.hpp"

namespace paretune::cluster {

/// What the searches know of the stations that have not joined one.
struct Arrivals {
    /// How many may yet come, or come back.
    std::function<std::size_t()> coming;
    /// Whether one is worth waiting for, because it may need a search of its own.
    std::function<bool()> is_one_due;
};

/// A campaign's searches, one for each platform and each in a thread of its own. Callers hold the baton.
class Searches {
public:
    Searches(Commons& commons, const Observer& observer, Arrivals arrivals);
    ~Searches();

    /// The team for the bench's platform, whose search starts if need be. Null if it is too late for that.
    /// `seconds` is what is left of the time budget.
    Team* team_for(const std::shared_ptr<RemoteBench>& bench, std::optional<double> seconds);

    bool is_empty() const { return searches_.empty(); }
    bool are_over() const;

    /// Waits for the threads, so the baton must be free. Throws the InputError that a search met, if one did.
    std::vector<Search> collect();

private:
    class Runner;

    Commons& commons_;
    const Observer& observer_;
    Arrivals arrivals_;
    std::vector<Search> searches_;
    std::vector<std::unique_ptr<Runner>> runners_;
    /// Set once the searches have met, after which no new one starts.
    bool have_met_ = false;
    std::exception_ptr bad_input_;
};

} // namespace paretune::cluster
