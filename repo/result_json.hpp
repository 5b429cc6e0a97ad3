#pragma once

#include "repo/result.hpp"
#include "support/json.hpp"

namespace paretune::repo {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Platform, kind, vendor, device, reported_name, driver, compute_units, settings)

/// The shareable record, from which the id is computed. It names no user, host or path, and quotes no source.
Json shareable_record(const Context& context, const Result& result);

} // namespace paretune::repo
