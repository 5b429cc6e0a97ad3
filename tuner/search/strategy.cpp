#include "tuner/search/strategy.hpp"

#include "support/error.hpp"
#include "support/suggest.hpp"
#include "tuner/search/auto.hpp"
#include "tuner/search/ledger.hpp"

namespace paretune::search {
namespace {

/// Tries everything, in order or shuffled, and learns nothing.
class Sweep final : public Strategy {
public:
    Sweep(space::Space space, std::optional<Random> shuffle) : ledger_(std::move(space)), shuffle_(shuffle) {}

    std::optional<space::Point> ask() override { return shuffle_ ? ledger_.take_any(*shuffle_) : ledger_.take_next(); }
    void tell(const Observation& observation) override { ledger_.take(observation.point); }
    std::size_t useful_batch() const override { return sweep_batch; }
    bool has_converged() const override { return false; }

private:
    Ledger ledger_;
    std::optional<Random> shuffle_;
};

} // namespace

std::vector<std::string> strategy_names() {
    return {"auto", "exhaustive", "random"};
}

std::unique_ptr<Strategy> make_strategy(std::string_view name, Problem problem) {
    if (name == "auto") {
        return make_auto(std::move(problem));
    }
    if (name == "exhaustive") {
        return std::make_unique<Sweep>(std::move(problem.space), std::nullopt);
    }
    if (name == "random") {
        return std::make_unique<Sweep>(std::move(problem.space), Random(problem.seed));
    }
    throw InputError("unknown strategy \"{}\": {}", name, suggest(name, strategy_names()));
}

} // namespace paretune::search
