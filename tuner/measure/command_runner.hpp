#pragma once

#include "tuner/measure/command_builds.hpp"
#include "tuner/measure/command_metrics.hpp"
#include "tuner/measure/command_outputs.hpp"

namespace paretune::measure {

/// One configuration on one workload.
struct CommandJob {
    Bindings config;
    std::size_t workload = 0;
    CommandBuilds::Handle build;
};

struct CommandRun {
    /// Not yet verified, nor checked for the metrics that are needed.
    RunOutcome outcome;
    /// What is to be compared, if the request was to verify.
    std::vector<CommandOutput> outputs;
    bool reported_time = false;
    worker::Accesses accesses;
};

/// Runs built configurations, and gathers what they report and write.
class CommandRunner {
public:
    /// `environment` is added to every run's.
    CommandRunner(const program::Program& program, std::span<const program::Workload> workloads,
                  CommandLauncher& launcher, program::Inputs& inputs, std::map<std::string, std::string> environment);

    /// The path that {dataset} stands for.
    const std::string& dataset(std::size_t workload) const { return datasets_[workload]; }

    /// The user's files that the job's command line names, apart from its dataset and outputs.
    program::Paths named_files(const CommandJob& job) const;

    /// Equal for jobs that run the same code in the same way.
    std::string identity(const CommandJob& job) const;

    /// The job's build must be in use.
    CommandRun run(const CommandJob& job, const RunRequest& request, bool watch);

private:
    program::CommandPlan plan_of(const CommandJob& job) const;
    worker::Completion execute(const CommandJob& job, const program::CommandPlan& plan, const RunRequest& request,
                               bool watch);
    std::optional<double> binary_size(const CommandJob& job, const program::CommandPlan& plan) const;
    void remove_outputs(const CommandJob& job, const program::CommandPlan& plan) const;

    const program::Program& program_;
    const program::CommandBody& body_;
    std::span<const program::Workload> workloads_;
    CommandLauncher& launcher_;
    program::Inputs& inputs_;
    std::map<std::string, std::string> environment_;
    MetricReader reader_;
    std::vector<std::string> datasets_;
};

} // namespace paretune::measure
