#include "tuner/learn/pose.hpp"

#include "tuner/learn/layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>
#include <unordered_map>

namespace paretune::learn {
namespace {

using State = Sheet::State;

/// Besides each point's winner, so many of the best all-rounders stay on offer.
constexpr std::size_t most_all_rounders = 200;
constexpr std::size_t most_cells = 20'000'000;
/// A run is stopped only when it is several times slower than the best, so it counts as this many times.
constexpr double slow_factor = 10;

struct Cell {
    std::uint32_t point = 0;
    std::uint32_t choice = 0;
    State state = State::ok;
    double cost = 0;

    bool has_cost() const { return state <= State::winner; }
};

class Poser {
public:
    Poser(const Sheet& sheet, const Question& question, const Layout& layout)
        : sheet_(sheet), question_(question), layout_(layout) {}

    /// Nothing if no row is usable.
    std::optional<Case> pose(std::span<const std::size_t> rows) && {
        gather(rows);
        all_.features = features(rows);
        Case result;
        std::erase_if(cells_, [&](const Cell& cell) { return !is_allowed(cell.choice, cell.point); });
        result.hopeless = drop_hopeless();
        result.failed = drop_failed();
        const std::vector<std::uint32_t> kept = worthwhile_choices();
        if (kept.empty()) {
            return std::nullopt;
        }
        fill(kept, result);
        return result;
    }

private:
    std::string name_of(const Bindings& config) const {
        std::string text;
        for (const Column* column : layout_.chosen) {
            const Scalar& value = config.at(column->name);
            const bool is_bare =
                std::ranges::count(sheet_.flags, column->name) > 0 || (layout_.chosen.size() == 1 && !to_number(value));
            const std::string word = (is_bare ? "" : column->name + "=") + to_text(value);
            text += (text.empty() || word.empty() ? "" : " ") + word;
        }
        return text.empty() ? "(nothing set)" : text;
    }

    void add_cell(std::uint32_t point, std::size_t choice, const Column& costs, std::size_t row) {
        const State state = sheet_.states[row];
        const double value = costs.number_at(row);
        if (state <= State::winner && std::isnan(value)) {
            return;
        }
        if (state <= State::winner && !(value > 1e-100 && value < 1e100)) {
            throw InputError("{}: {} is {} in one result, and only positive figures can be compared as ratios",
                             sheet_.name, costs.name, value);
        }
        cells_.push_back({point, static_cast<std::uint32_t>(choice), state, question_.maximize ? 1 / value : value});
    }

    void gather(std::span<const std::size_t> rows) {
        std::unordered_map<std::uint64_t, std::uint32_t> points(rows.size());
        std::unordered_map<std::uint64_t, std::size_t> choices;
        for (const Column* costs : layout_.chosen.empty() ? layout_.costs : std::vector<const Column*>()) {
            all_.choices.push_back({costs->name, {{"choice", costs->name}}});
        }
        for (const std::size_t row : rows) {
            const std::uint32_t point = points.try_emplace(hash_row(layout_.keys, row), points.size()).first->second;
            point_of_.push_back(point);
            if (layout_.chosen.empty()) {
                for (std::size_t choice = 0; choice < layout_.costs.size(); ++choice) {
                    add_cell(point, choice, *layout_.costs[choice], row);
                }
                continue;
            }
            const auto [choice, is_new] = choices.try_emplace(hash_row(layout_.chosen, row), choices.size());
            if (is_new) {
                Bindings config;
                for (const Column* column : layout_.chosen) {
                    config[column->name] = column->at(row);
                }
                all_.choices.push_back({name_of(config), config});
            }
            add_cell(point, choice->second, *layout_.costs.front(), row);
        }
        points_ = points.size();
    }

    /// A measured feature is the mean over a point's rows.
    std::vector<double> by_point(const Column& column, std::span<const std::size_t> rows, const auto& value_at) const {
        std::vector<double> means(points_, unmeasured);
        std::vector<double> counts(points_);
        for (std::size_t at = 0; at < rows.size(); ++at) {
            double& mean = means[point_of_[at]];
            if (const double value = value_at(rows[at]); std::isfinite(value)) {
                mean = ++counts[point_of_[at]] == 1 ? value : mean + (value - mean) / counts[point_of_[at]];
            }
        }
        const bool is_ignored = std::ranges::count(question_.ignored, column.name) > 0;
        for (const Cell& cell : cells_) {
            if (counts[cell.point] == 0 && cell.has_cost() && !is_ignored) {
                throw InputError("{0}: some results lack {1}; fill it in, or add --ignore {1}", sheet_.name,
                                 column.name);
            }
        }
        std::ranges::replace_if(means, [](double mean) { return std::isnan(mean); }, 0);
        return means;
    }

    std::vector<Feature> features(std::span<const std::size_t> rows) const {
        std::vector<Feature> all;
        for (const Column* column : layout_.features) {
            const bool is_ignored = std::ranges::count(question_.ignored, column->name) > 0;
            if (!column->is_text()) {
                const auto number_at = [&](std::size_t row) { return column->number_at(row); };
                all.push_back({column->name, std::nullopt, by_point(*column, rows, number_at), is_ignored});
                continue;
            }
            for (std::size_t level = 0; level < column->levels.size(); ++level) {
                const auto is_it = [&](std::size_t row) {
                    return column->values[row] == static_cast<double>(level) ? 1.0 : 0.0;
                };
                all.push_back(
                    {column->name, to_text(column->levels[level]), by_point(*column, rows, is_it), is_ignored});
            }
        }
        return all;
    }

    bool is_allowed(std::size_t choice, std::size_t point) const {
        return sheet_.rules.constraints.empty() ||
               sheet_.rules.allow(all_.choices[choice].config, all_.inputs_at(point));
    }

    std::vector<Bindings> drop_hopeless() {
        std::vector<bool> has_hope(points_);
        for (const Cell& cell : cells_) {
            has_hope[cell.point] = has_hope[cell.point] || cell.state != State::failed;
        }
        std::set<std::size_t> hopeless;
        for (const Cell& cell : cells_) {
            if (!has_hope[cell.point]) {
                hopeless.insert(cell.point);
            }
        }
        std::erase_if(cells_, [&](const Cell& cell) { return !has_hope[cell.point]; });
        std::vector<Bindings> inputs;
        std::ranges::transform(hopeless, std::back_inserter(inputs),
                               [&](std::size_t point) { return all_.inputs_at(point); });
        return inputs;
    }

    /// Drops all the cells of choices that failed somewhere, and returns those choices.
    std::vector<Bindings> drop_failed() {
        std::vector<bool> has_failed(all_.choices.size());
        std::vector<Bindings> failed;
        for (const Cell& cell : cells_) {
            if (cell.state >= State::wrong && !has_failed[cell.choice]) {
                has_failed[cell.choice] = true;
                failed.push_back(all_.choices[cell.choice].config);
            }
        }
        std::erase_if(cells_, [&](const Cell& cell) { return has_failed[cell.choice]; });
        least_.assign(points_, forbidden);
        std::vector<double> confirmed(points_);
        for (const Cell& cell : cells_) {
            confirmed[cell.point] = cell.state == State::winner ? cell.cost : confirmed[cell.point];
        }
        for (Cell& cell : cells_) {
            cell.cost = cell.state == State::ok ? std::max(cell.cost, confirmed[cell.point] * (1 + 1e-6)) : cell.cost;
            least_[cell.point] = cell.has_cost() ? std::min(least_[cell.point], cell.cost) : least_[cell.point];
        }
        return failed;
    }

    bool is_default(const Bindings& config) const {
        return std::ranges::all_of(config, [&](const auto& setting) {
            const auto stated = sheet_.default_config.find(setting.first);
            return stated != sheet_.default_config.end() && stated->second == setting.second;
        });
    }

    /// In an order that does not depend on that of the rows.
    std::vector<std::uint32_t> worthwhile_choices() const {
        std::vector<double> merit(all_.choices.size());
        std::vector<bool> wins(all_.choices.size());
        std::vector<bool> is_won(points_);
        for (const Cell& cell : cells_ | std::views::filter(&Cell::has_cost)) {
            merit[cell.choice] += least_[cell.point] / cell.cost;
            if (cell.cost == least_[cell.point] && !is_won[cell.point]) {
                wins[cell.choice] = is_won[cell.point] = true;
            }
        }
        std::vector<std::uint32_t> ranked(merit.size());
        std::iota(ranked.begin(), ranked.end(), 0);
        std::ranges::stable_sort(ranked, std::greater<>(), [&](std::uint32_t choice) { return merit[choice]; });
        std::vector<std::uint32_t> kept;
        std::ranges::copy_if(ranked, std::back_inserter(kept), [&](std::uint32_t choice) {
            return merit[choice] > 0 &&
                   (kept.size() < most_all_rounders || wins[choice] || is_default(all_.choices[choice].config));
        });
        std::ranges::sort(kept, [&](std::uint32_t a, std::uint32_t b) {
            return layout_.chosen.empty() ? a < b : all_.choices[a].config < all_.choices[b].config;
        });
        if (kept.size() * points_ > most_cells) {
            throw InputError("{}: {} choices at {} points are too many to compare; check what --choose names",
                             sheet_.name, kept.size(), points_);
        }
        return kept;
    }

    void fill(std::span<const std::uint32_t> kept, Case& result) {
        Problem& problem = result.problem;
        std::vector<std::size_t> place(all_.choices.size(), no_choice);
        for (const std::uint32_t choice : kept) {
            place[choice] = problem.choices.size();
            problem.safe = is_default(all_.choices[choice].config) ? place[choice] : problem.safe;
            problem.choices.push_back(all_.choices[choice]);
        }
        all_.costs.assign(points_ * kept.size(), unmeasured);
        for (const Cell& cell : cells_) {
            if (place[cell.choice] != no_choice) {
                double& cost = all_.costs[cell.point * kept.size() + place[cell.choice]];
                cost = std::fmin(cost, cell.has_cost() ? cell.cost : slow_factor * least_[cell.point]);
            }
        }
        std::vector<std::size_t> informative;
        std::vector<std::size_t> lone;
        for (std::size_t point = 0; point < points_; ++point) {
            const std::span costs(&all_.costs[point * kept.size()], kept.size());
            for (std::size_t at = 0; at < kept.size(); ++at) {
                costs[at] = std::isnan(costs[at]) && !is_allowed(kept[at], point) ? forbidden : costs[at];
            }
            const auto known = std::ranges::count_if(costs, [](double cost) { return std::isfinite(cost); });
            const bool has_gaps = std::ranges::any_of(costs, [](double cost) { return std::isnan(cost); });
            if (known > 0) {
                (known == 1 && has_gaps ? lone : informative).push_back(point);
            }
        }
        result.lone_points = informative.empty() ? 0 : lone.size();
        const std::vector<std::size_t>& points = informative.empty() ? lone : informative;
        for (const std::size_t point : points) {
            std::ranges::copy(std::span(&all_.costs[point * kept.size()], kept.size()),
                              std::back_inserter(problem.costs));
        }
        for (Feature& feature : all_.features) {
            std::ranges::transform(points, feature.values.begin(),
                                   [&](std::size_t point) { return feature.values[point]; });
            feature.values.resize(points.size());
        }
        problem.features = std::move(all_.features);
    }

    const Sheet& sheet_;
    const Question& question_;
    const Layout& layout_;
    /// Every point and choice, but costs only for the choices that are kept.
    Problem all_;
    std::size_t points_ = 0;
    std::vector<std::uint32_t> point_of_;
    std::vector<Cell> cells_;
    std::vector<double> least_;
};

} // namespace

std::vector<Case> pose(const Sheet& sheet, const Question& question) {
    const Layout layout(sheet, question);
    std::map<std::string, std::vector<std::size_t>> by_device;
    for (std::size_t row = 0; row < sheet.states.size(); ++row) {
        by_device[layout.device == nullptr ? "" : to_text(layout.device->at(row))].push_back(row);
    }
    std::vector<Case> cases;
    for (const auto& [device, rows] : by_device) {
        if (std::optional<Case> one = Poser(sheet, question, layout).pose(rows)) {
            one->device = device;
            cases.push_back(std::move(*one));
        }
    }
    return cases;
}

} // namespace paretune::learn
