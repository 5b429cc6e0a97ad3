#include "programs/reduce/command.hpp"
#include "support/error.hpp"
#include "support/stopwatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace paretune::reduce {
namespace {

/// Nested lists, one level for each axis. JSON has only null for what is not finite.
std::string json_of(std::span<const double> numbers, std::span<const std::size_t> shape) {
    if (shape.empty()) {
        return std::isfinite(numbers[0]) ? fmt::format("{}", numbers[0]) : "null";
    }
    const std::size_t step = numbers.size() / shape[0];
    std::string text;
    for (std::size_t at = 0; at < numbers.size(); at += step) {
        text += (at == 0 ? "[" : ", ") + json_of(numbers.subspan(at, step), shape.subspan(1));
    }
    return text + "]";
}

Values read_inputs(const std::vector<std::string>& settings, const Function& function) {
    Values inputs;
    for (const std::string& setting : settings) {
        const auto [name, file] = split_setting(setting, "--input");
        const auto variable = std::ranges::find(function.variables(), name, &Variable::name);
        if (variable == function.variables().end() || variable->role != Role::input) {
            throw InputError("--input {0}: {1} has no line \"#pragma reduce input {0}\"", name, function.name());
        }
        inputs[name] = read_matrix(file).first;
    }
    return inputs;
}

void run(host::Arguments& arguments) {
    Options options;
    std::string file;
    std::vector<std::string> size_settings;
    std::vector<std::string> input_settings;
    arguments.text("function", file, "An OpenCL C file with the function and its variable list");
    arguments.require("function");
    arguments.texts("--size", size_settings, "NAME=NUMBER, for one of the function's sizes; repeatable");
    arguments.texts("--input", input_settings, "NAME=FILE: a .npy or CSV file for one of its inputs; repeatable");
    parse_options(arguments, options);
    Sizes sizes;
    for (const std::string& setting : size_settings) {
        const auto [name, number] = split_setting(setting, "--size");
        sizes[name] = positive_number(number, Function::most_entries, "--size " + name);
    }

    const Stopwatch loading;
    const datasets::Table table = open_dataset(options);
    const Function function(file, table.width(), sizes);
    const Values inputs = read_inputs(input_settings, function);
    const Rows rows(table, Frame::plain(table.width()), options.memory_bytes());
    const double load_time = loading.seconds();

    Reduction reduction(function, rows, options.sharing);
    const Stopwatch watch;
    const Values outputs = reduction.run(inputs);
    const double time = watch.seconds();

    std::vector<std::string> members;
    for (const Variable& variable : function.variables()) {
        if (variable.role != Role::input) {
            members.push_back(
                fmt::format("\"{}\": {}", variable.name, json_of(outputs.at(variable.name), variable.shape)));
        }
    }
    fmt::print("{{{}}}\n", fmt::join(members, ", "));
    print_metrics(reduction, {{"time", time}, {"load_time", load_time}});
}

} // namespace
} // namespace paretune::reduce

int main(int argc, char** argv) {
    return paretune::host::run_program(
        "paretune-reduce", "Runs your own reduction function over the rows of a file, and prints its outputs as JSON.",
        argc, argv, paretune::reduce::run);
}
