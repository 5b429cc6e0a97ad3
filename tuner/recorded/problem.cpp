#include "tuner/recorded/problem.hpp"

#include "support/suggest.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace paretune::recorded {
namespace {

constexpr std::size_t most_objectives = 4;

std::vector<std::string> names_of(const auto& items) {
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const auto& item : items) {
        names.push_back(item.name);
    }
    return names;
}

/// Equal for numbers of equal value, whatever their types.
Scalar comparable(const Scalar& value) {
    const std::optional<double> number = to_number(value);
    return number ? *number : value;
}

/// The rows with their values of `metrics`, which are NaN for a metric that the recording lacks.
std::vector<search::Observation> observe(const Recording& recording, std::span<const std::string> metrics) {
    std::vector<std::size_t> columns;
    for (const std::string& name : metrics) {
        const auto metric = std::ranges::find(recording.metrics, name, &Metric::name);
        if (metric != recording.metrics.end() && !metric->fault.empty()) {
            throw InputError("{}", metric->fault);
        }
        columns.push_back(metric - recording.metrics.begin());
    }
    std::vector<search::Observation> observations;
    for (const Recording::Row& row : recording.rows) {
        const std::vector<double>& values = row.values;
        search::Outcome outcome;
        for (std::size_t metric = 0; metric < columns.size() && !values.empty(); ++metric) {
            outcome.kind = search::Outcome::Kind::measured;
            outcome.values.push_back(columns[metric] < values.size() ? values[columns[metric]]
                                                                     : std::numeric_limits<double>::quiet_NaN());
        }
        observations.push_back({row.point, std::move(outcome)});
    }
    return observations;
}

/// For each value of `from`, its index in `to`, or the size of `to` if it is not there.
std::vector<std::uint32_t> match_values(const space::Parameter& from, const space::Parameter& to) {
    std::map<Scalar, std::uint32_t> indices;
    for (std::uint32_t index = 0; index < to.values.size(); ++index) {
        indices.emplace(comparable(to.values[index]), index);
    }
    std::vector<std::uint32_t> result;
    for (const Scalar& value : from.values) {
        const auto found = indices.find(comparable(value));
        result.push_back(found == indices.end() ? to.values.size() : found->second);
    }
    return result;
}

search::Prior translate(const Recording& prior, const Recording& recording, std::span<const std::string> metrics) {
    const std::vector<std::string> theirs = names_of(prior.parameters);
    std::vector<std::pair<std::size_t, std::vector<std::uint32_t>>> sources;
    for (const space::Parameter& parameter : recording.parameters) {
        const std::size_t source = std::ranges::find(theirs, parameter.name) - theirs.begin();
        if (source == theirs.size()) {
            throw InputError("{} lacks the parameter {} of {}; a prior must be of the same kernel", prior.name,
                             parameter.name, recording.name);
        }
        sources.emplace_back(source, match_values(prior.parameters[source], parameter));
    }
    search::Prior result;
    for (auto& [point, outcome] : observe(prior, metrics)) {
        space::Point ours;
        for (const auto& [source, indices] : sources) {
            if (indices[point[source]] < recording.parameters[ours.size()].values.size()) {
                ours.push_back(indices[point[source]]);
            } else {
                break;
            }
        }
        if (ours.size() == sources.size()) {
            result.push_back({std::move(ours), std::move(outcome)});
        }
    }
    return result;
}

std::vector<std::string> objective_metrics(const Recording& recording, const Goal& goal) {
    if (goal.objectives.size() > most_objectives) {
        throw InputError("{} objectives are too many; keep {}, and turn the others into --require bounds",
                         goal.objectives.size(), most_objectives);
    }
    const std::vector<std::string> known = names_of(recording.metrics);
    std::vector<std::string> metrics;
    for (const program::Objective& objective : goal.objectives) {
        if (std::ranges::count(known, objective.metric) == 0) {
            throw InputError("{} has no metric \"{}\"; {}", recording.name, objective.metric,
                             suggest(objective.metric, known));
        }
        if (std::ranges::count(metrics, objective.metric) > 0) {
            throw InputError("{} is an objective twice; name it once", objective.metric);
        }
        metrics.push_back(objective.metric);
    }
    return metrics;
}

/// Adds the metrics that the requirements read to `metrics`.
auto requirement_test(const Recording& recording, const Goal& goal, std::vector<std::string>& metrics) {
    const std::vector<std::string> known = names_of(recording.metrics);
    const std::vector<std::string> parameters = names_of(recording.parameters);
    std::vector<std::string> scope = known;
    scope.insert(scope.end(), parameters.begin(), parameters.end());
    for (const auto& size : recording.sizes) {
        scope.push_back(size.first);
    }
    std::vector<expression::Expression> requirements;
    std::map<std::size_t, space::Parameter> parameters_read;
    for (const std::string& text : goal.requirements) {
        for (const std::string& name : requirements.emplace_back(text, scope).variables()) {
            if (const std::size_t index = std::ranges::find(parameters, name) - parameters.begin();
                index < parameters.size()) {
                parameters_read.emplace(index, recording.parameters[index]);
            } else if (std::ranges::count(known, name) > std::ranges::count(metrics, name)) {
                metrics.push_back(name);
            }
        }
    }
    return [=, bindings = recording.sizes](const space::Point& point, std::span<const double> values) mutable {
        for (const auto& [index, parameter] : parameters_read) {
            bindings[parameter.name] = parameter.values[point[index]];
        }
        for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
            bindings[metrics[metric]] = values[metric];
        }
        try {
            return std::ranges::all_of(requirements, [&](const auto& bound) { return bound.holds(bindings); });
        } catch (const expression::EvaluationError&) {
            return false;
        }
    };
}

} // namespace

RecordedProblem pose(const Recording& recording, const Goal& goal, std::span<const Recording> priors) {
    std::vector<space::Point> points(recording.rows.size());
    std::ranges::transform(recording.rows, points.begin(), &Recording::Row::point);
    search::Problem problem{.space = space::Space::of_points(recording.parameters, std::move(points))};

    std::vector<std::string> metrics = objective_metrics(recording, goal);
    for (const program::Objective& objective : goal.objectives) {
        problem.maximize.push_back(objective.maximize);
    }
    if (!goal.requirements.empty()) {
        problem.acceptable = requirement_test(recording, goal, metrics);
    }
    for (const Recording& prior : priors) {
        problem.priors.push_back(translate(prior, recording, metrics));
    }
    return {std::move(problem), observe(recording, metrics)};
}

} // namespace paretune::recorded
