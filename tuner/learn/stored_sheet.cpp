#include "tuner/learn/stored_sheet.hpp"

#include "repo/standing.hpp"
#include "tuner/measure/verdict.hpp"

#include <algorithm>
#include <ranges>

namespace paretune::learn {
namespace {

using expression::Expression;
using Role = Column::Role;
using State = Sheet::State;

/// Sizes that always follow from others are no inputs: an application could only get them wrong.
std::vector<Rules::Definition> derived_sizes(const program::Program& program,
                                             std::span<const repo::History> histories) {
    std::vector<Rules::Definition> all{{"count", Expression("width * height", program::dataset_size_names())}};
    if (std::ranges::count(program.sizes, "count", &program::Size::name) > 0) {
        all.clear();
    }
    for (const program::Size& size : program.sizes) {
        if (!size.formula.variables().empty()) {
            all.push_back({size.name, size.formula});
        }
    }
    std::erase_if(all, [&](const Rules::Definition& definition) {
        return std::ranges::any_of(histories, [&](const repo::History& history) {
            Bindings others = history.context.sizes;
            const auto stored = others.extract(definition.name);
            others = Rules{{definition}}.completed(std::move(others));
            return !stored || !others.contains(definition.name) ||
                   to_number(others.at(definition.name)) != to_number(stored.mapped());
        });
    });
    return all;
}

/// Whether `global` is written as round_up(..., local).
bool is_rounded_to(std::string global, std::string local) {
    std::erase(global, ' ');
    std::erase(local, ' ');
    int depth = 0;
    const auto call_end = std::ranges::find_if(global, [&](char c) {
        depth += c == '(' ? 1 : 0;
        return c == ')' && --depth == 0;
    });
    return global.starts_with("round_up(") && global.ends_with("," + local + ")") && call_end == global.end() - 1;
}

/// A kernel can be launched only where each global size is a multiple of the local one.
void add_launch_rules(const program::KernelBody& body, Rules& rules) {
    for (const program::Macro& macro : body.macros) {
        rules.definitions.push_back({macro.name, macro.formula});
    }
    for (const program::Step& step : body.steps) {
        for (std::size_t axis = 0; axis < step.local.size(); ++axis) {
            if (is_rounded_to(step.global[axis].text(), step.local[axis].text())) {
                continue;
            }
            // The names cannot be the user's, and each formula stays as it was parsed.
            const std::vector names{fmt::format("_global_{}_", rules.constraints.size()),
                                    fmt::format("_local_{}_", rules.constraints.size())};
            rules.definitions.push_back({names[0], step.global[axis]});
            rules.definitions.push_back({names[1], step.local[axis]});
            rules.constraints.emplace_back(fmt::format("{} % {} == 0", names[0], names[1]), names);
        }
    }
}

std::vector<const repo::History*> latest_of_each(std::span<const repo::History> histories,
                                                 std::span<const std::string> devices) {
    std::map<std::tuple<std::string, std::string, Bindings>, const repo::History*> latest;
    for (std::size_t at = 0; at < histories.size(); ++at) {
        const repo::Context& context = histories[at].context;
        const repo::History*& kept = latest[{devices[at], context.dataset_hash, context.sizes}];
        if (kept == nullptr || context.origin.is_local() || !kept->context.origin.is_local()) {
            kept = &histories[at];
        }
    }
    std::vector<const repo::History*> all;
    std::ranges::copy(latest | std::views::values, std::back_inserter(all));
    return all;
}

/// What `best` would say of these inputs, if a trial confirmed it.
std::optional<Bindings> confirmed_winner(const campaign::Subject& subject, const repo::History& history) {
    if (std::ranges::all_of(history.results, [](const repo::Result& result) { return result.trial.empty(); })) {
        return std::nullopt;
    }
    measure::Ledger ledger(subject.goal, {history.context});
    ledger.load({&history, 1}, space::Space(subject.program.space, {&history.context.sizes, 1}));
    const measure::Verdict verdict = judge(ledger);
    return verdict.is_confirmed ? std::optional(verdict.best->config) : std::nullopt;
}

class SheetWriter {
public:
    explicit SheetWriter(Sheet& sheet) : sheet_(sheet) {}

    Column& column(const std::string& name, Role role) {
        const auto [place, is_new] = places_.try_emplace(name, sheet_.columns.size());
        if (is_new) {
            sheet_.columns.push_back({name, role});
            codes_.emplace_back();
        }
        return sheet_.columns[place->second];
    }

    /// In the row that is being written. A name keeps the role that it had first.
    void set(const std::string& name, Role role, const Scalar& value) {
        Column& own = column(name, role);
        if (own.role != role) {
            return;
        }
        own.values.resize(sheet_.states.size(), unmeasured);
        if (role == Role::measurement) {
            own.values.back() = *to_number(value);
            return;
        }
        const auto [code, is_new] = codes_[places_.at(name)].try_emplace(value, own.levels.size());
        if (is_new) {
            own.levels.push_back(value);
        }
        own.values.back() = static_cast<double>(code->second);
    }

private:
    Sheet& sheet_;
    std::map<std::string, std::size_t> places_;
    std::vector<std::map<Scalar, std::size_t>> codes_;
};

bool is_declared(const program::Program& program, const Bindings& config) {
    return std::ranges::all_of(program.space.parameters, [&](const space::Parameter& parameter) {
        const auto value = config.find(parameter.name);
        return value != config.end() && std::ranges::find(parameter.values, value->second) != parameter.values.end();
    });
}

State state_of(const repo::Result& result, bool is_acceptable, bool is_winner) {
    if (result.status == repo::Status::ok) {
        return !is_acceptable ? State::failed : is_winner ? State::winner : State::ok;
    }
    if (result.status == repo::Status::wrong) {
        return State::wrong;
    }
    return result.status == repo::Status::timeout && result.deadline >= 0 ? State::slow : State::failed;
}

void add_result(const campaign::Subject& subject, const repo::Result& result, const Metrics& metrics,
                const Question& question, SheetWriter& writer) {
    for (const space::Parameter& parameter : subject.program.space.parameters) {
        const bool is_given = !parameter.clock.empty() && std::ranges::count(question.chosen, parameter.name) == 0;
        writer.set(parameter.name, is_given ? Role::given : Role::parameter, result.config.at(parameter.name));
    }
    for (const auto& [name, value] : metrics) {
        if (!question.names(name)) {
            writer.column(name, Role::measurement);
            continue;
        }
        // Columns that are chosen between count as a table's repeated rows do.
        const auto samples = result.samples.find(name);
        const bool takes_best = std::ranges::count(question.chosen, name) > 0 && samples != result.samples.end() &&
                                !samples->second.empty();
        writer.set(name, Role::measurement,
                   !takes_best         ? value
                   : question.maximize ? std::ranges::max(samples->second)
                                       : std::ranges::min(samples->second));
    }
}

} // namespace

std::vector<std::string> device_labels(std::span<const repo::History> histories) {
    std::map<std::string, std::set<std::int64_t>> units;
    for (const repo::History& history : histories) {
        if (history.context.platform.compute_units > 0) {
            units[history.context.platform.device].insert(history.context.platform.compute_units);
        }
    }
    std::vector<std::string> labels;
    for (const repo::History& history : histories) {
        const repo::Platform& platform = history.context.platform;
        const bool is_ambiguous = units[platform.device].size() > 1 && !platform.reported_name.empty();
        labels.push_back(is_ambiguous ? platform.reported_name : platform.device);
    }
    return labels;
}

std::string free_name(const program::Program& program, std::string name) {
    while (std::ranges::count(program.space.parameters, name, &space::Parameter::name) > 0 ||
           std::ranges::count(program.sizes, name, &program::Size::name) > 0) {
        name += '_';
    }
    return name;
}

Sheet stored_sheet(const campaign::Subject& subject, std::span<const repo::History> histories, const Question& question,
                   const std::map<std::string, Metrics>& described) {
    const program::Program& program = subject.program;
    Sheet sheet{.name = program.name, .rules = {derived_sizes(program, histories), program.space.constraints}};
    const std::vector<Rules::Definition> derived = sheet.rules.definitions;
    if (const auto* kernel = std::get_if<program::KernelBody>(&program.body)) {
        add_launch_rules(*kernel, sheet.rules);
    }
    if (!std::holds_alternative<program::NoBody>(program.body)) {
        sheet.default_config = subject.space.config(default_point(program, subject.workloads, subject.space));
    }
    for (const space::Parameter& parameter :
         program.space.parameters | std::views::filter(&space::Parameter::is_flag)) {
        sheet.flags.push_back(parameter.name);
    }
    const bool is_described = std::ranges::all_of(
        histories, [&](const repo::History& history) { return described.contains(history.context.dataset_hash); });
    const std::vector<std::string> devices = device_labels(histories);
    sheet.device_column = free_name(program, "device");
    const std::string dataset_column = free_name(program, "dataset");
    SheetWriter writer(sheet);
    for (const repo::History* history : latest_of_each(histories, devices)) {
        const repo::Context& context = history->context;
        const std::optional<Bindings> winner = confirmed_winner(subject, *history);
        for (const repo::Result* result : repo::standing_results(history->results)) {
            if (!is_declared(program, result->config)) {
                continue;
            }
            const Metrics metrics = subject.goal.derive(result->metrics, result->config, context.sizes);
            sheet.states.push_back(state_of(*result, subject.goal.accepts(metrics, result->config, context.sizes),
                                            result->config == winner));
            writer.set(sheet.device_column, Role::given, devices[history - histories.data()]);
            for (const auto& [name, value] : context.sizes) {
                if (std::ranges::count(derived, name, &Rules::Definition::name) == 0) {
                    writer.set(name, Role::given, value);
                }
            }
            for (const auto& [name, value] : is_described ? described.at(context.dataset_hash) : Metrics()) {
                writer.set(name, Role::given, value);
            }
            if (!context.dataset_hash.empty()) {
                writer.set(dataset_column, Role::label, context.dataset);
            }
            add_result(subject, *result, metrics, question, writer);
        }
    }
    for (Column& column : sheet.columns) {
        if (column.role != Role::measurement || question.names(column.name)) {
            column.values.resize(sheet.states.size(), unmeasured);
        }
    }
    return sheet;
}

} // namespace paretune::learn
