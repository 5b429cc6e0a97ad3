#include "tests/search/campaigns.hpp"

#include <algorithm>
#include <limits>

namespace paretune::testing {

space::Space grid(std::size_t parameters, std::int64_t values, const std::vector<std::string>& constraints) {
    space::Definition definition;
    std::vector<std::string> names;
    while (names.size() < parameters) {
        names.push_back("P" + std::to_string(names.size()));
        definition.parameters.push_back({.name = names.back()});
        for (std::int64_t value = 0; value < values; ++value) {
            definition.parameters.back().values.emplace_back(value);
        }
    }
    for (const std::string& constraint : constraints) {
        definition.constraints.emplace_back(constraint, names);
    }
    return space::Space(std::move(definition));
}

search::Outcome measured(std::vector<double> values) {
    return {search::Outcome::Kind::measured, std::move(values)};
}

double bowl(const space::Point& point, double centre) {
    double sum = 1;
    for (const std::uint32_t value : point) {
        sum += (value - centre) * (value - centre);
    }
    return sum;
}

std::vector<search::Observation> drive(search::Strategy& strategy, const Landscape& landscape, std::size_t budget,
                                       std::size_t batch) {
    std::vector<search::Observation> tried;
    while (true) {
        const std::size_t first = tried.size();
        for (std::optional<space::Point> point;
             tried.size() < std::min(budget, first + batch) && (point = strategy.ask());) {
            tried.push_back({*point, landscape(*point)});
        }
        if (tried.size() == first) {
            return tried;
        }
        for (std::size_t index = tried.size(); index-- > first;) {
            strategy.tell(tried[index]);
        }
    }
}

std::vector<search::Observation> search_for(search::Problem problem, const Landscape& landscape, std::size_t budget,
                                            std::size_t batch) {
    return drive(*search::make_strategy("auto", std::move(problem)), landscape, budget, batch);
}

double least(const std::vector<search::Observation>& tried) {
    double best = std::numeric_limits<double>::infinity();
    for (const search::Observation& one : tried) {
        if (one.outcome.kind == search::Outcome::Kind::measured) {
            best = std::min(best, one.outcome.values[0]);
        }
    }
    return best;
}

std::vector<space::Point> points_of(const std::vector<search::Observation>& tried) {
    std::vector<space::Point> points(tried.size());
    std::ranges::transform(tried, points.begin(), &search::Observation::point);
    return points;
}

} // namespace paretune::testing
