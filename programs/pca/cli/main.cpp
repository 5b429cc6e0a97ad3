#include "programs/host/output.hpp"
#include "programs/pca/components.hpp"
#include "programs/reduce/command.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/stopwatch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace paretune::pca {
namespace {

constexpr std::size_t most_columns = 2048;
/// Enough for a median that lies well inside the data.
constexpr std::size_t sampled_rows = 255;

struct Options : reduce::Options {
    std::size_t count = 0;
    std::string components;
    std::string variances;
    std::string mean;
    std::string projected;
};

Options parse(host::Arguments& arguments) {
    Options options{{.dataset = share_folder() / "programs/pca/points.json"}};
    arguments.number("-n,--count", options.count, 1, most_columns, "How many components to keep; by default, all");
    arguments.text("-o,--components", options.components, "Write them to this .npy or CSV file, one in a row");
    arguments.text("--variances", options.variances, "Write the variance along each to this file");
    arguments.text("--mean", options.mean, "Write the mean row to this file");
    arguments.text("--projected", options.projected, "Write each point's coordinates along them to this file");
    reduce::parse_options(arguments, options);
    host::check_outputs({options.components, options.variances, options.mean, options.projected}, {options.dataset});
    return options;
}

void check_shape(const datasets::Table& table, std::size_t count) {
    if (table.rows() < 2) {
        throw InputError("{}: one row has no variance; give at least two", table.name());
    }
    if (table.width() > most_columns) {
        throw InputError("{}: it has over {} columns; choose fewer with --columns", table.name(), most_columns);
    }
    if (count > table.width()) {
        throw InputError("{}: its {} columns are too few for {} components; lower -n", table.name(), table.width(),
                         count);
    }
}

void check_sums(const reduce::Values& sums, const reduce::Rows& rows) {
    if (!std::ranges::all_of(sums.at("products"), [](double sum) { return std::isfinite(sum); })) {
        rows.blame();
    }
    if (sums.at("rows")[0] != static_cast<double>(rows.count())) {
        throw RunError("the kernels counted {} rows instead of {}", sums.at("rows")[0], rows.count());
    }
}

/// Returns the part of the `total` variance that they explain.
double print_shares(std::span<const double> variances, double total) {
    fmt::print("component      share  cumulative\n");
    double explained = 0;
    for (std::size_t component = 0; component < variances.size(); ++component) {
        const double share = total > 0 ? variances[component] / total : 0;
        explained += share;
        fmt::print("{:9} {:10.7f} {:11.7f}\n", component + 1, share, explained);
    }
    return explained;
}

void run(host::Arguments& arguments) {
    const Options options = parse(arguments);
    const Stopwatch loading;
    const datasets::Table table = reduce::open_dataset(options);
    check_shape(table, options.count);
    const std::size_t width = table.width();
    const std::vector<double> sample = reduce::sample_rows(table, sampled_rows, 0);
    const reduce::Frame frame = reduce::Frame::suiting(table, sample);
    const reduce::Rows rows(table, frame, options.memory_bytes());
    std::vector<double> shift = reduce::medians(sample, width);
    frame.enter(shift);
    Metrics metrics{{"load_time", loading.seconds()}};

    reduce::Reduction reduction({share_folder() / "kernels/pca/pca.cl", width}, rows, options.sharing);
    const Stopwatch watch;
    const reduce::Values sums = reduction.run({{"shift", shift}});
    check_sums(sums, rows);
    Components result = find_components(sums);
    metrics["time"] = watch.seconds();

    std::ranges::transform(result.mean, shift, result.mean.begin(), std::plus());
    frame.leave(result.mean);
    for (double& variance : result.variances) {
        variance *= frame.unit * frame.unit;
    }
    const double total = std::accumulate(result.variances.begin(), result.variances.end(), 0.0);
    const std::size_t count = options.count > 0 ? options.count : std::min(width, rows.count());
    const std::span variances = std::span(result.variances).first(count);
    reduce::write_matrix(options.components, std::span(result.directions).first(count * width), width);
    reduce::write_matrix(options.variances, variances, 1);
    reduce::write_matrix(options.mean, result.mean, width);
    reduce::write_results<double>(options.projected, table, count,
                                  [&](std::span<double> points) { return project(points, result, count); });
    fmt::print("{} points of {} numbers, with a total variance of {:.7g}\n", rows.count(), width, total);
    metrics["explained"] = print_shares(variances, total);
    reduce::print_metrics(reduction, metrics);
}

} // namespace
} // namespace paretune::pca

int main(int argc, char** argv) {
    return paretune::host::run_program("paretune-pca", "Finds the principal components of the rows of a file.", argc,
                                       argv, paretune::pca::run);
}
