#pragma once

#include "tuner/measure/ledger.hpp"

#include <functional>

namespace paretune::report {

/// Entries as a JSON object of columns, which takes a fraction of the room of a list of objects. `rowsOf` in
/// campaign.js reads it. Figures keep six digits, and only the watched metrics and the time keep their samples.
std::string columns_json(std::span<const measure::Entry* const> entries, std::span<const space::Parameter> parameters,
                         std::span<const std::string> watched,
                         const std::function<std::string(const repo::Result&)>& reason_of);

} // namespace paretune::report
