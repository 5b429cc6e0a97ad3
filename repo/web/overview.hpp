#pragma once

#include "repo/web/site.hpp"

// The endpoints that sum up many results. openapi.json describes each.

namespace paretune::web {

Page programs(const repo::Store& store, const Parameters& parameters);
Page program(const repo::Store& store, const Parameters& parameters);
Page leaderboard(const repo::Store& store, const Parameters& parameters);

} // namespace paretune::web
