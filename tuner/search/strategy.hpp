#pragma once

#include "tuner/space/space.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace paretune::search {

struct Outcome {
    enum class Kind { measured, failed, cut_short };
    Kind kind = Kind::failed;
    /// If measured: the objectives, then any further metrics that the requirements read, in their own units.
    /// If cut short, which happens only when time is the sole objective: a lower bound on it.
    std::vector<double> values;
};

struct Observation {
    space::Point point;
    Outcome outcome;
};

/// What one other device, driver, dataset or size measured. Often sparse, sometimes misleading.
using Prior = std::vector<Observation>;

struct Problem {
    space::Space space;
    /// One entry for each objective.
    std::vector<bool> maximize;
    /// Whether a point with these `Outcome::values` meets the requirements. Empty if there are none.
    std::function<bool(const space::Point&, std::span<const double>)> acceptable;
    std::vector<Prior> priors;
    /// How many configurations the campaign may try, if the user said.
    std::optional<std::size_t> budget;
    std::uint64_t seed = 0;
};

/// The `useful_batch` of a strategy whose choices do not depend on outcomes.
inline constexpr std::size_t sweep_batch = 256;

/// Chooses configurations, and does no I/O. Any number may be in flight between `ask` and `tell`.
class Strategy {
public:
    virtual ~Strategy() = default;

    /// A valid point that was neither asked nor told before; nothing once there is none left.
    virtual std::optional<space::Point> ask() = 0;

    /// Also takes points that it never asked for (the default, stored results). A point told again replaces itself.
    virtual void tell(const Observation& observation) = 0;

    /// How many points it can now hand out before hearing back, without choosing much worse.
    virtual std::size_t useful_batch() const = 0;

    /// Whether a campaign that was given no budget should stop here.
    virtual bool has_converged() const = 0;
};

/// The default comes first.
std::vector<std::string> strategy_names();

/// Throws InputError for an unknown name.
std::unique_ptr<Strategy> make_strategy(std::string_view name, Problem problem);

} // namespace paretune::search
