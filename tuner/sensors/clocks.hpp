#pragma once

#include "tuner/sensors/target.hpp"

#include <memory>
#include <optional>

namespace paretune::sensors {

class Dial;

enum class Clock { cpu, gpu };

/// Reads a frequency, where the machine shows it. It never throws.
class ClockReader {
public:
    explicit ClockReader(Clock clock, const Target& target = {});
    ~ClockReader();

    /// For the CPU, that of the fastest core at this moment.
    std::optional<double> mhz() const;

private:
    std::unique_ptr<Dial> dial_;
};

/// The right to set a frequency. The former state returns when this object or its process ends, even by SIGKILL.
/// A clock has one guard at a time, over all processes.
class ClockGuard {
public:
    /// Throws a RunError that tells a missing clock from a lack of permission and from another guard.
    explicit ClockGuard(Clock clock, const Target& target = {});
    ~ClockGuard();

    /// Throws an InputError that lists the frequencies on offer if this is not one of them.
    void check(double mhz) const;

    /// Checks, sets and reads back. Throws RunError if the driver did not take it.
    void set(double mhz);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace paretune::sensors
