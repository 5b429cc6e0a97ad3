#pragma once

#include "tuner/measure/site.hpp"

#include <chrono>
#include <filesystem>

namespace paretune::measure {

/// A place in the line of campaigns that want this machine: a file in a folder that all users can see.
///
/// Claims rank by when they were made, as in Lamport's bakery. No lock is involved, because a process that is stopped
/// would keep it. Instead a claim lapses once its file's date is older than `lease`, so its owner keeps renewing that.
class Claim {
public:
    using Clock = std::chrono::system_clock;
    static constexpr std::chrono::seconds lease{3};

    struct Rival {
        /// Such as "process 71 of user root".
        std::string name;
        /// False while it is being made, when it may yet turn out to be ahead.
        bool is_known = true;
    };

    /// Claims of one `campaign` ignore each other. Throws RunError.
    Claim(const std::filesystem::path& folder, const std::string& campaign, Site site, Activity activity);
    ~Claim();
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    Activity activity() const { return activity_; }

    /// Makes it stand for `time` from now, which is at most `lease`.
    void renew(Clock::duration time);

    /// Whether anybody may have passed it over since it was made.
    bool has_lapsed() const { return has_lapsed_ || Clock::now() >= stands_until_; }

    /// The standing claims that clash with this one and came first.
    std::vector<Rival> rivals() const;

private:
    std::optional<Rival> rival_in(const std::filesystem::path& file) const;

    std::string own_prefix_;
    Site site_;
    Activity activity_;
    std::filesystem::path file_;
    int descriptor_ = -1;
    Clock::time_point made_;
    Clock::time_point stands_until_ = Clock::now() + lease;
    bool has_lapsed_ = false;
};

} // namespace paretune::measure
