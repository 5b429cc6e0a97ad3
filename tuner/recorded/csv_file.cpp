#include "tuner/recorded/csv_file.hpp"

#include "datasets/sheet.hpp"
#include "repo/results_csv.hpp"
#include "support/error.hpp"
#include "support/gzip.hpp"
#include "tuner/recorded/cells.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

namespace paretune::recorded {
namespace {

constexpr std::uintmax_t largest_file = 64 << 20;
constexpr std::size_t most_columns = 2000;
constexpr std::size_t most_cells = 32'000'000;
/// A table's own bookkeeping takes as much memory as so many rows.
constexpr std::size_t weight_of_table = 100;
constexpr std::size_t most_title_lines = 100;
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

struct Heading {
    char separator = ',';
    std::size_t line = 0;
    std::vector<std::string> names;
    std::size_t time = 0;
    double seconds_per_unit = 1;
};

/// The seconds in the unit that a time's heading names.
std::optional<double> time_unit(std::string_view heading) {
    static const std::map<std::string, double> units{{"time", 1},      {"times", 1},     {"timems", 1e-3},
                                                     {"timeus", 1e-6}, {"timeµs", 1e-6}, {"timens", 1e-9}};
    const auto unit = units.find(folded(heading));
    return unit == units.end() ? std::nullopt : std::optional(unit->second);
}

/// The first row that names a time after at least one other column, under any of the usual separators.
std::optional<Heading> find_heading(std::string_view text) {
    std::optional<Heading> heading;
    for (const char separator : {',', ';', '\t'}) {
        datasets::read_rows(text, separator, [&](std::span<const std::string> cells, std::size_t line) {
            for (std::size_t column = 1; column < cells.size() && !heading; ++column) {
                if (const auto unit = time_unit(cells[column])) {
                    heading = {separator, line, {cells.begin(), cells.end()}, column, *unit};
                }
            }
            return !heading && line < most_title_lines;
        });
    }
    return heading;
}

bool is_label(std::string_view heading) {
    static const std::set<std::string> labels{"program", "dataset", "device", "driver", "origin"};
    return labels.contains(folded(heading)) || heading.starts_with(repo::csv_size_prefix);
}

std::optional<repo::Status> failure_named(const std::string& status) {
    using enum repo::Status;
    static const std::map<std::string, repo::Status> failures{
        {"wrong", wrong},     {"buildfailed", build_failed}, {"launchfailed", launch_failed},
        {"crashed", crashed}, {"timeout", timeout},          {"failed", launch_failed}};
    const auto found = failures.find(status);
    return found == failures.end() ? std::nullopt : std::optional(found->second);
}

class TableReader {
public:
    TableReader(std::string file, Heading heading)
        : result_{.name = std::move(file), .metrics = {{"time"}}}, heading_(std::move(heading)),
          numbers_(heading_.separator == ';') {
        if (heading_.names.size() > most_columns) {
            refuse(heading_.line, fmt::format("more than {} columns; leave some out", most_columns));
        }
        std::set<std::string> seen;
        for (std::size_t column = 0; column < heading_.names.size(); ++column) {
            const std::string name(repo::without_formula_guard(heading_.names[column]));
            if (!name.empty() && (!seen.insert(name).second || (name == "time" && column != heading_.time))) {
                refuse(heading_.line, fmt::format("two columns are called \"{}\"; rename one", name));
            }
            if (folded(name) == "status") {
                status_column_ = column;
            } else if (!name.empty() && column < heading_.time) {
                result_.parameters.push_back({.name = name});
                parameters_.push_back({.column = column});
            } else if (is_label(name)) {
                label_columns_.push_back(column);
            } else if (folded(name) == "measuredat") {
                date_column_ = column;
            } else if (!name.empty() && name != "time" && folded(name) != "id") {
                result_.metrics.push_back({name});
                metric_columns_.push_back(column);
            }
        }
        if (parameters_.empty()) {
            refuse(heading_.line, "no parameter comes before the time; put the parameters' columns first");
        }
    }

    [[noreturn]] void refuse(std::size_t line, const std::string& message) const {
        throw InputError("{}, line {}: {}", result_.name, line, message);
    }

    bool is_result(std::span<const std::string> cells, std::size_t line) const {
        const bool is_comment = cells[0].starts_with('#') && cells.size() <= heading_.time;
        return line > heading_.line && !is_comment && !std::ranges::equal(cells, heading_.names);
    }

    /// The cells that say which table a row belongs to.
    std::vector<std::string> labels(std::span<const std::string> cells) const {
        std::vector<std::string> found;
        found.reserve(label_columns_.size());
        for (const std::size_t column : label_columns_) {
            found.emplace_back(column < cells.size() ? repo::without_formula_guard(cells[column]) : "");
        }
        return found;
    }

    void add(std::span<const std::string> cells, std::size_t line) {
        if (cells.size() > heading_.names.size() || (cells.size() == 1 && heading_.names.size() > 3)) {
            refuse(line, fmt::format("the heading has {} cells and this row {}; remove the row, or make it match",
                                     heading_.names.size(), cells.size()));
        }
        std::vector<std::string> row(cells.begin(), cells.end());
        row.resize(heading_.names.size());
        const std::string& time = row[heading_.time];
        if (lines_.empty() && !folded(time).empty() && time_unit("time" + time)) {
            refuse(line, "a row of units; remove it, and put the time's unit in its heading, as in time_ms");
        }
        space::Point point;
        for (ParameterColumn& parameter : parameters_) {
            const auto [place, is_new] = parameter.indices.try_emplace(row[parameter.column], parameter.cells.size());
            if (is_new) {
                parameter.cells.emplace_back(repo::without_formula_guard(row[parameter.column]));
                parameter.lines.push_back(line);
            }
            point.push_back(place->second);
        }
        const std::string status = status_column_ ? folded(row[*status_column_]) : "";
        const std::optional<repo::Status> failure = failure_named(status);
        result_.rows.push_back({std::move(point), failure ? std::vector<double>() : read_values(row, status, line),
                                failure.value_or(repo::Status::launch_failed), date_column_ ? row[*date_column_] : ""});
        lines_.push_back(line);
    }

    Table finish(std::span<const std::string> labels, bool has_siblings) && {
        if (has_siblings) {
            drop_empty_parameters();
        }
        const repo::Context context = context_of(labels);
        result_.sizes = context.sizes;
        for (std::size_t parameter = 0; parameter < parameters_.size(); ++parameter) {
            settle_values(parameter);
        }
        if (const auto clash = numbers_.clash()) {
            throw InputError("{}: \"{}\" and \"{}\" use different decimal marks; use one, and no thousands separator",
                             result_.name, clash->first, clash->second);
        }
        sort_rows();
        return {std::move(result_), context, heading_.names[heading_.time]};
    }

private:
    struct ParameterColumn {
        std::size_t column;
        /// The distinct cells, and the line on which each came first.
        std::vector<std::string> cells;
        std::vector<std::size_t> lines;
        std::unordered_map<std::string, std::uint32_t> indices;
    };

    repo::Context context_of(std::span<const std::string> labels) {
        repo::Context context;
        const std::map<std::string, std::string*> places{{"program", &context.program},
                                                         {"dataset", &context.dataset},
                                                         {"device", &context.platform.reported_name},
                                                         {"driver", &context.platform.driver},
                                                         {"origin", &context.origin.source}};
        for (std::size_t index = 0; index < labels.size(); ++index) {
            const std::string& name = heading_.names[label_columns_[index]];
            if (const auto place = places.find(folded(name)); place != places.end()) {
                *place->second = labels[index];
            } else if (!labels[index].empty()) {
                context.sizes[name.substr(repo::csv_size_prefix.size())] = numbers_.values({labels[index]}).front();
            }
        }
        return context;
    }

    /// Those columns are another table's.
    void drop_empty_parameters() {
        for (std::size_t index = parameters_.size(); index-- > 0;) {
            if (parameters_[index].cells == std::vector<std::string>{""}) {
                parameters_.erase(parameters_.begin() + index);
                result_.parameters.erase(result_.parameters.begin() + index);
                for (Recording::Row& row : result_.rows) {
                    row.point.erase(row.point.begin() + index);
                }
            }
        }
    }

    std::string no_number(std::span<const std::string> row, std::size_t column) const {
        return fmt::format(
            "\"{:.40}\" under {} is not a number; write it like 1234.5, with no unit or thousands separator",
            row[column], heading_.names[column]);
    }

    /// Nothing for a cell that is meant as a number and is none. One with no digit, such as "n/a", is just unknown.
    std::optional<double> read_number(const std::string& cell) {
        return cell.find_first_of("0123456789") == std::string::npos ? unknown : numbers_.number(cell);
    }

    std::vector<double> read_values(std::span<const std::string> row, const std::string& status, std::size_t line) {
        const std::optional<double> time = read_number(row[heading_.time]);
        if (!time) {
            refuse(line, no_number(row, heading_.time));
        }
        if (std::isnan(*time) || *time <= 0) {
            return {};
        }
        if (!status.empty() && status != "ok") {
            refuse(line,
                   fmt::format("the status \"{:.40}\" comes with a time; write ok, or failed", row[*status_column_]));
        }
        std::vector<double> values{*time * heading_.seconds_per_unit};
        for (const std::size_t column : metric_columns_) {
            const std::optional<double> value = read_number(row[column]);
            if (std::string& fault = result_.metrics[values.size()].fault; !value && fault.empty()) {
                fault = fmt::format("{}, line {}: {}", result_.name, line, no_number(row, column));
            }
            values.push_back(value.value_or(unknown));
        }
        return values;
    }

    /// Types and sorts a parameter's values, so that neither their spelling nor the order of the rows matters.
    void settle_values(std::size_t index) {
        const ParameterColumn& parameter = parameters_[index];
        const std::vector<Scalar> typed = numbers_.values(parameter.cells);
        std::vector<Scalar>& values = result_.parameters[index].values = typed;
        std::ranges::sort(values);
        values.erase(std::ranges::unique(values).begin(), values.end());
        for (std::size_t cell = 0; cell < typed.size() && to_number(values.front()); ++cell) {
            const std::string& text = parameter.cells[cell];
            if (!to_number(typed[cell]) && text.find_first_not_of("0123456789.,' ") == std::string::npos) {
                refuse(parameter.lines[cell], fmt::format("\"{:.40}\" under {} is not a number, though others are; "
                                                          "fill it in, with no thousands separator",
                                                          text, result_.parameters[index].name));
            }
        }
        for (Recording::Row& row : result_.rows) {
            row.point[index] = std::ranges::lower_bound(values, typed[row.point[index]]) - values.begin();
        }
    }

    void sort_rows() {
        std::vector<Recording::Row> rows = std::exchange(result_.rows, {});
        std::vector<std::size_t> order(rows.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](std::size_t row) -> const space::Point& { return rows[row].point; });
        const auto same = [](double left, double right) { return left == right || std::isnan(left + right); };
        std::size_t kept_line = 0;
        for (const std::size_t row : order) {
            if (result_.rows.empty() || result_.rows.back().point != rows[row].point) {
                result_.rows.push_back(std::move(rows[row]));
                kept_line = lines_[row];
            } else if (!std::ranges::equal(result_.rows.back().values, rows[row].values, same)) {
                refuse(lines_[row], fmt::format("line {} has the same parameters and another result; keep one row, "
                                                "and put every parameter before the time",
                                                kept_line));
            }
        }
    }

    Recording result_;
    Heading heading_;
    NumberReader numbers_;
    std::vector<ParameterColumn> parameters_;
    std::optional<std::size_t> status_column_;
    std::optional<std::size_t> date_column_;
    std::vector<std::size_t> label_columns_;
    /// Of the metrics after `time`.
    std::vector<std::size_t> metric_columns_;
    /// Of each row.
    std::vector<std::size_t> lines_;
};

} // namespace

std::vector<Table> read_tables(const std::filesystem::path& file) {
    const std::string content = GzipReader(file).read_rest(largest_file);
    const std::string_view text = std::string_view(content).substr(content.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    if (text.find('\0') != std::string_view::npos) {
        throw InputError("{}: not UTF-8 text; save it as \"CSV UTF-8\"", file.string());
    }
    const std::optional<Heading> heading = find_heading(text);
    if (!heading) {
        throw InputError("{}: no heading names a time; list the parameters and then time_ms, separated by commas",
                         file.string());
    }
    const TableReader blank(file.string(), *heading);
    std::map<std::vector<std::string>, TableReader> readers;
    std::size_t rows = 0;
    datasets::read_rows(text, heading->separator, [&](std::span<const std::string> cells, std::size_t line) {
        if (blank.is_result(cells, line)) {
            readers.try_emplace(blank.labels(cells), blank).first->second.add(cells, line);
            if ((++rows + weight_of_table * readers.size()) * heading->names.size() > most_cells) {
                blank.refuse(line, fmt::format("more than {} cells; leave some rows out", most_cells));
            }
        }
        return true;
    });
    if (readers.empty()) {
        blank.refuse(heading->line, "no row follows the heading; add one for each configuration");
    }
    std::vector<Table> tables;
    tables.reserve(readers.size());
    for (auto& [labels, reader] : readers) {
        tables.push_back(std::move(reader).finish(labels, readers.size() > 1));
    }
    return tables;
}

} // namespace paretune::recorded
