#pragma once

#include "repo/excerpt.hpp"
#include "support/json.hpp"
#include "tuner/campaign/subject.hpp"
#include "tuner/exchange/own_json.hpp"
#include "tuner/measure/verdict.hpp"

namespace paretune::cli {

using exchange::result_json;

/// What `tune`, `best` and `prune` have in common: best, speedup, tied, front and so on.
Json verdict_json(const campaign::Subject& subject, const measure::Ledger& ledger, const measure::Verdict& verdict,
                  const repo::FailureCounts& unlisted = {});

} // namespace paretune::cli
