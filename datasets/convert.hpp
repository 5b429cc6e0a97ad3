#pragma once

#include "datasets/element_type.hpp"

namespace paretune::datasets {

/// Numbers in the host's byte order, as another type. Floats round to a narrower float; any other change of a value
/// throws InputError.
std::string convert(std::string numbers, NumberType from, NumberType to);

} // namespace paretune::datasets
