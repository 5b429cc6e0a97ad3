#include "datasets/sheet.hpp"

#include "support/error.hpp"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace paretune::datasets {
namespace {

constexpr std::size_t longest_row = 16 << 20;
constexpr std::size_t most_cells_in_row = 1'000'000;

struct Rows {
    std::vector<std::string> cells;
    bool keeps_empty_cells = true;
    bool is_complete = false;
};

constexpr auto is_line_end = [](char byte) { return byte == '\n' || byte == '\r'; };

bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

void take_cell(void* bytes, std::size_t size, void* rows) {
    std::string_view cell(static_cast<const char*>(bytes), size);
    while (!cell.empty() && is_blank(cell.front())) {
        cell.remove_prefix(1);
    }
    while (!cell.empty() && is_blank(cell.back())) {
        cell.remove_suffix(1);
    }
    Rows& own = *static_cast<Rows*>(rows);
    if ((own.keeps_empty_cells || !cell.empty()) && own.cells.size() <= most_cells_in_row) {
        own.cells.emplace_back(cell);
    }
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

    Rows rows{.keeps_empty_cells = separator != ' '};
    std::size_t row_bytes = 0;
    std::size_t row_start = 1;
    for (std::size_t line = 1; !text.empty(); ++line) {
        const std::string_view ahead = text.substr(0, longest_row);
        std::size_t length = std::find_if(ahead.begin(), ahead.end() - 1, is_line_end) - ahead.begin();
        length += text.substr(length).starts_with("\r\n") ? 2 : 1;
        row_bytes += length;
        if (row_bytes >= longest_row) {
            throw InputError("the row from line {} on is over {} MiB long; look for a quote that is never closed",
                             row_start, longest_row >> 20);
        }
        csv_parse(&parser, text.data(), length, take_cell, end_row, &rows);
        text.remove_prefix(length);
        if (text.empty()) {
            csv_fini(&parser, take_cell, end_row, &rows);
        }
        if (rows.cells.size() > most_cells_in_row) {
            throw InputError("the row from line {} on has over {} cells; put each record on a line of its own",
                             row_start, most_cells_in_row);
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
            row_bytes = 0;
            row_start = line + 1;
        }
    }
}

} // namespace paretune::datasets
