// Times `auto` on generated spaces that are too large to record, and compares its regret with that of `random`.

#include "support/stopwatch.hpp"
#include "tuner/search/strategy.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>

namespace paretune {
namespace {

constexpr int seeds = 20;
constexpr double noise = 0.02;

struct Case {
    const char* name;
    std::size_t parameters;
    std::uint32_t values;
    bool is_numeric;
    /// Random results that the strategy is told beforehand.
    std::size_t stored;
    std::size_t budget;
};

space::Space make_space(const Case& shape) {
    space::Definition definition;
    for (std::size_t index = 0; index < shape.parameters; ++index) {
        space::Parameter& parameter = definition.parameters.emplace_back(space::Parameter{fmt::format("P{}", index)});
        for (std::int64_t value = 0; value < shape.values; ++value) {
            if (shape.is_numeric) {
                parameter.values.emplace_back(value);
            } else {
                parameter.values.emplace_back(fmt::format("-f{}", value));
            }
        }
    }
    return space::Space(std::move(definition));
}

/// Ten parameters matter, each three quarters as much as the one before, and the first two pay a further
/// 10 % only together. The optimum takes 1.
class Landscape {
public:
    Landscape(const Case& shape, Random& random) : shape_(shape) {
        for (std::size_t index = 0; index < shape.parameters; ++index) {
            targets_.emplace_back(index, random.below(shape.values));
        }
        random.shuffle(targets_);
        targets_.resize(10);
    }

    double time(const space::Point& point) const {
        double time = 1;
        double stake = 0.3;
        for (const auto& [parameter, best] : targets_) {
            const double miss = std::abs(static_cast<double>(point[parameter]) - best);
            time *= 1 + stake * (shape_.is_numeric ? 2 * miss / shape_.values : std::min(miss, 1.0));
            stake *= 0.75;
        }
        const auto hits = [&](std::size_t rank) { return point[targets_[rank].first] == targets_[rank].second; };
        return hits(0) && hits(1) ? time : 1.1 * time;
    }

private:
    Case shape_;
    std::vector<std::pair<std::size_t, std::uint32_t>> targets_;
};

struct Figures {
    double regret = 0;
    double mean_seconds = 0;
    double slowest_seconds = 0;
};

Figures measure(const Case& shape, std::string_view strategy_name) {
    const space::Space space = make_space(shape);
    Figures figures;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
        Random random(seed + 1000);
        const Landscape landscape(shape, random);
        const auto strategy = search::make_strategy(strategy_name, {.space = space, .maximize = {false}, .seed = seed});
        double best = HUGE_VAL;
        const auto tell = [&](const space::Point& point) {
            best = std::min(best, landscape.time(point));
            const double seen = landscape.time(point) * std::exp(noise * random.normal());
            strategy->tell({point, {search::Outcome::Kind::measured, {seen}}});
        };
        for (std::size_t count = 0; count < shape.stored; ++count) {
            tell(*space.sample(random));
        }
        for (std::size_t count = 0; count < shape.budget; ++count) {
            const Stopwatch clock;
            tell(*strategy->ask());
            figures.mean_seconds += clock.seconds() / static_cast<double>(seeds * shape.budget);
            figures.slowest_seconds = std::max(figures.slowest_seconds, clock.seconds());
        }
        figures.regret += (1 - 1 / best) / seeds;
    }
    return figures;
}

} // namespace
} // namespace paretune

int main() {
    using paretune::Case;
    fmt::print("{:32}{:>8}{:>14}{:>14}{:>11}{:>12}\n", "space", "budget", "auto regret", "random regret", "choice ms",
               "slowest ms");
    for (const Case& shape :
         {Case{"1e12 points", 12, 10, true, 0, 200}, Case{"1e12 points, 2,000 results", 12, 10, true, 2000, 60},
          Case{"200 on/off flags", 200, 2, false, 0, 50}, Case{"200 on/off flags", 200, 2, false, 0, 100},
          Case{"100 three-valued flags", 100, 3, false, 0, 100}}) {
        const auto [regret, mean, slowest] = paretune::measure(shape, "auto");
        fmt::print("{:32}{:8}{:14.3f}{:14.3f}{:11.2f}{:12.1f}\n", shape.name, shape.budget, regret,
                   paretune::measure(shape, "random").regret, 1000 * mean, 1000 * slowest);
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("peak memory: {} MB\n", usage.ru_maxrss / 1024);
}
