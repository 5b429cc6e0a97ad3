#include "tuner/cli/commands/prune.hpp"

#include "tuner/campaign/prune.hpp"
#include "tuner/cli/result_json.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/measure/interrupt.hpp"

#include <unistd.h>

namespace paretune::cli {
namespace {

using campaign::Pruning;

Bindings replayed_config(const campaign::Session& session, const Options& options, const std::string& id) {
    if (!options.settings.empty()) {
        throw InputError("--replay names the configuration already; leave out --set");
    }
    const std::optional<repo::History> found = repo::Store(options.store_file(), repo::Store::Access::read).find(id);
    if (!found) {
        throw InputError("--replay {}: no result has this id; `{}` lists them", id, command_text("results", options));
    }
    if (std::ranges::none_of(session.ledger().contexts(), [&](auto& own) { return own.same_inputs(found->context); })) {
        throw InputError("--replay {}: that result had other inputs ({}); name them with --dataset and --size", id,
                         inputs_text(found->context));
    }
    return apply_settings(session.subject(), found->results.front().config, {});
}

Bindings chosen_config(const campaign::Session& session, const Options& options, const std::string& replay) {
    if (!replay.empty()) {
        return replayed_config(session, options, replay);
    }
    if (!options.settings.empty()) {
        return apply_settings(session.subject(), session.default_config(), options.settings);
    }
    const measure::Entry* const winner = judge(session.ledger()).best;
    if (winner == nullptr) {
        throw RunError("the store holds no winner to prune; run `{}` first, or give a configuration with --set",
                       command_text("tune", options));
    }
    return winner->config;
}

/// A line on a terminal that says how far pruning is, and vanishes.
class StatusLine {
public:
    ~StatusLine() { show(""); }

    static void show(std::string_view text) {
        if (isatty(STDERR_FILENO) != 0) {
            std::fputs(fmt::format("\r{}\033[K", text).c_str(), stderr);
        }
    }
};

std::string effects_text(const Pruning& pruning) {
    Table table({"flag", "gain", "95% interval"});
    for (const auto& [parameter, gain] : pruning.effects) {
        const std::string flag = printable(to_text(pruning.config.at(parameter)));
        table.add({flag.empty() ? parameter + " left out" : flag, gain ? fmt::format("{:.2f}x", gain->ratio) : "",
                   gain ? fmt::format("{:.2f} to {:.2f}", gain->low, gain->high) : "it cannot be left out"});
    }
    return pruning.effects.empty() ? "" : "\n" + table.text("  ");
}

Json effects_json(const Pruning& pruning) {
    Json list = Json::array();
    for (const auto& [parameter, gain] : pruning.effects) {
        list.push_back({{"parameter", parameter}, {"value", pruning.config.at(parameter)}});
        if (gain) {
            list.back().update({{"ratio", gain->ratio}, {"low", gain->low}, {"high", gain->high}});
        }
    }
    return list;
}

int prune(const Options& options, const std::string& replay) {
    const campaign::Subject subject = load_subject(options);
    if (std::ranges::none_of(subject.program.space.parameters, &space::Parameter::is_flag)) {
        throw InputError(R"({}: there are no flags to prune; declare some with {{"flag": [...]}} or a catalogue)",
                         subject.program.file.string());
    }
    measure::catch_interrupts();
    campaign::Session session(subject, session_settings(options));
    const Bindings config = chosen_config(session, options, replay);
    session.anchor();
    const Pruning pruning = [&] {
        const StatusLine status;
        return campaign::prune(session.lab(), subject.space, config,
                               [](std::size_t flags) { StatusLine::show("trying " + counted(flags, "flag")); });
    }();

    measure::Ledger ledger(subject.goal, session.ledger().contexts());
    const measure::Verdict verdict =
        pruning.failure ? measure::Verdict() : campaign::judge_pruned(pruning.config, session.lab(), ledger);
    const std::vector<std::string> warnings = session.lab().bench().warnings();
    if (options.json) {
        Json all = verdict_json(subject, ledger, verdict);
        all.update({{"effects", effects_json(pruning)}, {"tried", pruning.tried}, {"warnings", warnings}});
        if (pruning.failure) {
            all["failure"] = result_json(ledger.contexts().front(), *pruning.failure);
        }
        fmt::print("{}\n", dump(all));
    } else {
        fmt::print("{}\n{} of {} left, after trying {}\n\n", heading(ledger), pruning.flags_left,
                   counted(pruning.flags_given, "flag"), counted(pruning.tried, "set"));
        if (pruning.failure) {
            fmt::print("  fails     {}\n  {}: {}\n", strong(config_text(subject.program, pruning.config)),
                       name_of(pruning.failure->status), printable(pruning.failure->reason));
        } else {
            fmt::print("{}{}", summary_text(subject, ledger, verdict), effects_text(pruning));
        }
    }
    print_warnings(warnings);
    if (verdict.best == nullptr && !pruning.failure) {
        throw RunError("this configuration misses a requirement; prune another, or loosen it with --require");
    }
    return 0;
}

} // namespace

void add_prune(CommandLine& line, Options& options) {
    const auto replay = std::make_shared<std::string>();
    line.add("prune", "Reduce a winner, or a failure, to the flags that matter")
        .program_options(options)
        .texts("--set", "NAME=VALUE", options.settings, "Prune the default with these values, not the stored winner")
        .text("--replay", "ID", *replay, "Prune the configuration of a stored result")
        .place_options(options)
        .goal_options(options)
        .measuring_options(options)
        .json_option(options.json)
        .runs([&options, replay] { return prune(options, *replay); });
}

} // namespace paretune::cli
