#pragma once

#include "repo/excerpt.hpp"
#include "tuner/campaign/subject.hpp"
#include "tuner/measure/verdict.hpp"

// What both the text and the JSON of a verdict tell, beyond the verdict itself.

namespace paretune::cli {

struct FailureGroup {
    /// A status, or "cut_short".
    std::string kind;
    std::size_t count = 0;
    /// The first with the commonest reason, and how many have that reason.
    const repo::Result* example = nullptr;
    std::size_t alike = 0;
};

/// `unlisted` are those that the ledger lacks because it holds an excerpt.
std::vector<FailureGroup> failure_groups(const measure::Ledger& ledger, const repo::FailureCounts& unlisted = {});

/// What casts doubt on the verdict, each with a remedy.
std::vector<std::string> doubts(const campaign::Subject& subject, const measure::Ledger& ledger,
                                const measure::Verdict& verdict);

/// What to give the compiler to get this configuration.
std::string build_options(const campaign::Subject& subject, const measure::Ledger& ledger, const Bindings& config);

} // namespace paretune::cli
