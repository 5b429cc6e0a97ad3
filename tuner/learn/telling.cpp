#include "tuner/learn/telling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace paretune::learn {
namespace {

constexpr std::size_t most_plotted = 3000;

std::string choice_name(const Problem& problem, std::size_t choice) {
    return problem.choices[choice].name;
}

std::string product_text(const Problem& problem, std::span<const Factor> factors) {
    std::string above;
    std::string below;
    for (const Factor& factor : factors) {
        const std::string& name = problem.features[factor.feature].name;
        const std::string power =
            std::abs(factor.power) == 1 ? name : fmt::format("{}^{}", name, std::abs(factor.power));
        (factor.power > 0 ? above : below) += (factor.power < 0 ? " / " : above.empty() ? "" : " * ") + power;
    }
    return (above.empty() ? "1" : above) + below;
}

std::string question_text(const Problem& problem, const Tree::Node& node) {
    const Feature& first = problem.features[node.factors.front().feature];
    return first.level ? fmt::format("{} is not {}", first.name, *first.level)
                       : fmt::format("{} <= {}", product_text(problem, node.factors), node.threshold);
}

/// Two to the power of a score, less its constant.
std::string law_text(const Problem& problem, const PowerLaw& law, std::span<const double> weights) {
    std::vector<std::string> factors;
    for (std::size_t term = 0; term < law.terms.size(); ++term) {
        const Feature& feature = problem.features[law.terms[term].feature];
        const std::string name = feature.level ? fmt::format("({} is {})", feature.name, *feature.level) : feature.name;
        const double weight = weights[term + 1];
        factors.push_back(law.terms[term].is_logarithm ? fmt::format("{}^{}", name, weight)
                                                       : fmt::format("2^({} * {})", weight, name));
    }
    return fmt::format("{}", fmt::join(factors, " * "));
}

report::Tree law_figure(const Problem& problem, const PowerLaw& law) {
    const std::string first = choice_name(problem, law.choices.front());
    if (law.weights.empty()) {
        return {first};
    }
    if (law.weights.size() == 1 && law.terms.size() == 1 && law.terms[0].is_logarithm && law.weights[0][1] != 0) {
        const std::size_t below = law.weights[0][1] > 0 ? 1 : 0;
        return {.text = fmt::format("{} < {:.5g}", problem.features[law.terms[0].feature].name,
                                    std::exp2(-law.weights[0][0] / law.weights[0][1])),
                .branches = {{choice_name(problem, law.choices[below]), "", "yes"},
                             {choice_name(problem, law.choices[1 - below]), "", "no"}}};
    }
    if (law.weights.size() == 1) {
        return {.text =
                    fmt::format("{} < {:.4g}", law_text(problem, law, law.weights[0]), std::exp2(-law.weights[0][0])),
                .branches = {{choice_name(problem, law.choices[1]), "", "yes"}, {first, "", "no"}}};
    }
    report::Tree root{.text = "the lowest of", .branches = {{first, "1"}}};
    for (std::size_t rival = 0; rival < law.weights.size(); ++rival) {
        const std::vector<double>& weights = law.weights[rival];
        root.branches.push_back({choice_name(problem, law.choices[rival + 1]),
                                 fmt::format("{:.4g} * {}", std::exp2(weights[0]), law_text(problem, law, weights))});
    }
    return root;
}

report::Tree node_figure(const Problem& problem, const Tree& tree, std::size_t index, std::string answer) {
    const Tree::Node& node = tree.nodes[index];
    report::Tree figure{node.is_leaf() ? choice_name(problem, node.choice) : question_text(problem, node),
                        fmt::format("{} point{}", node.points, node.points == 1 ? "" : "s"), std::move(answer)};
    if (!node.is_leaf()) {
        figure.branches = {node_figure(problem, tree, node.low, "yes"), node_figure(problem, tree, node.high, "no")};
    }
    return figure;
}

void write_figure(const report::Tree& figure, const std::string& indent, std::string& text) {
    text += figure.answer.empty() ? "" : figure.answer + ": ";
    text += figure.text + (figure.branches.empty() && !figure.note.empty() ? "  (" + figure.note + ")\n" : "\n");
    for (const report::Tree& branch : figure.branches) {
        const bool is_last = &branch == &figure.branches.back();
        text += indent + (is_last ? "└─ " : "├─ ");
        write_figure(branch, indent + (is_last ? "   " : "│  "), text);
    }
}

/// A rung is idle if pruning left it like the one before it, or like the fixed choice.
std::vector<std::size_t> telling_rungs(const Lesson& lesson) {
    std::vector<std::size_t> rungs;
    for (std::size_t at = 0; at < lesson.rung_scores.size(); ++at) {
        const std::size_t numbers = lesson.ladder[at].selector.numbers();
        const bool is_idle = at > 0 && (numbers <= 1 || (lesson.ladder[at].family == lesson.ladder[at - 1].family &&
                                                         numbers == lesson.ladder[at - 1].selector.numbers()));
        if (!is_idle || at == lesson.chosen) {
            rungs.push_back(at);
        }
    }
    return rungs;
}

report::Plot trade_plot(const Lesson& lesson, bool shows_accuracy) {
    report::Plot plot{.title = shows_accuracy ? "Accuracy against size" : "Time lost against size",
                      .caption = "On held-out points.",
                      .x = {"stored numbers"},
                      .y = {shows_accuracy ? "best choice made (%)" : "time lost against the oracle (%)"}};
    const auto point = [&](std::size_t rung) {
        const Score& score = lesson.rung_scores[rung];
        return report::Point{static_cast<double>(lesson.ladder[rung].selector.numbers()),
                             100 * (shows_accuracy ? score.accuracy() : score.time_lost),
                             rung_name(lesson.ladder[rung])};
    };
    for (const std::size_t rung : telling_rungs(lesson)) {
        const std::string family(name_of(lesson.ladder[rung].family));
        if (rung > 0 && (plot.series.empty() || plot.series.back().name != family)) {
            plot.series.push_back({family, report::Series::Style::line});
        }
        if (rung > 0) {
            plot.series.back().points.push_back(point(rung));
        }
    }
    plot.series.push_back({"chosen", report::Series::Style::marked, {point(lesson.chosen)}});
    const Score& fixed = lesson.fixed_score;
    plot.thresholds = {
        {.at = 100 * (shows_accuracy ? fixed.accuracy() : fixed.time_lost), .label = "best fixed choice"}};
    return plot;
}

/// Each point by its winner, along the first feature that the selector reads.
std::optional<report::Plot> points_plot(const Problem& problem, const Lesson& lesson) {
    const std::vector<std::size_t> read = lesson.selector().features();
    const auto is_number = [&](std::size_t feature) { return !problem.features[feature].level; };
    const auto along = std::ranges::find_if(read, is_number);
    if (along == read.end() || lesson.folds == 0) {
        return std::nullopt;
    }
    const Feature& feature = problem.features[*along];
    report::Plot plot{.title = "What each pick gains",
                      .caption = "Each point is picked for by a selector that never saw it. Below 1, the fixed choice "
                                 "would have been better.",
                      .x = {feature.name, std::ranges::min(feature.values) > 0},
                      .y = {"speed-up over " + choice_name(problem, lesson.fixed), true},
                      .thresholds = {{.at = 1}}};
    std::map<std::size_t, report::Series> by_pick;
    for (const std::uint32_t point : thinned(all_rows(problem), most_plotted)) {
        const std::size_t pick = lesson.held_out_picks[point];
        const std::span<const double> costs = problem.costs_at(point);
        if (pick != no_choice && std::isfinite(costs[pick]) && std::isfinite(costs[lesson.fixed])) {
            by_pick[pick].name = choice_name(problem, pick);
            by_pick[pick].points.push_back(
                {feature.values[point], costs[lesson.fixed] / costs[pick], to_text(problem.inputs_at(point))});
        }
    }
    std::ranges::transform(by_pick, std::back_inserter(plot.series),
                           [](auto& entry) { return std::move(entry.second); });
    return plot;
}

} // namespace

std::string_view name_of(Family family) {
    constexpr std::array<std::string_view, 4> names{"fixed", "tree", "ratio-tree", "power-law"};
    return names.at(static_cast<std::size_t>(family));
}

std::string rung_name(const Rung& rung) {
    if (rung.family == Family::fixed) {
        return "one choice";
    }
    return rung.family == Family::power_law
               ? fmt::format("power law, {} term{}", rung.level, rung.level == 1 ? "" : "s")
               : fmt::format("{}tree, depth {}", rung.family == Family::tree ? "" : "ratio ", rung.level);
}

std::string percent(double share, int decimals) {
    return fmt::format("{:.{}f}%", 100 * share, decimals);
}

report::Tree tree_figure(const Problem& problem, const Selector& selector) {
    const Tree* tree = std::get_if<Tree>(&selector.model);
    return tree != nullptr ? node_figure(problem, *tree, 0, "")
                           : law_figure(problem, std::get<PowerLaw>(selector.model));
}

std::string selector_text(const Problem& problem, const Selector& selector) {
    std::string text = "  ";
    write_figure(tree_figure(problem, selector), "  ", text);
    return text;
}

std::vector<std::string> feature_names(const Problem& problem) {
    std::vector<std::string> names;
    for (const Feature& feature : problem.features) {
        if (!feature.is_ignored && std::ranges::min(feature.values) < std::ranges::max(feature.values) &&
            std::ranges::count(names, feature.name) == 0) {
            names.push_back(feature.name);
        }
    }
    return names;
}

report::Table ladder_table(const Lesson& lesson) {
    report::Table table{.caption = "Each model on held-out points",
                        .headings = {"model", "numbers", "accuracy", "time lost", "mean slowdown"}};
    for (const std::size_t rung : telling_rungs(lesson)) {
        if (rung == lesson.chosen) {
            table.marked.emplace_back(table.rows.size(), 0);
        }
        const Score& score = lesson.rung_scores[rung];
        table.rows.push_back({rung_name(lesson.ladder[rung]), std::to_string(lesson.ladder[rung].selector.numbers()),
                              percent(score.accuracy(), 1), percent(score.time_lost), percent(score.mean_slowdown)});
    }
    return table;
}

std::string validation_text(const Lesson& lesson, const Settings& settings) {
    return fmt::format("{}-fold cross-validation{}{}", lesson.folds,
                       settings.held_out_by.empty() ? "" : " by " + settings.held_out_by,
                       lesson.deals > 1 ? fmt::format(", {} times over", lesson.deals) : "");
}

void add_lesson(report::Document& page, const Problem& problem, const Lesson& lesson) {
    page.tree("The selector: " + rung_name(lesson.ladder[lesson.chosen]), tree_figure(problem, lesson.selector()));
    page.code(selector_text(problem, lesson.selector()));
    if (lesson.folds == 0) {
        return;
    }
    std::vector<std::size_t> trees = telling_rungs(lesson);
    std::erase_if(trees,
                  [&](std::size_t rung) { return rung == 0 || lesson.ladder[rung].family == Family::power_law; });
    if (lesson.ladder[lesson.chosen].family == Family::power_law && !trees.empty()) {
        const Rung& best = lesson.ladder[std::ranges::min(
            trees, {}, [&](std::size_t rung) { return lesson.rung_scores[rung].time_lost; })];
        page.tree("The best tree: " + rung_name(best), tree_figure(problem, best.selector));
    }
    page.plot(trade_plot(lesson, false));
    page.plot(trade_plot(lesson, true));
    page.table(ladder_table(lesson));
    if (const std::optional<report::Plot> plot = points_plot(problem, lesson)) {
        page.plot(*plot);
    }
}

} // namespace paretune::learn
