#pragma once

#include "repo/result.hpp"
#include "support/json.hpp"

namespace paretune::exchange {

/// Writes elements of `results --json` and of `export --format json`. Each holds all that `import` needs.
class ResultWriter {
public:
    explicit ResultWriter(const repo::Context& context);

    std::string text(const repo::Result& result) const;

private:
    /// The context's members, each after a comma.
    std::string place_;
};

/// The same element, to be put into something larger.
Json result_json(const repo::Context& context, const repo::Result& result);

} // namespace paretune::exchange
