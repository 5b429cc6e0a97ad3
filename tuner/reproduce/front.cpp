#include "repo/front.hpp"

#include "datasets/sheet.hpp"
#include "support/files.hpp"
#include "tuner/recorded/cells.hpp"
#include "tuner/reproduce/experiments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace paretune::reproduce {
namespace {

constexpr std::size_t batch = 4;
constexpr std::size_t most_configurations = 100'000;
constexpr std::uintmax_t largest_file = 64 << 20;

struct Point {
    /// The algorithm's parameters, all as doubles.
    Bindings config;
    double slowest = std::numeric_limits<double>::infinity();
    double fastest = 0;
    double error = 0;

    /// The report plots the middle of the range.
    double fps() const { return (slowest + fastest) / 2; }
    void add(double fps, double ate) {
        slowest = std::min(slowest, fps);
        fastest = std::max(fastest, fps);
        error = std::max(error, ate);
    }
};

struct Exploration {
    std::vector<Point> points;
    Point usual;
    std::string place;
};

Bindings algorithm_part(const Description& description, const Bindings& values) {
    Bindings config;
    for (const std::string& name : description.texts("parameters")) {
        config[name] = number_in(values, name);
    }
    return config;
}

std::vector<Point> published_points(const Description& description, const std::string& table) {
    std::vector<Point> points;
    for (const Bindings& row : description.published.at(table)) {
        points.emplace_back(algorithm_part(description, row)).add(number_in(row, "fps"), number_in(row, "ate_max"));
    }
    return points;
}

/// A row for each run. Those whose role is "default" make a point of their own, which does not compete.
Exploration read_points(const Description& description, std::filesystem::path file) {
    file = is_directory(file) ? file / "p2_points.csv" : file;
    std::vector<std::string> wanted = description.texts("parameters");
    wanted.insert(wanted.end(), {"fps", "ate_max"});
    const std::string content = read_file(file, largest_file);
    const std::string_view text = std::string_view(content).substr(content.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    const char separator = text.substr(0, text.find('\n')).find(';') == std::string_view::npos ? ',' : ';';
    recorded::NumberReader numbers(separator == ';');
    std::vector<std::string> heading;
    std::map<Bindings, Point> points;
    Exploration exploration{.place = file.filename().string()};
    datasets::read_rows(text, separator, [&](std::span<const std::string> cells, std::size_t line) {
        if (heading.empty()) {
            heading.assign(cells.begin(), cells.end());
            return true;
        }
        const auto cell = [&](const std::string& name) {
            const std::size_t column = std::ranges::find(heading, name) - heading.begin();
            return column < std::min(heading.size(), cells.size()) ? cells[column] : "";
        };
        Bindings row;
        for (const std::string& name : wanted) {
            const std::optional<double> number = numbers.number(cell(name));
            if (!number || !std::isfinite(*number) || *number < 0) {
                throw InputError("{}, line {}: no number under {}; P2's data has a row for each run, with {}",
                                 file.string(), line, name, fmt::join(wanted, ", "));
            }
            row[name] = *number;
        }
        Point& point = cell("role") == "default" ? exploration.usual : points[algorithm_part(description, row)];
        point.config = algorithm_part(description, row);
        point.add(number_in(row, "fps"), number_in(row, "ate_max"));
        return true;
    });
    if (points.empty() || exploration.usual.config.empty()) {
        throw InputError("{}: it needs runs whose role is \"default\", and others; give p2_points.csv", file.string());
    }
    std::ranges::transform(points, std::back_inserter(exploration.points), [](auto& entry) { return entry.second; });
    return exploration;
}

Exploration explore(const Description& description, const Request& request) {
    if (request.datasets.size() > 1 || request.budget.value_or(0) > most_configurations) {
        throw InputError("P2 takes one --dataset, and a --budget of {} at most", most_configurations);
    }
    campaign::Subject subject = campaign::load_subject(
        {description.text("program"), request.datasets, request.sizes, {{"fps", true}, {"ate_max", false}}});
    const std::vector<std::string> varied = description.texts("parameters");
    narrow(subject, [&](const space::Parameter& parameter, const Scalar& value) {
        return std::ranges::count(varied, parameter.name) > 0 || value == parameter.values.front();
    });
    campaign::Session session(subject, request.places.front());
    session.anchor();
    std::vector<Bindings> configs{session.default_config()};
    std::set<Bindings> drawn{session.default_config()};
    Random random(request.seed);
    const auto wanted = std::min<long double>(request.budget.value_or(description.count("configurations")),
                                              subject.space.valid().value);
    while (configs.size() < wanted) {
        if (Bindings config = subject.space.config(*subject.space.sample(random)); drawn.insert(config).second) {
            configs.push_back(std::move(config));
        }
    }
    Exploration exploration{.place = fmt::format("{} on {}", subject.workloads.front().dataset,
                                                 session.ledger().contexts().front().platform.device)};
    for (std::size_t done = 0; done < configs.size() && (done == 0 || request.has_time()); done += batch) {
        request.tell(fmt::format("{} of {} configurations measured", done, configs.size()));
        const auto results = repeat(session, std::span(configs).subspan(done, std::min(batch, configs.size() - done)),
                                    description.count("repetitions"), request);
        for (const repo::Result& result : results.front()) {
            if (result.status != repo::Status::ok && !exploration.points.empty()) {
                request.tell(fmt::format("passing over {}: {}", to_text(result.config), result.reason));
                continue;
            }
            Point& point = exploration.points.emplace_back(algorithm_part(description, result.config));
            for (const double fps : samples_of(result, "fps")) {
                point.add(fps, std::ranges::max(samples_of(result, "ate_max")));
            }
        }
    }
    exploration.usual = exploration.points.front();
    return exploration;
}

std::vector<Point> front_of(std::span<const Point> points) {
    std::vector<repo::Costs> costs;
    std::ranges::transform(points, std::back_inserter(costs),
                           [](const Point& point) { return repo::Costs{point.error, -point.slowest}; });
    std::vector<Point> front;
    std::ranges::transform(repo::pareto_front(costs), std::back_inserter(front),
                           [&](std::size_t at) { return points[at]; });
    return front;
}

Figures list(std::string key, std::string caption, const Description& description, std::span<const Point> points) {
    Figures figures{std::move(key), std::move(caption)};
    for (const Point& point : points) {
        auto& row = figures.rows.emplace_back(std::vector{number_cell("fps", point.fps(), "{:.1f}"),
                                                          number_cell("ate_max", point.error, "{:.1f} mm", 1000)});
        for (const std::string& name : description.texts("parameters")) {
            row.push_back(number_cell(name, number_in(point.config, name), "{:g}"));
        }
    }
    return figures;
}

/// The default, the most accurate, the fastest that is as accurate as the default, and the fastest.
std::vector<Point> landmarks(std::span<const Point> front, const Point& usual) {
    const auto worse = std::ranges::find_if(front, [&](const Point& point) { return point.error > usual.error; });
    return {usual, front.front(), worse == front.begin() ? usual : *(worse - 1), front.back()};
}

report::Series series(std::string name, report::Series::Style style, std::span<const Point> points,
                      const std::string& label = "") {
    report::Series result{std::move(name), style};
    for (const Point& point : points) {
        result.points.push_back({point.fps(), 1000 * point.error, label.empty() ? to_text(point.config) : label,
                                 report::Range{point.slowest, point.fastest}});
    }
    return result;
}

} // namespace

Outcome find_front(const Description& description, const Request& request) {
    const Exploration exploration =
        request.data.empty() ? explore(description, request) : read_points(description, request.data);
    const std::vector<Point> front = front_of(exploration.points);
    const std::vector<Point> published = published_points(description, "front");
    const std::vector<Point> ours = landmarks(front, exploration.usual);
    const std::vector<Point> theirs = landmarks(published, published_points(description, "default").front());

    Outcome outcome;
    Figures beside{"landmarks", "Ours beside the report's"};
    for (const char* name : {"default", "most accurate", "fastest as accurate as the default", "fastest"}) {
        const std::size_t at = beside.rows.size();
        beside.rows.push_back({text_cell("point", name), number_cell("fps", ours[at].fps(), "{:.1f}"),
                               number_cell("ate_max", ours[at].error, "{:.1f} mm", 1000),
                               number_cell("report_fps", theirs[at].fps(), "{:.1f}"),
                               number_cell("report_ate_max", theirs[at].error, "{:.1f} mm", 1000)});
    }
    outcome.figures = {std::move(beside), list("front", "Our front, from " + exploration.place, description, front),
                       list("published", "The report's front", description, published)};
    if (request.data.empty()) {
        outcome.verdict = fmt::format(
            "{} of {} configurations make the front, and one is {:.1f} times as fast as the default with no more error",
            front.size(), exploration.points.size(), ours[2].fps() / ours[0].fps());
        outcome.differences = {
            fmt::format("The report's front has {} of {}, and gains {:.1f} times with no more error.", published.size(),
                        description.text("configurations"), theirs[2].fps() / theirs[0].fps()),
            fmt::format("Our front runs from {:.1f} to {:.1f} fps, and the report's from {:.1f} to {:.1f}. The device, "
                        "the frames and the default all differ.",
                        ours[1].fps(), ours[3].fps(), theirs[1].fps(), theirs[3].fps())};
    } else {
        for (const bool is_ours : {true, false}) {
            for (const Point& point : is_ours ? front : published) {
                if (std::ranges::count(is_ours ? published : front, point.config, &Point::config) == 0) {
                    outcome.differences.push_back(
                        fmt::format("Only {} front has {}.", is_ours ? "our" : "the report's", to_text(point.config)));
                }
            }
        }
        outcome.verdict =
            fmt::format("The front of the {} points is {}the {} published points", exploration.points.size(),
                        outcome.differences.empty() ? "" : "not ", published.size());
    }
    using Style = report::Series::Style;
    outcome.draw({.title = "Accuracy against frame rate",
                  .caption = "Each bar spans a point's slowest and fastest run.",
                  .x = {"frames per second", true},
                  .y = {"largest trajectory error (mm)", true},
                  .series = {series("random configurations", Style::dots, exploration.points),
                             series("front", Style::front, front),
                             series("default", Style::marked, {&exploration.usual, 1}, "default"),
                             series("the report's front", Style::dashed, published)}});
    return outcome;
}

} // namespace paretune::reproduce
