#include "tuner/cli/commands/sync.hpp"

#include "repo/json_text.hpp"
#include "support/suggest.hpp"
#include "tuner/cli/program_name.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace paretune::cli {
namespace {

using repo::json_text;
using repo::Store;

struct SyncOptions {
    ServerOptions server;
    /// Programs, and for `retract` also ids.
    std::vector<std::string> words;
    bool dry_run = false;
    bool again = false;
    bool all = false;
};

sync::ServerSettings settings_of(const ServerOptions& given) {
    sync::ServerSettings chosen{
        .url = given.url, .invitation = given.invitation, .ca_file = given.ca_file, .allowed = given.allowed};
    if (!given.nicknames.empty()) {
        chosen.nickname = given.nicknames.back();
    }
    chosen.timeout = given.timeout.value_or(chosen.timeout);
    chosen.progress = [](std::string_view note) {
        if (!note.empty()) {
            fmt::print(stderr, "note: {}\n", printable(note));
        }
    };
    return chosen;
}

std::size_t total(const sync::Reasons& reasons) {
    std::size_t sum = 0;
    for (const auto& [reason, count] : reasons) {
        sum += count;
    }
    return sum;
}

std::string reasons_text(std::string_view verb, const sync::Reasons& reasons) {
    constexpr std::size_t most_lines = 8;
    std::string text;
    for (const auto& [reason, count] : reasons | std::views::take(most_lines)) {
        text += fmt::format("\n{} {}: {}.", verb, counted(count, "result"), reason);
    }
    if (reasons.size() > most_lines) {
        text += fmt::format("\n{} {} in all; --json gives every reason.", verb, counted(total(reasons), "result"));
    }
    return printable(text);
}

/// Two members of an object: the total under `name`, and the reasons.
std::string reasons_json(std::string_view name, const sync::Reasons& reasons) {
    std::vector<std::string> members;
    for (const auto& [reason, count] : reasons) {
        members.push_back(fmt::format("{}:{}", json_text(reason), count));
    }
    return fmt::format(R"("{}":{},"reasons":{{{}}})", name, total(reasons), fmt::join(members, ","));
}

sync::Programs program_names(const std::vector<std::string>& words) {
    sync::Programs names;
    std::ranges::transform(words, std::back_inserter(names), program_name);
    return names;
}

std::vector<std::string> measured_programs(const Store& store) {
    std::set<std::string> names;
    for (const repo::StoredContext& stored : store.contexts({.origin = repo::Origin::Kind::local})) {
        names.insert(stored.context.program);
    }
    return {names.begin(), names.end()};
}

void require_measured(const Store& store, const std::string& program) {
    if (store.contexts({.program = program, .origin = repo::Origin::Kind::local}).empty()) {
        const std::vector<std::string> names = measured_programs(store);
        throw InputError("{} holds no measurements of your own of \"{}\"; {}", store.file().string(), program,
                         names.empty() ? "run `paretune tune` first" : suggest(program, names));
    }
}

void preview(const sync::Client& client, const sync::Programs& programs, const sync::ServerSettings& settings,
             bool json) {
    const char* separator = "";
    fmt::print("{}", json ? R"({"uploads":[)" : "");
    const sync::PushReport report = client.preview(programs, [&](std::string_view upload) {
        fmt::print("{}{}\n", json ? std::exchange(separator, ",") : "", upload);
    });
    if (json) {
        fmt::print("],\"results\":{},\"nickname\":{},{}}}\n", report.pushed,
                   settings.nickname ? json_text(*settings.nickname) : "null",
                   reasons_json("held_back", report.held_back));
        return;
    }
    std::fflush(stdout);
    fmt::print(stderr, "Would push {}{}. Nothing was sent.{}\n", counted(report.pushed, "result"),
               settings.nickname ? fmt::format(" and the nickname \"{}\"", *settings.nickname) : "",
               reasons_text("Would hold back", report.held_back));
}

int push(const SyncOptions& given, const Options& options) {
    sync::ServerSettings settings = given.dry_run ? settings_of(given.server) : given.server.settings();
    settings.again = given.again || !settings.allowed.empty();
    const sync::Programs programs = program_names(given.words);
    Store store(options.store_file(), given.dry_run ? Store::Access::read : Store::Access::write);
    for (const std::string& program : programs) {
        require_measured(store, program);
    }
    sync::Client client(store, settings);
    if (given.dry_run) {
        preview(client, programs, settings, options.json);
        return 0;
    }
    const sync::PushReport report = client.push(programs);
    fmt::print("{}\n", options.json
                           ? fmt::format(R"({{"contributor":"{}","pushed":{},"known":{},{}}})", report.contributor,
                                         report.pushed, report.known, reasons_json("held_back", report.held_back))
                           : report_text(report));
    return 0;
}

int pull(const SyncOptions& given, const Options& options) {
    sync::ServerSettings settings = given.server.settings();
    settings.again = given.again;
    const sync::Programs programs = program_names(given.words);
    Store store(options.store_file(), Store::Access::write);
    const sync::PullReport report = sync::Client(store, settings).pull(programs);
    fmt::print("{}\n", options.json ? fmt::format(R"({{"pulled":{},"removed":{},{}}})", report.pulled, report.removed,
                                                  reasons_json("refused", report.refused))
                                    : report_text(report));
    return report.refused.empty() ? 0 : 1;
}

int retract(const SyncOptions& given, const Options& options) {
    if (given.words.empty() && !given.all) {
        throw InputError("say what to retract: results by their ids, programs by name, or --all");
    }
    const sync::ServerSettings settings = given.server.settings();
    Store store(options.store_file(), Store::Access::write);
    std::vector<std::string> ids;
    sync::Programs programs;
    for (const std::string& word : given.words) {
        const bool is_id = !word.empty() && word.find_first_not_of("0123456789abcdef") == std::string::npos &&
                           store.contexts({.program = word}).empty();
        (is_id ? ids : programs).push_back(is_id ? word : program_name(word));
    }
    if (given.all && !ids.empty()) {
        throw InputError("--all and the id {} exclude each other; choose one", ids.front());
    }
    sync::Client client(store, settings);
    std::size_t removed = ids.empty() ? 0 : client.retract_results(ids);
    removed += programs.empty() && !given.all ? 0 : client.retract_programs(programs);
    // A misspelt name must not pass for a retraction that worked.
    for (const std::string& program : removed == 0 ? programs : sync::Programs()) {
        require_measured(store, program);
    }
    fmt::print("{}\n", options.json
                           ? fmt::format(R"({{"retracted":{}}})", removed)
                           : fmt::format("Retracted {}. Others lose them at their next pull; your own copy stays.",
                                         counted(removed, "result")));
    return 0;
}

} // namespace

sync::ServerSettings ServerOptions::settings() const {
    if (url.empty()) {
        throw InputError(
            "name a server with --server URL; there is no built-in one, and `paretune serve` runs your own");
    }
    return settings_of(*this);
}

Command& add_server_options(Command& command, ServerOptions& server, bool contributes) {
    command.text("--server", "URL", server.url, "The shared repository")
        .text("--ca-file", "FILE", server.ca_file, "Certificates to trust in place of the system's")
        .duration("--network-timeout", server.timeout, "How long the server may stall (default: 30s)");
    if (contributes) {
        command.texts("--nickname", "NAME", server.nicknames, "Shown with your results; \"\" removes it")
            .text("--invitation", "CODE", server.invitation, "Needed once, if the server admits only the invited")
            .texts("--allow", "TEXT", server.allowed, "Let this leave, though it looks like a path, user or host");
    }
    return command;
}

std::string report_text(const sync::PushReport& report) {
    const std::string held_back = reasons_text("Held back", report.held_back);
    if (report.pushed + report.known == 0) {
        return "Nothing new to push." + held_back;
    }
    return fmt::format("Pushed {} as contributor {:.8}{}.{}", counted(report.pushed, "result"), report.contributor,
                       report.known == 0 ? "" : fmt::format("; the server knew {} already", report.known), held_back);
}

std::string report_text(const sync::PullReport& report) {
    const std::string refused = reasons_text("Refused", report.refused);
    if (report.pulled + report.removed == 0) {
        return "Nothing new to pull." + refused;
    }
    return fmt::format("Pulled {}{}.{}", counted(report.pulled, "result"),
                       report.removed == 0 ? "" : fmt::format(", and removed {} that were withdrawn", report.removed),
                       refused);
}

void add_sync(CommandLine& line, Options& options) {
    const auto given = std::make_shared<SyncOptions>();
    const auto add = [&](const std::string& name, const std::string& summary, const std::string& words,
                         const std::string& help) {
        Command command = line.add(name, summary);
        command.words(words, given->words, help)
            .text("--store", "FILE", options.store, "The result store (default: $XDG_DATA_HOME/paretune/store.db)");
        return add_server_options(command, given->server, name == "push").json_option(options.json);
    };
    add("push", "Send your results to a shared repository", "PROGRAM,--program", "Only these (default: all)")
        .flag("--dry-run", given->dry_run, "Print what would be sent, and make no connection")
        .flag("--again", given->again, "Go over what was pushed or held back before, too")
        .runs([given, &options] { return push(*given, options); });
    add("pull", "Fetch others' results from a shared repository", "PROGRAM,--program", "Only these (default: all)")
        .flag("--again", given->again, "Go over what was pulled or refused before, too")
        .runs([given, &options] { return pull(*given, options); });
    add("retract", "Withdraw your results from a shared repository", "WHAT,--program,--id", "Results' ids, or programs")
        .flag("--all", given->all, "All that your key has pushed there, and your nickname")
        .runs([given, &options] { return retract(*given, options); });
}

} // namespace paretune::cli
