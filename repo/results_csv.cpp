#include "repo/results_csv.hpp"

#include "repo/origin_text.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace paretune::repo {
namespace {

constexpr std::array<std::string_view, 9> labels{
    "program", "dataset", "device", "compute_units", "driver", "driver_settings", "origin", "measured_at", "id"};

/// Some spreadsheets trim a cell before they look at it. An apostrophe counts so that guarding can be undone.
bool needs_guard(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" '");
    return first != std::string_view::npos && std::string_view("=+-@\t\r\n").find(text[first]) != std::string::npos;
}

std::string value_cell(const Bindings& bindings, std::string_view name) {
    const auto found = bindings.find(name);
    if (found == bindings.end()) {
        return "";
    }
    if (const bool* truth = std::get_if<bool>(&found->second)) {
        return *truth ? "True" : "False";
    }
    return to_number(found->second) ? to_text(found->second) : csv_cell(to_text(found->second));
}

std::string metric_cell(const Metrics& metrics, std::string_view name) {
    const auto found = metrics.find(name);
    return found == metrics.end() ? "" : fmt::to_string(found->second);
}

bool is_taken(std::string_view name) {
    return name == "time" || name == "status" || std::ranges::count(labels, name) > 0;
}

} // namespace

std::string csv_cell(std::string_view text) {
    std::string cell = needs_guard(text) ? "'" : "";
    // Where the list separator is a semicolon, a spreadsheet would start a new cell after a bare one.
    if (text.find_first_of(",;\"\t\r\n") == std::string_view::npos) {
        return cell.append(text);
    }
    for (const char byte : text) {
        cell.append(byte == '"' ? 2 : 1, byte);
    }
    return '"' + cell + '"';
}

std::string_view without_formula_guard(std::string_view cell) {
    return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

void ResultsCsv::add_columns(const Context& context, const Result& result) {
    const auto add = [](Names& names, const auto& values) {
        for (const auto& entry : values) {
            names.insert(entry.first);
        }
    };
    add(parameters_, result.config);
    add(metrics_, result.metrics);
    add(sizes_, context.sizes);
    metrics_.erase("time");
}

std::string ResultsCsv::heading() const {
    std::string line;
    for (const std::string& name : parameters_) {
        line += csv_cell(is_taken(name) ? "parameter_" + name : name) + ',';
    }
    line += "time,status,";
    for (const std::string& name : metrics_) {
        line += csv_cell(is_taken(name) || parameters_.contains(name) ? "metric_" + name : name) + ',';
    }
    for (const std::string& name : sizes_) {
        line += csv_cell(std::string(csv_size_prefix) + name) + ',';
    }
    return fmt::format("{}{}\r\n", line, fmt::join(labels, ","));
}

std::string ResultsCsv::row(const Context& context, const Result& result) const {
    std::string line;
    for (const std::string& name : parameters_) {
        line += value_cell(result.config, name) + ',';
    }
    line += fmt::format("{},{},", metric_cell(result.metrics, "time"), name_of(result.status));
    for (const std::string& name : metrics_) {
        line += metric_cell(result.metrics, name) + ',';
    }
    for (const std::string& name : sizes_) {
        line += value_cell(context.sizes, name) + ',';
    }
    for (const std::string& label :
         {context.program, context.dataset, context.platform.device, std::to_string(context.platform.compute_units),
          context.platform.driver, context.platform.settings, origin_text(context.origin)}) {
        line += csv_cell(label) + ',';
    }
    if (result.measured_at != 0) {
        line += fmt::format("{:%FT%TZ}", fmt::gmtime(result.measured_at / 1'000'000));
    }
    return fmt::format("{},{}\r\n", line, csv_cell(result.id));
}

std::string results_csv(std::size_t count, const std::function<History(std::size_t)>& history_at) {
    ResultsCsv table;
    std::string text;
    for (bool has_all_columns = false; !has_all_columns;) {
        has_all_columns = true;
        text = table.heading();
        for (std::size_t place = 0; place < count; ++place) {
            const auto [context, results] = history_at(place);
            for (const Result& result : results) {
                table.add_columns(context, result);
            }
            if (place == 0) {
                text = table.heading();
            }
            has_all_columns = text.starts_with(table.heading());
            for (const Result& result : has_all_columns ? std::span(results) : std::span<const Result>()) {
                text += table.row(context, result);
            }
        }
    }
    return text;
}

} // namespace paretune::repo
