#include "programs/reduce/reduction.hpp"

#include "support/stopwatch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <future>

namespace paretune::reduce {
namespace {

/// Folds what a worker collected into `outputs`, which is empty for the first.
void merge(std::vector<double>& outputs, const std::vector<float>& collected, const Function& function) {
    const std::size_t entries = function.output_entries();
    const std::size_t sums_end = function.entries(Role::sum, Role::sum);
    const std::size_t minima_end = function.entries(Role::sum, Role::min);
    const bool is_first = outputs.empty();
    outputs.resize(entries);
    for (std::size_t entry = 0; entry < entries; ++entry) {
        const double total = collected[entry];
        double& output = outputs[entry];
        if (entry < sums_end) {
            output += std::isfinite(total) ? total + collected[entries + entry] : total;
        } else {
            output = is_first ? total : entry < minima_end ? std::min(output, total) : std::max(output, total);
        }
    }
}

} // namespace

Reduction::Reduction(Function function, const Rows& rows, const Sharing& sharing)
    : function_(std::move(function)), rows_(rows.count()) {
    const Stopwatch watch;
    team_ = assemble_team(sharing, function_, rows);
    std::size_t largest = (sharing.chunk_kib << 10) / rows.row_bytes();
    for (std::size_t member = 0; member < team_.size(); ++member) {
        for (const std::unique_ptr<Worker>& worker : team_[member].workers) {
            tallies_.push_back({member, worker.get()});
            largest = std::min(largest, worker->most_rows());
        }
    }
    dealer_.emplace(rows_, tallies_.size(), largest, sharing.chunks == "uniform");
    setup_time_ = watch.seconds();
}

std::vector<float> Reduction::work(std::size_t worker, std::span<const float> inputs) {
    Tally& tally = tallies_[worker];
    try {
        const Stopwatch busy;
        tally.worker->begin(inputs);
        for (Chunk chunk; (chunk = dealer_->deal(worker)).count > 0; ++tally.chunks) {
            const Stopwatch watch;
            tally.worker->reduce(chunk);
            dealer_->record(worker, chunk.count, watch.seconds());
            tally.rows += chunk.count;
        }
        std::vector<float> collected = tally.worker->collect();
        tally.busy_time += busy.seconds();
        return collected;
    } catch (...) {
        dealer_->stop();
        throw;
    }
}

Values Reduction::run(const Values& inputs) {
    const Stopwatch watch;
    inputs_ = function_.pack(inputs);
    dealer_->rewind();
    std::vector<std::future<std::vector<float>>> results;
    results.reserve(tallies_.size());
    for (std::size_t worker = 0; worker < tallies_.size(); ++worker) {
        results.push_back(std::async(worker == 0 ? std::launch::deferred : std::launch::async,
                                     [this, worker] { return work(worker, inputs_); }));
    }
    std::vector<double> outputs;
    for (auto& result : results) {
        merge(outputs, result.get(), function_);
    }
    ++passes_;
    pass_time_ += watch.seconds();
    return function_.unpack(outputs);
}

Reduction::Tally Reduction::tally_of(std::size_t member) const {
    Tally sum{member};
    for (const Tally& tally : tallies_) {
        if (tally.member == member) {
            sum.rows += tally.rows;
            sum.chunks += tally.chunks;
            sum.busy_time += tally.busy_time / static_cast<double>(team_[member].workers.size());
        }
    }
    return sum;
}

Metrics Reduction::metrics() const {
    const auto rows = static_cast<double>(rows_ * passes_);
    Metrics metrics{{"rows_per_s", rows / pass_time_}, {"setup_time", setup_time_}};
    for (std::size_t member = 0; member < team_.size(); ++member) {
        const Tally tally = tally_of(member);
        metrics[fmt::format("share_{}", member)] = static_cast<double>(tally.rows) / rows;
        metrics[fmt::format("idle_time_{}", member)] = pass_time_ - tally.busy_time;
        metrics["idle_time"] += (pass_time_ - tally.busy_time) / static_cast<double>(team_.size());
    }
    return metrics;
}

std::string Reduction::report() const {
    std::string text = "    share  chunks    idle  device\n";
    for (std::size_t member = 0; member < team_.size(); ++member) {
        const Tally tally = tally_of(member);
        text += fmt::format("{:<2} {:5.1f}% {:7} {:6.1f}%  {}\n", member,
                            100.0 * static_cast<double>(tally.rows) / static_cast<double>(rows_ * passes_),
                            tally.chunks, 100 * (1 - tally.busy_time / pass_time_), team_[member].name);
    }
    return text;
}

} // namespace paretune::reduce
