#pragma once

#include "repo/store.hpp"
#include "tuner/campaign/subject.hpp"

namespace paretune::campaign {

/// Which stored results a query is about. Whatever is left open matches everything.
struct Scope {
    /// Indices or parts of names.
    std::vector<std::string> devices;
    /// Whether the user named the subject's datasets or sizes.
    bool names_inputs = false;
    std::optional<repo::Origin::Kind> origin;
};

/// The subject's histories that are in scope, the latest last. Throws InputError or RunError.
std::vector<repo::History> stored_histories(const repo::Store& store, const Subject& subject, const Scope& scope);

/// The contexts for one verdict, all on one device: the subject's own inputs if the user named them, and otherwise
/// those of the latest campaign that had the default ones, or failing that of the latest of all.
std::vector<repo::Context> contexts_to_judge(std::span<const repo::History> histories, const Subject& subject,
                                             const Scope& scope);

} // namespace paretune::campaign
