#include "tuner/cluster/member.hpp"

namespace paretune::cluster {
namespace {

constexpr double control_share = 0.03;
constexpr double long_run = 0.02;

void run_round(const measure::Lab& lab, measure::Runs& runs, bool verify) {
    lab.run_round(runs, verify, false);
    if (runs.has_failed()) {
        const repo::Result failure = runs.results({}).back().second;
        throw Lost{
            fmt::format("the control configuration fails there: {}: {}", name_of(failure.status), failure.reason)};
    }
}

/// Long runs vary less, and cost more.
bool has_run_enough(const measure::Runs& runs) {
    const double seconds = measure::run_seconds(runs.metrics());
    return runs.rounds() >= (seconds > long_run ? 2 : seconds > long_run / 20 ? 5 : 9);
}

} // namespace

Member::Member(std::shared_ptr<RemoteBench> its_bench, campaign::Session& session)
    : bench(std::move(its_bench)), lab(session.lab()), screening(lab, session.screening()) {
    lab.use(*bench);
}

// A default that fails on one workload is still the reference on those before it.
void Member::adopt_default_outputs() {
    const Bindings& config = lab.default_config();
    const measure::Entry& entry = *lab.ledger().find(config);
    for (std::size_t workload = 0; workload < lab.workloads(); ++workload) {
        if (entry.results[workload] && entry.results[workload]->status == repo::Status::ok) {
            bench->prepare({&config, 1}, measure::Purpose::comparison, lab.request(workload, true, false));
            bench->run(config, workload, lab.request(workload, true, false));
        }
    }
}

void Member::build_control(const Bindings& config) {
    bench->prepare({&config, 1}, measure::Purpose::comparison, lab.request(0, true, false));
}

void Member::run_control(const Bindings& config) {
    const Stopwatch clock;
    if (!control && config != lab.default_config()) {
        adopt_default_outputs();
    }
    build_control(config);
    measure::Runs runs(config, lab.workloads());
    run_round(lab, runs, true);
    // A short run is a cold one after verifying, and is not counted.
    if (measure::run_seconds(runs.metrics()) < long_run) {
        runs = measure::Runs(config, lab.workloads());
        run_round(lab, runs, false);
    }
    while (!control && !has_run_enough(runs)) {
        run_round(lab, runs, false);
    }
    bench->rest();
    if (control) {
        control_seconds_ += clock.seconds();
    } else {
        control.emplace(lab.ledger().goal(), config);
        age_ = {};
    }
    control->add(runs, lab.workloads());
    round_seconds_ = measure::run_seconds(runs.metrics());
}

bool Member::is_control_due() const {
    return age_.seconds() > 1 && control_seconds_ + 2 * round_seconds_ < control_share * age_.seconds();
}

} // namespace paretune::cluster
