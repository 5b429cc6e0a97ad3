#include "datasets/sheet.hpp"

#include <csv.h>

#include <memory>
#include <vector>

namespace paretune::datasets {
namespace {

struct Rows {
    std::vector<std::string> cells;
    bool is_complete = false;
};

void take_cell(void* bytes, std::size_t size, void* rows) {
    std::string_view cell(static_cast<const char*>(bytes), size);
    cell.remove_prefix(std::min(cell.find_first_not_of(" \t"), cell.size()));
    static_cast<Rows*>(rows)->cells.emplace_back(cell.substr(0, cell.find_last_not_of(" \t") + 1));
}

void end_row(int /*terminator*/, void* rows) {
    static_cast<Rows*>(rows)->is_complete = true;
}

} // namespace

// libcsv gets one line at a time, so that lines can be counted and `reader` may throw.
void read_rows(std::string_view text, char separator, const RowReader& reader) {
    csv_parser parser{};
    csv_init(&parser, 0);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> guard(&parser, csv_free);
    csv_set_delim(&parser, separator);
    csv_set_space_func(&parser, [](unsigned char byte) { return static_cast<int>(byte == ' '); });

    Rows rows;
    for (std::size_t line = 1; !text.empty(); ++line) {
        std::size_t length = std::min(text.find_first_of("\r\n"), text.size() - 1);
        length += text.substr(length).starts_with("\r\n") ? 2 : 1;
        csv_parse(&parser, text.data(), length, take_cell, end_row, &rows);
        text.remove_prefix(length);
        if (text.empty()) {
            csv_fini(&parser, take_cell, end_row, &rows);
        }
        if (rows.is_complete) {
            while (!rows.cells.empty() && rows.cells.back().empty()) {
                rows.cells.pop_back();
            }
            if (!rows.cells.empty() && !reader(rows.cells, line)) {
                return;
            }
            rows.cells.clear();
            rows.is_complete = false;
        }
    }
}

} // namespace paretune::datasets
