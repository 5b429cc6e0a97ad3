#include "tuner/campaign/shelf.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace paretune::campaign {

Shelf::Shelf(const repo::Store& store, const Subject& subject, Scope scope)
    : store_(&store), subject_(subject), scope_(std::move(scope)) {
    add(false);
}

Shelf::Shelf(std::span<const repo::History> histories, const Subject& subject) : subject_(subject) {
    for (const repo::History& history : histories) {
        items_.push_back({{history.context}, &history});
    }
}

void Shelf::add_namesakes() {
    add(true);
}

void Shelf::add_other_versions() {
    if (!subject_.file_results) {
        add(other_version_contexts(*store_, subject_, scope_));
    }
}

void Shelf::add(std::span<const repo::StoredContext> contexts) {
    for (repo::UnreadHistory& unread : unread_histories(*store_, contexts)) {
        items_.push_back({std::move(unread)});
    }
}

void Shelf::add(bool namesakes) {
    if (!subject_.file_results) {
        add((namesakes ? namesake_contexts : stored_contexts)(*store_, subject_, scope_));
        return;
    }
    const auto is_in_scope = scope_filter(subject_, scope_);
    for (const repo::History& history : *subject_.file_results) {
        if ((history.context.fingerprint != subject_.program.fingerprint) == namesakes &&
            is_in_scope(history.context)) {
            items_.push_back({{history.context}, &history});
        }
    }
}

repo::History Shelf::read(std::size_t place) const {
    const Item& item = items_[place];
    return item.held != nullptr ? *item.held : read_history(*store_, item.unread);
}

std::vector<repo::History> Shelf::read_all() const {
    std::vector<std::size_t> places(size());
    std::iota(places.begin(), places.end(), 0);
    return read(places);
}

std::optional<repo::Excerpt> Shelf::read_excerpt(std::size_t place) const {
    const Item& item = items_[place];
    return item.held != nullptr ? std::nullopt : repo::read_excerpt(*store_, item.unread);
}

std::vector<std::size_t> Shelf::places_of(std::span<const repo::Context> contexts) const {
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < size(); ++place) {
        if (std::ranges::any_of(contexts, [&](const repo::Context& one) { return one.same_as(context(place)); })) {
            places.push_back(place);
        }
    }
    return places;
}

std::vector<repo::History> Shelf::read(std::span<const std::size_t> places) const {
    std::vector<repo::History> histories;
    std::ranges::transform(places, std::back_inserter(histories), [&](std::size_t place) { return read(place); });
    return histories;
}

std::function<bool(const Shelf::Item&)> Shelf::trial_filter(const Item& item) const {
    if (item.held == nullptr) {
        return [keys = contexts_in_trial(*store_, item.unread.context.origin, latest_trial(*store_, item.unread))](
                   const Item& other) {
            return std::ranges::any_of(other.unread.keys, [&](std::int64_t key) { return keys.contains(key); });
        };
    }
    std::string trial;
    for (const repo::Result& result : item.held->results) {
        trial = result.trial.empty() ? trial : result.trial;
    }
    return [trial](const Item& other) {
        return !trial.empty() && std::ranges::count(other.held->results, trial, &repo::Result::trial) > 0;
    };
}

std::vector<repo::Context> Shelf::contexts_to_judge() const {
    const auto merit = [is_of_subject = inputs_filter(subject_)](const Item& item) {
        return std::pair(item.unread.context.origin.is_local(), is_of_subject(item.unread.context));
    };
    const auto latest_first = items_ | std::views::reverse;
    const Item& chosen = *std::ranges::max_element(latest_first, {}, merit);
    const repo::Context& its = chosen.unread.context;
    if (scope_.names_inputs) {
        std::vector<repo::Context> contexts = subject_.contexts(its.fingerprint, its.platform);
        std::ranges::for_each(contexts, [&](repo::Context& one) { one.origin = its.origin; });
        return contexts;
    }
    // The datasets of one campaign are those that its last trial ran on.
    const auto took_part = trial_filter(chosen);
    std::vector<repo::Context> contexts;
    for (const Item& item : items_) {
        if (&item == &chosen || (item.unread.context.origin == its.origin && took_part(item))) {
            contexts.push_back(item.unread.context);
        }
    }
    return contexts;
}

} // namespace paretune::campaign
