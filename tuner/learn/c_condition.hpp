#pragma once

#include "tuner/learn/c_inputs.hpp"
#include "tuner/learn/rules.hpp"

namespace paretune::learn {

/// A C expression for `constraint` under one configuration: "1" or "0" if the inputs do not matter. Numbers are
/// doubles. Where Python would raise, the expression sets the int `bad`. It calls the helpers of `c_helpers`, whose
/// names start with "$". Nothing if it needs what C has no short form for, such as a loop over an input.
std::optional<std::string> c_condition(const Rules& rules, const expression::Expression& constraint,
                                       const Bindings& config, const CInputs& inputs);

/// The same for the value of an input or a definition.
std::optional<std::string> c_number(const Rules& rules, const std::string& name, const Bindings& config,
                                    const CInputs& inputs);

/// The definitions of the helpers that `code` calls.
std::string c_helpers(std::string_view code);

} // namespace paretune::learn
