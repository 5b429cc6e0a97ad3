#include "tuner/cli/table.hpp"

#include <algorithm>

namespace paretune::cli {
namespace {

std::size_t characters_in(std::string_view text) {
    return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

} // namespace

std::string printable(std::string_view text) {
    std::string safe(text);
    std::ranges::replace_if(safe, [](unsigned char byte) { return byte != '\n' && std::iscntrl(byte) != 0; }, '?');
    // Terminals also obey U+0080 to U+009F.
    for (std::size_t at = safe.find('\xc2'); at != std::string::npos; at = safe.find('\xc2', at + 1)) {
        if ((safe[at + 1] & 0xe0) == 0x80) {
            safe.replace(at, 2, "?");
        }
    }
    return safe;
}

std::string Table::text(std::string_view indent) const {
    std::vector<std::size_t> widths(rows_.front().size());
    std::vector<bool> numeric(widths.size(), true);
    for (const auto& row : rows_) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string& cell = row[column];
            widths[column] = std::max(widths[column], characters_in(cell));
            if (&row != &rows_.front() && !cell.empty() && std::isdigit(static_cast<unsigned char>(cell[0])) == 0) {
                numeric[column] = false;
            }
        }
    }
    std::string text;
    for (const auto& row : rows_) {
        std::string line(indent);
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::size_t padding = widths[column] - characters_in(row[column]);
            const std::size_t before = numeric[column] && column + 1 < row.size() ? padding : 0;
            line.append(before, ' ').append(row[column]).append(padding - before + 2, ' ');
        }
        text += printable(line.erase(line.find_last_not_of(' ') + 1)) + "\n";
    }
    return text;
}

} // namespace paretune::cli
