#include "tuner/cli/table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace paretune::cli {

std::string printable(std::string_view text) {
    std::string safe(text);
    std::ranges::replace_if(safe, [](unsigned char byte) { return byte != '\n' && std::iscntrl(byte) != 0; }, '?');
    return safe;
}

std::string Table::text(std::string_view indent) const {
    std::vector<std::size_t> widths(rows_.front().size());
    std::vector<bool> numeric(widths.size(), true);
    for (const auto& row : rows_) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string& cell = row[column];
            const auto starts_character = [](unsigned char byte) { return (byte & 0xc0) != 0x80; };
            widths[column] = std::max<std::size_t>(widths[column], std::ranges::count_if(cell, starts_character));
            if (&row != &rows_.front() && !cell.empty() && std::isdigit(static_cast<unsigned char>(cell[0])) == 0) {
                numeric[column] = false;
            }
        }
    }
    std::string text;
    for (const auto& row : rows_) {
        std::string line(indent);
        for (std::size_t column = 0; column < row.size(); ++column) {
            line += numeric[column] && column + 1 < row.size() ? fmt::format("{:>{}}  ", row[column], widths[column])
                                                               : fmt::format("{:<{}}  ", row[column], widths[column]);
        }
        text += printable(line.erase(line.find_last_not_of(' ') + 1)) + "\n";
    }
    return text;
}

} // namespace paretune::cli
