#include "tuner/learn/csv_sheet.hpp"

#include "support/error.hpp"
#include "tuner/recorded/headed_csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

namespace paretune::learn {
namespace {

using recorded::folded;
using recorded::unit_of;
using recorded::without_unit;
using Role = Column::Role;
using State = Sheet::State;

bool is_plain_time(std::string_view heading) {
    const std::string stem = without_unit(heading);
    return recorded::plain_time_unit(heading) || stem == "times" || stem == "runtime" || stem == "seconds";
}

bool is_some_time(std::string_view heading) {
    const std::string stem = without_unit(heading);
    const bool is_rate = stem.ends_with("per");
    return is_plain_time(heading) || heading.starts_with("time_") || heading.starts_with("Time ") ||
           stem.ends_with("time") || (unit_of(heading) && !is_rate);
}

bool counts_repeats(std::string_view heading) {
    static const std::set<std::string> words{"repetition", "repeat", "rep",   "run", "trial",
                                             "sample",     "id",     "index", ""};
    return words.contains(folded(heading));
}

/// A heading names a cost, or something to choose, and holds no number.
std::optional<std::size_t> find_cost(std::span<const std::string> cells, const Question& question) {
    const auto cost =
        std::ranges::find_if(cells, [&](auto& cell) { return is_some_time(cell) || question.names(cell); });
    const auto is_number = [](auto& cell) { return recorded::NumberReader(true).number(cell).has_value(); };
    return cost == cells.end() || std::ranges::any_of(cells, is_number)
               ? std::nullopt
               : std::optional<std::size_t>(cost - cells.begin());
}

/// A column as it is read: numbers, with NaN for the cells that are kept as text.
struct Cells {
    std::vector<double> numbers;
    std::unordered_map<std::string, std::uint32_t> codes;
    std::vector<const std::string*> texts;
    /// The row and code of each cell that is no number.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> others;

    bool is_mostly_text() const { return 2 * others.size() > numbers.size(); }
};

class Reader {
public:
    explicit Reader(const recorded::HeadedCsv& csv)
        : sheet_{.name = csv.file()}, csv_(csv), numbers_(csv.number_reader()), cells_(csv.names().size()) {}

    void add(std::span<const std::string> row, std::size_t line) {
        for (std::size_t column = 0; column < cells_.size(); ++column) {
            const std::string& cell = row[column];
            Cells& own = cells_[column];
            own.numbers.push_back(numbers_.number(cell).value_or(unmeasured));
            if (!std::isfinite(own.numbers.back())) {
                own.numbers.back() = unmeasured;
                const auto [entry, is_new] = own.codes.try_emplace(cell, own.codes.size());
                if (is_new) {
                    own.texts.push_back(&entry->first);
                }
                own.others.emplace_back(lines_.size(), entry->second);
            }
        }
        lines_.push_back(line);
    }

    Sheet finish(Question& question) && {
        csv_.check_decimal_marks(numbers_);
        sheet_.states.resize(lines_.size());
        const std::vector<std::size_t> costs = find_costs(question);
        const std::size_t first = std::ranges::min(costs);
        const auto is_input = [&](std::size_t at) {
            return !counts_repeats(csv_.names()[at]) && !cells_[at].is_mostly_text();
        };
        bool inputs_lead = false;
        for (std::size_t at = 0; at < first; ++at) {
            inputs_lead = inputs_lead || is_input(at);
        }
        const bool are_parameters = leads_with_parameters(first, question);
        for (std::size_t at = 0; at < cells_.size(); ++at) {
            const std::string& name = csv_.names()[at];
            const bool is_cost = std::ranges::count(costs, at) > 0;
            if (folded(name) == "status") {
                read_states(at);
            } else if (const bool may_be_measured = !cells_[at].is_mostly_text() && !question.names(name);
                       is_cost || (may_be_measured && (is_some_time(name) || (at > first && inputs_lead)))) {
                if (!is_cost && !is_some_time(name) && !counts_repeats(name) &&
                    std::ranges::count(question.ignored, name) == 0) {
                    sheet_.passed_over.push_back(name);
                }
                add_measurement(at, is_cost, question);
            } else if (!counts_repeats(name) || question.names(name)) {
                add_input(at, question.chosen.empty() && at < first && (are_parameters || cells_[at].is_mostly_text()),
                          question);
            }
        }
        return std::move(sheet_);
    }

private:
    [[noreturn]] void refuse_cell(std::size_t column, std::pair<std::uint32_t, std::uint32_t> cell) const {
        throw InputError("{}", csv_.no_number(*cells_[column].texts[cell.second], column, lines_[cell.first]));
    }

    /// The one column of costs, or the several that are chosen between.
    std::vector<std::size_t> find_costs(Question& question) const {
        const std::vector<std::string>& names = csv_.names();
        auto metric = std::ranges::find(names, question.metric);
        if (metric == names.end() && question.metric == "time") {
            metric = std::ranges::find_if(names, is_plain_time);
        }
        if (metric != names.end() && std::ranges::count(question.chosen, *metric) == 0) {
            question.metric = *metric;
            return {static_cast<std::size_t>(metric - names.begin())};
        }
        std::vector<std::size_t> costs;
        for (std::size_t at = 0; at < names.size(); ++at) {
            if (question.chosen.empty() ? is_some_time(names[at])
                                        : std::ranges::count(question.chosen, names[at]) > 0) {
                costs.push_back(at);
            }
        }
        if (costs.size() < std::max<std::size_t>(question.chosen.size(), 2)) {
            csv_.refuse(csv_.heading_line(),
                        fmt::format("name the column of costs with --minimize, or each choice's own column "
                                    "with --choose; there are {:.300}",
                                    fmt::format("{}", fmt::join(names, ", "))));
        }
        question.chosen.clear();
        std::ranges::transform(costs, std::back_inserter(question.chosen), [&](std::size_t at) { return names[at]; });
        return costs;
    }

    /// Whether all the columns before the time say what ran, apart from those that --feature names. If it names none
    /// of them, text says what ran and numbers say on what. Where that text can only be the device, it is chosen.
    bool leads_with_parameters(std::size_t time, Question& question) const {
        bool has_text = false;
        bool has_devices = false;
        for (std::size_t at = 0; at < cells_.size(); ++at) {
            const std::string& name = csv_.names()[at];
            if (at < time && std::ranges::count(question.features, name) > 0) {
                return true;
            }
            if (folded(name) == "device") {
                has_devices = at < time && cells_[at].codes.size() > 1;
            } else if (at < time && folded(name) != "status" && !counts_repeats(name) &&
                       std::ranges::count(question.ignored, name) == 0) {
                has_text = has_text || cells_[at].is_mostly_text();
            }
        }
        if (question.chosen.empty() && has_devices && !has_text) {
            question.chosen = {"device"};
        }
        return !has_text;
    }

    void read_states(std::size_t column) {
        static const std::set<std::string> successes{"", "ok", "correct", "success", "true"};
        for (const auto& [row, code] : cells_[column].others) {
            const std::string word = folded(*cells_[column].texts[code]);
            sheet_.states[row] = successes.contains(word) ? State::ok
                                 : word == "timeout"      ? State::slow
                                 : word == "wrong"        ? State::wrong
                                                          : State::failed;
        }
    }

    /// A cell without a digit, such as "n/a", was not measured.
    void add_measurement(std::size_t column, bool is_cost, const Question& question) {
        Cells& own = cells_[column];
        const std::string& name = csv_.names()[column];
        for (const auto& cell : own.others) {
            if (question.names(name) && own.texts[cell.second]->find_first_of("0123456789") != std::string::npos) {
                refuse_cell(column, cell);
            }
        }
        const double unit = is_cost ? unit_of(name).value_or(recorded::plain_time_unit(name).value_or(1)) : 1;
        for (double& number : own.numbers) {
            number = is_cost && number <= 0 ? unmeasured : number * unit;
        }
        sheet_.columns.push_back({name, Role::measurement, std::move(own.numbers)});
    }

    void add_input(std::size_t column, bool is_chosen, const Question& question) {
        Cells& own = cells_[column];
        const std::string& name = csv_.names()[column];
        const bool is_device = folded(name) == "device";
        const bool is_parameter = is_chosen && !is_device;
        Column result{is_device ? "device" : name, is_parameter ? Role::parameter : Role::given};
        const bool is_feature =
            std::ranges::count(question.features, name) > 0 ||
            (!is_parameter && !question.names(name) && std::ranges::count(question.ignored, name) == 0);
        if (!own.others.empty() && !own.is_mostly_text() && is_feature && !is_device) {
            refuse_cell(column, own.others.front());
        }
        if (!own.others.empty()) {
            std::map<Scalar, double> levels;
            std::vector<const double*> codes;
            for (std::size_t row = 0, other = 0; row < own.numbers.size(); ++row) {
                const bool is_text = std::isnan(own.numbers[row]);
                codes.push_back(
                    &levels[is_text ? Scalar(*own.texts[own.others[other++].second]) : as_scalar(own.numbers[row])]);
            }
            for (auto& [level, code] : levels) {
                code = static_cast<double>(result.levels.size());
                result.levels.push_back(level);
            }
            std::ranges::transform(codes, own.numbers.begin(), [](const double* code) { return *code; });
        }
        result.values = std::move(own.numbers);
        sheet_.columns.push_back(std::move(result));
    }

    Sheet sheet_;
    const recorded::HeadedCsv& csv_;
    recorded::NumberReader numbers_;
    std::vector<Cells> cells_;
    /// Of each row.
    std::vector<std::size_t> lines_;
};

} // namespace

std::optional<Sheet> csv_sheet(const std::string& name, std::string_view text, Question& question) {
    const recorded::HeadedCsv csv(
        name, text, [&](auto cells) { return find_cost(cells, question); },
        "call that column time_ms, or if each choice has a column of its own, name them all, "
        "as in --choose cpu --choose gpu");
    if (std::ranges::count(csv.names(), "origin") > 0 && std::ranges::count(csv.names(), "measured_at") > 0) {
        return std::nullopt;
    }
    Reader reader(csv);
    csv.read([&](std::span<const std::string> row, std::size_t line) { reader.add(row, line); });
    return std::move(reader).finish(question);
}

} // namespace paretune::learn
