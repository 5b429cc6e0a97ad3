#include "programs/reduce/command.hpp"

#include "programs/host/output.hpp"
#include "programs/reduce/blobs.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <sstream>

namespace paretune::reduce {
namespace {

datasets::Table with_notes_printed(datasets::Table table) {
    for (const std::string& note : table.notes) {
        fmt::print(stderr, "{}: {}\n", table.name(), note);
    }
    return table;
}

template <typename T>
std::string csv_lines(std::span<const T> numbers, std::size_t width) {
    std::string text;
    for (std::size_t at = 0; at < numbers.size(); at += width) {
        fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(numbers.subspan(at, width), ","));
    }
    return text;
}

} // namespace

void parse_options(host::Arguments& arguments, Options& options) {
    arguments.section("Data");
    arguments.text("dataset", options.dataset, "A .npy or CSV file with a row for each point");
    if (options.dataset.empty()) {
        arguments.require("dataset");
    }
    arguments.text("--columns", options.columns, "Headings, numbers from 1 or ranges, with commas between them");
    arguments.number("--heading", options.heading, 0, 900, "The last line of a CSV file before its data");
    arguments.number("--memory", options.memory_mib, 0, 1 << 30, "Data over this many MiB is read again in each pass");

    Sharing& sharing = options.sharing;
    arguments.section("Devices");
    arguments.texts("--device", sharing.devices, "default, cpu or an index, then perhaps :NAME=VALUE,...; repeatable");
    arguments.choice("--helpers", sharing.helpers, {"none", "all"}, "Whether the other devices and the CPU join in");
    arguments.number("--threads", sharing.threads, 1, 1024, "Threads of --device cpu; by default, the spare cores");
    arguments.texts("-D", sharing.macros, "NAME=VALUE: a macro for every device; repeatable");
    arguments.number("--chunk", sharing.chunk_kib, 1, 1 << 20, "KiB in the largest chunk");
    arguments.choice("--chunks", sharing.chunks, {"adaptive", "uniform"}, "Whether chunks follow each device's speed");
    if (const std::vector<std::string> flags = arguments.parse(); !flags.empty()) {
        throw InputError("{}: reductions take no compiler flags, since those could undo their exact sums", flags[0]);
    }
}

datasets::Table open_dataset(const Options& options) {
    if (options.dataset.ends_with(".json")) {
        if (!options.columns.empty()) {
            throw InputError("--columns is for .npy and CSV files; set \"width\" in {} instead", options.dataset);
        }
        return draw_blobs(options.dataset);
    }
    datasets::TableChoice choice{.heading = options.heading};
    std::istringstream columns(options.columns);
    for (std::string column; std::getline(columns >> std::ws, column, ',');) {
        choice.columns.push_back(column);
    }
    return with_notes_printed(datasets::Table::open(options.dataset, choice));
}

std::pair<std::vector<double>, std::size_t> read_matrix(const std::filesystem::path& file) {
    const datasets::Table table = with_notes_printed(datasets::Table::open(file));
    if (table.rows() * table.width() > Function::most_entries) {
        throw InputError("{}: it holds over {} numbers; is it the right file?", table.name(), Function::most_entries);
    }
    return {sample_rows(table, table.rows(), 0), table.width()};
}

void write_matrix(const std::filesystem::path& file, std::span<const double> numbers, std::size_t width) {
    if (file.extension() == ".npy") {
        write_file(file, datasets::encode_npy(numbers, width));
    } else if (!file.empty()) {
        write_file(file, csv_lines(numbers, width));
    }
}

template <typename T>
void write_results(const std::filesystem::path& file, const datasets::Table& table, std::size_t width,
                   const RowResults<T>& results_of) {
    if (file.empty()) {
        return;
    }
    const bool is_npy = file.extension() == ".npy";
    std::ofstream out(file, std::ios::binary);
    if (is_npy) {
        const std::array shape = {table.rows(), width};
        out << (std::is_integral_v<T> ? datasets::npy_header("i4", std::span(shape).first(width == 1 ? 1 : 2))
                                      : datasets::npy_header("f8", shape));
    }
    const auto check = [&] {
        if (!out) {
            throw RunError("{}: cannot write it: {}", file.string(), std::strerror(errno));
        }
    };
    read_blocks(table, {0, table.rows()}, 256, [&](std::size_t, std::span<double> rows) {
        check();
        const std::vector<T> results = results_of(rows);
        if (is_npy) {
            out.write(reinterpret_cast<const char*>(results.data()), std::ssize(results) * sizeof(T));
        } else {
            out << csv_lines(std::span(results), width);
        }
    });
    out.close();
    check();
}

template void write_results(const std::filesystem::path&, const datasets::Table&, std::size_t, const RowResults<int>&);
template void write_results(const std::filesystem::path&, const datasets::Table&, std::size_t,
                            const RowResults<double>&);

void print_metrics(const Reduction& reduction, Metrics metrics) {
    std::fflush(stdout);
    fmt::print(stderr, "{}", reduction.report());
    metrics.merge(reduction.metrics());
    fmt::print("{}\n", host::metrics_line(metrics));
}

} // namespace paretune::reduce
