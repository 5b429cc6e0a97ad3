#pragma once

#include "repo/excerpt.hpp"
#include "tuner/campaign/subject.hpp"
#include "tuner/cli/options.hpp"
#include "tuner/measure/verdict.hpp"

namespace paretune::cli {

/// "hog on DEVICE (day.jpg)".
std::string heading(const measure::Ledger& ledger);

/// The winner, its speed-up, ties, the front, the options to paste and the failures, for people.
std::string summary_text(const campaign::Subject& subject, const measure::Ledger& ledger,
                         const measure::Verdict& verdict, const repo::FailureCounts& unlisted = {});

/// Why there is no winner.
std::string why_nothing_wins(const campaign::Subject& subject, const measure::Ledger& ledger);

/// On the standard error.
void print_warnings(std::span<const std::string> warnings);

} // namespace paretune::cli
