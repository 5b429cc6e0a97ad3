#include "tuner/cli/commands/run.hpp"

#include "repo/origin_text.hpp"
#include "support/files.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/result_json.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/exchange/bundle.hpp"
#include "tuner/measure/confirmation.hpp"
#include "tuner/measure/interrupt.hpp"

#include <algorithm>

namespace paretune::cli {
namespace {

constexpr double seconds_of_rounds = 1;

/// The configurations that --set names: every combination, where it gives one name several values.
std::vector<Bindings> named_configs(const campaign::Subject& subject, std::span<const std::string> settings) {
    constexpr std::size_t most = 64;
    std::map<std::string, std::vector<std::string>> by_name;
    for (const std::string& setting : settings) {
        by_name[setting.substr(0, setting.find('='))].push_back(setting);
    }
    std::vector<std::vector<std::string>> combinations(1);
    for (const auto& [name, choices] : by_name) {
        if (combinations.size() * choices.size() > most) {
            throw InputError("--set: that makes over {} configurations; `tune` is for so many", most);
        }
        for (const auto& start : std::exchange(combinations, {})) {
            for (const std::string& choice : choices) {
                combinations.emplace_back(start).push_back(choice);
            }
        }
    }
    const Bindings base = subject.space.config(default_point(subject.program, subject.workloads, subject.space));
    std::vector<Bindings> configs;
    for (const std::vector<std::string>& combination : combinations) {
        if (Bindings config = apply_settings(subject, base, combination); std::ranges::count(configs, config) == 0) {
            configs.push_back(std::move(config));
        }
    }
    return configs;
}

/// The context's dataset if it is bundled with Paretune or lies in the unpacked bundle, or else nothing. A pulled
/// result has only its hash.
std::string dataset_at_hand(const std::string& program, const repo::Context& context) {
    for (const std::string& name : datasets::Dataset::bundled_names()) {
        if (name == context.dataset || datasets::Dataset::open(name).hash() == context.dataset_hash) {
            return name;
        }
    }
    return exchange::dataset_in_bundle(program, context.dataset).string();
}

/// Finds the stored result, and makes `options` name its dataset and sizes unless they name others.
repo::History find_replayed(Options& options, const std::string& id) {
    if (!options.settings.empty()) {
        throw InputError("--replay names the configuration already; leave out --set");
    }
    const std::optional<repo::History> found = repo::Store(options.store_file(), repo::Store::Access::read).find(id);
    if (!found) {
        throw InputError("--replay {}: {} holds no such result; `{}` lists the ids", id, options.store_file().string(),
                         command_text("results", options));
    }
    const repo::Context& context = found->context;
    const program::Program program = program::load(options.program);
    // Another tuner knew the program by another name, perhaps.
    const bool is_foreign =
        context.origin.kind == repo::Origin::Kind::imported &&
        campaign::in_own_terms(program, found->results.front().config).size() == program.space.parameters.size();
    if (context.fingerprint != program.fingerprint && context.program != program.name && !is_foreign) {
        throw InputError("--replay {}: that is a result of {}, not of {}", id, context.program, program.name);
    }
    if (const std::string dataset = dataset_at_hand(options.program, context);
        options.datasets.empty() && program.dataset && !dataset.empty()) {
        options.datasets = {dataset};
    }
    if (options.datasets.empty() && program.dataset && context.dataset_hash != context.dataset &&
        !context.dataset_hash.empty() &&
        (program.dataset->default_name.empty() ||
         datasets::Dataset::open(program.dataset->default_name, program.file.parent_path()).hash() !=
             context.dataset_hash)) {
        throw InputError("--replay {}: it was measured on {}; name that file with --dataset", id,
                         context.dataset.empty() ? "the dataset with the hash " + context.dataset_hash
                                                 : context.dataset);
    }
    if (options.sizes.empty() && load_subject(options).workloads.front().dataset_hash == context.dataset_hash) {
        // In the order declared, so that a size which follows from an earlier one is left to do so.
        for (const program::Size& size : program.sizes) {
            const auto stored = context.sizes.find(size.name);
            if (stored != context.sizes.end() && to_number(stored->second) &&
                load_subject(options).workloads.front().sizes.at(size.name) != stored->second) {
                options.sizes.push_back(size.name + "=" + to_text(stored->second));
            }
        }
    }
    return *found;
}

/// How a replay differs from what it replays, other than in its results.
std::vector<std::string> differences(const repo::Context& then, const repo::Context& now) {
    std::vector<std::string> found;
    if (!then.origin.is_local()) {
        found.push_back("the stored result was " + origin_text(then.origin));
    }
    if (then.fingerprint != now.fingerprint && then.origin.kind == repo::Origin::Kind::imported) {
        found.emplace_back("nothing shows that it was measured with this very source");
    } else if (then.fingerprint != now.fingerprint) {
        found.emplace_back("the program has changed since the stored result was measured");
    }
    if (!then.same_inputs(now) && !inputs_text(then).empty()) {
        found.push_back(fmt::format("the stored result had other inputs ({}); name them with --dataset and --size",
                                    inputs_text(then)));
    }
    if (then.platform != now.platform) {
        found.push_back(fmt::format("the stored result is from {}{}", then.platform.device,
                                    then.platform.driver.empty() ? "" : ", " + then.platform.driver));
    }
    return found;
}

void print_results(const campaign::Subject& subject, const measure::Ledger& ledger,
                   const std::vector<std::vector<repo::Result>>& by_workload,
                   const std::optional<repo::History>& replayed, bool json) {
    Json list = Json::array();
    std::string text;
    for (std::size_t workload = 0; workload < by_workload.size(); ++workload) {
        const repo::Context& context = ledger.contexts()[workload];
        text +=
            heading(measure::Ledger(subject.goal, {context})) + "\n" + results_table(subject, by_workload[workload]);
        for (const repo::Result& result : by_workload[workload]) {
            list.push_back(result_json(context, result));
            if (!replayed) {
                continue;
            }
            const repo::Result& stored = replayed->results.front();
            list.back()["replayed"] = result_json(replayed->context, stored);
            text += "stored\n" + results_table(subject, replayed->results);
            if (stored.status == repo::Status::ok && result.status == repo::Status::ok) {
                const double ratio = result.metrics.at("time") / stored.metrics.at("time");
                list.back()["time_ratio"] = ratio;
                text += fmt::format("It now takes {:.2f} times as long.\n", ratio);
            }
        }
    }
    fmt::print("{}", json ? dump(list) + "\n" : text);
}

int run(Options options, const std::string& replay) {
    const std::optional<repo::History> replayed =
        replay.empty() ? std::nullopt : std::optional(find_replayed(options, replay));
    const campaign::Subject subject = load_subject(options);
    const std::vector<Bindings> configs =
        replayed ? std::vector{apply_settings(
                       subject, campaign::in_own_terms(subject.program, replayed->results.front().config), {})}
                 : named_configs(subject, options.settings);
    campaign::SessionSettings settings = session_settings(options);
    const ScratchFolder elsewhere;
    std::vector<std::string> warnings;
    if (replayed && repo::is_read_only(settings.store)) {
        warnings.push_back(fmt::format("{} is read-only, so this measurement is not kept", settings.store.string()));
        settings.store = elsewhere.path() / "store.db";
    }
    measure::catch_interrupts();
    campaign::Session session(subject, settings);
    session.anchor();
    const auto results = session.lab().record(run_in_rotation(session.lab(), configs, seconds_of_rounds),
                                              {.stage = repo::Stage::manual});

    print_results(subject, session.ledger(), results, replayed, options.json);
    std::ranges::move(session.lab().bench().warnings(), std::back_inserter(warnings));
    if (replayed) {
        std::ranges::move(differences(replayed->context, session.ledger().contexts().front()),
                          std::back_inserter(warnings));
    }
    print_warnings(warnings);
    const auto succeeds = [&](const Bindings& config) {
        return std::ranges::all_of(results, [&](const std::vector<repo::Result>& rows) {
            return std::ranges::any_of(
                rows, [&](auto& row) { return row.config == config && row.status == repo::Status::ok; });
        });
    };
    return std::ranges::any_of(configs, succeeds) ? 0 : 1;
}

} // namespace

void add_run(CommandLine& line, Options& options) {
    const auto replay = std::make_shared<std::string>();
    line.add("run", "Verify and time given configurations")
        .program_options(options)
        .texts("--set", "NAME=VALUE", options.settings, "A value other than the default's; repeat a name to compare")
        .text("--replay", "ID", *replay, "Repeat a stored result, and compare")
        .place_options(options)
        .goal_options(options)
        .measuring_options(options)
        .json_option(options.json)
        .runs([&options, replay] { return run(options, *replay); });
}

} // namespace paretune::cli
