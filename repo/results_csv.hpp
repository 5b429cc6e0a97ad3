#pragma once

#include "repo/result.hpp"

#include <functional>
#include <set>

namespace paretune::repo {

/// A quoted cell if need be. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_cell(std::string_view text);

/// The text of a cell without the apostrophe that `csv_cell` may have added.
std::string_view without_formula_guard(std::string_view cell);

/// What starts the heading of a size's column.
constexpr std::string_view csv_size_prefix = "size:";

/// Results as CSV that `import` and `simulate` read: the parameters, time, status, the other metrics, the sizes, and
/// then program, dataset, device, driver, origin, measured_at and id. To stream, first show it a result of each shape,
/// then write the heading and the rows. Whatever has no column is left out of a row.
class ResultsCsv {
public:
    void add_columns(const Context& context, const Result& result);

    /// Lines end with CRLF.
    std::string heading() const;
    std::string row(const Context& context, const Result& result) const;

private:
    using Names = std::set<std::string, std::less<>>;
    Names parameters_;
    Names metrics_;
    Names sizes_;
};

/// The whole table of so many histories, of which only one is in memory at a time. They are asked for again if the
/// first lacks some of the columns.
std::string results_csv(std::size_t count, const std::function<History(std::size_t)>& history_at);

} // namespace paretune::repo
