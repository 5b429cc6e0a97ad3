#pragma once

#include "repo/result.hpp"
#include "support/json.hpp"

namespace paretune::repo {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Platform, kind, vendor, device, reported_name, driver, compute_units, settings)

} // namespace paretune::repo
