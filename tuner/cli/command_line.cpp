#include "tuner/cli/command_line.hpp"

#include "support/suggest.hpp"
#include "tuner/search/strategy.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <charconv>

namespace paretune::cli {
namespace {

struct Exit {
    int status;
};

std::uint64_t parse_whole(const std::string& option, const std::string& text, std::uint64_t least) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *end != '\0' || number < least) {
        throw InputError("{} {}: give a whole number from {} up", option, text, least);
    }
    return number;
}

/// Calls `take` for each use of the option, in the order of the command line.
CLI::Option* add_each(CLI::App& app, const std::string& name, const std::string& placeholder, const std::string& help,
                      const std::function<void(const std::string&)>& take) {
    return app.add_option_function<std::string>(name, take, help)->type_name(placeholder)->trigger_on_parse();
}

/// Names the first word that nothing took, with the likeliest command or option.
void refuse_leftovers(const CLI::App& app) {
    const std::vector<std::string> leftovers = app.remaining();
    if (leftovers.empty()) {
        return;
    }
    const std::string word = leftovers.front().substr(0, leftovers.front().find('='));
    std::vector<std::string> choices;
    if (word.starts_with('-')) {
        for (const CLI::Option* option : app.get_options([](const CLI::Option* one) { return one->nonpositional(); })) {
            choices.push_back(option->get_name());
        }
        throw InputError("{} has no option {}; {}", app.get_name(), word, suggest(word, choices));
    }
    if (app.get_parent() != nullptr) {
        throw InputError("{} does not expect \"{}\"; see `paretune {} --help`", app.get_name(), leftovers.front(),
                         app.get_name());
    }
    for (const CLI::App* command : app.get_subcommands(nullptr)) {
        choices.push_back(command->get_name());
    }
    throw InputError("there is no command \"{}\"; {}", word, suggest(word, choices));
}

} // namespace

Command& Command::text(const std::string& name, const std::string& placeholder, std::string& value,
                       const std::string& help) {
    app_->add_option(name, value, help)->type_name(placeholder)->required(!name.starts_with('-'));
    return *this;
}

Command& Command::texts(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                        const std::string& help) {
    add_each(*app_, name, placeholder, help, [&values](const std::string& value) { values.push_back(value); });
    return *this;
}

Command& Command::words(const std::string& name, std::vector<std::string>& values, const std::string& help) {
    app_->add_option(name, values, help)->type_name("");
    return *this;
}

Command& Command::count(const std::string& name, std::optional<std::size_t>& value, const std::string& help) {
    add_each(*app_, name, "N", help, [name, &value](const std::string& given) { value = parse_whole(name, given, 1); });
    return *this;
}

Command& Command::duration(const std::string& name, std::optional<double>& seconds, const std::string& help) {
    add_each(*app_, name, "DURATION", help,
             [name, &seconds](const std::string& given) { seconds = parse_duration(name, given); });
    return *this;
}

Command& Command::flag(const std::string& name, bool& value, const std::string& help) {
    app_->add_flag(name, value, help);
    return *this;
}

Command& Command::program_options(Options& options) {
    return text("PROGRAM", "", options.program, "A bundled name, a program file, or a folder with program.json")
        .texts("--dataset", "NAME|FILE", options.datasets, "The input; repeat it for several")
        .texts("--size", "NAME=VALUE", options.sizes, "Override one of the program's sizes");
}

Command& Command::place_options(Options& options) {
    return text("--store", "FILE", options.store, "The result store (default: $XDG_DATA_HOME/paretune/store.db)")
        .texts("--device", "INDEX|NAME", options.devices, "An index or part of a name (default: a GPU, if any)");
}

Command& Command::goal_options(Options& options) {
    for (const bool maximize : {false, true}) {
        add_each(*app_, maximize ? "--maximize" : "--minimize", "METRIC",
                 maximize ? "The same, where more is better" : "An objective; several make a Pareto search",
                 [maximize, &options](const std::string& metric) { options.objectives.push_back({metric, maximize}); });
    }
    return texts("--require", "EXPRESSION", options.requirements, "A bound on metrics, such as \"max_error < 1e-3\"");
}

Command& Command::search_options(Options& options) {
    const std::vector<std::string> names = search::strategy_names();
    options.strategy = names.front();
    add_each(*app_, "--strategy", "NAME", fmt::format("{} (default: {})", fmt::join(names, ", "), names.front()),
             [&options](const std::string& given) {
                 options.strategy = given;
                 options.names_strategy = true;
             });
    count("--budget", options.budget, "How many configurations to know in all, stored ones included");
    add_each(*app_, "--seed", "N", "Fixes the strategy's random choices (default: 0)",
             [&options](const std::string& given) { options.seed = parse_whole("--seed", given, 0); });
    return *this;
}

Command& Command::measuring_options(Options& options) {
    return duration("--timeout", options.timeout, "The deadline for one run (default: from the default's time)")
        .duration("--build-timeout", options.build_timeout, "The deadline for one build (default: from the first's)")
        .count("--workers", options.workers, "How many build side by side (default: one per core, up to 8)")
        .flag("--allow-clocks", options.allow_clocks, "Let the program's clock parameters set frequencies");
}

Command& Command::json_option(bool& json) {
    return flag("--json", json, "Print one JSON value");
}

void Command::runs(std::function<int()> action) {
    app_->callback([app = app_, action = std::move(action)] {
        refuse_leftovers(*app->get_parent());
        refuse_leftovers(*app);
        throw Exit{action()};
    });
}

CommandLine::CommandLine()
    : app_(std::make_unique<CLI::App>("Finds the best way to build and launch a program on a device.", "paretune")) {
    app_->set_version_flag("--version", "paretune " PARETUNE_VERSION);
    app_->allow_extras();
    app_->require_subcommand(0, 1);
    app_->get_formatter()->column_width(32);
    app_->footer("Start with: paretune tune histogram");
}

CommandLine::~CommandLine() = default;

Command CommandLine::add(const std::string& name, const std::string& summary) {
    CLI::App& command = *app_->add_subcommand(name, summary)->footer("");
    return Command(summary.empty() ? *command.group("") : command);
}

int CommandLine::run(int argc, char** argv) {
    try {
        app_->parse(argc, argv);
    } catch (const Exit& exit) {
        return exit.status;
    } catch (const CLI::Success& request) {
        return app_->exit(request);
    } catch (const CLI::ParseError& error) {
        const auto chosen = app_->get_subcommands();
        throw InputError("{}; see `paretune {}--help`", error.what(),
                         chosen.empty() ? "" : chosen[0]->get_name() + " ");
    }
    refuse_leftovers(*app_);
    fmt::print(stderr, "{}", app_->help());
    return 2;
}

} // namespace paretune::cli
