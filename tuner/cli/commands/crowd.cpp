#include "tuner/cli/commands/crowd.hpp"

#include "support/files.hpp"
#include "support/json.hpp"
#include "tuner/campaign/crowd.hpp"
#include "tuner/cli/commands/sync.hpp"
#include "tuner/cli/progress_bar.hpp"
#include "tuner/cli/result_json.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/summary.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/measure/interrupt.hpp"

#include <random>

namespace paretune::cli {
namespace {

constexpr double default_seconds = 600;
/// A shorter turn would go mostly to the default, so a short visit is spent on fewer programs.
constexpr double least_turn = 45;
constexpr double least_last_turn = 3;

struct CrowdOptions {
    ServerOptions server;
    std::vector<std::string> programs;
};

struct Candidate {
    /// As the user or `list` gives it, and as results name it.
    std::string given;
    std::string name;
};

/// Those that this store has worked on least recently come first. Volunteers who are new start in different places.
std::vector<Candidate> programs_in_turn(const repo::Store& store, const std::vector<std::string>& named,
                                        Random& random) {
    std::vector<Candidate> candidates;
    for (const std::string& given : named.empty() ? program::bundled_names() : named) {
        // A user's own folder of that name would otherwise stand in for a bundled program, and be shared unasked.
        const std::string path = named.empty() ? (share_folder() / "programs" / given).string() : given;
        const program::Program program = program::load(path);
        candidates.push_back({path, program.name});
    }
    random.shuffle(candidates);
    std::map<std::string, std::size_t> recency;
    for (std::size_t place = 0;
         const repo::StoredContext& one : store.contexts({.origin = repo::Origin::Kind::local})) {
        recency[one.context.program] = ++place;
    }
    std::ranges::stable_sort(candidates, {}, [&](const Candidate& one) { return recency[one.name]; });
    return candidates;
}

/// Measures one program for `seconds`, and says what came of it.
Json take_turn(const repo::Store& store, const Options& options, double seconds, std::uint64_t seed) {
    const Stopwatch clock;
    const campaign::Subject subject = load_subject(options);
    campaign::Session session(subject, session_settings(options));
    const measure::Ledger& ledger = session.ledger();
    const campaign::CrowdTurn turn = [&] {
        const double left = std::max(0.0, seconds - clock.seconds());
        ProgressBar bar(ledger, left);
        return take_crowd_turn(session, store, {search::strategy_names().front(), {{}, left}, seed},
                               [&](const campaign::Progress& now) { bar.show(now); });
    }();
    const measure::Verdict verdict = judge(ledger);
    if (!options.json) {
        fmt::print("{}\n{} from others measured again, {} better than the default here; {} more measured\n\n{}\n",
                   heading(ledger), counted(turn.checked, "solution"), turn.confirmed, turn.progress.measured,
                   summary_text(subject, ledger, verdict));
    }
    print_warnings(session.lab().bench().warnings());
    Json all = verdict_json(subject, ledger, verdict);
    all.update({{"version", ledger.contexts().front().fingerprint},
                {"checked", turn.checked},
                {"gains_confirmed", turn.confirmed},
                {"measured", turn.progress.measured},
                {"interrupted", turn.progress.ending == campaign::Ending::interrupted}});
    return all;
}

int crowd(Options options, const CrowdOptions& given) {
    const Stopwatch clock;
    const double seconds = options.seconds.value_or(default_seconds);
    const sync::ServerSettings server = given.server.settings();
    repo::Store store(options.store_file(), repo::Store::Access::write);
    Random random(std::random_device{}());
    const std::vector<Candidate> programs = programs_in_turn(store, given.programs, random);
    sync::Client client(store, server);
    Json all{{"programs", Json::array()}, {"pulled", 0}, {"pushed", 0}};
    const auto tell = [&](const char* key, std::size_t count, const std::string& text) {
        all[key] = all[key].get<std::size_t>() + count;
        fmt::print(stderr, "{}\n", text);
    };
    // Sending nothing shows now, and not after the first turn, whether the server admits this contributor.
    client.push_version(programs.front().name, "none");
    measure::catch_interrupts();
    for (std::size_t n = 0; n < programs.size() && (n == 0 || clock.seconds() + least_last_turn < seconds); ++n) {
        const sync::PullReport pulled = client.pull({programs[n].name});
        tell("pulled", pulled.pulled, printable(programs[n].name) + ": " + report_text(pulled));
        const double left = std::max(0.0, seconds - clock.seconds());
        const double turns = std::clamp(std::floor(left / (given.programs.empty() ? least_turn : least_last_turn)), 1.0,
                                        static_cast<double>(programs.size() - n));
        options.program = programs[n].given;
        try {
            all["programs"].push_back(take_turn(store, options, left / turns, random.bits()));
        } catch (const RunError& error) {
            // This machine may lack what one program needs, such as a C compiler, and still serve the others.
            print_warnings(std::array{fmt::format("{} is passed over: {}", programs[n].name, error.what())});
            continue;
        }
        const sync::PushReport pushed = client.push_version(programs[n].name, all["programs"].back().at("version"));
        tell("pushed", pushed.pushed, printable(programs[n].name) + ": " + report_text(pushed));
        if (all["programs"].back().at("interrupted")) {
            break;
        }
    }
    if (options.json) {
        fmt::print("{}\n", dump(all));
    }
    if (all["programs"].empty()) {
        throw RunError("no program could be measured on this machine");
    }
    return 0;
}

} // namespace

void add_crowd(CommandLine& line, Options& options) {
    const auto given = std::make_shared<CrowdOptions>();
    Command command = line.add("crowd", "Volunteer this machine: pull, measure, tune and push");
    add_server_options(command, given->server, true)
        .duration("--time", options.seconds, "How long to work (default: 10m)")
        .texts("--program", "PROGRAM", given->programs, "Work on this one; repeatable (default: all that are bundled)")
        .place_options(options)
        .measuring_options(options)
        .json_option(options.json)
        .runs([&options, given] { return crowd(options, *given); });
}

} // namespace paretune::cli
