#include "tuner/search/auto.hpp"

#include "tuner/search/chooser.hpp"
#include "tuner/search/opening.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace paretune::search {
namespace {

/// A space up to this size is measured in full, unless the budget is smaller.
constexpr long double small_space = 64;

constexpr std::size_t random_starts = 5;

class Auto final : public Strategy {
public:
    explicit Auto(Problem problem)
        : problem_(std::move(problem)), size_(problem_.space.valid().value), random_(problem_.seed),
          ledger_(problem_.space), transfer_(problem_), opening_(problem_, transfer_, ledger_, random_),
          chooser_(problem_, transfer_, ledger_, random_) {
        problem_.priors = {};
    }

    std::optional<space::Point> ask() override {
        std::optional<space::Point> point = opening_.from_other_devices();
        if (!point) {
            point = can_model() ? chooser_.choose(trials_) : opening_.far_from(trials_);
        }
        if (!point) {
            point = ledger_.take_any(random_);
        }
        if (point) {
            trial_at(*point);
        }
        return point;
    }

    void tell(const Observation& observation) override {
        Trial& trial = trial_at(observation.point);
        if (!trial.outcome) {
            told_.push_back(&trial);
        }
        trial = make_trial(problem_, observation);
    }

    std::size_t useful_batch() const override {
        if (problem_.budget ? *problem_.budget >= size_ : size_ <= small_space) {
            return sweep_batch;
        }
        const std::size_t batch = std::clamp<std::size_t>(told_.size() / 8, 8, 32);
        return problem_.budget ? std::clamp<std::size_t>(*problem_.budget / 8, 2, batch) : batch;
    }

    bool has_converged() const override {
        const auto patience = static_cast<std::size_t>(std::clamp(std::sqrt(size_), 20.L, 100.L));
        if (size_ <= small_space || told_.size() < 2 * patience) {
            return false;
        }
        if (std::ranges::none_of(told_, &Trial::usable)) {
            return told_.size() >= 5 * patience;
        }
        return !has_advanced(problem_, told_, patience);
    }

private:
    Trial& trial_at(const space::Point& point) {
        Trial*& trial = by_point_[point];
        if (trial == nullptr) {
            trial = &storage_.emplace_back(Trial{.point = point});
            trials_.push_back(trial);
            ledger_.take(point);
        }
        return *trial;
    }

    /// A model needs other devices' results, or a few of its own that are not all alike.
    bool can_model() const {
        const auto measured =
            std::ranges::find(told_, Outcome::Kind::measured, [](const Trial* trial) { return trial->outcome->kind; });
        if (!transfer_.objective_hints().empty()) {
            return measured != told_.end() || (told_.empty() && !problem_.acceptable);
        }
        const auto differs = [&](const Trial* trial) { return trial->outcome->values != (*measured)->outcome->values; };
        return trials_.size() >= random_starts && told_.size() >= 3 && measured != told_.end() &&
               std::ranges::any_of(told_, differs);
    }

    Problem problem_;
    long double size_;
    Random random_;
    Ledger ledger_;
    Transfer transfer_;
    Opening opening_;
    Chooser chooser_;
    std::deque<Trial> storage_;
    std::unordered_map<space::Point, Trial*, PointHash> by_point_;
    /// In the order of asking, and of telling.
    Trials trials_;
    Trials told_;
};

} // namespace

std::unique_ptr<Strategy> make_auto(Problem problem) {
    return std::make_unique<Auto>(std::move(problem));
}

} // namespace paretune::search
