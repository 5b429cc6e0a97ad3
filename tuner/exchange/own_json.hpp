#pragma once

#include "repo/result.hpp"
#include "support/json.hpp"

namespace paretune::exchange {

/// One element of `results --json` and of `export --format json`. It holds all that `import` needs.
Json result_json(const repo::Context& context, const repo::Result& result);

} // namespace paretune::exchange
