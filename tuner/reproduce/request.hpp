#pragma once

#include "support/stopwatch.hpp"
#include "tuner/campaign/session.hpp"

namespace paretune::reproduce {

/// How the user wants an experiment run.
struct Request {
    /// The original measurements; empty to measure here.
    std::filesystem::path data;
    std::vector<std::string> datasets;
    std::vector<std::string> sizes;
    /// One for each device that was named, and at least one.
    std::vector<campaign::SessionSettings> places;
    /// The most configurations or points.
    std::optional<std::size_t> budget;
    std::optional<double> seconds;
    std::uint64_t seed = 0;
    std::function<void(const std::string&)> tell;
    Stopwatch clock;

    bool has_time() const { return !seconds || clock.seconds() < *seconds; }

    /// The user's sizes, and `NAME=VALUE` for each of `usual` that they leave open.
    std::vector<std::string> sizes_over(const std::map<std::string, std::string>& usual) const;
};

/// Verifies and times each of `configs` so many times, in rounds and with no early stopping, as the report did, and
/// stores that. It ends after any round once the time is spent. Returns the results by workload.
std::vector<std::vector<repo::Result>> repeat(campaign::Session& session, std::span<const Bindings> configs,
                                              std::size_t repetitions, const Request& request);

/// What each run gave. Throws RunError if the result is a failure.
std::vector<double> samples_of(const repo::Result& result, const std::string& metric);

/// Narrows the space, which keeps the stored results: `keeps` says which values stay.
void narrow(campaign::Subject& subject, const std::function<bool(const space::Parameter&, const Scalar&)>& keeps);

} // namespace paretune::reproduce
