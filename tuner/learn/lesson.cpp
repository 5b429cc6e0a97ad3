#include "tuner/learn/lesson.hpp"

#include "support/error.hpp"
#include "support/random.hpp"
#include "support/suggest.hpp"
#include "tuner/learn/power_law.hpp"
#include "tuner/learn/tree.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace paretune::learn {
namespace {

constexpr std::size_t inner_folds = 5;
constexpr std::size_t outer_deals = 5;
/// With more points than this, no model that pays for its numbers can have learned them by heart.
constexpr std::size_t most_for_inner_folds = 2000;
/// Fewer points are dealt into inner folds several times, since one deal's verdict would be luck.
constexpr std::size_t least_trials = 200;

/// Adds each rung's summed regret on `rows`, times `weight`.
void add_regrets(const Ground& ground, const Rows& rows, std::span<const Rung> ladder, const Stakes& stakes,
                 double weight, std::span<double> sums) {
    for (std::size_t rung = 0; rung < ladder.size(); ++rung) {
        for (const std::uint32_t point : rows) {
            sums[rung] +=
                weight * stakes(point) * ground.regret(point, ladder[rung].selector.pick(ground.problem, point));
        }
    }
}

/// Adds to `losses` the mean regret on `rows` times `weight`, and the price of the numbers.
std::size_t cheapest(const Ground& ground, const Rows& rows, std::span<const Rung> ladder, const Settings& settings,
                     double weight, std::vector<double> losses) {
    const Rows sample = thinned(rows, 10 * most_for_inner_folds);
    add_regrets(ground, sample, ladder, Stakes(ground, sample), weight / static_cast<double>(sample.size()), losses);
    for (std::size_t rung = 0; rung < ladder.size(); ++rung) {
        const std::size_t numbers = ladder[rung].selector.numbers();
        losses[rung] += numbers > settings.most_numbers.value_or(numbers)
                            ? forbidden
                            : price_of_number * static_cast<double>(numbers);
    }
    return std::ranges::min_element(losses) - losses.begin();
}

void in_parallel(std::size_t jobs, const std::function<void(std::size_t)>& job) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> threads;
    while (threads.size() < std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, jobs)) {
        threads.push_back(std::async(std::launch::async, [&] {
            for (std::size_t mine = next++; mine < jobs; mine = next++) {
                job(mine);
            }
        }));
    }
    std::ranges::for_each(threads, &std::future<void>::get);
}

void check_held_out_by(const Ground& ground, const std::string& name) {
    std::vector<std::string> varying;
    varying.reserve(ground.axes.size());
    for (const Ground::Axis& axis : ground.axes) {
        varying.push_back(ground.problem.features[axis.feature].name);
    }
    varying.erase(std::ranges::unique(varying).begin(), varying.end());
    if (!name.empty() && std::ranges::count(varying, name) == 0) {
        throw InputError("--by {}: no feature of that name varies; {}", name, suggest(name, varying));
    }
}

/// The best of those that are allowed everywhere, or the first rung with its fallbacks if that loses less.
void find_fixed(const Problem& problem, Lesson& lesson) {
    std::vector<double> totals(problem.choices.size());
    for (std::size_t point = 0; point < problem.points(); ++point) {
        std::optional<double> assumed;
        for (std::size_t choice = 0; choice < totals.size(); ++choice) {
            const double cost = problem.costs_at(point)[choice];
            assumed = std::isnan(cost) && !assumed ? problem.assumed_cost(point) : assumed;
            totals[choice] += std::isnan(cost) ? *assumed : cost;
        }
    }
    Selector fixed = lesson.ladder.front().selector;
    std::size_t& choice = std::get<Tree>(fixed.model).nodes.front().choice;
    lesson.fixed = choice;
    lesson.fixed_score = score(problem, fixed.picks(problem));
    if (const auto best = std::ranges::min_element(totals); *best != forbidden) {
        choice = best - totals.begin();
        if (const Score own = score(problem, fixed.picks(problem)); own.time_lost <= lesson.fixed_score.time_lost) {
            lesson.fixed = choice;
            lesson.fixed_score = own;
        }
    }
}

} // namespace

std::vector<Rung> fit_ladder(const Ground& ground, Rows rows, const Settings& settings) {
    std::vector<std::size_t> choices = shortlist(ground, rows);
    const Training training = make_training(ground, std::move(rows), std::move(choices));
    std::vector<Rung> ladder{{Family::fixed, 0, {grow_tree(training, {.depth = 0}), training.fallbacks}}};
    const auto is_wanted = [&](Family family) { return settings.family.value_or(family) == family; };
    const bool has_products = std::ranges::count(ground.axes, true, &Ground::Axis::is_positive) > 1;
    for (const Family family : {Family::tree, Family::ratio_tree}) {
        if (is_wanted(family) && (family == Family::tree || has_products || settings.family)) {
            const Tree tree = grow_tree(training, {settings.depth, family == Family::ratio_tree});
            for (std::size_t depth = 1; depth <= settings.depth; ++depth) {
                ladder.push_back({family, depth, {pruned(tree, depth), training.fallbacks}});
            }
        }
    }
    if (is_wanted(Family::power_law)) {
        std::size_t terms = 0;
        for (PowerLaw& law : fit_power_laws(training)) {
            ladder.push_back({Family::power_law, ++terms, {std::move(law), training.fallbacks}});
        }
    }
    return ladder;
}

std::vector<std::size_t> deal_folds(const Ground& ground, const Rows& rows, const Settings& settings) {
    struct Place {
        std::uint64_t group = 0;
        std::size_t winner = 0;
        std::size_t at = 0;
    };
    std::vector<Place> places;
    for (const std::uint32_t point : rows) {
        std::uint64_t group = Random(settings.seed).bits();
        for (const Ground::Axis& axis : ground.axes) {
            const Feature& feature = ground.problem.features[axis.feature];
            if (settings.held_out_by.empty() || feature.name == settings.held_out_by) {
                group = Random(group ^ std::bit_cast<std::uint64_t>(feature.values[point] + 0.0)).bits();
            }
        }
        places.push_back({group, ground.problem.best_at(point), places.size()});
    }
    // The hash that tells groups apart shuffles them too. A group goes by the first of its winners.
    std::ranges::sort(places, {}, [](const Place& place) { return std::pair(place.group, place.winner); });
    for (std::size_t at = 1; at < places.size(); ++at) {
        places[at].winner = places[at].group == places[at - 1].group ? places[at - 1].winner : places[at].winner;
    }
    std::ranges::stable_sort(places, {}, &Place::winner);
    std::vector<std::size_t> folds(rows.size());
    for (std::size_t at = 0, groups = 0; at < places.size(); ++at) {
        groups += at > 0 && places[at].group != places[at - 1].group ? 1 : 0;
        folds[places[at].at] = groups % settings.folds;
    }
    return folds;
}

Split split(const Rows& rows, std::span<const std::size_t> folds, std::size_t fold) {
    Split parts;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        (folds[at] == fold ? parts.held_out : parts.training).push_back(rows[at]);
    }
    return parts;
}

std::size_t choose_rung(const Ground& ground, const Rows& rows, std::span<const Rung> ladder,
                        const Settings& settings) {
    std::vector<double> losses(ladder.size());
    const auto count = static_cast<double>(rows.size());
    const Stakes stakes(ground, rows);
    double own_weight = 1;
    if (rows.size() <= most_for_inner_folds) {
        const std::size_t deals =
            rows.size() <= inner_folds ? 1 : std::clamp<std::size_t>(least_trials / rows.size(), 1, 4);
        Settings inner = settings;
        inner.folds = inner_folds;
        for (std::size_t deal = 0; deal < deals; ++deal) {
            inner.seed = deal;
            const std::vector<std::size_t> folds = deal_folds(ground, rows, inner);
            const std::size_t last = std::ranges::max(folds);
            for (std::size_t fold = 0; last > 0 && fold <= last; ++fold) {
                Split parts = split(rows, folds, fold);
                add_regrets(ground, parts.held_out, fit_ladder(ground, std::move(parts.training), settings), stakes,
                            1 / (count * static_cast<double>(deals)), losses);
                // The measured points recur at run time, which counts where there are only a handful.
                own_weight = 1 / count;
            }
        }
    }
    return cheapest(ground, rows, ladder, settings, own_weight, std::move(losses));
}

std::size_t best_fitting_rung(const Ground& ground, const Rows& rows, std::span<const Rung> ladder,
                              const Settings& settings) {
    return cheapest(ground, rows, ladder, settings, 1, std::vector<double>(ladder.size()));
}

Lesson learn(const Problem& problem, const Settings& settings) {
    const Ground ground(problem);
    check_held_out_by(ground, settings.held_out_by);
    const Rows rows = all_rows(problem);
    std::vector<std::vector<std::size_t>> deals{deal_folds(ground, rows, settings)};
    const std::size_t last = std::ranges::max(deals.front());
    Lesson lesson{.folds = last > 0 ? last + 1 : 0};
    if (rows.size() > lesson.folds && lesson.folds == settings.folds && rows.size() <= most_for_inner_folds) {
        for (Settings next = settings; deals.size() < outer_deals;) {
            next.seed = Random(next.seed).bits();
            deals.push_back(deal_folds(ground, rows, next));
        }
    }
    lesson.deals = lesson.folds > 0 ? deals.size() : 0;
    lesson.held_out_picks.resize(lesson.deals * rows.size());
    // By rung, and then like `held_out_picks`.
    std::vector<std::vector<std::size_t>> picks;
    std::once_flag has_room;
    const std::size_t jobs = lesson.deals * lesson.folds;
    in_parallel(jobs + 1, [&](std::size_t job) {
        const Split parts = job < jobs ? split(rows, deals[job / lesson.folds], job % lesson.folds) : Split{rows};
        std::vector<Rung> ladder = fit_ladder(ground, parts.training, settings);
        const std::size_t chosen = choose_rung(ground, parts.training, ladder, settings);
        if (job == jobs) {
            lesson.ladder = std::move(ladder);
            lesson.chosen = chosen;
            return;
        }
        std::call_once(has_room,
                       [&] { picks.assign(ladder.size(), std::vector<std::size_t>(lesson.held_out_picks.size())); });
        for (const std::uint32_t point : parts.held_out) {
            const std::size_t place = job / lesson.folds * rows.size() + point;
            for (std::size_t rung = 0; rung < ladder.size(); ++rung) {
                picks[rung][place] = ladder[rung].selector.pick(problem, point);
            }
            lesson.held_out_picks[place] = picks[chosen][place];
        }
    });
    find_fixed(problem, lesson);
    std::ranges::transform(picks, std::back_inserter(lesson.rung_scores),
                           [&](auto& own) { return score(problem, own); });
    if (lesson.folds > 0) {
        lesson.held_out = score(problem, lesson.held_out_picks);
    }
    return lesson;
}

Selector fit_selector(const Problem& problem, const Settings& settings) {
    const Ground ground(problem);
    check_held_out_by(ground, settings.held_out_by);
    std::vector<Rung> ladder = fit_ladder(ground, all_rows(problem), settings);
    return std::move(ladder[choose_rung(ground, all_rows(problem), ladder, settings)].selector);
}

} // namespace paretune::learn
