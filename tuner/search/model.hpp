#pragma once

#include "tuner/search/frontier.hpp"
#include "tuner/search/surrogate.hpp"

namespace paretune::search {

/// A surrogate for each metric, over a bounded number of trials, and what they make of a candidate.
class Model {
public:
    /// The arguments must outlive it.
    Model(const Problem& problem, const Transfer& transfer, Random& random);

    /// Catches up with `trials`, which only ever grows, though outcomes may change.
    /// A gain counts only as far as it exceeds `ambition` standard deviations of the scores.
    void update(const Trials& trials, float ambition);

    /// The trials that it rests on.
    const Trials& trials() const { return trials_; }

    /// For each metric, what is believed of a block of candidates.
    std::vector<Belief> predict(const FeatureTable& candidates, std::size_t block);
    void forget_candidates();

    /// What each candidate is expected to add to the hypervolume, were there no requirements.
    Lanes promise(std::span<const Belief> beliefs) const { return frontier_.expected_gain(beliefs); }

    /// The share of a candidate's promise that the requirements are expected to leave.
    float acceptance(const space::Point& point, std::span<const Belief> beliefs, std::size_t lane) const;

    /// For each parameter, from 0 to 1, how little it seems to matter.
    std::vector<float> indifference() const;

private:
    /// How many deviations each metric lies from its mean.
    using Scenario = std::vector<float>;

    void add_metrics(std::size_t count);
    void find_frontier(std::span<const std::vector<float>> scores, std::span<const float> margins);

    const Problem& problem_;
    const Transfer& transfer_;
    Random& random_;
    Trials trials_;
    std::vector<Features> features_;
    std::size_t seen_ = 0;
    std::size_t told_at_fit_ = 0;
    std::vector<Surrogate> surrogates_;
    std::vector<Scenario> scenarios_;
    Frontier frontier_;
    bool has_front_ = false;
};

} // namespace paretune::search
