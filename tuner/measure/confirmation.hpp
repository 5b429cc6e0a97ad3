#pragma once

#include "tuner/measure/lab.hpp"

namespace paretune::measure {

/// Builds `configs` as a user would, and verifies and times them afresh in rounds whose order rotates. One that is
/// plainly behind leaves early. Takes about `seconds`, but at least three rounds, and longer if that may settle whether
/// the leader beats the first of `configs`. Nothing is recorded. Each round gives new figures for the first
/// `objectives`, even if that takes a new build.
std::vector<Runs> run_in_rotation(Lab& lab, std::span<const Bindings> configs, double seconds,
                                  std::size_t objectives = 1);

/// Runs the default and `finalists` in rotation, and records that as a trial. Returns whether none of them failed.
bool hold_trial(Lab& lab, std::span<const Bindings> finalists, double seconds);

/// Holds a trial of the most promising configurations in the ledger and of `guests`, and another if any of them fails.
void confirm_finalists(Lab& lab, double seconds, std::span<const Bindings> guests = {});

} // namespace paretune::measure
