#include "datasets/csv_layout.hpp"

#include "datasets/sheet.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace paretune::datasets {
namespace {

constexpr std::size_t most_probed_rows = 1000;
constexpr std::size_t most_probed_cells = 200'000;
constexpr std::string_view digits = "0123456789";

struct Row {
    std::vector<std::string> cells;
    std::size_t line;

    std::string_view cell(std::size_t column) const {
        return column < cells.size() ? cells[column] : std::string_view();
    }
};

/// Whether a cell is meant as a number, even if it cannot be read as one, like "12 kg".
bool looks_numeric(std::string_view cell) {
    const std::size_t digit = cell.find_first_of(digits);
    return digit != std::string_view::npos &&
           std::ranges::none_of(cell.substr(0, digit), [](unsigned char byte) { return std::isalpha(byte) != 0; });
}

bool is_gap(std::string_view cell) {
    static constexpr std::array gaps = {"",    "-",    "?",    "NA",   "N/A", "n/a", "#N/A", "nan",
                                        "NaN", "null", "NULL", "None", "inf", "Inf", "-inf", "-Inf"};
    return std::ranges::find(gaps, cell) != gaps.end();
}

bool holds_numbers(const Row& row) {
    return !is_comment(row.cells) && std::ranges::any_of(row.cells, looks_numeric);
}

std::vector<Row> first_rows(std::string_view text, char separator) {
    std::vector<Row> rows;
    std::size_t seen = 0;
    read_rows(text, separator, [&](std::span<const std::string> cells, std::size_t line) {
        rows.push_back({{cells.begin(), cells.end()}, line});
        seen += cells.size();
        return rows.size() < most_probed_rows && seen < most_probed_cells;
    });
    return rows;
}

/// The one that yields the most numbers. Commas also occur within numbers, and spaces within words, so they rank last.
char find_separator(std::string_view text) {
    const CsvLayout with_point;
    const CsvLayout with_comma{.decimal_comma = true};
    char best = ',';
    std::ptrdiff_t most = 0;
    for (const char separator : {';', '\t', ',', ' '}) {
        std::ptrdiff_t numbers = 0;
        for (const Row& row : first_rows(text, separator)) {
            const auto is_number = [&](auto& cell) { return with_point.number(cell) || with_comma.number(cell); };
            numbers += !is_comment(row.cells) ? std::ranges::count_if(row.cells, is_number) : 0;
        }
        if (numbers > (separator == ' ' ? 2 * most : most) * 5 / 4) {
            best = separator;
            most = numbers;
        }
    }
    return best;
}

std::size_t usual_width(std::span<const Row> rows) {
    std::map<std::size_t, std::size_t, std::greater<>> counts;
    for (const Row& row : rows) {
        counts[row.cells.size()] += holds_numbers(row) ? 1 : 0;
    }
    return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

std::vector<std::size_t> numeric_columns(std::span<const Row> rows, std::size_t width) {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < width; ++column) {
        std::size_t numbers = 0;
        std::size_t words = 0;
        for (const Row& row : rows) {
            if (holds_numbers(row) && !is_gap(row.cell(column))) {
                ++(looks_numeric(row.cell(column)) ? numbers : words);
            }
        }
        if (numbers > 0 && numbers >= words) {
            columns.push_back(column);
        }
    }
    return columns;
}

/// pandas heads the columns of an array with 0, 1, 2, and leaves the index without a heading.
bool is_numbering(std::span<const Row> rows) {
    const std::span cells = std::span(rows[0].cells).subspan(rows[0].cells[0].empty() ? 1 : 0);
    for (std::size_t column = 0; column < cells.size(); ++column) {
        if (cells[column] != std::to_string(column)) {
            return false;
        }
    }
    const auto has_fraction = [](const std::string& cell) { return cell.find_first_of(".,") != std::string::npos; };
    return rows.size() > 1 &&
           (rows[0].cells[0].empty() || (cells.size() > 1 && std::ranges::all_of(rows[1].cells, has_fraction)));
}

/// The first row that has more numbers than words where the later rows have their numbers.
std::size_t find_data(std::span<const Row> rows, CsvLayout& layout) {
    const auto last = std::ranges::find_if(rows.rbegin(), rows.rend(), holds_numbers).base() - rows.begin();
    const std::vector<std::size_t> columns = numeric_columns(rows.subspan(last / 2), layout.width);
    const auto first = std::ranges::find_if(rows, [&](const Row& row) {
        int balance = 0;
        for (const std::size_t column : columns) {
            balance += looks_numeric(row.cell(column)) ? 1 : is_gap(row.cell(column)) ? 0 : -1;
        }
        const bool is_title = row.cells.size() == 1 && !layout.number(row.cells[0]) && layout.width > 1;
        return balance > 0 && !is_comment(row.cells) && !is_title;
    });
    if (first != rows.end() && is_numbering({first, rows.end()})) {
        layout.notes.push_back(fmt::format("line {} is taken for a heading; if it is data, say --heading {}",
                                           first->line, first->line - 1));
        return first - rows.begin() + 1;
    }
    return first - rows.begin();
}

/// A row of units may lie between the heading and the data, and a title may lie above.
std::vector<std::string> find_headings(std::span<const Row> above, std::size_t width) {
    std::vector<std::string> headings;
    for (auto row = above.rbegin(); row != above.rend() && (headings.empty() || width > 1); ++row) {
        if (!headings.empty() && holds_numbers(*row)) {
            break;
        }
        if (row->cells.size() >= width && row->cells.size() > std::min<std::size_t>(width - 1, 1)) {
            headings = row->cells;
        }
    }
    if (!headings.empty() && headings[0].starts_with('#') && headings[0] != "#") {
        headings[0].erase(0, headings[0].find_first_not_of("# "));
    }
    return headings;
}

void choose_columns(std::span<const Row> data, CsvLayout& layout) {
    layout.columns = numeric_columns(data, layout.width);
    const bool has_index = layout.headings.size() > 1 && layout.headings[0].empty() && !layout.headings[1].empty();
    if (has_index && !layout.columns.empty() && layout.columns[0] == 0) {
        layout.columns.erase(layout.columns.begin());
        layout.notes.emplace_back("column 1 has no heading, so it is left out as an index");
    }
    std::vector<std::string> words;
    for (std::size_t column = has_index ? 1 : 0; column < layout.width; ++column) {
        if (!std::ranges::binary_search(layout.columns, column) && std::ranges::any_of(data, [&](const Row& row) {
                return !is_comment(row.cells) && !row.cell(column).empty();
            })) {
            words.push_back(layout.column_name(column));
        }
    }
    if (!words.empty()) {
        layout.notes.push_back(fmt::format("left out, as not numbers: column {}", fmt::join(words, ", ")));
    }
}

/// Only a semicolon between the cells settles that "1,234" is not a thousand and more.
bool has_decimal_comma(std::span<const Row> data, const CsvLayout& layout) {
    for (const Row& row : data) {
        for (const std::size_t column : layout.columns) {
            const std::string_view cell = is_comment(row.cells) ? "" : row.cell(column);
            const std::size_t comma = cell.rfind(',');
            if (comma != std::string_view::npos && (layout.separator == ';' || cell.size() - comma != 4)) {
                return cell.find('.', comma) == std::string_view::npos;
            }
        }
    }
    return false;
}

} // namespace

bool is_comment(std::span<const std::string> cells) {
    // "#N/A" and "#12" are cells.
    return cells[0].starts_with('#') && !is_gap(cells[0]) && cells[0].find_first_of(digits) != 1 &&
           !cells[0].ends_with('!');
}

std::optional<double> CsvLayout::number(std::string_view cell) const {
    std::string pointed;
    if (decimal_comma) {
        if (cell.find('.') != std::string_view::npos) {
            return std::nullopt;
        }
        pointed = cell;
        std::ranges::replace(pointed, ',', '.');
        cell = pointed;
    }
    double value = 0;
    const auto [end, error] = std::from_chars(cell.begin() + (cell.starts_with('+') ? 1 : 0), cell.end(), value);
    return error == std::errc() && end == cell.end() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string CsvLayout::column_name(std::size_t column) const {
    const bool is_named = column < headings.size() && !headings[column].empty();
    return is_named ? fmt::format("{} ({:.40})", column + 1, headings[column]) : std::to_string(column + 1);
}

CsvLayout find_layout(std::string_view text, const TableChoice& choice) {
    CsvLayout layout{.separator = find_separator(text)};
    const std::vector<Row> rows = first_rows(text, layout.separator);
    if (std::ranges::none_of(rows, holds_numbers)) {
        throw InputError("it holds no rows of numbers");
    }
    layout.width = usual_width(rows);
    const auto is_data = [&](const Row& row) { return std::cmp_greater(row.line, choice.heading); };
    const std::size_t first =
        choice.heading < 0 ? find_data(rows, layout) : std::ranges::find_if(rows, is_data) - rows.begin();
    const std::span data = std::span(rows).subspan(first);
    if (std::ranges::none_of(data, holds_numbers)) {
        throw InputError("no rows of numbers follow its heading, within the first {} rows", most_probed_rows);
    }
    layout.line = data[0].line;
    const auto has_point = [](const Row& row) { return row.cells.back().find('.') != std::string::npos; };
    if (choice.heading < 0 && first > 0 && rows[first - 1].cells.size() == 1 && !is_comment(rows[first - 1].cells) &&
        layout.separator == ',' && layout.width == 2 && std::ranges::none_of(data, has_point)) {
        throw InputError("line {0} heads one column, but commas split the rows in two; write decimal points, or say "
                         "--heading {0} if there are two columns",
                         rows[first - 1].line);
    }
    layout.headings = find_headings(std::span(rows).first(first), layout.width);
    layout.width = std::max(layout.width, layout.headings.size());
    if (choice.columns.empty()) {
        choose_columns(data, layout);
    } else {
        layout.columns = find_columns(choice.columns, layout.headings, layout.width);
    }
    if (layout.columns.empty() || layout.columns.size() > Table::most_columns) {
        throw InputError("it has {} columns of numbers; choose 1 to {} with --columns", layout.columns.size(),
                         Table::most_columns);
    }
    layout.decimal_comma = has_decimal_comma(data, layout);
    return layout;
}

} // namespace paretune::datasets
