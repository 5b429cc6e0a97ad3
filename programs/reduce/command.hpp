#pragma once

#include "programs/host/arguments.hpp"
#include "programs/reduce/reduction.hpp"

// What the command lines of all the reductions share.

namespace paretune::reduce {

struct Options {
    /// A .npy or CSV file, or a .json file that describes generated points.
    std::string dataset;
    std::string columns;
    int heading = -1;
    std::size_t memory_mib = 256;
    Sharing sharing;

    std::size_t memory_bytes() const { return memory_mib << 20; }
};

/// Adds these options after the program's own, and parses all of them.
void parse_options(host::Arguments& arguments, Options& options);

/// Prints the table's notes to stderr.
datasets::Table open_dataset(const Options& options);

/// All the numbers of a small .npy or CSV file, row by row, and the width of a row.
std::pair<std::vector<double>, std::size_t> read_matrix(const std::filesystem::path& file);

/// Writes doubles to a .npy file, or else CSV, unless `file` is empty.
void write_matrix(const std::filesystem::path& file, std::span<const double> numbers, std::size_t width);

/// Gives the results for some whole rows of a table, which it may overwrite.
template <typename T>
using RowResults = std::function<std::vector<T>(std::span<double> rows)>;

/// Like `write_matrix`, for `width` results of each row, without holding them all. For doubles, and for ints, of which
/// one to a row is a vector.
template <typename T>
void write_results(const std::filesystem::path& file, const datasets::Table& table, std::size_t width,
                   const RowResults<T>& results_of);

/// Prints each member's share to stderr, and then all the metrics as the last line of stdout.
void print_metrics(const Reduction& reduction, Metrics metrics);

} // namespace paretune::reduce
