#pragma once

#include "repo/store.hpp"
#include "tuner/campaign/subject.hpp"
#include "tuner/search/strategy.hpp"

#include <functional>

namespace paretune::campaign {

/// What the store holds for the subject in contexts other than `own`, the most alike first: local results of other
/// platforms and inputs, other people's, and imported ones of a program with the same name. `is_known` says whether the
/// campaign already has a result of its own for a configuration.
std::vector<std::pair<repo::Context, search::Prior>>
stored_priors(const repo::Store& store, const Subject& subject, std::span<const repo::Context> own,
              const std::function<bool(const Bindings&)>& is_known);

} // namespace paretune::campaign
