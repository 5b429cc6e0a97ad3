#pragma once

#include "tuner/learn/sheet.hpp"

namespace paretune::learn {

/// What there is to learn on one device.
struct Case {
    /// Empty if the device is unknown, ignored or itself the choice.
    std::string device;
    Problem problem;
    /// Choices that failed at some point. No selector could promise to avoid its like, so they are left out.
    std::vector<Bindings> failed;
    /// Points left out because only one of several choices was measured there.
    std::size_t lone_points = 0;
    /// Inputs on which everything failed, though with no wrong output. That blames them, and not the choices.
    std::vector<Bindings> hopeless;
};

/// One case for each device that has a usable result. Of rows that repeat a measurement, the best counts.
/// Throws InputError.
std::vector<Case> pose(const Sheet& sheet, const Question& question);

} // namespace paretune::learn
