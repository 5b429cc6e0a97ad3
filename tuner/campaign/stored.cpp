#include "tuner/campaign/stored.hpp"

#include "tuner/campaign/imported.hpp"
#include "tuner/measure/devices.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::campaign {
namespace {

bool has_inputs_of(const Subject& subject, const repo::Context& context) {
    return std::ranges::any_of(subject.contexts("", {}), [&](auto& own) { return own.same_inputs(context); });
}

std::function<bool(const repo::Context&)> scope_filter(const Subject& subject, const Scope& scope) {
    return [&subject, &scope, is_chosen = device_filter(scope.devices)](const repo::Context& context) {
        return is_chosen(context.platform) && (!scope.names_inputs || has_inputs_of(subject, context)) &&
               (!scope.origin || context.origin.kind == *scope.origin);
    };
}

/// The imported contexts of other fingerprints that bear the subject's name, and have its parameters or do not.
std::vector<repo::StoredContext> imported_under_name(const repo::Store& store, const Subject& subject, bool alike) {
    const program::Program& program = subject.program;
    std::vector<std::string> parameters;
    std::ranges::transform(program.space.parameters, std::back_inserter(parameters), &space::Parameter::name);
    std::vector<repo::StoredContext> found;
    std::map<std::string, bool> is_alike;
    for (const std::string& name : std::set{program.name, alike ? kernel_name(program) : program.name}) {
        for (repo::StoredContext& stored : store.contexts({.program = name, .origin = repo::Origin::Kind::imported})) {
            const std::string& fingerprint = stored.context.fingerprint;
            const auto [known, is_new] = is_alike.try_emplace(fingerprint);
            if (is_new) {
                const repo::Synopsis synopsis = stored_synopsis(store, fingerprint).value_or(repo::Synopsis());
                known->second = std::ranges::is_permutation(synopsis.order, parameters);
            }
            if (fingerprint != program.fingerprint && known->second == alike) {
                found.push_back(std::move(stored));
            }
        }
    }
    return found;
}

std::vector<repo::History> from_file(const Subject& subject, const Scope& scope, bool alike) {
    const auto is_in_scope = scope_filter(subject, scope);
    std::vector<repo::History> histories;
    std::ranges::copy_if(*subject.file_results, std::back_inserter(histories), [&](const repo::History& history) {
        return (history.context.fingerprint == subject.program.fingerprint) == alike && is_in_scope(history.context);
    });
    return histories;
}

void keep_in_scope(std::vector<repo::StoredContext>& contexts, const Subject& subject, const Scope& scope) {
    const auto is_in_scope = scope_filter(subject, scope);
    std::erase_if(contexts, [&](const repo::StoredContext& stored) { return !is_in_scope(stored.context); });
}

} // namespace

std::function<bool(const repo::Platform&)> device_filter(std::span<const std::string> devices) {
    // A name may be of a device that is no longer here, so only an index needs the driver.
    std::vector<std::string> names;
    for (const std::string& choice : devices) {
        if (measure::is_device_index(choice)) {
            const std::vector<worker::DeviceInfo> present = measure::list_devices();
            names.push_back(present[measure::choose_device(present, choice)].platform.device);
        } else {
            names.push_back(choice);
        }
    }
    return [names](const repo::Platform& platform) {
        return names.empty() || std::ranges::any_of(names, [&](auto& name) { return is_named(platform, name); });
    };
}

std::vector<repo::StoredContext> stored_contexts(const repo::Store& store, const Subject& subject, const Scope& scope) {
    std::vector<repo::StoredContext> contexts =
        store.contexts({.fingerprint = subject.program.fingerprint, .origin = scope.origin});
    std::ranges::move(imported_under_name(store, subject, true), std::back_inserter(contexts));
    keep_in_scope(contexts, subject, scope);
    return contexts;
}

std::vector<repo::History> stored_histories(const repo::Store& store, const Subject& subject, const Scope& scope) {
    return subject.file_results ? from_file(subject, scope, true)
                                : store.histories(stored_contexts(store, subject, scope));
}

std::vector<repo::History> namesakes(const repo::Store& store, const Subject& subject, const Scope& scope) {
    if (subject.file_results) {
        return from_file(subject, scope, false);
    }
    std::vector<repo::StoredContext> contexts = imported_under_name(store, subject, false);
    keep_in_scope(contexts, subject, scope);
    return store.histories(contexts);
}

std::vector<repo::Context> contexts_to_judge(std::span<const repo::History> histories, const Subject& subject,
                                             const Scope& scope) {
    const auto merit = [&](const repo::History& one) {
        return std::pair(one.context.origin.is_local(), has_inputs_of(subject, one.context));
    };
    const auto latest_first = histories | std::views::reverse;
    const repo::History& chosen = *std::ranges::max_element(latest_first, {}, merit);
    if (scope.names_inputs) {
        std::vector<repo::Context> contexts = subject.contexts(chosen.context.fingerprint, chosen.context.platform);
        std::ranges::for_each(contexts, [&](repo::Context& context) { context.origin = chosen.context.origin; });
        return contexts;
    }
    // The datasets of one campaign are those that its last trial ran on.
    const auto results = chosen.results | std::views::reverse;
    const auto in_trial =
        std::ranges::find_if(results, [](const repo::Result& result) { return !result.trial.empty(); });
    std::vector<repo::Context> contexts;
    for (const repo::History& history : histories) {
        if (&history == &chosen || (in_trial != results.end() && history.context.origin == chosen.context.origin &&
                                    std::ranges::count(history.results, in_trial->trial, &repo::Result::trial) > 0)) {
            contexts.push_back(history.context);
        }
    }
    return contexts;
}

} // namespace paretune::campaign
