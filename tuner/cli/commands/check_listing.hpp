#pragma once

#include "tuner/space/space.hpp"

namespace paretune::cli {

/// Prints every valid configuration on a line of its own. Throws InputError if there are too many.
void print_listing(const space::Space& space, bool json);

} // namespace paretune::cli
