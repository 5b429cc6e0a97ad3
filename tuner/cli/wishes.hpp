#pragma once

#include "tuner/cli/options.hpp"

#include <algorithm>
#include <cmath>

namespace paretune::cli {

/// `options`, with the program file's strategy unless they name one, and its limits unless they set any.
inline Options with_wishes(Options options, const program::SearchWishes& wishes, double configurations) {
    if (!options.names_strategy && !wishes.strategy.empty()) {
        options.strategy = wishes.strategy;
    }
    if (!options.budget && !options.seconds) {
        options.budget = wishes.budget;
        options.seconds = wishes.seconds;
        if (wishes.fraction) {
            // A tenth of 30 is a little over 3 in binary.
            const auto share =
                static_cast<std::size_t>(std::clamp(std::ceil(*wishes.fraction * configurations - 1e-9), 1.0, 1e18));
            options.budget = std::min(share, wishes.budget.value_or(share));
        }
    }
    return options;
}

} // namespace paretune::cli
