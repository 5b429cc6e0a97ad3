#include "tuner/cli/commands/learn_output.hpp"

#include "support/json.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/cli/wording.hpp"
#include "tuner/learn/telling.hpp"

#include <fmt/format.h>

namespace paretune::cli {
namespace {

using learn::percent;

std::string title(const Account& account, const Finding& finding) {
    const learn::Problem& problem = finding.source->problem;
    return fmt::format("{}{}{}: {}, {}", account.name, finding.source->device.empty() ? "" : " on ",
                       finding.source->device, counted(problem.points(), "point"),
                       counted(problem.choices.size(), "choice"));
}

std::string score_text(const learn::Score& score) {
    return fmt::format("{} of the time lost, {} right; slowdown {} on average, {} at worst", percent(score.time_lost),
                       percent(score.accuracy(), 1), percent(score.mean_slowdown), percent(score.worst_slowdown, 0));
}

/// Each with its label.
std::vector<std::pair<std::string, std::string>> summary_lines(const Account& account, const Finding& finding) {
    const learn::Problem& problem = finding.source->problem;
    const learn::Lesson& lesson = finding.lesson;
    const std::vector<std::string> features = learn::feature_names(problem);
    std::vector<std::pair<std::string, std::string>> lines{
        {"features", features.empty() ? "none that varies" : fmt::format("{}", fmt::join(features, ", "))},
        {"selector", fmt::format("{} ({})", rung_name(lesson.ladder[lesson.chosen]),
                                 counted(lesson.selector().numbers(), "number"))}};
    if (lesson.folds > 0) {
        lines.emplace_back("held out", score_text(lesson.held_out));
        lines.emplace_back("best fixed",
                           score_text(lesson.fixed_score) + "; always " + problem.choices[lesson.fixed].name);
    }
    lines.emplace_back("judged by", lesson.folds > 0
                                        ? validation_text(lesson, account.settings) + ", against the oracle"
                                        : "nothing: one point cannot be held out");
    for (const auto& [name, score] : finding.tests) {
        lines.emplace_back("test", fmt::format("{}; {} of {}", score_text(score), counted(score.picks, "point"), name));
    }
    return lines;
}

std::string pick_name(const learn::Problem& problem, std::size_t pick) {
    return pick == learn::no_choice ? "(none)" : problem.choices[pick].name;
}

std::string points_text(const learn::Problem& problem, const learn::Selector& selector) {
    std::vector<std::string> headings = learn::feature_names(problem);
    const std::size_t inputs = headings.size();
    headings.insert(headings.end(), {"slowdown", "pick", "best"});
    Table table(headings);
    for (std::size_t point = 0; point < problem.points(); ++point) {
        Bindings values = problem.inputs_at(point);
        std::vector<std::string> cells;
        while (cells.size() < inputs) {
            cells.push_back(to_text(values[headings[cells.size()]]));
        }
        const std::size_t pick = selector.pick(problem, point);
        const std::size_t best = problem.best_at(point);
        const double ratio = pick == learn::no_choice ? learn::unmeasured
                                                      : problem.costs_at(point)[pick] / problem.costs_at(point)[best];
        cells.insert(cells.end(), {std::isnan(ratio) ? "" : percent(ratio - 1, 1), pick_name(problem, pick),
                                   pick == best ? "" : pick_name(problem, best)});
        table.add(std::move(cells));
    }
    return table.text("  ");
}

Json score_json(const learn::Score& score) {
    return {{"accuracy", score.accuracy()},
            {"time_lost", score.time_lost},
            {"mean_slowdown", score.mean_slowdown},
            {"worst_slowdown", score.worst_slowdown}};
}

Json rung_json(const learn::Rung& rung) {
    return {{"model", name_of(rung.family)}, {"level", rung.level}, {"numbers", rung.selector.numbers()}};
}

Json finding_json(const Account& account, const Finding& finding) {
    const learn::Problem& problem = finding.source->problem;
    const learn::Lesson& lesson = finding.lesson;
    Json all = rung_json(lesson.ladder[lesson.chosen]);
    all.update({{"device", finding.source->device},
                {"points", problem.points()},
                {"features", learn::feature_names(problem)},
                {"rule", selector_text(problem, lesson.selector())},
                {"folds", lesson.folds},
                {"held_out", lesson.folds > 0 ? score_json(lesson.held_out) : Json()},
                {"fixed", score_json(lesson.fixed_score)},
                {"ladder", Json::array()},
                {"suggested", finding.suggested}});
    all["fixed"]["config"] = problem.choices[lesson.fixed].config;
    for (std::size_t rung = 0; rung < lesson.rung_scores.size(); ++rung) {
        all["ladder"].emplace_back(rung_json(lesson.ladder[rung])).update(score_json(lesson.rung_scores[rung]));
    }
    for (const auto& [name, score] : finding.tests) {
        all["tests"].emplace_back(score_json(score)).update({{"name", name}, {"points", score.picks}});
    }
    for (std::size_t point = 0; account.lists_points && point < problem.points(); ++point) {
        const std::size_t pick = lesson.selector().pick(problem, point);
        all["picks"].push_back({{"inputs", problem.inputs_at(point)},
                                {"name", pick_name(problem, pick)},
                                {"config", pick == learn::no_choice ? Json() : Json(problem.choices[pick].config)},
                                {"best", pick_name(problem, problem.best_at(point))}});
    }
    return all;
}

} // namespace

std::string account_text(const Account& account) {
    std::string text;
    for (const Finding& finding : account.findings) {
        const learn::Problem& problem = finding.source->problem;
        text += (text.empty() ? "" : "\n") + strong(printable(title(account, finding))) + "\n\n" +
                printable(selector_text(problem, finding.lesson.selector())) + "\n";
        for (const auto& [label, line] : summary_lines(account, finding)) {
            text += fmt::format("  {:<10}  {}\n", label, printable(line));
        }
        const report::Table ladder = ladder_table(finding.lesson);
        Table table(ladder.headings);
        std::ranges::for_each(ladder.rows, [&](const std::vector<std::string>& row) { table.add(row); });
        text += ladder.rows.size() > 1 ? "\n" + table.text("  ") : "";
        text += account.lists_points ? "\n" + points_text(problem, finding.lesson.selector()) : "";
        text += finding.suggested.empty() ? "" : "\nWorth measuring next:\n";
        for (const Bindings& point : finding.suggested) {
            text += "  " + printable(to_text(point)) + "\n";
        }
    }
    return text;
}

std::string account_json(const Account& account) {
    Json all{{"program", account.name}, {"measured", account.measured}, {"warnings", account.warnings}};
    for (const Finding& finding : account.findings) {
        all["selectors"].push_back(finding_json(account, finding));
    }
    return dump(all) + "\n";
}

std::string account_page(const Account& account) {
    report::Document page("A selector for " + account.name, "Learned from its measurements");
    for (const Finding& finding : account.findings) {
        std::vector<std::string> lines;
        for (const auto& [label, line] : summary_lines(account, finding)) {
            lines.push_back(fmt::format("{}: {}", label, line));
        }
        const learn::Lesson& lesson = finding.lesson;
        page.heading(title(account, finding));
        page.verdict(lesson.folds == 0
                         ? "One point allows only one choice"
                         : fmt::format("The selector loses {} against the oracle, and the best fixed choice {}",
                                       percent(lesson.held_out.time_lost), percent(lesson.fixed_score.time_lost)),
                     lines);
        add_lesson(page, finding.source->problem, lesson);
    }
    std::ranges::for_each(account.warnings, [&](const std::string& warning) { page.paragraph("Note: " + warning); });
    return page.html();
}

} // namespace paretune::cli
