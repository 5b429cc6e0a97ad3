#pragma once

#include "tuner/measure/lab.hpp"
#include "tuner/measure/verdict.hpp"

namespace paretune::campaign {

struct FlagEffect {
    std::string parameter;
    /// How many times better the first objective is with this flag than without. Nothing if leaving it out breaks a
    /// constraint, a requirement or the program.
    std::optional<measure::Interval> gain;
};

struct Pruning {
    Bindings config;
    std::size_t flags_given = 0;
    std::size_t flags_left = 0;
    /// How many sets of flags were built.
    std::size_t tried = 0;
    /// How `config` fails, if it does.
    std::optional<repo::Result> failure;
    /// For each flag that remains, unless it fails. The largest comes first.
    std::vector<FlagEffect> effects;
};

/// Removes from `config` the flags without which it is no worse, and records a trial of the result. If `config` fails,
/// removes those without which it fails in the same way. `on_try` hears how many flags each set has.
Pruning prune(measure::Lab& lab, const space::Space& space, const Bindings& config,
              const std::function<void(std::size_t)>& on_try);

/// The pruned `config` against the default, by the trial that `prune` held. Their results go into `ledger`, which
/// starts empty.
measure::Verdict judge_pruned(const Bindings& config, const measure::Lab& lab, measure::Ledger& ledger);

} // namespace paretune::campaign
