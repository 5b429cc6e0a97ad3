#pragma once

#include "tuner/sensors/target.hpp"

#include <memory>

namespace paretune::sensors {

/// Measures what the whole chip or board uses, idle power included.
class EnergyMeter {
public:
    /// Throws a RunError that says either "no energy sensor" or "no permission", with the remedy.
    explicit EnergyMeter(const Target& target = {});
    ~EnergyMeter();

    /// Such as "RAPL package-0+dram".
    const std::string& name() const;

    /// The sensor updates slowly: repeat the work between `start` and `stop` for at least this long.
    double shortest_seconds() const;

    /// A thread reads the sensor until `stop`. Starting again drops the measurement under way.
    void start();

    /// The joules since `start`, always positive. Throws RunError if the sensor failed or stood still.
    double stop();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace paretune::sensors
