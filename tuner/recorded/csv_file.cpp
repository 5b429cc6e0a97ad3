#include "tuner/recorded/csv_file.hpp"

#include "repo/results_csv.hpp"
#include "support/error.hpp"
#include "support/gzip.hpp"
#include "tuner/recorded/headed_csv.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

namespace paretune::recorded {
namespace {

constexpr std::uintmax_t largest_file = 64 << 20;
/// A table's own bookkeeping takes as much memory as so many rows.
constexpr std::size_t weight_of_table = 100;
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// The time comes after at least one other column.
std::optional<std::size_t> find_time(std::span<const std::string> cells) {
    const auto time =
        std::ranges::find_if(cells.subspan(1), [](auto& cell) { return plain_time_unit(cell).has_value(); });
    return time == cells.end() ? std::nullopt : std::optional<std::size_t>(time - cells.begin());
}

bool is_label(std::string_view heading) {
    static const std::set<std::string> labels{"program", "dataset",        "device", "computeunits",
                                              "driver",  "driversettings", "origin"};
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
    explicit TableReader(const HeadedCsv& csv)
        : result_{.name = csv.file(), .metrics = {{"time"}}}, csv_(csv), numbers_(csv.number_reader()),
          time_column_(csv.cost_column()), seconds_per_unit_(*plain_time_unit(csv.names()[time_column_])) {
        for (std::size_t column = 0; column < csv_.names().size(); ++column) {
            const std::string name(repo::without_formula_guard(csv_.names()[column]));
            if (name == "time" && column != time_column_) {
                csv_.refuse(csv.heading_line(), "two columns are called \"time\"; rename one");
            }
            if (folded(name) == "status") {
                status_column_ = column;
            } else if (!name.empty() && column < time_column_) {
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
            csv_.refuse(csv.heading_line(), "no parameter comes before the time; put the parameters' columns first");
        }
    }

    /// The cells that say which table a row belongs to.
    std::vector<std::string> labels(std::span<const std::string> cells) const {
        std::vector<std::string> found;
        found.reserve(label_columns_.size());
        for (const std::size_t column : label_columns_) {
            found.emplace_back(repo::without_formula_guard(cells[column]));
        }
        return found;
    }

    void add(std::span<const std::string> row, std::size_t line) {
        const std::string& time = row[time_column_];
        if (lines_.empty() && !folded(time).empty() && plain_time_unit("time" + time)) {
            csv_.refuse(line, "a row of units; remove it, and put the time's unit in its heading, as in time_ms");
        }
        doubts_.resize(csv_.separator() == ';' ? row.size() : 0);
        for (std::size_t column = 0; column < doubts_.size(); ++column) {
            doubts_[column].see(row[column], line);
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
        csv_.check_decimal_marks(numbers_);
        for (const PointDoubt& column : doubts_) {
            if (const auto cell = column.doubtful()) {
                csv_.refuse(
                    cell->second,
                    fmt::format(
                        "the point in \"{}\" may group thousands or mark decimals; drop it, or write a decimal comma",
                        cell->first));
            }
        }
        sort_rows();
        return {std::move(result_), context, csv_.names()[time_column_]};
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
                                                         {"driversettings", &context.platform.settings},
                                                         {"origin", &context.origin.source}};
        for (std::size_t index = 0; index < labels.size(); ++index) {
            const std::string& name = csv_.names()[label_columns_[index]];
            if (const auto place = places.find(folded(name)); place != places.end()) {
                *place->second = labels[index];
            } else if (folded(name) == "computeunits") {
                const std::string& count = labels[index];
                std::from_chars(count.data(), count.data() + count.size(), context.platform.compute_units);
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

    /// Nothing for a cell that is meant as a number and is none. One with no digit, such as "n/a", is just unknown.
    std::optional<double> read_number(const std::string& cell) {
        return cell.find_first_of("0123456789") == std::string::npos ? unknown : numbers_.number(cell);
    }

    std::vector<double> read_values(std::span<const std::string> row, const std::string& status, std::size_t line) {
        const std::optional<double> time = read_number(row[time_column_]);
        if (!time) {
            throw InputError("{}", csv_.no_number(row[time_column_], time_column_, line));
        }
        if (std::isnan(*time) || *time <= 0) {
            return {};
        }
        if (!status.empty() && status != "ok") {
            csv_.refuse(line, fmt::format("the status \"{:.40}\" comes with a time; write ok, or failed",
                                          row[*status_column_]));
        }
        std::vector<double> values{*time * seconds_per_unit_};
        for (const std::size_t column : metric_columns_) {
            const std::optional<double> value = read_number(row[column]);
            if (std::string& fault = result_.metrics[values.size()].fault; !value && fault.empty()) {
                fault = csv_.no_number(row[column], column, line);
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
                csv_.refuse(parameter.lines[cell],
                            fmt::format("\"{:.40}\" under {} is not a number, though others are; "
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
                csv_.refuse(lines_[row],
                            fmt::format("line {} has the same parameters and another result; keep one row, "
                                        "and put every parameter before the time",
                                        kept_line));
            }
        }
    }

    Recording result_;
    const HeadedCsv& csv_;
    NumberReader numbers_;
    /// For each column, where semicolons suggest a locale that groups with points.
    std::vector<PointDoubt> doubts_;
    std::size_t time_column_;
    double seconds_per_unit_;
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
    const HeadedCsv csv(file.string(), content, find_time, "list the parameters and then time_ms, separated by commas");
    const TableReader blank(csv);
    std::map<std::vector<std::string>, TableReader> readers;
    std::size_t rows = 0;
    csv.read([&](std::span<const std::string> row, std::size_t line) {
        readers.try_emplace(blank.labels(row), blank).first->second.add(row, line);
        csv.check_size(++rows + weight_of_table * readers.size(), line);
    });
    std::vector<Table> tables;
    tables.reserve(readers.size());
    for (auto& [labels, reader] : readers) {
        tables.push_back(std::move(reader).finish(labels, readers.size() > 1));
    }
    return tables;
}

} // namespace paretune::recorded
