#include "tuner/cli/commands/serve.hpp"

#include "repo/json_text.hpp"
#include "repo/server/administration.hpp"
#include "repo/server/listener.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"

#include <fmt/format.h>

#include <csignal>

namespace paretune::cli {
namespace {

using repo::json_text;
using repo::Store;

struct ServeOptions {
    std::string listen;
    bool invited = false;
    bool open = false;
    std::optional<std::size_t> rate;
    std::optional<std::size_t> connections;
    std::optional<double> patience;
    std::string proxy;

    /// Lists, so that an empty value is not mistaken for none, which would start a server.
    std::vector<std::string> invite;
    std::vector<std::string> ban;
    std::vector<std::string> unban;
    std::vector<std::string> backup;
    bool contributors = false;
};

int run_server(const ServeOptions& given, const std::filesystem::path& store, bool json) {
    if (given.invited && given.open) {
        throw InputError("--invited and --open exclude each other; choose one");
    }
    server::Settings settings{.store = store, .proxy = given.proxy};
    settings.address = given.listen.empty() ? settings.address : given.listen;
    settings.access = given.invited ? server::Access::invited : given.open ? server::Access::open : settings.access;
    settings.rate = given.rate.value_or(settings.rate);
    settings.connections = given.connections.value_or(settings.connections);
    settings.patience = given.patience.value_or(settings.patience);
    settings.complain = [](std::string_view fault) { std::fprintf(stderr, "error: %s\n", printable(fault).c_str()); };

    // Threads inherit the mask, so these reach only the loop below.
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, nullptr);
    std::signal(SIGPIPE, SIG_IGN);

    server::Listener listener(settings);
    const char* who = given.invited ? "invited contributors" : given.open ? "anyone" : "users of this machine";
    fmt::print("{}\n", json ? fmt::format(R"({{"url":"{}","store":{}}})", listener.url(), json_text(store.string()))
                            : printable(fmt::format("Serving {} at {}\nResults are taken from {}.", store.string(),
                                                    listener.url(), who)));
    std::fflush(stdout);
    for (const timespec pause{0, 250'000'000}; sigtimedwait(&stops, nullptr, &pause) < 0;) {
        listener.patrol();
    }
    return 0;
}

void list_members(const Store& store, bool json) {
    Table table({"contributor", "results", "nickname", "invited as", ""});
    std::vector<std::string> elements;
    for (const auto& [key, nickname, invited_as, results, is_banned] : server::members(store)) {
        table.add({key.substr(0, 16), std::to_string(results), nickname, invited_as, is_banned ? "banned" : ""});
        elements.push_back(
            fmt::format(R"({{"contributor":"{}","results":{},"nickname":{},"invited_as":{},"banned":{}}})", key,
                        results, json_text(nickname), json_text(invited_as), is_banned));
    }
    fmt::print("{}", json ? fmt::format("[{}]\n", fmt::join(elements, ",\n")) : table.text());
}

void administer(const ServeOptions& given, const std::filesystem::path& file, bool json) {
    if (given.invite.empty() && !exists(file)) {
        throw InputError("{}: there is no such store; name the server's with --store", file.string());
    }
    const bool only_reads = given.contributors || !given.backup.empty();
    Store store(file, only_reads ? Store::Access::read : Store::Access::write);
    const auto say = [&](const std::string& for_programs, const std::string& for_people) {
        fmt::print("{}\n", json ? "{" + for_programs + "}" : printable(for_people));
    };
    if (given.contributors) {
        list_members(store, json);
    } else if (!given.backup.empty()) {
        server::back_up(store, given.backup[0]);
        say("\"backup\":" + json_text(given.backup[0]),
            fmt::format("Copied {} to {}.", file.string(), given.backup[0]));
    } else if (!given.invite.empty()) {
        const std::string code = server::invite(store, given.invite[0]);
        say("\"invitation\":" + json_text(code), code);
        fmt::print(stderr, "It admits one contributor, who adds `--invitation {}` to their first push.\n", code);
    } else if (!given.ban.empty()) {
        const std::string key = server::whole_key(store, given.ban[0]);
        const std::size_t removed = server::ban(store, key);
        say(fmt::format(R"("banned":"{}","removed":{})", key, removed),
            fmt::format("Banned {:.16}, and removed {}.", key, counted(removed, "result")));
    } else {
        const std::string key = server::whole_key(store, given.unban[0]);
        server::unban(store, key);
        say("\"unbanned\":" + json_text(key),
            fmt::format("Unbanned {:.16}; their next push restores their results.", key));
    }
}

int serve(const ServeOptions& given, const Options& options) {
    // Not the user's own store, which could then not push to this server.
    const std::filesystem::path file =
        options.store.empty() ? repo::default_store_file().replace_filename("server.db") : options.store_file();
    const std::size_t tasks = given.invite.size() + given.ban.size() + given.unban.size() + given.backup.size() +
                              (given.contributors ? 1 : 0);
    if (tasks == 0) {
        return run_server(given, file, options.json);
    }
    if (tasks > 1 || !given.listen.empty()) {
        throw InputError(
            "--invite, --ban, --unban, --backup and --contributors each do one thing and end; give one at a "
            "time, without --listen");
    }
    administer(given, file, options.json);
    return 0;
}

} // namespace

void add_serve(CommandLine& line, Options& options) {
    const auto given = std::make_shared<ServeOptions>();
    const server::Settings usual;
    line.add("serve", "Run a shared repository, or look after one")
        .text("--store", "FILE", options.store, "The server's store (default: $XDG_DATA_HOME/paretune/server.db)")
        .text("--listen", "HOST:PORT", given->listen,
              fmt::format("Port 0 takes a free one (default: {})", usual.address))
        .flag("--invited", given->invited, "Take results from invited contributors only")
        .flag("--open", given->open, "Take results from anyone")
        .count("--rate", given->rate, fmt::format("Requests a second from one address (default: {})", usual.rate))
        .count("--connections", given->connections, fmt::format("How many at once (default: {})", usual.connections))
        .duration("--network-timeout", given->patience,
                  fmt::format("How long a client may stall (default: {}s)", usual.patience))
        .text("--proxy", "ADDRESS", given->proxy, "A reverse proxy on another machine, to believe about its clients")
        .texts("--invite", "LABEL", given->invite, "Print a code that admits one contributor, and end")
        .flag("--contributors", given->contributors, "List the contributors, and end")
        .texts("--ban", "KEY", given->ban, "Ban a contributor and remove their results, and end")
        .texts("--unban", "KEY", given->unban, "Lift a ban, and end")
        .texts("--backup", "FILE", given->backup, "Copy the store, even while it is served, and end")
        .json_option(options.json)
        .runs([given, &options] { return serve(*given, options); });
}

} // namespace paretune::cli
