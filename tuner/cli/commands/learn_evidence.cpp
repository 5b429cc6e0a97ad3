#include "tuner/cli/commands/learn_evidence.hpp"

#include "support/gzip.hpp"
#include "support/plain_file.hpp"
#include "support/suggest.hpp"
#include "tuner/cli/query.hpp"
#include "tuner/cli/settings.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/learn/csv_sheet.hpp"
#include "tuner/learn/stored_sheet.hpp"
#include "tuner/learn/telling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace paretune::cli {
namespace {

constexpr std::size_t largest_table = 256 << 20;
constexpr std::size_t deepest = 12;

bool is_table(std::filesystem::path file) {
    std::string extension = (file.extension() == ".gz" ? file.stem() : std::move(file)).extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char byte) { return std::tolower(byte); });
    return extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

std::optional<Evidence> table_evidence(const Options& options, learn::Question question) {
    if (!options.objectives.empty()) {
        question.metric = options.objectives.front().metric;
        question.maximize = options.objectives.front().maximize;
    }
    refuse_endless(options.program);
    const std::optional<learn::Sheet> sheet =
        learn::csv_sheet(options.program, GzipReader(options.program).read_rest(largest_table), question);
    if (!sheet) {
        return std::nullopt;
    }
    if (!options.sizes.empty() || !options.datasets.empty() || !options.requirements.empty()) {
        throw InputError("{}: --size, --dataset and --require are for a program's results; leave those rows out of "
                         "the table instead",
                         options.program);
    }
    Evidence evidence{.name = std::filesystem::path(options.program).stem().string(), .cases = pose(*sheet, question)};
    evidence.passed_over = sheet->passed_over;
    std::erase_if(evidence.cases, [&](const learn::Case& one) {
        const auto is_it = [&](const std::string& part) {
            return is_named(repo::Platform{.device = one.device}, part);
        };
        return !options.devices.empty() && !one.device.empty() && std::ranges::none_of(options.devices, is_it);
    });
    evidence.why_empty = fmt::format("{}: no choice{} has a time and no failure", options.program,
                                     options.devices.empty() ? "" : " on that device");
    return evidence;
}

/// Unlike in other queries, --size fixes just the sizes that it names, and --dataset none.
bool is_asked_for(const repo::Context& context, const campaign::Subject& subject, const Options& options) {
    return std::ranges::any_of(subject.workloads, [&](const program::Workload& workload) {
        return (options.datasets.empty() || workload.dataset_hash == context.dataset_hash) &&
               std::ranges::all_of(options.sizes, [&](const std::string& setting) {
                   const std::string name = setting.substr(0, setting.find('='));
                   return context.sizes.contains(name) && workload.sizes.contains(name) &&
                          context.sizes.at(name) == workload.sizes.at(name);
               });
    });
}

double mean_element(const datasets::Dataset& data, datasets::ElementType type) {
    const std::string bytes = data.elements(type);
    return with_number_type(type.number, [&](auto number) {
        double sum = 0;
        for (std::size_t at = 0; at < bytes.size(); at += sizeof number) {
            std::memcpy(&number, &bytes[at], sizeof number);
            sum += static_cast<double>(number);
        }
        const double mean = sum * sizeof number / static_cast<double>(bytes.size());
        return std::isfinite(mean) ? learn::rounded(mean, 6) : 0;
    });
}

/// The mean element of each dataset, which tells a dark picture from a bright one of the same size.
std::map<std::string, Metrics> describe_datasets(const Evidence& evidence, const Options& options) {
    const program::Program& program = evidence.subject->program;
    std::map<Bindings, std::string> hashes;
    const bool is_needed = std::ranges::any_of(evidence.histories, [&](const repo::History& one) {
        return hashes.try_emplace(one.context.sizes, one.context.dataset_hash).first->second !=
               one.context.dataset_hash;
    });
    std::map<std::string, Metrics> described;
    if (!is_needed || !program.dataset) {
        return described;
    }
    for (const auto& [hash, source] : dataset_sources(evidence, options)) {
        try {
            const auto data = source.empty()
                                  ? datasets::Dataset::open(program.dataset->default_name, program.file.parent_path())
                                  : datasets::Dataset::open(source);
            if (std::holds_alternative<program::KernelBody>(program.body) ||
                data.sizes(program.dataset->type).contains("width")) {
                described[hash]["dataset_mean"] = mean_element(data, program.dataset->type);
            }
        } catch (const InputError&) {
            // A command's dataset may be anything, and then only its name tells it apart.
            return {};
        }
    }
    return described;
}

} // namespace

void SelectorOptions::declare(Command& command) {
    command
        .texts("--choose", "NAME", question.chosen,
               "What the selector picks: a parameter, `device`, or each column of times (default: the parameters)")
        .texts("--feature", "NAME", question.features, "A parameter or metric that is known at run time")
        .texts("--ignore", "NAME", question.ignored, "A feature that the selector may not read")
        .text("--model", "NAME", model, "tree, ratio-tree or power-law (default: whichever does best)")
        .count("--depth", depth, "The most questions on a tree's path (default: 5)")
        .count("--numbers", numbers, "The most numbers that the selector may store")
        .text("--by", "NAME", held_out_by, "Hold out whole values of this feature");
}

learn::Settings SelectorOptions::settings() const {
    learn::Settings result{.most_numbers = numbers, .held_out_by = held_out_by};
    result.depth = depth.value_or(result.depth);
    if (result.depth > deepest) {
        throw InputError("--depth {}: give {} at most", result.depth, deepest);
    }
    std::vector<std::string> names;
    for (const learn::Family family : {learn::Family::tree, learn::Family::ratio_tree, learn::Family::power_law}) {
        result.family = names.emplace_back(name_of(family)) == model ? family : result.family;
    }
    if (!model.empty() && !result.family) {
        throw InputError("--model {}: there is no such model; {}", model, suggest(model, names));
    }
    return result;
}

std::map<std::string, std::string> dataset_sources(const Evidence& evidence, const Options& options) {
    const campaign::Subject& subject = *evidence.subject;
    std::map<std::string, std::string> sources;
    std::set<std::string> names(options.datasets.begin(), options.datasets.end());
    for (const repo::History& history : evidence.histories) {
        if (std::ranges::count(datasets::Dataset::bundled_names(), history.context.dataset) > 0) {
            names.insert(history.context.dataset);
        }
    }
    if (options.datasets.empty()) {
        sources[subject.workloads.front().dataset_hash] = "";
    }
    for (const std::string& name : subject.program.dataset ? names : std::set<std::string>()) {
        sources.try_emplace(bind_workloads(subject.program, {&name, 1}, options.sizes).front().dataset_hash, name);
    }
    return sources;
}

Evidence gather_evidence(const Options& options, const SelectorOptions& selector) {
    if (std::optional<Evidence> table =
            is_table(options.program) ? table_evidence(options, selector.question) : std::nullopt) {
        return std::move(*table);
    }
    Evidence evidence{.subject = queried_subject(options)};
    const campaign::Subject& subject = *evidence.subject;
    evidence.name = subject.program.name;
    Options all_inputs = options;
    all_inputs.datasets.clear();
    all_inputs.sizes.clear();
    const repo::Store store(options.store_file(), repo::Store::Access::read);
    const campaign::Shelf shelf(store, subject, scope_of(all_inputs));
    for (std::size_t place = 0; place < shelf.size(); ++place) {
        // What others measured is recommended only once it has been measured here.
        if (const repo::Context& context = shelf.context(place);
            context.origin.kind != repo::Origin::Kind::pulled && is_asked_for(context, subject, options)) {
            evidence.histories.push_back(shelf.read(place));
        }
    }
    if (evidence.histories.empty()) {
        evidence.why_empty = shelf.empty() ? why_empty(store, subject, all_inputs)
                                           : fmt::format("{} has no results of your own for these inputs; run `{}`",
                                                         evidence.name, command_text("tune", options));
        return evidence;
    }
    learn::Question question = selector.question;
    question.metric = subject.goal.objectives().front().metric;
    question.maximize = subject.goal.objectives().front().maximize;
    evidence.described = describe_datasets(evidence, options);
    learn::Sheet sheet = learn::stored_sheet(subject, evidence.histories, question, evidence.described);
    if (std::ranges::any_of(sheet.states,
                            [](learn::Sheet::State state) { return state <= learn::Sheet::State::winner; })) {
        evidence.cases = pose(sheet, question);
    }
    evidence.rules = std::move(sheet.rules);
    evidence.why_empty =
        fmt::format("every configuration of {} fails, or misses a requirement, for some inputs; `{}` shows why",
                    evidence.name, command_text("results", options));
    return evidence;
}

std::vector<std::string> omissions(const Evidence& evidence) {
    std::vector<std::string> notes;
    if (!evidence.passed_over.empty()) {
        notes.push_back(fmt::format("took the columns after the time for measurements ({}); if one is known at run "
                                    "time, name it with --feature",
                                    fmt::join(evidence.passed_over, ", ")));
    }
    for (const learn::Case& one : evidence.cases) {
        const std::string place = evidence.cases.size() > 1 ? " on " + one.device : "";
        if (!one.failed.empty()) {
            notes.push_back(fmt::format("left out {}{} that failed or missed a requirement somewhere, such as {}; a "
                                        "constraint that rules out those inputs brings a choice back",
                                        counted(one.failed.size(), "choice"), place, to_text(one.failed.front())));
        }
        if (!one.hopeless.empty()) {
            notes.push_back(fmt::format("left out {}{} where nothing worked, such as {}; expect no pick to work there",
                                        counted(one.hopeless.size(), "point"), place, to_text(one.hopeless.front())));
        }
        if (one.lone_points > 0) {
            notes.push_back(fmt::format("left out {}{} where only one choice was measured",
                                        counted(one.lone_points, "point"), place));
        }
    }
    return notes;
}

} // namespace paretune::cli
