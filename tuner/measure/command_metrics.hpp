#pragma once

#include "tuner/program/command_body.hpp"

#include <memory>

namespace re2 {
class RE2;
}

namespace paretune::measure {

struct Reported {
    /// Finite numbers only.
    Metrics metrics;
    /// Why the report is not to be believed, if so.
    std::optional<std::string> flaw;
};

/// Reads the metrics that a program prints.
class MetricReader {
public:
    explicit MetricReader(const program::CommandBody& body);

    /// Takes the JSON line, and whatever the patterns match, out of `output`.
    Reported read(std::string& output, std::string_view errors) const;

private:
    std::vector<std::pair<program::Pattern, std::shared_ptr<const re2::RE2>>> patterns_;
};

} // namespace paretune::measure
