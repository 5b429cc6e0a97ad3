#pragma once

#include "support/scalar.hpp"
#include "tuner/report/document.hpp"

#include <functional>

namespace paretune::reproduce {

/// A figure, and how people see it.
struct Cell {
    /// The key in JSON, and with blanks for its underscores the heading.
    std::string key;
    std::optional<Scalar> value;
    std::string text;
    bool differs = false;
};

Cell text_cell(std::string key, std::string text);
Cell count_cell(std::string key, std::size_t count);
/// `format` takes the value times `scale`. NaN leaves the cell empty.
Cell number_cell(std::string key, double value, std::string_view format, double scale = 1);

/// All rows have the same keys.
struct Figures {
    std::string key;
    std::string caption;
    std::vector<std::vector<Cell>> rows;

    report::Table table() const;
};

/// What an experiment came to.
struct Outcome {
    std::string verdict;
    /// Where ours and the published figures part.
    std::vector<std::string> differences;
    std::vector<Figures> figures;
    /// Each adds plots or trees to the page.
    std::vector<std::function<void(report::Document&)>> drawings;

    void draw(report::Plot plot);
};

} // namespace paretune::reproduce
