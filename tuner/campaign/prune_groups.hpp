#pragma once

#include "tuner/space/space.hpp"

namespace paretune::campaign {

/// The flag parameters in which `config` differs from `plain`, in the order declared.
std::vector<std::string> flags_set(const space::Space& space, const Bindings& config, const Bindings& plain);

/// Gives as many of `config`'s flags as it can their value in `plain`, such that the result is valid and `will_do`.
/// No single flag of the result can go. Flags are tried in groups that halve, so keeping k of n takes about
/// 2k log(n/k) questions, and none is asked twice.
Bindings remove_flags(const space::Space& space, Bindings config, const Bindings& plain,
                      const std::function<bool(const Bindings&)>& will_do);

} // namespace paretune::campaign
