#include "tuner/cli/commands/suggestion.hpp"

#include "repo/synopsis.hpp"
#include "support/json.hpp"
#include "tuner/campaign/suggestion.hpp"
#include "tuner/cli/findings.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/measure/command_platform.hpp"
#include "tuner/measure/devices.hpp"

#include <fmt/format.h>

#include <future>

namespace paretune::cli {
namespace {

using campaign::Kinship;

/// A name may be of a device that is not here, so only an index, or no choice at all, needs the driver.
campaign::Relatives chosen_device(const program::Program& program, const Options& options) {
    const std::string choice = options.devices.empty() ? "" : options.devices.front();
    if (!measure::is_device_index(choice)) {
        return campaign::Relatives(choice);
    }
    if (const auto* command = std::get_if<program::CommandBody>(&program.body); command && !command->uses_opencl) {
        return campaign::Relatives(measure::host_platform());
    }
    const std::vector<worker::DeviceInfo> devices = measure::list_devices();
    return campaign::Relatives(devices[measure::choose_device(devices, choice)].platform);
}

std::string some_of(const std::set<std::string>& names) {
    constexpr std::size_t most = 3;
    const std::size_t shown = std::min(most, names.size());
    return printable(fmt::format("{}{}", fmt::join(names.begin(), std::next(names.begin(), shown), ", "),
                                 names.size() > shown ? fmt::format(" and {} more", names.size() - shown) : ""));
}

std::string evidence_text(const campaign::Suggestion& suggestion) {
    const repo::Solution& solution = suggestion.solution;
    const std::string basis = suggestion.kinship == Kinship::device
                                  ? "the same device"
                                  : fmt::format("devices of the same {}", name_of(suggestion.kinship));
    return fmt::format("  from      {}: {}\n"
                       "  there     {:.2f}x as good as the default (median of {}; the worst {:.2f}x)\n"
                       "  trust     confirmed by {}; failed for {}\n",
                       basis, some_of(suggestion.devices), solution.ratio, counted(solution.votes, "contributor"),
                       solution.worst, counted(solution.confirmations, "other"), solution.failures);
}

void print(const campaign::Subject& subject, const Options& options, const std::string& device,
           const campaign::Suggestion& suggestion, bool is_this_version) {
    const repo::Solution& solution = suggestion.solution;
    const measure::Ledger ledger(subject.goal, subject.contexts("", {}));
    const std::string flags = build_options(subject, ledger, solution.config);
    if (options.json) {
        const Json all{{"program", subject.program.name},
                       {"device", device},
                       {"best",
                        {{"id", solution.id},
                         {"config", solution.config},
                         {"metrics", suggestion.metrics},
                         {"verified", false},
                         {"options", flags}}},
                       {"confirmed", false},
                       {"speedup", nullptr},
                       {"tied", Json::array()},
                       {"suggestion",
                        {{"basis", name_of(suggestion.kinship)},
                         {"devices", suggestion.devices},
                         {"same_version", is_this_version},
                         {"ratio", solution.ratio},
                         {"worst", solution.worst},
                         {"votes", solution.votes},
                         {"confirmations", solution.confirmations},
                         {"failures", solution.failures}}}};
        fmt::print("{}\n", dump(all));
        return;
    }
    fmt::print("{} on {}: nothing of your own was measured there\n\n  suggested {}  (unverified)\n{}",
               printable(subject.program.name), printable(device),
               strong(config_text(subject.program, solution.config)), evidence_text(suggestion));
    if (!is_this_version) {
        fmt::print("  version   may differ from yours, which is known only once it has been built\n");
    }
    if (!flags.empty()) {
        fmt::print("  options   {}\n", printable(flags));
    }
    if (!std::holds_alternative<program::NoBody>(subject.program.body)) {
        fmt::print("\nNext: {}  (starts from these results, and verifies)\n", command_text("tune", options));
    }
}

} // namespace

SuggestionAttempt try_to_suggest(const campaign::Subject& subject, const Options& options) {
    const repo::Store store(options.store_file(), repo::Store::Access::read);
    // A driver takes about as long to start as a large store to read. Imported results seldom need one.
    const bool is_imported = subject.file_results || stored_synopsis(store, subject.program.fingerprint);
    auto device = std::async(is_imported ? std::launch::deferred : std::launch::async,
                             [&] { return chosen_device(subject.program, options); });
    std::vector<repo::StoredContext> contexts = campaign::contexts_of_version(store, subject.program);
    std::erase_if(contexts, [](auto& one) { return one.context.origin.kind == repo::Origin::Kind::imported; });
    if (contexts.empty() || subject.file_results) {
        return {};
    }
    campaign::Relatives relatives = device.get();
    if (const auto found = suggest_from(store, contexts, subject, relatives, {}); !found.empty()) {
        print(subject, options, relatives.name(), found.front(),
              contexts.front().context.fingerprint == subject.program.fingerprint);
        return {.is_printed = true};
    }
    std::set<std::string> devices;
    std::ranges::transform(contexts, std::inserter(devices, devices.end()),
                           [](const repo::StoredContext& one) { return one.context.platform.device; });
    return {.why_not = fmt::format(
                "{} holds no solution of {} that suits {} or a device of its vendor, with this dataset, size and "
                "goal. It has results of {}, which `paretune results` lists; choose among them with --device, "
                "--dataset or --size, or run `{}`",
                store.file().string(), subject.program.name, relatives.name(), some_of(devices),
                command_text("tune", options))};
}

} // namespace paretune::cli
