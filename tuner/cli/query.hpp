#pragma once

#include "tuner/campaign/subject.hpp"
#include "tuner/cli/options.hpp"

namespace paretune::cli {

/// The stored histories that the options ask about, and what to tell the user if there is none.
struct Query {
    std::vector<repo::History> histories;
    std::string why_empty;
};

/// Only reads the store.
Query query_store(const campaign::Subject& subject, const Options& options);

/// Rows of results: id, status, the watched metrics, the spread of the times and the configuration.
std::string results_table(const campaign::Subject& subject, std::span<const repo::Result> results);

} // namespace paretune::cli
