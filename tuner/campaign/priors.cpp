#include "tuner/campaign/priors.hpp"

#include "repo/glance.hpp"
#include "tuner/campaign/imported.hpp"
#include "tuner/campaign/kinship.hpp"
#include "tuner/measure/ledger.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::campaign {
namespace {

using repo::StoredContext;

constexpr std::size_t most_priors = 8;
/// So that one contributor cannot crowd out the others.
constexpr std::size_t most_from_contributor = 2;
/// Fewer results than this say little of a space, however alike the device.
constexpr std::size_t telling_results = 16;

bool has_parameters_of(const Subject& subject, const Bindings& config) {
    const std::vector<space::Parameter>& parameters = subject.space.parameters();
    return config.size() == parameters.size() &&
           std::ranges::all_of(parameters, [&](const space::Parameter& one) { return config.contains(one.name); });
}

/// The most promising first, and among equals the latest.
std::vector<StoredContext> candidates(const repo::Store& store, const Subject& subject,
                                      std::span<const repo::Context> own) {
    std::vector<StoredContext> found = store.contexts({.fingerprint = own.front().fingerprint});
    for (StoredContext& imported : store.contexts({.origin = repo::Origin::Kind::imported})) {
        if (imported.context.fingerprint != own.front().fingerprint &&
            (imported.context.program == subject.program.name ||
             imported.context.program == kernel_name(subject.program) ||
             has_parameters_of(subject, glance(store, imported, 1).config))) {
            found.push_back(std::move(imported));
        }
    }
    // With several datasets, what one of them holds alone is news for the others too.
    std::erase_if(found, [&](const StoredContext& one) {
        return std::ranges::all_of(own, [&](const repo::Context& context) { return context.same_as(one.context); });
    });
    if (found.size() <= 1) {
        return found;
    }
    Relatives relatives(own.front().platform);
    std::multimap<std::tuple<bool, bool, Kinship, bool>, StoredContext> ordered;
    for (StoredContext& one : found | std::views::reverse) {
        const auto has_its_inputs = [&](const repo::Context& context) { return context.same_inputs(one.context); };
        const std::tuple distance{glance(store, one, telling_results).results < telling_results,
                                  std::ranges::none_of(own, has_its_inputs), relatives.kinship(one.context.platform),
                                  !one.context.origin.is_local()};
        ordered.emplace(distance, std::move(one));
    }
    std::ranges::move(ordered | std::views::values, found.begin());
    return found;
}

} // namespace

std::vector<std::pair<repo::Context, search::Prior>>
stored_priors(const repo::Store& store, const Subject& subject, std::span<const repo::Context> own,
              const std::function<bool(const Bindings&)>& is_known) {
    std::vector<std::pair<repo::Context, search::Prior>> priors;
    std::map<std::string, std::size_t> by_contributor;
    for (const StoredContext& candidate : candidates(store, subject, own)) {
        const repo::Context& context = candidate.context;
        if (context.origin.kind == repo::Origin::Kind::pulled &&
            ++by_contributor[context.origin.source] > most_from_contributor) {
            continue;
        }
        const bool is_own = std::ranges::any_of(own, [&](const repo::Context& one) { return one.same_as(context); });
        measure::Ledger other(subject.goal, {context});
        std::vector<repo::History> histories = store.histories(std::span(&candidate, 1));
        if (context.origin.kind == repo::Origin::Kind::imported && !histories.empty()) {
            for (repo::Result& result : histories.front().results) {
                result.config = in_own_terms(subject.program, result.config);
            }
        }
        other.load(histories, subject.space);
        search::Prior prior;
        for (const measure::Entry& entry : other.entries() | std::views::values) {
            if (std::optional<search::Outcome> outcome = other.outcome(entry);
                outcome && !(is_own && is_known(entry.config))) {
                prior.push_back({*subject.space.find(entry.config), std::move(*outcome)});
            }
        }
        if (prior.size() > 1) {
            priors.emplace_back(context, std::move(prior));
        }
        if (priors.size() == most_priors) {
            break;
        }
    }
    return priors;
}

} // namespace paretune::campaign
