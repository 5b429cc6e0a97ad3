#pragma once

#include "tuner/search/strategy.hpp"

namespace paretune::testing {

using Landscape = std::function<search::Outcome(const space::Point&)>;

/// Parameters P0, P1, ... with the values 0 to `values` - 1.
space::Space grid(std::size_t parameters, std::int64_t values, const std::vector<std::string>& constraints = {});

search::Outcome measured(std::vector<double> values);

/// One more than the squared distance from the point that has this value in every parameter.
double bowl(const space::Point& point, double centre);

/// Asks `batch` points at a time and tells their outcomes in reverse, until `budget` are tried or none is left.
std::vector<search::Observation> drive(search::Strategy& strategy, const Landscape& landscape, std::size_t budget,
                                       std::size_t batch = 1);

/// Runs `auto`.
std::vector<search::Observation> search_for(search::Problem problem, const Landscape& landscape, std::size_t budget,
                                            std::size_t batch = 1);

/// The least first value among the measured outcomes.
double least(const std::vector<search::Observation>& tried);

std::vector<space::Point> points_of(const std::vector<search::Observation>& tried);

} // namespace paretune::testing
