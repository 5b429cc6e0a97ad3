#pragma once

#include "tuner/measure/evaluator.hpp"
#include "tuner/measure/lab.hpp"

namespace paretune::measure {

/// The live evaluator: builds a batch side by side, then verifies and times each configuration, with as few runs as
/// show whether it is a contender.
class Screening : public Evaluator {
public:
    Screening(Lab& lab, space::Space space) : lab_(lab), space_(std::move(space)) {}

    /// For another bench of the same search. Neither measures again what the other has.
    Screening(Lab& lab, const Screening& other) : lab_(lab), space_(other.space_), notes_(other.notes_) {}

    std::size_t useful_batch(double seconds) const override;
    void evaluate(std::span<const space::Point> points, const Listener& listener) override;

    /// Measures one configuration, built alone and never cut short.
    const Entry& measure_alone(const Bindings& config);

    /// Measures again those that a disturbance is likeliest to have wronged, for about `seconds`, and for longer
    /// while it finds such cases. Each campaign takes up where the last one left off, so none is dropped for good.
    /// Those that have run only once are looked at until `for_single_runs`, if that is later.
    void take_second_looks(double seconds, double for_single_runs, double at_most);

private:
    /// `go_on` hears of each one as it is recorded.
    void screen(std::span<const Bindings> configs, repo::Stage stage, const std::function<bool(const Entry&)>& go_on);
    /// Returns whether it stopped early.
    bool sample(Runs& runs, bool may_cut_short, bool rebuild = false);
    std::vector<const Entry*> likeliest_wronged(bool noise_is_proven) const;

    struct Notes {
        /// By `Bench::identity`, with whether they stopped early.
        std::map<std::string, std::pair<Runs, bool>> measured;
        /// The costs that each might have had without disturbance.
        std::map<Bindings, repo::Costs> undisturbed;
    };

    Lab& lab_;
    space::Space space_;
    std::shared_ptr<Notes> notes_ = std::make_shared<Notes>();
    std::set<Bindings> revisited_;
    double seconds_each_ = 0;
};

} // namespace paretune::measure
