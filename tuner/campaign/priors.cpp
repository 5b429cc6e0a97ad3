#include "tuner/campaign/priors.hpp"

#include "tuner/measure/ledger.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::campaign {
namespace {

constexpr std::size_t most_priors = 16;

} // namespace

std::vector<std::pair<repo::Context, search::Prior>>
stored_priors(const repo::Store& store, const Subject& subject, std::span<const repo::Context> own,
              const std::function<bool(const Bindings&)>& is_known) {
    std::vector<std::pair<repo::Context, search::Prior>> priors;
    const std::vector<repo::History> histories = store.histories(own.front().fingerprint);
    for (const repo::History& history : histories | std::views::reverse) {
        const auto is_own = [&](const repo::Context& context) { return context.same_as(history.context); };
        // With several datasets, what one of them holds alone is news for the others too.
        if (priors.size() == most_priors || std::ranges::all_of(own, is_own)) {
            continue;
        }
        measure::Ledger other(subject.goal, {history.context});
        other.load(std::span(&history, 1), subject.space);
        search::Prior prior;
        for (const measure::Entry& entry : other.entries() | std::views::values) {
            const bool is_news = std::ranges::none_of(own, is_own) || !is_known(entry.config);
            if (std::optional<search::Outcome> outcome = other.outcome(entry); outcome && is_news) {
                prior.push_back({*subject.space.find(entry.config), std::move(*outcome)});
            }
        }
        if (prior.size() > 1) {
            priors.emplace_back(history.context, std::move(prior));
        }
    }
    return priors;
}

} // namespace paretune::campaign
