#include "tuner/cli/query.hpp"

#include "repo/standing.hpp"
#include "support/files.hpp"
#include "tuner/campaign/imported.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/exchange/result_file.hpp"

#include <algorithm>
#include <array>

namespace paretune::cli {

namespace {

campaign::SubjectChoice choice_of(const Options& options) {
    return {options.program, options.datasets, options.sizes, options.objectives, options.requirements};
}

campaign::Subject subject_of_file(const Options& options) {
    exchange::ResultFile file = exchange::read_results(options.program);
    print_notes(options.program, file.notes);
    if (file.histories.empty()) {
        throw InputError("{}: there is nothing to ask of it; name a file with results", options.program);
    }
    std::ranges::stable_sort(file.histories, {}, [](const repo::History& history) { return history.results.size(); });
    std::vector<repo::Context> contexts;
    std::ranges::transform(file.histories, std::back_inserter(contexts), &repo::History::context);
    const repo::Context& chosen = choose_context(contexts, choice_of(options), options.devices);
    campaign::Subject subject = imported_subject(chosen, file.synopses.at(chosen.fingerprint), choice_of(options));
    subject.file_results = std::make_shared<const std::vector<repo::History>>(std::move(file.histories));
    return subject;
}

/// The local program of that name, unless all the results that are asked about are another's.
std::optional<campaign::Subject> local_subject(const repo::Store& store, const Options& options) {
    try {
        campaign::Subject subject = load_subject(options);
        if (!stored_contexts(store, subject, scope_of(options)).empty()) {
            return subject;
        }
        return std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

/// Whether PROGRAM can only be a name from the store.
bool is_unknown_here(const std::string& name) {
    std::error_code error;
    return !std::filesystem::exists(name, error) && std::ranges::count(program::bundled_names(), name) == 0;
}

/// Why a user who has edited nothing may have results under another fingerprint only; empty if they cannot.
std::string why_versions_differ(const repo::Store& store, const program::Program& program) {
    if (std::holds_alternative<program::CommandBody>(program.body) &&
        store.contexts({.program = program.name, .origin = repo::Origin::Kind::local}).empty()) {
        return "these results may be of another version of the program, since yours is known only once it has been "
               "built";
    }
    const bool is_bundled = program.file.string().starts_with(share_folder().string());
    return is_bundled ? "these results are of another version of the program" : "";
}

} // namespace

campaign::Subject queried_subject(const Options& options, repo::Reach reach) {
    const repo::Store store(options.store_file(), repo::Store::Access::read);
    std::vector<repo::StoredContext> others;
    if (!options.program.empty()) {
        others = store.contexts({.program = options.program, .origin = repo::Origin::Kind::imported});
    }
    if (others.empty() && exchange::is_result_file(options.program)) {
        return subject_of_file(options);
    }
    if (others.empty() && !options.program.empty() && is_unknown_here(options.program)) {
        others = store.contexts({.program = options.program, .origin = repo::Origin::Kind::pulled});
    }
    if (others.empty()) {
        return load_subject(options);
    }
    if (std::optional<campaign::Subject> local = local_subject(store, options)) {
        return std::move(*local);
    }
    std::vector<repo::Context> contexts;
    contexts.reserve(others.size());
    for (repo::StoredContext& stored : others) {
        contexts.push_back(std::move(stored.context));
    }
    const repo::Context& chosen = choose_context(contexts, choice_of(options), options.devices);
    const std::optional<repo::Synopsis> imported = stored_synopsis(store, chosen.fingerprint);
    return imported_subject(chosen, imported ? *imported : synopsis_from_results(store, chosen.fingerprint, reach),
                            choice_of(options));
}

campaign::Shelf shelf_to_list(const repo::Store& store, const campaign::Subject& subject, const Options& options) {
    campaign::Shelf shelf(store, subject, scope_of(options));
    shelf.add_namesakes();
    const std::string doubt = shelf.empty() && !options.all_versions ? why_versions_differ(store, subject.program) : "";
    if (options.all_versions || !doubt.empty()) {
        shelf.add_other_versions();
    }
    if (!doubt.empty() && !shelf.empty()) {
        print_notes(options.program,
                    std::array{fmt::format("{}; `{}` measures yours", doubt, command_text("tune", options))});
    }
    return shelf;
}

std::string why_empty(const repo::Store& store, const campaign::Subject& subject, const Options& options) {
    const program::Program& program = subject.program;
    if (std::holds_alternative<program::NoBody>(program.body)) {
        return fmt::format("{0} holds no such results of {1}; bring some in with `paretune import FILE --program {1}`",
                           subject.file_results ? options.program : store.file().string(), program.name);
    }
    const std::size_t outdated = store.count_outdated(program.name, program.fingerprint);
    const bool is_narrowed = !options.devices.empty() || scope_of(options).names_inputs;
    return fmt::format(
        "{} holds no results of {}{}{}; run `{}`", store.file().string(), program.name,
        is_narrowed ? " for this device, dataset and size" : "",
        outdated > 0
            ? fmt::format(" as it is now (it has {} of other versions, which `results --all-versions` lists)", outdated)
            : "",
        command_text("tune", options));
}

repo::History standing_only(const measure::Goal& goal, repo::History history, bool only_acceptable) {
    const std::vector<const repo::Result*> standing = repo::standing_results(history.results);
    const Bindings& sizes = history.context.sizes;
    std::vector<repo::Result> kept;
    kept.reserve(standing.size());
    for (const repo::Result* one : standing) {
        repo::Result& result = history.results[one - history.results.data()];
        if (result.status == repo::Status::ok) {
            result.metrics = goal.derive(std::move(result.metrics), result.config, sizes);
        }
        if (!only_acceptable || goal.accepts(result.metrics, result.config, sizes)) {
            kept.push_back(std::move(result));
        }
    }
    history.results = std::move(kept);
    return history;
}

void print_notes(const std::string& file, std::span<const std::string> notes) {
    std::fflush(stdout);
    for (const std::string& note : notes) {
        fmt::print(stderr, "note: {}: {}\n", printable(file), printable(note));
    }
}

std::string results_table(const campaign::Subject& subject, std::span<const repo::Result> results) {
    std::vector<std::string> metrics = subject.goal.watched();
    std::erase_if(metrics, [](const std::string& metric) { return metric == "time"; });
    std::vector<std::string> headings{"id", "status"};
    headings.insert(headings.end(), metrics.begin(), metrics.end());
    // Other tuners' times are means, or single runs.
    const bool has_medians = std::ranges::all_of(results, [](const repo::Result& result) {
        return result.status != repo::Status::ok || result.metrics.contains("time_expected");
    });
    headings.insert(headings.end(),
                    {has_medians ? "median" : "time", "min", "expected", "variation", "runs", "configuration"});
    metrics.insert(metrics.end(), {"time", "time_min", "time_expected", "time_variation"});
    Table table(headings);
    for (const repo::Result& result : results) {
        std::vector<std::string> cells{result.id.substr(0, 10), std::string(name_of(result.status))};
        for (const std::string& metric : metrics) {
            // One unit for all the times, and for each other column.
            const auto like = results.front().metrics.find(metric.starts_with("time") ? "time" : metric);
            const auto found = result.metrics.find(metric);
            cells.push_back(found == result.metrics.end()
                                ? ""
                                : metric_text(metric, found->second,
                                              (like == results.front().metrics.end() ? found : like)->second));
        }
        const bool is_ok = result.status == repo::Status::ok;
        const auto times = result.samples.find("time");
        cells.push_back(is_ok && times != result.samples.end() ? std::to_string(times->second.size()) : "");
        const auto is_given = [&](const space::Parameter& parameter) { return result.config.contains(parameter.name); };
        const std::vector<space::Parameter>& parameters = subject.program.space.parameters;
        const bool is_alike = parameters.size() == result.config.size() && std::ranges::all_of(parameters, is_given);
        cells.push_back((is_alike ? config_text(subject.program, result.config) : to_text(result.config)) +
                        (result.reason.empty() || is_ok ? "" : "  (" + result.reason + ")"));
        table.add(std::move(cells));
    }
    return table.text("  ");
}

} // namespace paretune::cli
