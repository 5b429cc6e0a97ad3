#pragma once

#include "tuner/cluster/assignment.hpp"
#include "tuner/cluster/baton.hpp"
#include "tuner/cluster/control.hpp"
#include "tuner/cluster/link.hpp"
#include "tuner/cluster/turns.hpp"
#include "tuner/measure/kernel_recipe.hpp"

namespace paretune::cluster {

/// What all the remote benches of a campaign share.
struct Commons {
    /// Throws InputError for whatever is wrong with the program, so that no job is queued in vain.
    explicit Commons(const Assignment& given);

    const Assignment& assignment;
    measure::BenchSettings settings;
    /// Nothing for a command.
    std::optional<measure::KernelRecipe> recipe;
    Baton baton;
    Turns turns;
};

/// The bench that a station holds. Its caller holds the baton, which is passed on while the station works. Any call may
/// throw Lost. From a run until the next `prepare` or `rest`, it keeps others off the hardware that it times.
class RemoteBench final : public measure::Bench {
public:
    /// The link has greeted. Call `open` next.
    RemoteBench(Commons& commons, std::shared_ptr<const Link> link) : commons_(commons), link_(std::move(link)) {}

    void open(const Seat& seat);
    void rest();

    /// One for each workload. They apply to what is prepared for the search, and never to a comparison.
    void correct_by(std::vector<Correction> corrections) { corrections_ = std::move(corrections); }

    const repo::Platform& platform() const override { return platform_; }
    std::size_t useful_batch() const override { return useful_batch_; }
    double first_run_timeout() const override { return first_run_timeout_; }
    bool needs_reference() const override { return needs_reference_; }
    bool starts_afresh() const override { return starts_afresh_; }
    std::vector<std::string> warnings() const override { return warnings_; }

    void prepare(std::span<const Bindings> configs, measure::Purpose purpose,
                 const measure::RunRequest& request) override;
    std::string identity(const Bindings& config) const override { return identities_.at(prepared_.at(config)); }
    measure::RunOutcome run(const Bindings& config, std::size_t workload, const measure::RunRequest& request) override;
    Metrics extra_metrics(const Bindings& config, std::size_t workload, const measure::RunRequest& request) override;

private:
    void take_turn(Activity activity);
    worker::Message call(const worker::Message& request, std::span<const Bindings> suspects = {});
    worker::Message call_to_run(std::string_view action, const Bindings& config, std::size_t workload,
                                const measure::RunRequest& request);
    const Correction* correction(std::size_t workload) const;
    measure::RunRequest on_its_scale(measure::RunRequest request, std::size_t workload) const;

    Commons& commons_;
    std::shared_ptr<const Link> link_;
    std::string label_;
    Site site_;
    std::optional<Activity> turn_;
    repo::Platform platform_;
    std::size_t useful_batch_ = 1;
    double first_run_timeout_ = 0;
    bool needs_reference_ = true;
    bool starts_afresh_ = false;
    std::vector<std::string> warnings_;
    std::vector<Correction> corrections_;
    measure::Purpose purpose_ = measure::Purpose::comparison;
    /// Each one's place in the latest `prepare`.
    std::map<Bindings, std::size_t> prepared_;
    std::vector<std::string> identities_;
};

} // namespace paretune::cluster
