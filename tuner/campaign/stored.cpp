#include "tuner/campaign/stored.hpp"

#include "tuner/measure/devices.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::campaign {
namespace {

bool has_inputs_of(const Subject& subject, const repo::Context& context) {
    return std::ranges::any_of(subject.contexts("", {}), [&](auto& own) { return own.same_inputs(context); });
}

} // namespace

std::vector<repo::History> stored_histories(const repo::Store& store, const Subject& subject, const Scope& scope) {
    // A name may be of a device that is no longer here, so only an index needs the driver.
    std::vector<std::string> names;
    for (const std::string& choice : scope.devices) {
        if (measure::is_device_index(choice)) {
            const std::vector<worker::DeviceInfo> devices = measure::list_devices();
            names.push_back(devices[measure::choose_device(devices, choice)].platform.device);
        } else {
            names.push_back(choice);
        }
    }
    std::vector<repo::History> histories = store.histories(subject.program.fingerprint);
    std::erase_if(histories, [&](const repo::History& history) {
        const auto is_it = [&](const std::string& name) { return is_named(history.context.platform, name); };
        return (!names.empty() && std::ranges::none_of(names, is_it)) ||
               (scope.names_inputs && !has_inputs_of(subject, history.context));
    });
    return histories;
}

std::vector<repo::Context> contexts_to_judge(std::span<const repo::History> histories, const Subject& subject,
                                             const Scope& scope) {
    const auto latest_first = histories | std::views::reverse;
    const auto own = std::ranges::find_if(latest_first, [&](auto& one) { return has_inputs_of(subject, one.context); });
    const repo::History& chosen = own == latest_first.end() ? histories.back() : *own;
    if (scope.names_inputs) {
        return subject.contexts(chosen.context.fingerprint, chosen.context.platform);
    }
    // The datasets of one campaign are those that its last trial ran on.
    const auto results = chosen.results | std::views::reverse;
    const auto in_trial =
        std::ranges::find_if(results, [](const repo::Result& result) { return !result.trial.empty(); });
    std::vector<repo::Context> contexts;
    for (const repo::History& history : histories) {
        if (&history == &chosen || (in_trial != results.end() &&
                                    std::ranges::count(history.results, in_trial->trial, &repo::Result::trial) > 0)) {
            contexts.push_back(history.context);
        }
    }
    return contexts;
}

} // namespace paretune::campaign
