#include "tuner/learn/telling.hpp"
#include "tuner/reproduce/experiments.hpp"
#include "tuner/reproduce/hog_trees.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace paretune::reproduce {
namespace {

using learn::percent;
using learn::unmeasured;

Cell rate_cell(std::string key, double share) {
    return number_cell(std::move(key), share, "{:.1f}%", 100);
}

Cell loss_cell(std::string key, double share) {
    return number_cell(std::move(key), share, "{:.2f}%", 100);
}

std::size_t whole(const Bindings& row, const std::string& key) {
    return static_cast<std::size_t>(number_in(row, key));
}

/// A tree of the report's kind, grown on one set and scored on another or the same.
struct Trial {
    learn::Selector tree;
    learn::Score score;
    /// By cross-validation if the sets are one, and otherwise just the score.
    double held_out = unmeasured;
    double time_lost = unmeasured;
};

Trial try_tree(const Description& description, const HogSet& train, const HogSet& test, std::size_t feature_set,
               std::size_t depth) {
    const Scheduling learned(train, static_cast<int>(feature_set), description.number("margin"));
    const Scheduling tested(test, static_cast<int>(feature_set), description.number("margin"));
    Trial trial{learned.tree(depth)};
    std::vector<std::size_t> picks = trial.tree.picks(tested.labels());
    trial.score = tested.rate(picks);
    picks = &train == &test ? learned.held_out_picks(depth) : picks;
    if (!picks.empty()) {
        trial.held_out = tested.rate(picks).accuracy();
        trial.time_lost = tested.time_lost(picks);
    }
    return trial;
}

HogSet without(HogSet set, const HogSet& part) {
    std::erase_if(set.points, [&](const HogPoint& point) {
        return std::ranges::any_of(part.points, [&](const HogPoint& other) { return other.same_inputs(point); });
    });
    return set;
}

/// The report's deepest trees, and `learn` with its defaults, trained on one set and scored on another.
void add_transfer(Figures& figures, const Description& description, const std::string& name, const HogSet& train,
                  const HogSet& test) {
    if (test.points.empty()) {
        return;
    }
    const learn::Problem times = recorded_problem(test.points);
    const Scheduling labels(test, 1, description.number("margin"));
    const auto add = [&](const std::string& learner, const learn::Selector& selector,
                         const std::vector<std::size_t>& picks) {
        figures.rows.push_back(
            {text_cell("trained_on", name), count_cell("tested_on", test.points.size()), text_cell("learner", learner),
             count_cell("numbers", selector.numbers()), rate_cell("rate", labels.rate(picks).accuracy()),
             rate_cell("accuracy", score(times, picks).accuracy()), loss_cell("time_lost", labels.time_lost(picks))});
    };
    for (const int feature_set : {2, 3}) {
        const learn::Selector tree = Scheduling(train, feature_set, description.number("margin")).tree(5);
        add(fmt::format("tree, set {}, depth 5", feature_set), tree,
            tree.picks(Scheduling(test, feature_set, description.number("margin")).labels()));
    }
    const learn::Problem known = recorded_problem(train.points);
    const learn::Selector selector = fit_selector(known, {});
    add("learn", selector, selector.picks(align(times, known, selector.features())));
}

Figures transfers(const Description& description, const HogSets& sets) {
    Figures figures{
        "transfers",
        fmt::format("Tested on the points of {} that were not trained on. The rate is by the report's labels, and "
                    "the accuracy by the faster choice",
                    sets.at("t628").label)};
    add_transfer(figures, description, fmt::format("{} of its points", sets.at("t628-small").points.size()),
                 sets.at("t628-small"), without(sets.at("t628"), sets.at("t628-small")));
    if (sets.contains("t604")) {
        add_transfer(figures, description, sets.at("t604").label, sets.at("t604"), sets.at("t628"));
    }
    return figures;
}

/// Each feature set at each depth on one platform. Returns the plot of their rates.
report::Plot add_grid(Figures& figures, const Description& description, const HogSet& set) {
    report::Plot plot{.title = set.label + ": rates by depth",
                      .caption = "Dashed lines are training accuracy, which is what the report gives.",
                      .x = {"depth"},
                      .y = {"right (%)"}};
    for (const std::size_t feature_set : {1, 2, 3}) {
        report::Series held_out{fmt::format("set {}, held out", feature_set), report::Series::Style::line};
        report::Series trained{fmt::format("set {}, training", feature_set), report::Series::Style::dashed};
        for (const Scalar& given : description.plan.at("depths")) {
            const double depth = *to_number(given);
            const Trial trial = try_tree(description, set, set, feature_set, static_cast<std::size_t>(depth));
            figures.rows.push_back({text_cell("platform", set.label), count_cell("features", feature_set),
                                    count_cell("depth", static_cast<std::size_t>(depth)),
                                    count_cell("numbers", trial.tree.numbers()),
                                    rate_cell("training", trial.score.accuracy()),
                                    rate_cell("held_out", trial.held_out), loss_cell("time_lost", trial.time_lost)});
            trained.points.push_back({depth, 100 * trial.score.accuracy()});
            held_out.points.push_back({depth, 100 * trial.held_out});
        }
        plot.series.insert(plot.series.end(), {held_out, trained});
    }
    return plot;
}

/// The tree that the report draws, and its rates.
Figures example(const Description& description, const HogSets& sets, Outcome& outcome) {
    Figures figures{"example", "The report's example"};
    for (const Bindings& row : description.published.at("example")) {
        std::string name = to_text(row.at("set"));
        const HogSet& set = sets.at(sets.contains(name) ? name : name.replace(0, 4, "t628"));
        const Trial trial = try_tree(description, set, set, whole(row, "features"), whole(row, "depth"));
        if (figures.rows.empty()) {
            const Scheduling scheduling(set, static_cast<int>(whole(row, "features")), description.number("margin"));
            outcome.drawings.emplace_back([title = fmt::format("The report's example: {}, feature set {}, depth {}",
                                                               set.label, whole(row, "features"), whole(row, "depth")),
                                           figure = tree_figure(scheduling.labels(), trial.tree)](
                                              report::Document& page) { page.tree(title, figure); });
        }
        auto& cells = figures.rows.emplace_back(
            std::vector{text_cell("platform", set.label), count_cell("points", set.points.size()),
                        count_cell("features", whole(row, "features")), count_cell("depth", whole(row, "depth")),
                        rate_cell("held_out", trial.held_out), rate_cell("published", number_in(row, "rate") / 100),
                        rate_cell("training", trial.score.accuracy())});
        cells.back().differs = cells.back().text != cells[cells.size() - 2].text;
        if (cells.back().differs) {
            outcome.differences.push_back(
                fmt::format("The example's tree is {} right on its own {} points, and the report's {}.",
                            cells.back().text, set.points.size(), cells[cells.size() - 2].text));
        }
    }
    return figures;
}

std::string slip_in(const Bindings& cell, double rate) {
    std::vector<std::string> slips;
    if (cell.at("depth_run") != cell.at("depth")) {
        slips.push_back("run at depth " + to_text(cell.at("depth_run")));
    }
    if (cell.at("train_run") != cell.at("train")) {
        slips.push_back("run on " + to_text(cell.at("train_run")));
    }
    if (std::abs(100 * rate - number_in(cell, "rate")) > 0.05) {
        slips.emplace_back("rounded up");
    }
    return fmt::format("{}", fmt::join(slips, "; "));
}

} // namespace

Outcome grow_trees(const Description& description, const Request& request) {
    const HogSets sets = hog_sets(description, request, false);
    Outcome outcome;
    outcome.figures.push_back(example(description, sets, outcome));
    Figures grid{"trees", "The report's trees, on their own points and in 10-fold cross-validation"};
    Figures learned{"learned", "What paretune learn makes of the recorded features, in 10-fold cross-validation"};
    for (const HogSet* set : platforms_of(sets)) {
        outcome.draw(add_grid(grid, description, *set));
        learn::Problem problem = recorded_problem(set->points);
        learn::Lesson lesson = learn::learn(problem, {.seed = request.seed});
        learned.rows.push_back(
            {text_cell("platform", set->label), text_cell("model", rung_name(lesson.ladder[lesson.chosen])),
             count_cell("numbers", lesson.selector().numbers()), rate_cell("accuracy", lesson.held_out.accuracy()),
             loss_cell("time_lost", lesson.held_out.time_lost),
             loss_cell("best_fixed_loses", lesson.fixed_score.time_lost)});
        const std::vector<Cell>& largest = grid.rows.back();
        outcome.verdict = fmt::format("On {}, the report's largest tree loses {} of the time with {} numbers, and the "
                                      "learned selector {} with {}",
                                      set->label, largest.back().text, largest[3].text,
                                      percent(lesson.held_out.time_lost), lesson.selector().numbers());
        outcome.differences.push_back(
            fmt::format("On {}, that tree is {} right on its own points and {} on held-out ones.", set->label,
                        largest[4].text, largest[5].text));
        outcome.drawings.emplace_back(
            [label = set->label, problem = std::move(problem), lesson = std::move(lesson)](report::Document& page) {
                page.heading("learn on " + label);
                add_lesson(page, problem, lesson);
            });
    }
    if (request.data.empty()) {
        outcome.differences.emplace_back("The clocks do not vary here, so feature set 3 adds nothing to set 2.");
    }
    outcome.figures.insert(outcome.figures.end(), {std::move(grid), std::move(learned), transfers(description, sets)});
    return outcome;
}

Outcome tabulate_rates(const Description& description, const Request& request) {
    const HogSets sets = hog_sets(description, request, true);
    const bool is_original = !request.data.empty();
    Outcome outcome;
    Figures figures{
        "cells", "Each cell of the report's table. Held out is by 10-fold cross-validation, or on the other platform"};
    report::Series own{"own models: the same points"};
    report::Series held_out{"own models: held out"};
    report::Series transferred{"models from the other platform"};
    std::size_t exact = 0;
    for (const Bindings& cell : description.published.at("cells")) {
        const bool is_own = cell.at("train") == cell.at("test");
        const auto run = [&](const char* train_key, const char* depth_key) {
            const HogSet& train = sets.at(to_text(cell.at(train_key)));
            return try_tree(description, train, is_own ? train : sets.at(to_text(cell.at("test"))),
                            whole(cell, "features"), whole(cell, depth_key));
        };
        const Trial labelled = run("train", "depth");
        const Trial trial = is_original ? run("train_run", "depth_run") : labelled;
        const double published = number_in(cell, "rate");
        auto& row = figures.rows.emplace_back(
            std::vector{text_cell("train", to_text(cell.at("train"))), text_cell("test", to_text(cell.at("test"))),
                        count_cell("features", whole(cell, "features")), count_cell("depth", whole(cell, "depth")),
                        count_cell("points", trial.score.picks), count_cell("errors", trial.score.errors),
                        rate_cell("rate", trial.score.accuracy()), rate_cell("published", published / 100),
                        rate_cell("held_out", trial.held_out), loss_cell("time_lost", trial.time_lost)});
        const bool is_exact = trial.score.errors == whole(cell, "errors") && trial.score.picks == whole(cell, "points");
        exact += is_exact ? 1 : 0;
        row[6].differs = is_original ? !is_exact : std::abs(100 * trial.score.accuracy() - published) > 5;
        if (is_original) {
            row.insert(row.end(), {count_cell("published_errors", whole(cell, "errors")),
                                   rate_cell("as_labelled", labelled.score.accuracy()),
                                   text_cell("slip", is_exact ? slip_in(cell, trial.score.accuracy()) : "")});
        }
        const std::string label =
            fmt::format("{} to {}, set {}, depth {}", row[0].text, row[1].text, row[2].text, row[3].text);
        if (is_original && !is_exact) {
            outcome.differences.push_back(fmt::format("{}: {} errors in {}, and in the report {} in {}.", label,
                                                      trial.score.errors, trial.score.picks, whole(cell, "errors"),
                                                      whole(cell, "points")));
        }
        (is_own ? own : transferred).points.push_back({published, 100 * trial.score.accuracy(), label});
        if (is_own && !std::isnan(trial.held_out)) {
            held_out.points.push_back({published, 100 * trial.held_out, label});
        }
    }
    const auto span_of = [](const report::Series& series, double report::Point::* member) {
        const auto [low, high] = std::ranges::minmax(series.points, {}, member);
        return fmt::format("{:.1f}% to {:.1f}%", low.*member, high.*member);
    };
    outcome.verdict =
        is_original
            ? fmt::format("{} of the {} cells have exactly the published number of errors", exact, figures.rows.size())
            : fmt::format("Trees from the other platform are {} right, and own ones {}",
                          span_of(transferred, &report::Point::y), span_of(own, &report::Point::y));
    if (!is_original) {
        outcome.differences.push_back(fmt::format("The report has {} and {}. Here t604 stands for {}, and t628 for {}.",
                                                  span_of(transferred, &report::Point::x),
                                                  span_of(own, &report::Point::x), sets.at("t604").label,
                                                  sets.at("t628").label));
    }
    outcome.differences.push_back(
        fmt::format("On held-out points, own models are {} right.", span_of(held_out, &report::Point::y)));
    outcome.draw(
        {.title = "Our rates against the published ones",
         .caption = "A cell on the diagonal agrees with the report.",
         .x = {"published (%)"},
         .y = {"ours (%)"},
         .series = {own, held_out, transferred, {"equal", report::Series::Style::dashed, {{30, 30}, {100, 100}}}}});
    outcome.figures = {std::move(figures), transfers(description, sets)};
    return outcome;
}

} // namespace paretune::reproduce
