#pragma once

#include "tuner/learn/c_inputs.hpp"
#include "tuner/learn/header.hpp"

namespace paretune::learn {

/// The structure of a configuration, and the table of `configs`.
std::string c_configs(const HeaderPlan& plan, std::span<const Choice* const> configs);

/// The function that adds to a configuration's options the macros that depend on the inputs. Empty if the plan has
/// no options.
std::string c_options(const HeaderPlan& plan, std::span<const Choice* const> configs, const CInputs& inputs);

/// An `if` for each distinct piece of code, which runs it for the configurations that it belongs to. `pieces` has one
/// for each configuration, and empty ones are left out.
std::string c_by_config(std::span<const std::string> pieces);

} // namespace paretune::learn
