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

/// Whether a platform is among `devices`, as any is if there are none. Throws InputError or RunError.
std::function<bool(const repo::Platform&)> device_filter(std::span<const std::string> devices);

/// The subject's contexts that are in scope: those of its fingerprint, and imported ones with its parameters under its
/// name or its kernel's.
std::vector<repo::StoredContext> stored_contexts(const repo::Store& store, const Subject& subject, const Scope& scope);

/// Their histories, the latest last, or those of the subject's own result file.
std::vector<repo::History> stored_histories(const repo::Store& store, const Subject& subject, const Scope& scope);

/// Imported histories in scope that bear the subject's name, but have other parameters.
std::vector<repo::History> namesakes(const repo::Store& store, const Subject& subject, const Scope& scope);

/// The contexts for one verdict, all on one device and of one origin, which is local if any is: the subject's own
/// inputs if the user named them, and otherwise those of the latest campaign that had the default ones, or failing that
/// of the latest of all.
std::vector<repo::Context> contexts_to_judge(std::span<const repo::History> histories, const Subject& subject,
                                             const Scope& scope);

} // namespace paretune::campaign
