#include "tuner/measure/lab.hpp"

#include "support/stopwatch.hpp"

namespace paretune::measure {

double Lab::timeout() const {
    const Entry* yardstick = ledger_.find(default_config_);
    if (yardstick == nullptr || yardstick->metrics.empty()) {
        yardstick = ledger_.front().empty() ? nullptr : ledger_.front().front();
    }
    if (timeout_ || yardstick == nullptr) {
        return timeout_.value_or(bench_->first_run_timeout());
    }
    double seconds = 10;
    for (const std::optional<repo::Result>& result : yardstick->results) {
        seconds = std::max(seconds, 30 * run_seconds(result->metrics));
    }
    return seconds;
}

RunRequest Lab::request(std::size_t workload, bool verify, bool may_cut_short) const {
    RunRequest request{verify, timeout()};
    if (may_cut_short && ledger_.goal().is_time_alone() && !ledger_.front().empty()) {
        // With several workloads, a loss on one can be made up on the others.
        const Metrics& best = ledger_.front().front()->results[workload]->metrics;
        request.time_to_beat = run_seconds(best) * static_cast<double>(workloads());
    }
    return request;
}

double Lab::run_round(Runs& runs, bool verify, bool may_cut_short, bool rebuild) const {
    const Stopwatch clock;
    for (std::size_t workload = 0; workload < workloads() && !runs.has_failed(); ++workload) {
        RunRequest wanted = request(workload, verify, may_cut_short);
        wanted.rebuild = rebuild;
        runs.add(workload, bench_->run(runs.config(), workload, wanted));
    }
    return clock.seconds();
}

std::vector<std::vector<repo::Result>> Lab::record(std::span<const Runs> runs, const repo::Result& pattern,
                                                   const std::map<std::pair<Bindings, std::size_t>, Metrics>& extras) {
    std::vector<std::size_t> places;
    std::vector<repo::Context> contexts;
    std::vector<repo::Result> results;
    for (const Runs& one : runs) {
        for (auto& [workload, result] : one.results(pattern)) {
            const repo::Context& context = contexts.emplace_back(ledger_.contexts()[workload]);
            result.baseline = !result.trial.empty() && result.config == default_config_;
            if (const auto extra = extras.find({result.config, workload}); extra != extras.end()) {
                result.metrics.insert(extra->second.begin(), extra->second.end());
            }
            if (result.status == repo::Status::ok) {
                result.metrics = ledger_.goal().derive(result.metrics, result.config, context.sizes);
            }
            places.push_back(workload);
            results.push_back(std::move(result));
        }
    }
    store_.add(contexts, results);
    std::vector<std::vector<repo::Result>> by_workload(workloads());
    for (std::size_t n = 0; n < results.size(); ++n) {
        ledger_.add(places[n], results[n]);
        by_workload[places[n]].push_back(std::move(results[n]));
    }
    return by_workload;
}

} // namespace paretune::measure
