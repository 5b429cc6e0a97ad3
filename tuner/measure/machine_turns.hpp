#pragma once

#include "support/stopwatch.hpp"
#include "tuner/measure/bench.hpp"
#include "tuner/measure/claim.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace paretune::measure {

/// One bench's part in taking turns with the other campaigns on this machine.
class MachineTurns {
public:
    explicit MachineTurns(const BenchSettings& settings);

    /// Waits for a turn and calls `work`. Returns false if another campaign may have been at work meanwhile, which
    /// happens only if one of the two was stopped. Throws Interrupted.
    bool take(Activity activity, const std::string& accelerator, const std::function<void()>& work);

    /// Empty unless it had to do without turns.
    const std::string& warning() const { return warning_; }

private:
    bool keeps_turn(Activity activity);
    void queue_for_turn(Activity activity, const std::string& accelerator);
    void renew_while_working(const std::stop_token& stop);

    /// Empty if no turns are taken.
    std::filesystem::path folder_;
    std::string campaign_;
    Notify on_notice_;
    Site site_ = this_site();
    std::string warning_;
    std::mutex mutex_;
    std::optional<Claim> claim_;
    Stopwatch turn_;
    bool is_working_ = false;
    std::jthread renewer_;
};

} // namespace paretune::measure
