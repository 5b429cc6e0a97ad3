#include "tuner/measure/statistics.hpp"
#include "tuner/reproduce/experiments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace paretune::reproduce {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

struct Timing {
    double least = unknown;
    double expected = unknown;
    double variation = unknown;
    double binary_size = unknown;
};

/// By picture, then by build.
using Timings = std::vector<std::vector<Timing>>;

/// Each word of `build` is a value of one of the parameters.
Bindings config_of(const campaign::Session& session, const std::string& build) {
    Bindings config = session.default_config();
    for (const space::Parameter& parameter : session.subject().space.parameters()) {
        for (const Scalar& value : parameter.values) {
            if ((" " + build + " ").find(" " + to_text(value) + " ") != std::string::npos) {
                config[parameter.name] = value;
            }
        }
    }
    return config;
}

/// The report's first platform, which is the one where the flag matters.
Timings published_timings(const Description& description) {
    Timings all;
    for (const std::string& picture : description.texts("datasets")) {
        std::vector<Timing>& timings = all.emplace_back();
        for (const std::string& build : description.texts("builds")) {
            const std::vector<Bindings>& rows = description.published.at("times");
            const auto row =
                std::ranges::find_if(rows, [&](const Bindings& one) { return to_text(one.at("build")) == build; });
            timings.push_back(row == rows.end()
                                  ? Timing()
                                  : Timing{number_in(*row, picture + "_min"), number_in(*row, picture + "_expected"),
                                           number_in(*row, picture + "_variation") / 100,
                                           number_in(*row, "binary_size")});
        }
    }
    return all;
}

void add_cells(std::vector<Cell>& row, const std::string& prefix, const Timing& timing, const Timing& first) {
    row.insert(row.end(), {number_cell(prefix + "min", timing.least, "{:.3f} s"),
                           number_cell(prefix + "expected", timing.expected, "{:.3f} s"),
                           number_cell(prefix + "variation", timing.variation, "{:.1f}%", 100),
                           number_cell(prefix + "size", timing.binary_size, "{:.0f}"),
                           number_cell(prefix + "ratio", timing.least / first.least, "{:.2f}")});
}

Figures other_platforms(const Description& description) {
    Figures figures{"published", "All that the report published: expected times"};
    for (const Bindings& row : description.published.at("times")) {
        figures.rows.push_back({text_cell("platform", to_text(row.at("platform"))),
                                text_cell("build", to_text(row.at("build"))),
                                number_cell("size", number_in(row, "binary_size"), "{:.0f}"),
                                number_cell("day", number_in(row, "day_expected"), "{:.3f} s"),
                                number_cell("night", number_in(row, "night_expected"), "{:.3f} s")});
    }
    return figures;
}

report::Series bars(const std::string& name, std::span<const Timing> timings) {
    report::Series series{name, report::Series::Style::bars};
    for (std::size_t build = 0; build < timings.size(); ++build) {
        if (const double ratio = timings[build].least / timings.front().least; !std::isnan(ratio)) {
            series.points.push_back({.x = static_cast<double>(build),
                                     .y = ratio,
                                     .label = fmt::format("{:.3f} s", timings[build].least),
                                     .y_range = report::Range{ratio, ratio * (1 + timings[build].variation)}});
        }
    }
    return series;
}

/// How build `b` compares with `a` on each picture, and whether the winner changes with the picture.
std::pair<std::string, bool> rivalry(const Timings& timings, std::span<const std::string> pictures, std::size_t a,
                                     std::size_t b, double noteworthy) {
    std::vector<std::string> parts;
    bool wins = false;
    bool loses = false;
    for (std::size_t picture = 0; picture < timings.size(); ++picture) {
        const double ratio = timings[picture][b].least / timings[picture][a].least;
        parts.push_back(fmt::format("{:.2f} times as long on {}", ratio, pictures[picture]));
        wins = wins || ratio < 1 - noteworthy;
        loses = loses || ratio > 1 + noteworthy;
    }
    return {fmt::format("{}", fmt::join(parts, " and ")), wins && loses};
}

} // namespace

double padded_peak(std::span<const double> times) {
    std::vector<double> padded(times.begin(), times.end());
    padded.resize(times.size() + 2);
    const auto count = static_cast<double>(padded.size());
    const double mean = std::reduce(padded.begin(), padded.end()) / count;
    double squares = 0;
    std::ranges::for_each(padded, [&](double time) { squares += (time - mean) * (time - mean); });
    const double width = std::sqrt(squares / (count - 1)) / 2;
    const auto [low, high] = std::ranges::minmax(times);
    std::pair<double, double> peak;
    for (int step = 0; step < 100; ++step) {
        const double at = std::lerp(low, high, step / 99.0);
        double density = 0;
        std::ranges::for_each(
            padded, [&](double time) { density += std::exp(-(at - time) * (at - time) / (2 * width * width)); });
        peak = std::max(peak, {density, at});
    }
    return peak.second;
}

Outcome compare_flags(const Description& description, const Request& request) {
    if (!request.data.empty() || request.budget) {
        throw InputError("P1 always measures its seven builds here; give real pictures with --dataset, and shorten it "
                         "with --size passes=N or --time");
    }
    const std::vector<std::string> builds = description.texts("builds");
    const campaign::Subject subject = campaign::load_subject(
        {description.text("program"), request.datasets.empty() ? description.texts("datasets") : request.datasets,
         request.sizes_over({{"passes", description.text("passes")}})});
    campaign::Session session(subject, request.places.front());
    request.tell(fmt::format("measuring {} builds", builds.size()));
    session.anchor();
    std::vector<Bindings> configs;
    std::ranges::transform(builds, std::back_inserter(configs), [&](auto& build) { return config_of(session, build); });
    const auto results = repeat(session, configs, description.count("repetitions"), request);

    const Timings published = published_timings(description);
    const std::vector<std::string> published_pictures = description.texts("datasets");
    Outcome outcome;
    Figures figures{
        "builds",
        fmt::format("Ours, and the report's on a {}. Times are for {} passes, and ratios are to the first build",
                    to_text(description.published.at("times").front().at("platform")), description.text("passes"))};
    report::Plot plot{.title = "Time against -O3",
                      .caption = "The least of the runs, with a bar up to the slowest.",
                      .x = {.label = "build", .categories = builds},
                      .y = {"time over that of -O3"},
                      .thresholds = {{.at = 1}}};
    Timings ours;
    std::vector<std::string> pictures;
    for (const program::Workload& workload : subject.workloads) {
        const double scale = description.number("passes") / number_in(workload.sizes, "passes");
        // A user's own pictures are taken to be by day and by night, in that order.
        const std::size_t like = workload.dataset.find("night") != std::string::npos ? 1
                                 : workload.dataset.find("day") != std::string::npos ? 0
                                                                                     : ours.size() % 2;
        std::vector<Timing>& timings = ours.emplace_back();
        for (const repo::Result& result : results[pictures.size()]) {
            const std::vector<double> times = samples_of(result, "time");
            const std::size_t build = timings.size();
            timings.push_back({scale * std::ranges::min(times), scale * padded_peak(times), measure::variation(times),
                               result.metrics.at("binary_size")});
            auto& row = figures.rows.emplace_back(
                std::vector{text_cell("picture", workload.dataset), text_cell("build", builds[build])});
            add_cells(row, "", timings.back(), timings.front());
            row.back().differs = std::abs(timings.back().least / timings.front().least -
                                          published[like][build].least / published[like].front().least) >
                                 description.number("noteworthy");
            add_cells(row, "report_", published[like][build], published[like].front());
        }
        pictures.push_back(workload.dataset);
        plot.series.push_back(bars(workload.dataset, timings));
    }
    for (std::size_t picture = 0; picture < published.size(); ++picture) {
        plot.series.push_back(bars("report: " + published_pictures[picture], published[picture]));
    }

    const double noteworthy = description.number("noteworthy");
    const auto [flag, flag_flips] = rivalry(ours, pictures, 0, 1, noteworthy);
    const auto [jump, jump_flips] = rivalry(ours, pictures, builds.size() - 1, builds.size() - 2, noteworthy);
    outcome.verdict = flag_flips ? "As in the report, the picture decides whether -fno-if-conversion pays"
                                 : "Unlike in the report, the picture does not decide whether -fno-if-conversion pays";
    outcome.differences = {fmt::format("With the flag, -O3 takes {}. In the report it took {}.", flag,
                                       rivalry(published, published_pictures, 0, 1, noteworthy).first),
                           fmt::format("Beside a select, a forced jump takes {}, so the picture {} the winner there.",
                                       jump, jump_flips ? "changes" : "does not change"),
                           fmt::format("Ours ran on {} with {}.", session.ledger().contexts().front().platform.device,
                                       session.ledger().contexts().front().platform.driver)};
    for (std::size_t build = 2; build < builds.size(); ++build) {
        const auto ratio = [&](const Timings& timings) { return timings[0][build].least / timings[0][0].least; };
        if (std::abs(ratio(ours) - ratio(published)) > noteworthy) {
            outcome.differences.push_back(
                fmt::format("{} takes {:.2f} times as long as {} on {}, and in the report {:.2f}.", builds[build],
                            ratio(ours), builds[0], pictures[0], ratio(published)));
        }
    }
    outcome.figures = {std::move(figures), other_platforms(description)};
    outcome.draw(std::move(plot));
    return outcome;
}

} // namespace paretune::reproduce
