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

/// Whether a context has one of the subject's datasets with its sizes.
std::function<bool(const repo::Context&)> inputs_filter(const Subject& subject);

/// Whether a context is in scope. It refers to `scope`.
std::function<bool(const repo::Context&)> scope_filter(const Subject& subject, const Scope& scope);

/// The subject's contexts that are in scope: those of its fingerprint, and imported ones with its parameters under its
/// name or its kernel's.
std::vector<repo::StoredContext> stored_contexts(const repo::Store& store, const Subject& subject, const Scope& scope);

/// The imported contexts in scope that bear the subject's name, but have other parameters.
std::vector<repo::StoredContext> namesake_contexts(const repo::Store& store, const Subject& subject,
                                                   const Scope& scope);

/// The local and pulled contexts in scope that bear the subject's name and another fingerprint.
std::vector<repo::StoredContext> other_version_contexts(const repo::Store& store, const Subject& subject,
                                                        const Scope& scope);

} // namespace paretune::campaign
