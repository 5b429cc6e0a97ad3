#include "tuner/measure/machine_turns.hpp"

#include "support/hash.hpp"
#include "tuner/measure/interrupt.hpp"

#include <algorithm>

namespace paretune::measure {
namespace {

/// A turn spans many runs, since the first of each finds the caches cold.
constexpr double longest_turn = 2;

/// How long a turn is kept for the next call.
constexpr std::chrono::milliseconds lingering{100};

constexpr double between_looks = 0.025;

/// Not TMPDIR, which differs from user to user.
std::filesystem::path folder_of_claims() {
    const char* const given = std::getenv(turns_variable);
    return given == nullptr || *given == '\0' ? "/dev/shm" : given == std::string_view("off") ? "" : given;
}

const std::string& this_process() {
    static const std::string name = unique_id();
    return name;
}

} // namespace

MachineTurns::MachineTurns(const BenchSettings& settings)
    : folder_(folder_of_claims()), campaign_(settings.campaign.empty() ? this_process() : settings.campaign),
      on_notice_(settings.on_notice), renewer_([this](const std::stop_token& stop) { renew_while_working(stop); }) {}

void MachineTurns::renew_while_working(const std::stop_token& stop) {
    std::condition_variable_any timer;
    std::unique_lock lock(mutex_);
    while (!timer.wait_for(lock, stop, Claim::lease / 3, [&] { return stop.stop_requested(); })) {
        if (is_working_) {
            claim_->renew(Claim::lease);
        }
    }
}

bool MachineTurns::keeps_turn(Activity activity) {
    if (!claim_ || claim_->activity() != activity || turn_.seconds() > longest_turn || claim_->has_lapsed()) {
        return false;
    }
    claim_->renew(Claim::lease);
    return !claim_->has_lapsed();
}

void MachineTurns::queue_for_turn(Activity activity, const std::string& accelerator) {
    site_.accelerator = accelerator;
    claim_.reset();
    while (true) {
        if (!claim_ || claim_->has_lapsed()) {
            claim_.emplace(folder_, campaign_, site_, activity);
        }
        const std::vector<Claim::Rival> rivals = claim_->rivals();
        claim_->renew(Claim::lease);
        if (rivals.empty() && !claim_->has_lapsed()) {
            turn_ = {};
            return;
        }
        if (on_notice_ && !rivals.empty() && rivals.front().is_known) {
            std::exchange(on_notice_, nullptr)(
                fmt::format("waiting for another campaign, {}: the two take turns on this machine, so that neither "
                            "spoils the other's timings",
                            rivals.front().name));
        }
        if (is_interrupted_within(between_looks)) {
            throw Interrupted();
        }
    }
}

bool MachineTurns::take(Activity activity, const std::string& accelerator, const std::function<void()>& work) {
    std::unique_lock lock(mutex_);
    try {
        if (!folder_.empty() && !keeps_turn(activity)) {
            queue_for_turn(activity, accelerator);
        }
    } catch (const RunError& error) {
        warning_ = fmt::format("other campaigns on this machine may have disturbed the timings, since no turns could "
                               "be claimed in {}; set {} to a folder that all can write to",
                               error.what(), turns_variable);
        folder_.clear();
    }
    is_working_ = claim_.has_value();
    lock.unlock();
    try {
        work();
    } catch (...) {
        lock.lock();
        is_working_ = false;
        claim_.reset();
        throw;
    }
    lock.lock();
    if (!std::exchange(is_working_, false)) {
        return true;
    }
    if (claim_->has_lapsed() || std::ranges::any_of(claim_->rivals(), &Claim::Rival::is_known)) {
        claim_.reset();
        return false;
    }
    claim_->renew(lingering);
    return true;
}

} // namespace paretune::measure
