#include "programs/bodyparts/training.hpp"

#include "programs/bodyparts/grower.hpp"
#include "support/stopwatch.hpp"

#include <algorithm>
#include <ctime>
#include <future>

namespace paretune::bodyparts {

Crew::Crew(const std::vector<host::Device>& devices, const Source& source, Shard shard, const Recipe& recipe,
           Tuning tuning) {
    // All of them count the same batches.
    for (const host::Device& device : devices) {
        tuning.histogram_memory = affordable_memory(device, tuning.histogram_memory);
    }
    const auto count = static_cast<int>(devices.size());
    counters_.reserve(count);
    for (int index = 0; index < count; ++index) {
        counters_.emplace_back(devices[index], source, shard.piece(index, count), recipe, tuning);
    }
}

void Crew::count(const Level& level, const Batch& batch) {
    std::vector<std::future<std::vector<std::uint32_t>>> others;
    for (std::size_t index = 1; index < counters_.size(); ++index) {
        others.push_back(std::async(std::launch::async, [&, index] {
            counters_[index].count(level, batch);
            return counters_[index].histograms().read(batch);
        }));
    }
    counters_[0].count(level, batch);
    if (!others.empty()) {
        std::vector<std::uint32_t> sums = histograms().read(batch);
        for (auto& other : others) {
            std::ranges::transform(sums, other.get(), sums.begin(), std::plus());
        }
        histograms().write(sums);
    }
}

double Crew::load_time() const {
    return std::ranges::max_element(counters_, {}, &Counter::load_time)->load_time();
}

Metrics train(Forest& forest, const Source& source, const std::vector<host::Device>& devices, const Tuning& tuning,
              int levels, const std::function<void()>& grown) {
    const int first = forest.levels;
    const int last = std::min(forest.depth, first + levels);
    Crew crew(devices, source, {0, forest.recipe.images}, forest.recipe, tuning);
    const Grower grower(crew.histograms());
    const double loading_before = crew.load_time();
    const Stopwatch watch;
    const std::clock_t start = std::clock();
    while (forest.levels < last) {
        grower.grow(forest, [&](const Level& level, const Batch& batch) { crew.count(level, batch); });
        grown();
    }
    const double loading = crew.load_time() - loading_before;
    Metrics metrics = {{"load_time", loading}, {"train_time", watch.seconds() - loading}};
    if (first == 0 && last == forest.depth) {
        const double core_hours = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / 3600;
        metrics["core_hours_per_image"] = core_hours / forest.recipe.images;
        metrics["images_per_s"] = forest.recipe.images / metrics["train_time"];
    }
    return metrics;
}

} // namespace paretune::bodyparts
