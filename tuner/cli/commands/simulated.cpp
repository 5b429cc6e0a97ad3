#include "tuner/cli/commands/simulated.hpp"

#include "tuner/cli/query.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/exchange/result_file.hpp"
#include "tuner/recorded/csv_file.hpp"
#include "tuner/recorded/stored.hpp"

#include <algorithm>

namespace paretune::cli {
namespace {

/// What a file holds of one program on one device.
struct Part {
    recorded::Recording recording;
    repo::Platform platform;
    std::vector<program::Objective> objectives;
};

std::vector<Part> parts_of(const std::string& path) {
    std::vector<Part> parts;
    if (exchange::is_table(path)) {
        for (recorded::Table& table : recorded::read_tables(path)) {
            parts.push_back({std::move(table.recording), table.context.platform});
        }
        return parts;
    }
    // A simulation has no use for the names, so there is no need to say where they came from.
    exchange::ResultFile file = exchange::read_results(path);
    std::erase_if(file.notes, [](const std::string& note) { return note.starts_with("it names no"); });
    print_notes(path, file.notes);
    for (const repo::History& history : file.histories) {
        const repo::Synopsis& synopsis = file.synopses.at(history.context.fingerprint);
        Part& part = parts.emplace_back(recorded::from_history(synopsis, history), history.context.platform);
        for (const auto& [metric, maximize] : synopsis.objectives) {
            part.objectives.push_back({metric, maximize});
        }
    }
    return parts;
}

Simulated from_file(const std::string& path, const Options& options) {
    std::vector<Part> parts = parts_of(path);
    if (parts.size() > 1) {
        const auto is_chosen = campaign::device_filter(options.devices);
        std::erase_if(parts, [&](const Part& part) { return !is_chosen(part.platform); });
    }
    if (parts.empty()) {
        throw InputError("{}: it holds no results{}; name another", path,
                         options.devices.empty() ? "" : " of that device");
    }
    Part& part = *std::ranges::max_element(parts, {}, [](const Part& one) { return one.recording.rows.size(); });
    Simulated simulated{
        .recording = std::move(part.recording),
        .goal = {options.objectives.empty() ? part.objectives : options.objectives, options.requirements}};
    if (simulated.goal.objectives.empty()) {
        simulated.goal.objectives.push_back({"time"});
    }
    return simulated;
}

/// The results in the file that lie in the program's space.
Simulated within_program(const std::string& path, const Options& options) {
    const campaign::Subject subject = campaign::load_subject({options.program, options.datasets, options.sizes});
    Simulated simulated = from_file(path, options);
    recorded::Recording& recording = simulated.recording;
    std::erase_if(recording.rows, [&](const recorded::Recording::Row& row) {
        Bindings config;
        for (std::size_t index = 0; index < row.point.size(); ++index) {
            config[recording.parameters[index].name] = recording.parameters[index].values[row.point[index]];
        }
        return !subject.space.find(campaign::in_own_terms(subject.program, config));
    });
    if (recording.rows.empty()) {
        throw InputError("{}: none of its results is a configuration of {}; name results of the same kernel", path,
                         options.program);
    }
    simulated.wishes = subject.program.search;
    return simulated;
}

void add_file_priors(const std::string& path, Simulated& simulated) {
    for (Part& part : parts_of(path)) {
        simulated.priors.push_back(std::move(part.recording));
    }
}

Simulated from_store(const campaign::Subject& subject, const Options& options, std::span<const std::string> priors) {
    const repo::Store store(options.store_file(), repo::Store::Access::read);
    const std::vector<repo::History> histories = campaign::Shelf(store, subject, scope_of(options)).read_all();
    if (histories.empty()) {
        throw InputError("{}, or name a file of them with --results", why_empty(store, subject, options));
    }
    const repo::History& chosen =
        *std::ranges::max_element(histories, {}, [](const repo::History& one) { return one.results.size(); });
    Simulated simulated{.recording = recorded::from_history(subject, chosen),
                        .goal = {subject.goal.objectives()},
                        .wishes = subject.program.search};
    for (const expression::Expression& requirement : subject.goal.requirements()) {
        simulated.goal.requirements.push_back(requirement.text());
    }
    for (const std::string& name : priors) {
        if (exchange::is_result_file(name)) {
            add_file_priors(name, simulated);
            continue;
        }
        std::vector<repo::StoredContext> contexts = stored_contexts(store, subject, {});
        std::erase_if(contexts, [&](const repo::StoredContext& one) {
            return one.context.same_as(chosen.context) ||
                   (!repo::is_named(one.context.platform, name) && one.context.dataset != name);
        });
        if (contexts.empty()) {
            throw InputError("--prior {}: {} holds no other results of {} for such a device or dataset; name one that "
                             "it holds, or a result file",
                             name, store.file().string(), subject.program.name);
        }
        for (const repo::History& history : store.histories(contexts)) {
            simulated.priors.push_back(recorded::from_history(subject, history));
        }
    }
    return simulated;
}

/// The results that a T1 file names, if any.
std::string own_recording(const Options& options) {
    std::error_code error;
    const bool is_file = std::filesystem::is_regular_file(options.program, error);
    return is_file ? program::load(options.program).recording.string() : "";
}

} // namespace

Simulated read_simulated(const Options& options, const std::string& results, std::span<const std::string> priors) {
    Simulated simulated;
    if (exchange::is_result_file(options.program)) {
        simulated = from_file(options.program, options);
    } else if (const std::string file = results.empty() ? own_recording(options) : results; !file.empty()) {
        simulated = within_program(file, options);
    } else {
        return from_store(queried_subject(options), options, priors);
    }
    for (const std::string& path : priors) {
        add_file_priors(path, simulated);
    }
    return simulated;
}

} // namespace paretune::cli
