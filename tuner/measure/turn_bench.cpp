#include "tuner/measure/turn_bench.hpp"

#include "tuner/measure/machine_turns.hpp"

namespace paretune::measure {
namespace {

class TurnBench final : public WrappingBench {
public:
    TurnBench(const program::Program& program, const BenchSettings& settings, const BenchOpener& open)
        : turns_(settings) {
        turns_.take(Activity::building, accelerator_while_opening(program), [&] { inner_ = open(); });
    }

    void prepare(std::span<const Bindings> configs, Purpose purpose, const RunRequest& request) override {
        turns_.take(Activity::building, accelerator(), [&] { inner_->prepare(configs, purpose, request); });
    }

    RunOutcome run(const Bindings& config, std::size_t workload, const RunRequest& request) override {
        RunOutcome outcome;
        time_undisturbed([&] { outcome = inner_->run(config, workload, request); });
        return outcome;
    }

    Metrics extra_metrics(const Bindings& config, std::size_t workload, const RunRequest& request) override {
        Metrics metrics;
        time_undisturbed([&] { metrics = inner_->extra_metrics(config, workload, request); });
        return metrics;
    }

    std::vector<std::string> warnings() const override {
        std::vector<std::string> all = inner_->warnings();
        if (!turns_.warning().empty()) {
            all.push_back(turns_.warning());
        }
        return all;
    }

private:
    void time_undisturbed(const std::function<void()>& work) {
        // A campaign that is stopped again and again must still get on.
        constexpr int most_tries = 3;
        for (int tries = 1; !turns_.take(Activity::timing, accelerator(), work) && tries < most_tries; ++tries) {
        }
    }

    MachineTurns turns_;
};

} // namespace

std::unique_ptr<Bench> open_turn_bench(const program::Program& program, const BenchSettings& settings,
                                       const BenchOpener& open) {
    return std::make_unique<TurnBench>(program, settings, open);
}

} // namespace paretune::measure
