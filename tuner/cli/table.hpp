#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace paretune::cli {

/// Text from programs, compilers and stores, with anything that a terminal would obey replaced by "?".
std::string printable(std::string_view text);

/// Rows of text in aligned columns. A column of numbers is aligned to the right.
class Table {
public:
    explicit Table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

    void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
    std::string text(std::string_view indent = "") const;

private:
    std::vector<std::vector<std::string>> rows_;
};

} // namespace paretune::cli
