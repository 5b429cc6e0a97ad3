#pragma once

#include "tuner/learn/c_inputs.hpp"
#include "tuner/learn/selector.hpp"

#include <functional>

namespace paretune::learn {

/// C statements that return what `Selector::prefer` does, as `place_of` numbers the choices.
std::string c_model(const Problem& problem, const Selector& selector, const CInputs& inputs,
                    const std::function<std::size_t(const Choice&)>& place_of);

} // namespace paretune::learn
