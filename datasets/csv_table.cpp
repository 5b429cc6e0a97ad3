#include "datasets/csv_table.hpp"

#include "datasets/csv_layout.hpp"
#include "datasets/sheet.hpp"
#include "support/error.hpp"

#include <strings.h>

#include <algorithm>

namespace paretune::datasets {
namespace {

constexpr std::size_t batch_numbers = 1 << 17;

bool is_total(const std::string& cell) {
    return strcasecmp(cell.c_str(), "total") == 0 || strcasecmp(cell.c_str(), "grand total") == 0;
}

/// A number as it is typeset, with a long minus or with its digits in threes. "1,234" is left alone, since its mark
/// could be a decimal one.
std::optional<double> typeset_number(const CsvLayout& layout, std::string_view cell) {
    const auto take = [&](std::string_view mark) {
        const bool is_there = cell.starts_with(mark);
        cell.remove_prefix(is_there ? mark.size() : 0);
        return is_there;
    };
    std::string plain = take("\u2212") || take("-") ? "-" : "";
    const auto take_digits = [&] {
        const std::string_view run = cell.substr(0, cell.find_first_not_of("0123456789"));
        plain += run;
        take(run);
        return run.size();
    };
    const std::size_t leading = take_digits();
    const std::string_view mark = layout.decimal_comma ? "." : ",";
    const bool is_ambiguous = cell.starts_with(mark) && cell.size() == 4;
    while (take(mark) || take(" ") || take("\u00a0") || take("\u202f") || take("'")) {
        if (is_ambiguous || leading == 0 || leading > 3 || take_digits() != 3) {
            return std::nullopt;
        }
    }
    return layout.number(plain.append(cell));
}

[[noreturn]] void refuse_cell(const CsvLayout& layout, std::string_view cell, std::size_t line, std::size_t column) {
    const std::string problem =
        cell.empty() ? "is empty; fill it in"
                     : fmt::format("has \"{:.40}\"; write it like 1234{}5, with no unit or thousands separator", cell,
                                   layout.decimal_comma ? ',' : '.');
    throw InputError("line {}, column {} {}, remove the row, or choose other --columns", line,
                     layout.column_name(column), problem);
}

} // namespace

Table read_csv_table(std::string name, const MappedFile& file, const TableChoice& choice) {
    const std::string_view text = file.bytes().substr(file.bytes().starts_with("\xEF\xBB\xBF") ? 3 : 0);
    if (text.substr(0, 4096).find('\0') != std::string_view::npos) {
        throw InputError("it is neither a .npy array nor UTF-8 text; use numpy.save, or save it as \"CSV UTF-8\"");
    }
    CsvLayout layout = find_layout(text, choice);
    Spool spool;
    std::vector<double> batch;
    std::size_t unflushed_bytes = 0;
    std::size_t total_line = 0;
    const auto flush = [&] {
        spool.append(batch.data(), batch.size() * sizeof(double));
        batch.clear();
        unflushed_bytes = 0;
        file.forget(text);
    };
    read_rows(text, layout.separator, [&](std::span<const std::string> cells, std::size_t line) {
        for (const std::string& cell : cells) {
            unflushed_bytes += cell.size() + 1;
        }
        if (batch.size() >= batch_numbers || unflushed_bytes >= batch_numbers * 32) {
            flush();
        }
        if (line < layout.line || std::ranges::equal(cells, layout.headings)) {
            return true;
        }
        // A row that is named "#a" is no comment, as its other cells show.
        if (is_comment(cells) && (layout.columns[0] == 0 || cells.size() < layout.width)) {
            return true;
        }
        if (cells.size() > layout.width && choice.columns.empty()) {
            throw InputError("line {} has {} cells, and the others have {}; correct it, or choose --columns", line,
                             cells.size(), layout.width);
        }
        for (const std::size_t column : layout.columns) {
            const std::string_view cell = column < cells.size() ? cells[column] : std::string_view();
            std::optional<double> number = layout.number(cell);
            number = number ? number : typeset_number(layout, cell);
            if (!number) {
                refuse_cell(layout, cell, line, column);
            }
            batch.push_back(*number);
        }
        total_line = is_total(cells[0]) ? line : 0;
        return true;
    });
    if (total_line != 0) {
        throw InputError("line {} is a total, which would count as a row of data; remove it", total_line);
    }
    flush();
    Table table(std::move(name), spool, NumberType::f64, layout.columns.size());
    if (table.rows() == 0) {
        throw InputError("it holds no rows of numbers");
    }
    table.notes = std::move(layout.notes);
    return table;
}

} // namespace paretune::datasets
