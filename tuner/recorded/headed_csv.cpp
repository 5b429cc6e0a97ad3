#include "tuner/recorded/headed_csv.hpp"

#include "support/error.hpp"

#include <algorithm>
#include <set>

namespace paretune::recorded {
namespace {

constexpr std::size_t most_columns = 2000;
constexpr std::size_t most_cells = 32'000'000;
constexpr std::size_t most_title_lines = 100;
constexpr std::string_view before_unit = "_ ([";

std::optional<double> seconds_in(const std::string& unit) {
    static const std::map<std::string, double> units{{"s", 1},     {"sec", 1},   {"seconds", 1}, {"ms", 1e-3},
                                                     {"us", 1e-6}, {"µs", 1e-6}, {"ns", 1e-9}};
    const auto found = units.find(unit);
    return found == units.end() ? std::nullopt : std::optional(found->second);
}

} // namespace

HeadedCsv::HeadedCsv(std::string file, std::string_view text, const CostFinder& find_cost, std::string_view remedy)
    : file_(std::move(file)), text_(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0)) {
    if (text_.find('\0') != std::string_view::npos) {
        throw InputError("{}: not UTF-8 text; save it as \"CSV UTF-8\"", file_);
    }
    for (const char separator : {',', ';', '\t'}) {
        datasets::read_rows(text_, separator, [&](std::span<const std::string> cells, std::size_t line) {
            if (const auto cost = find_cost(cells); cost && cells.size() > std::max<std::size_t>(names_.size(), 1)) {
                separator_ = separator;
                line_ = line;
                names_.assign(cells.begin(), cells.end());
                cost_column_ = *cost;
            }
            return line < most_title_lines;
        });
    }
    if (names_.empty()) {
        throw InputError("{}: no heading names a time; {}", file_, remedy);
    }
    if (names_.size() > most_columns) {
        refuse(line_, fmt::format("more than {} columns; leave some out", most_columns));
    }
    std::set<std::string_view> seen;
    for (const std::string& name : names_) {
        if (!name.empty() && !seen.insert(name).second) {
            refuse(line_, fmt::format("two columns are called \"{}\"; rename one", name));
        }
    }
}

bool HeadedCsv::is_comment(std::span<const std::string> cells) const {
    // A value may start with # too, but then its row reaches the cost.
    return cells[0].starts_with("# ")
               ? cells.size() < names_.size()
               : cells[0].starts_with('#') && cells.size() <= std::max<std::size_t>(cost_column_, 1);
}

void HeadedCsv::read(const std::function<void(std::span<const std::string>, std::size_t)>& take) const {
    std::size_t rows = 0;
    std::vector<std::string> padded;
    datasets::read_rows(text_, separator_, [&](std::span<const std::string> cells, std::size_t line) {
        if (line <= line_ || is_comment(cells) || std::ranges::equal(cells, names_)) {
            return true;
        }
        // In a narrow table, a lone cell may be a configuration whose other cells are empty.
        if (cells.size() > names_.size() || (cells.size() == 1 && names_.size() > 3)) {
            refuse(line, fmt::format("the heading has {} cells and this row {}; remove the row, or make it match",
                                     names_.size(), cells.size()));
        }
        check_size(++rows, line);
        if (cells.size() < names_.size()) {
            padded.assign(cells.begin(), cells.end());
            padded.resize(names_.size());
            cells = padded;
        }
        take(cells, line);
        return true;
    });
    if (rows == 0) {
        refuse(line_, "no row follows the heading; add one for each measurement");
    }
}

void HeadedCsv::check_size(std::size_t rows, std::size_t line) const {
    if (rows * names_.size() > most_cells) {
        refuse(line, fmt::format("more than {} cells; leave some rows out", most_cells));
    }
}

void HeadedCsv::check_decimal_marks(const NumberReader& numbers) const {
    if (const auto clash = numbers.clash()) {
        throw InputError("{}: \"{}\" and \"{}\" use different decimal marks; use one, and no thousands separator",
                         file_, clash->first, clash->second);
    }
}

std::string HeadedCsv::no_number(std::string_view cell, std::size_t column, std::size_t line) const {
    return fmt::format("{}, line {}: \"{:.40}\" under {} is not a number; write it like 1234.5, with no unit or "
                       "thousands separator",
                       file_, line, cell, names_[column]);
}

void HeadedCsv::refuse(std::size_t line, std::string_view message) const {
    throw InputError("{}, line {}: {}", file_, line, message);
}

std::optional<double> unit_of(std::string_view heading) {
    const std::size_t start = heading.find_last_of(before_unit);
    return start == std::string_view::npos ? std::nullopt : seconds_in(folded(heading.substr(start)));
}

std::string without_unit(std::string_view heading) {
    return folded(unit_of(heading) ? heading.substr(0, heading.find_last_of(before_unit)) : heading);
}

std::optional<double> plain_time_unit(std::string_view heading) {
    constexpr std::string_view word = "time";
    const std::string letters = folded(heading);
    if (!letters.starts_with(word)) {
        return std::nullopt;
    }
    return letters == word ? 1 : seconds_in(letters.substr(word.size()));
}

} // namespace paretune::recorded
