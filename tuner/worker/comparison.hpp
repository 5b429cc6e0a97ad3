#pragma once

#include "tuner/program/kernel_plan.hpp"

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace paretune::worker {

/// The byte that fills a buffer which a run must write: a NaN for floats, and an unlikely integer.
unsigned char poison_byte(datasets::ElementType type);

struct Comparison {
    /// The first difference and how many there are; nothing if the output is right.
    std::optional<std::string> mismatch;
    /// The largest absolute difference between finite numbers.
    double max_error = 0;
};

/// What one output must hold. A number may be off by atol + rtol * |expected|, by default zero for integers; infinities
/// match themselves, and a NaN matches only a NaN, and only if both or neither are poison.
class ExpectedOutput {
public:
    ExpectedOutput(std::string name, datasets::ElementType type, const program::Tolerance& tolerance,
                   std::shared_ptr<const std::string> content);

    /// Where padding makes the lengths differ, the part that both have is compared.
    Comparison compare(std::string_view actual) const;

private:
    template <typename Number>
    Comparison compare_as(std::string_view actual) const;

    std::string name_;
    datasets::ElementType type_;
    std::shared_ptr<const std::string> content_;
    std::optional<double> total_error_;
    double rtol_ = 0;
    double atol_ = 0;
};

} // namespace paretune::worker
