#pragma once

#include "tuner/measure/verdict.hpp"

// Which one configuration to use on several unlike devices. Only the first objective counts.

namespace paretune::campaign {

using Ledgers = std::span<const measure::Ledger* const>;

struct Compromise {
    Bindings config;
    /// For each device, how many times worse it is than the best there, and the geometric mean of those factors.
    std::vector<double> lags;
    double mean_lag = 1;
};

/// The configurations that are acceptable on all the devices, those that lag least first.
std::vector<Compromise> compromises(Ledgers ledgers);

/// What another device should try, so that good compromises come to light: each device's best, then its second, ...
std::vector<Bindings> leaders(Ledgers ledgers, std::size_t each);

struct OverallVerdict {
    Compromise best;
    /// Whether it took part in the latest trial on every device.
    bool is_confirmed = false;
    /// The geometric mean of its speed-ups over the default, if that ran in those trials too.
    std::optional<measure::Interval> speedup;
};

/// Nothing if no configuration is acceptable on all the devices.
std::optional<OverallVerdict> judge_overall(Ledgers ledgers, const Bindings& default_config);

} // namespace paretune::campaign
