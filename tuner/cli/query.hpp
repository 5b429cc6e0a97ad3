#pragma once

#include "repo/synopsis.hpp"
#include "tuner/campaign/shelf.hpp"
#include "tuner/cli/options.hpp"

namespace paretune::cli {

/// What a command that only reads results is about. PROGRAM may also be a result file, or the name of a program that
/// the store knows only from others' results, of which `reach` gives it its values. Throws InputError.
campaign::Subject queried_subject(const Options& options, repo::Reach reach = repo::Reach::all);

/// The histories for a plain list of results, which may have other parameters than the subject has today.
campaign::Shelf shelf_to_list(const repo::Store& store, const campaign::Subject& subject, const Options& options);

/// What to tell the user if the store has no history that the options ask about.
std::string why_empty(const repo::Store& store, const campaign::Subject& subject, const Options& options);

/// Leaves the result that stands for each configuration, with today's derived metrics.
repo::History standing_only(const measure::Goal& goal, repo::History history, bool only_acceptable);

/// What reading a file assumed or left out, on the standard error.
void print_notes(const std::string& file, std::span<const std::string> notes);

/// Rows of results: id, status, the watched metrics, the spread of the times and the configuration.
std::string results_table(const campaign::Subject& subject, std::span<const repo::Result> results);

} // namespace paretune::cli
