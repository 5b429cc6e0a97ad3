#include "tuner/measure/statistics.hpp"
#include "tuner/reproduce/experiments.hpp"
#include "tuner/reproduce/hog_sets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace paretune::reproduce {
namespace {

using Style = report::Series::Style;

std::vector<Cell> platform_row(const std::string& source, const Bindings& figures) {
    const auto count = [&](const char* key) {
        return count_cell(key, static_cast<std::size_t>(number_in(figures, key)));
    };
    return {text_cell("source", source),
            text_cell("platform", to_text(figures.at("platform"))),
            count("points"),
            count("on_device"),
            number_cell("least_side", number_in(figures, "least_side"), "{:.0f}"),
            number_cell("lowest_ratio", number_in(figures, "lowest_ratio"), "{:.2f}"),
            number_cell("highest_ratio", number_in(figures, "highest_ratio"), "{:.2f}")};
}

Bindings summarise(const HogSet& set, double margin) {
    std::int64_t on_device = 0;
    double least_side = std::numeric_limits<double>::quiet_NaN();
    for (const HogPoint& point : set.points) {
        on_device += point.ratio() > margin ? 1 : 0;
        least_side = point.ratio() > margin ? std::fmin(least_side, point.side()) : least_side;
    }
    return {{"platform", set.label},
            {"points", std::ssize(set.points)},
            {"on_device", on_device},
            {"least_side", least_side},
            {"lowest_ratio", std::ranges::min(set.points, {}, &HogPoint::ratio).ratio()},
            {"highest_ratio", std::ranges::max(set.points, {}, &HogPoint::ratio).ratio()}};
}

/// The verdict, and each platform's figures beside the published ones.
Outcome compare_platforms(const Description& description, const HogSets& sets) {
    Outcome outcome;
    Figures figures{
        "platforms",
        "Where the device pays: its points, their least block side, and the range of host time over device time"};
    std::vector<std::string> verdicts;
    for (const HogSet* set : platforms_of(sets)) {
        const Bindings ours = summarise(*set, description.number("margin"));
        figures.rows.push_back(platform_row("ours", ours));
        verdicts.push_back(
            fmt::format("{} of {} points on {}", to_text(ours.at("on_device")), set->points.size(), set->label));
    }
    const std::size_t own_rows = figures.rows.size();
    for (const Bindings& published : description.published.at("platforms")) {
        const std::vector<Cell> theirs = platform_row("report", published);
        const auto is_same = [&](const std::vector<Cell>& ours) {
            return std::ranges::equal(std::span(ours).subspan(1), std::span(theirs).subspan(1), {}, &Cell::text,
                                      &Cell::text);
        };
        if (std::ranges::none_of(std::span(figures.rows).first(own_rows), is_same)) {
            outcome.differences.push_back(
                fmt::format("In the report, the {} pays at {} of {} points, from a side of {}, and by up to {} times.",
                            theirs[1].text, theirs[3].text, theirs[2].text, theirs[4].text, theirs[6].text));
        }
        figures.rows.push_back(theirs);
    }
    if (!sets.contains("t604")) {
        outcome.differences.emplace_back(
            "Ours has one setting of the clocks and a kernel tuned for this device, and its host uses one core.");
    }
    outcome.verdict = fmt::format("With its transfers, the device pays at {}", fmt::join(verdicts, ", and "));
    outcome.figures.push_back(std::move(figures));
    return outcome;
}

std::string label_of(const HogPoint& point) {
    return fmt::format(
        "side {}, {} x {} pixels{}", point.side(), point.features.at("image_cols"), point.features.at("image_rows"),
        point.features.contains("cpu_freq")
            ? fmt::format(", CPU {} MHz, GPU {} MHz", point.features.at("cpu_freq"), point.features.at("gpu_freq"))
            : "");
}

report::Series series(std::string name, Style style, std::span<const HogPoint> points, const auto& value) {
    report::Series result{std::move(name), style};
    for (const HogPoint& point : points) {
        result.points.push_back(
            {static_cast<double>(result.points.size() + 1), std::invoke(value, point), label_of(point)});
    }
    return result;
}

std::vector<HogPoint> by_ratio(const HogSet& set) {
    std::vector<HogPoint> points = set.points;
    std::ranges::stable_sort(points, {}, &HogPoint::ratio);
    return points;
}

std::map<double, std::vector<HogPoint>> by_side(const HogSet& set) {
    std::map<double, std::vector<HogPoint>> groups;
    std::ranges::for_each(set.points, [&](const HogPoint& point) { groups[point.side()].push_back(point); });
    return groups;
}

double median_of(std::span<const HogPoint> points, const auto& value) {
    std::vector<double> values;
    std::ranges::transform(points, std::back_inserter(values), value);
    return measure::median(values);
}

Figures thresholds(const HogSets& sets, double margin) {
    Figures figures{
        "sides",
        "Median times by block side, and the adaptation threshold: the largest picture on which the device pays"};
    for (const HogSet* set : platforms_of(sets)) {
        for (const auto& [side, points] : by_side(*set)) {
            double largest = std::numeric_limits<double>::quiet_NaN();
            std::size_t on_device = 0;
            for (const HogPoint& point : points) {
                largest = point.ratio() > margin ? std::fmax(largest, point.pixels()) : largest;
                on_device += point.ratio() > margin ? 1 : 0;
            }
            const auto time = [&, &own = points](const char* key, double HogPoint::* member) {
                return number_cell(key, median_of(own, std::mem_fn(member)), "{:.3f} ms", 1000);
            };
            figures.rows.push_back({text_cell("platform", set->label), number_cell("side", side, "{:.0f}"),
                                    time("host", &HogPoint::host), time("device", &HogPoint::device),
                                    time("with_transfers", &HogPoint::with_transfers),
                                    count_cell("points", points.size()), count_cell("on_device", on_device),
                                    number_cell("up_to_pixels", largest, "{:.2f} M", 1e-6)});
        }
    }
    return figures;
}

report::HeatMap ratio_map(const HogSet& set, double margin) {
    std::map<double, std::size_t> columns;
    std::ranges::for_each(set.points, [&](const HogPoint& point) { columns[point.pixels()]; });
    report::HeatMap map{.title = set.label + ": by block and picture",
                        .caption = "Host time over device time with transfers; the median where the clocks vary.",
                        .x = {"megapixels"},
                        .y = {"block side"},
                        .value = {"ratio", true},
                        .centre = margin};
    for (auto& [pixels, column] : columns) {
        column = map.x.categories.size();
        map.x.categories.push_back(fmt::format("{:.2f}", pixels / 1e6));
    }
    for (const auto& [side, points] : by_side(set)) {
        map.y.categories.push_back(fmt::format("{}", side));
        std::vector<std::vector<double>> ratios(columns.size());
        std::ranges::for_each(
            points, [&](const HogPoint& point) { ratios[columns.at(point.pixels())].push_back(point.ratio()); });
        std::ranges::transform(ratios, std::back_inserter(map.cells.emplace_back()),
                               [](const std::vector<double>& own) {
                                   return own.empty() ? std::nullopt : std::optional(measure::median(own));
                               });
    }
    return map;
}

} // namespace

Outcome compare_times(const Description& description, const Request& request) {
    const HogSets sets = hog_sets(description, request, false);
    const double margin = description.number("margin");
    Outcome outcome = compare_platforms(description, sets);
    outcome.figures.push_back(thresholds(sets, margin));
    for (const HogSet* set : platforms_of(sets)) {
        std::vector<HogPoint> points = set->points;
        std::ranges::sort(points, {},
                          [&](const HogPoint& point) { return std::pair(point.ratio() > margin, point.host); });
        const auto on_host =
            std::ranges::count_if(points, [&](const HogPoint& point) { return point.ratio() <= margin; });
        outcome.draw(
            {.title = set->label,
             .caption = "Left of the threshold the host is the better choice, and right of it the device.",
             .x = {"point, by the better choice and then by the host's time"},
             .y = {"seconds", true},
             .series = {series("host", Style::line, points, &HogPoint::host),
                        series("device with transfers", Style::line, points, &HogPoint::with_transfers),
                        series("device", Style::line, points, &HogPoint::device)},
             .thresholds = {{report::Threshold::On::x, static_cast<double>(on_host) + 0.5, "adaptation threshold"}}});
    }
    return outcome;
}

Outcome compare_ratios(const Description& description, const Request& request) {
    const HogSets sets = hog_sets(description, request, false);
    const double margin = description.number("margin");
    Outcome outcome = compare_platforms(description, sets);
    std::vector<const HogSet*> shown = platforms_of(sets);
    if (!request.data.empty()) {
        shown.push_back(&sets.at("t628-as-t604"));
    }
    for (const HogSet* set : shown) {
        outcome.draw({.title = set->label,
                      .caption = "Above the line, the device is the better choice.",
                      .x = {"point, in the order of the ratio"},
                      .y = {"host time over device time with transfers", true},
                      .series = {series("ratio", Style::dots, by_ratio(*set), &HogPoint::ratio)},
                      .thresholds = {{.at = margin, .label = fmt::format("{}", margin)}}});
    }
    for (const HogSet* set : platforms_of(sets)) {
        outcome.drawings.emplace_back([map = ratio_map(*set, margin)](report::Document& page) { page.heat_map(map); });
    }
    return outcome;
}

} // namespace paretune::reproduce
