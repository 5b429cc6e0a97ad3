#include "tuner/reproduce/hog_trees.hpp"

#include "tuner/learn/tree.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::reproduce {
namespace {

constexpr std::size_t deals = 5;

/// In the report's order. What was not recorded counts as 1.
std::vector<std::pair<const char*, double>> report_features(const HogPoint& point, int feature_set) {
    const auto value = [&](const char* name) { return point.features.contains(name) ? point.features.at(name) : 1; };
    const double cpu = value("cpu_freq");
    const double gpu = value("gpu_freq");
    // The original squares the columns by mistake, which only its own data need repeat.
    const double size =
        point.features.contains("cpu_freq") ? value("image_cols") * value("image_cols") : point.pixels();
    std::vector<std::pair<const char*, double>> all{{"worksize", point.side()},
                                                    {"gws0", value("GWS_0")},
                                                    {"gws1", value("GWS_1")},
                                                    {"gws2", value("GWS_2")},
                                                    {"cpu_freq", cpu},
                                                    {"gpu_freq", gpu},
                                                    {"image_cols", value("image_cols")},
                                                    {"image_rows", value("image_rows")},
                                                    {"image_size", size},
                                                    {"image_size / cpu_freq", std::floor(size / cpu)},
                                                    {"image_size / gpu_freq", std::floor(size / gpu)},
                                                    {"cpu_freq / gpu_freq", cpu / gpu},
                                                    {"image_size / (cpu_freq / gpu_freq)", size / (cpu / gpu)}};
    all.resize(feature_set == 1 ? 1 : feature_set == 2 ? 9 : all.size());
    return all;
}

learn::Selector grow(const learn::Ground& ground, learn::Rows rows, std::size_t depth) {
    return {grow_tree(make_training(ground, std::move(rows), {0, 1}), {.depth = depth, .is_textbook = true})};
}

} // namespace

learn::Problem recorded_problem(std::span<const HogPoint> points) {
    learn::Problem problem{.choices = {{"host", {{"choice", "host"}}}, {"device", {{"choice", "device"}}}}};
    for (const auto& entry : points.front().features) {
        learn::Feature& feature = problem.features.emplace_back(entry.first);
        for (const HogPoint& point : points) {
            feature.values.push_back(point.features.contains(entry.first) ? point.features.at(entry.first) : 0);
        }
    }
    for (const HogPoint& point : points) {
        problem.costs.insert(problem.costs.end(), {point.host, point.with_transfers});
    }
    return problem;
}

Scheduling::Scheduling(const HogSet& set, int feature_set, double margin)
    : times_(recorded_problem(set.points)), labels_{.choices = times_.choices} {
    for (const HogPoint& point : set.points) {
        const auto features = report_features(point, feature_set);
        labels_.features.resize(features.size());
        for (std::size_t at = 0; at < features.size(); ++at) {
            labels_.features[at].name = features[at].first;
            labels_.features[at].values.push_back(features[at].second);
        }
        const bool on_device = point.ratio() > margin;
        labels_.costs.insert(labels_.costs.end(), {on_device ? 2.0 : 1.0, on_device ? 1.0 : 2.0});
    }
}

learn::Selector Scheduling::tree(std::size_t depth) const {
    return grow(learn::Ground(labels_), all_rows(labels_), depth);
}

std::vector<std::size_t> Scheduling::held_out_picks(std::size_t depth) const {
    const learn::Ground ground(labels_);
    // The folds go by all that was recorded, so that they are the same for each feature set.
    const learn::Ground recorded(times_);
    const learn::Rows rows = all_rows(labels_);
    std::vector<std::size_t> picks(deals * rows.size());
    for (std::size_t deal = 0; deal < deals; ++deal) {
        const std::vector<std::size_t> folds = deal_folds(recorded, rows, {.seed = deal});
        const std::size_t last = std::ranges::max(folds);
        if (last == 0) {
            return {};
        }
        for (std::size_t fold = 0; fold <= last; ++fold) {
            learn::Split parts = learn::split(rows, folds, fold);
            const learn::Selector selector = grow(ground, std::move(parts.training), depth);
            for (const std::uint32_t point : parts.held_out) {
                picks[deal * rows.size() + point] = selector.prefer(labels_.features, point);
            }
        }
    }
    return picks;
}

} // namespace paretune::reproduce
