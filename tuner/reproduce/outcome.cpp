#include "tuner/reproduce/outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace paretune::reproduce {

Cell text_cell(std::string key, std::string text) {
    return {std::move(key), text, std::move(text)};
}

Cell count_cell(std::string key, std::size_t count) {
    return {std::move(key), static_cast<std::int64_t>(count), std::to_string(count)};
}

Cell number_cell(std::string key, double value, std::string_view format, double scale) {
    return std::isnan(value) ? Cell{std::move(key)}
                             : Cell{std::move(key), value, fmt::format(fmt::runtime(format), value * scale)};
}

report::Table Figures::table() const {
    report::Table table{.caption = caption};
    for (const std::vector<Cell>& row : rows) {
        std::vector<std::string> texts;
        for (const Cell& cell : row) {
            if (table.rows.empty()) {
                std::ranges::replace(table.headings.emplace_back(cell.key), '_', ' ');
            }
            if (cell.differs) {
                table.marked.emplace_back(table.rows.size(), texts.size());
            }
            texts.push_back(cell.text);
        }
        table.rows.push_back(std::move(texts));
    }
    return table;
}

void Outcome::draw(report::Plot plot) {
    drawings.emplace_back([plot = std::move(plot)](report::Document& page) { page.plot(plot); });
}

} // namespace paretune::reproduce
