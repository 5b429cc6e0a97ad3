#pragma once

#include "datasets/sheet.hpp"
#include "tuner/recorded/cells.hpp"

namespace paretune::recorded {

/// CSV text of measurements as people save it: any usual separator, titles, comments, and the heading repeated.
class HeadedCsv {
public:
    /// Says which column of a row names a cost, if that row could be the heading.
    using CostFinder = std::function<std::optional<std::size_t>(std::span<const std::string> cells)>;

    /// The heading is the widest row that names a cost, since a title may name one too. `remedy` ends the InputError
    /// if there is none. The text must outlive this.
    HeadedCsv(std::string file, std::string_view text, const CostFinder& find_cost, std::string_view remedy);

    const std::string& file() const { return file_; }
    const std::vector<std::string>& names() const { return names_; }
    char separator() const { return separator_; }
    std::size_t heading_line() const { return line_; }
    std::size_t cost_column() const { return cost_column_; }

    /// Gives each row of data a cell for every name. Throws InputError if there is no such row.
    void read(const std::function<void(std::span<const std::string> row, std::size_t line)>& take) const;

    /// Throws InputError if this many rows are too many.
    void check_size(std::size_t rows, std::size_t line) const;

    NumberReader number_reader() const { return NumberReader(separator_ != ','); }
    void check_decimal_marks(const NumberReader& numbers) const;

    /// Why a cell that should be a number is refused, and where.
    std::string no_number(std::string_view cell, std::size_t column, std::size_t line) const;
    [[noreturn]] void refuse(std::size_t line, std::string_view message) const;

private:
    bool is_comment(std::span<const std::string> cells) const;

    std::string file_;
    std::string_view text_;
    char separator_ = ',';
    std::size_t line_ = 0;
    std::vector<std::string> names_;
    std::size_t cost_column_ = 0;
};

/// The seconds in the unit that ends a heading, as in "cpu_ms" or "Time (us)".
std::optional<double> unit_of(std::string_view heading);

/// Folded, and without such a unit.
std::string without_unit(std::string_view heading);

/// The seconds in the unit of a column that is called "time" and no more; nothing for any other.
std::optional<double> plain_time_unit(std::string_view heading);

} // namespace paretune::recorded
