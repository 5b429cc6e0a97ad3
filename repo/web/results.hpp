#pragma once

#include "repo/web/site.hpp"

// The endpoints that give results one by one. openapi.json describes each.

namespace paretune::web {

Page results(const repo::Store& store, const Parameters& parameters);
Page result(const repo::Store& store, const Parameters& parameters);
Page csv_download(const repo::Store& store, const Parameters& parameters);
Page json_download(const repo::Store& store, const Parameters& parameters);

} // namespace paretune::web
