#pragma once

#include "support/scalar.hpp"

#include <string_view>
#include <vector>

namespace paretune::recorded {

/// In lower case, with only its letters and digits: "Time (ms)" and "time_ms" are alike.
std::string folded(std::string_view text);

/// Watches one column for points that may as well group thousands as mark decimals, as in 900 beside 1.500.
class PointDoubt {
public:
    void see(std::string_view cell, std::size_t line);

    /// The first such cell and its line, unless another cell settles the matter.
    std::optional<std::pair<std::string, std::size_t>> doubtful() const;

private:
    std::optional<std::pair<std::string, std::size_t>> grouped_;
    bool has_small_integer_ = false;
    bool is_settled_ = false;
};

/// Reads the numbers of one file, and notes which decimal marks they use.
class NumberReader {
public:
    explicit NumberReader(bool allows_comma) : allows_comma_(allows_comma) {}

    std::optional<double> number(std::string_view cell);

    /// The values of one parameter. Numbers are integers if all of them are whole, and anything else is text.
    std::vector<Scalar> values(const std::vector<std::string>& cells);

    /// Two cells of which one has a decimal point and one a decimal comma, if there were such.
    std::optional<std::pair<std::string, std::string>> clash() const;

private:
    bool allows_comma_;
    std::string with_point_;
    std::string with_comma_;
};

} // namespace paretune::recorded
