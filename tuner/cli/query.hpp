#pragma once

#include "tuner/campaign/subject.hpp"
#include "tuner/cli/options.hpp"

namespace paretune::cli {

/// The stored histories that the options ask about, and what to tell the user if there is none.
struct Query {
    std::vector<repo::History> histories;
    std::string why_empty;
};

/// What a command that only reads results is about. PROGRAM may also be a result file, or the name of a program that
/// the store knows only from others' results. Throws InputError.
campaign::Subject queried_subject(const Options& options);

/// Only reads the store.
Query query_store(const campaign::Subject& subject, const Options& options,
                  std::optional<repo::Origin::Kind> origin = std::nullopt);

/// The same, followed by the imported histories that bear the subject's name but have other parameters.
Query query_with_namesakes(const campaign::Subject& subject, const Options& options);

/// What reading a file assumed or left out, on the standard error.
void print_notes(const std::string& file, std::span<const std::string> notes);

/// Rows of results: id, status, the watched metrics, the spread of the times and the configuration.
std::string results_table(const campaign::Subject& subject, std::span<const repo::Result> results);

} // namespace paretune::cli
