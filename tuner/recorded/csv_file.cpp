#include "tuner/recorded/csv_file.hpp"

#include "datasets/sheet.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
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
            const std::string& name = heading_.names[column];
            if (!name.empty() && (!seen.insert(name).second || (name == "time" && column != heading_.time))) {
                refuse(heading_.line, fmt::format("two columns are called \"{}\"; rename one", name));
            }
            if (folded(name) == "status") {
                status_column_ = column;
            } else if (!name.empty() && column < heading_.time) {
                result_.parameters.push_back({.name = name});
                parameters_.push_back({.column = column});
            } else if (!name.empty() && name != "time") {
                result_.metrics.push_back({name});
                metric_columns_.push_back(column);
            }
        }
        if (parameters_.empty()) {
            refuse(heading_.line, "no parameter comes before the time; put the parameters' columns first");
        }
    }

    void add(std::span<const std::string> cells, std::size_t line) {
        const bool is_comment = cells[0].starts_with('#') && cells.size() <= heading_.time;
        if (line <= heading_.line || is_comment || std::ranges::equal(cells, heading_.names)) {
            return;
        }
        if (cells.size() > heading_.names.size() || (cells.size() == 1 && heading_.names.size() > 3)) {
            refuse(line, fmt::format("the heading has {} cells and this row {}; remove the row, or make it match",
                                     heading_.names.size(), cells.size()));
        }
        if (lines_.size() * heading_.names.size() > most_cells) {
            refuse(line, fmt::format("more than {} cells; leave some rows out", most_cells));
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
                parameter.cells.push_back(row[parameter.column]);
                parameter.lines.push_back(line);
            }
            point.push_back(place->second);
        }
        result_.rows.push_back({std::move(point), read_values(row, line)});
        lines_.push_back(line);
    }

    Recording finish() && {
        if (lines_.empty()) {
            refuse(heading_.line, "no row follows the heading; add one for each configuration");
        }
        for (std::size_t parameter = 0; parameter < parameters_.size(); ++parameter) {
            settle_values(parameter);
        }
        if (const auto clash = numbers_.clash()) {
            throw InputError("{}: \"{}\" and \"{}\" use different decimal marks; use one, and no thousands separator",
                             result_.name, clash->first, clash->second);
        }
        sort_rows();
        return std::move(result_);
    }

private:
    struct ParameterColumn {
        std::size_t column;
        /// The distinct cells, and the line on which each came first.
        std::vector<std::string> cells;
        std::vector<std::size_t> lines;
        std::unordered_map<std::string, std::uint32_t> indices;
    };

    [[noreturn]] void refuse(std::size_t line, const std::string& message) const {
        throw InputError("{}, line {}: {}", result_.name, line, message);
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

    std::vector<double> read_values(std::span<const std::string> row, std::size_t line) {
        static const std::set<std::string> failures{"wrong",   "buildfailed", "launchfailed",
                                                    "crashed", "timeout",     "failed"};
        const std::string status = status_column_ ? folded(row[*status_column_]) : "";
        if (failures.contains(status)) {
            return {};
        }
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
    /// Of the metrics after `time`.
    std::vector<std::size_t> metric_columns_;
    /// Of each row.
    std::vector<std::size_t> lines_;
};

} // namespace

Recording read_csv(const std::filesystem::path& file) {
    const std::string content = read_file(file, largest_file);
    const std::string_view text = std::string_view(content).substr(content.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    if (text.find('\0') != std::string_view::npos) {
        throw InputError("{}: not UTF-8 text; save it as \"CSV UTF-8\"", file.string());
    }
    const std::optional<Heading> heading = find_heading(text);
    if (!heading) {
        throw InputError("{}: no heading names a time; list the parameters and then time_ms, separated by commas",
                         file.string());
    }
    TableReader reader(file.string(), *heading);
    datasets::read_rows(text, heading->separator, [&](std::span<const std::string> cells, std::size_t line) {
        reader.add(cells, line);
        return true;
    });
    return std::move(reader).finish();
}

} // namespace paretune::recorded
