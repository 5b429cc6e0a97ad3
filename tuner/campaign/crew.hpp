#pragma once

#include "tuner/campaign/tuning.hpp"

namespace paretune::campaign {

/// Those who measure for one search, and what they know of the searches on other kinds of device.
class Crew {
public:
    virtual ~Crew() = default;

    /// Calls `step` with the session's lab on one device, and calls it again from its start if that device is lost.
    virtual void on_one_device(const std::function<void()>& step) = 0;

    /// What measures the search's configurations, of which at most `left` remain if that is known.
    virtual measure::Evaluator& evaluator(std::optional<std::size_t> left) = 0;

    /// Whether there are other searches, or may well be.
    virtual bool expects_company() const { return false; }

    /// How many configurations the other searches know.
    virtual std::size_t known_elsewhere() const { return 0; }

    /// Waits until the other searches have called this as often, or have ended. Returns their ledgers.
    virtual std::vector<const measure::Ledger*> meet_others() { return {}; }
};

/// The campaign of tuning.hpp, as one search of a crew's.
Progress tune(Session& session, Crew& crew, const TuningSettings& settings,
              const std::function<void(const Progress&)>& on_progress);

} // namespace paretune::campaign
