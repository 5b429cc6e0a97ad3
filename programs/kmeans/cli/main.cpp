#include "programs/host/output.hpp"
#include "programs/kmeans/lloyd.hpp"
#include "programs/reduce/command.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/stopwatch.hpp"

#include <algorithm>

namespace paretune::kmeans {
namespace {

constexpr std::size_t most_clusters = 16384;
/// A work-item keeps its rows in private memory.
constexpr std::size_t most_columns = 4096;

struct Options : reduce::Options {
    std::size_t clusters = 125;
    std::size_t seed = 0;
    Stopping stopping;
    std::string start;
    std::string centres;
    std::string counts;
    std::string labels;
};

Options parse(host::Arguments& arguments) {
    Options options{{.dataset = share_folder() / "programs/kmeans/points.json"}};
    arguments.number("-k,--clusters", options.clusters, 1, most_clusters, "How many clusters to find");
    arguments.text("-o,--centres", options.centres, "Write the centres to this .npy or CSV file, one in a row");
    arguments.text("--counts", options.counts, "Write the number of points in each cluster to this file");
    arguments.text("--labels", options.labels, "Write each point's cluster, from 0, to this file");
    arguments.text("--start", options.start, "Start from the centres in this file, instead of k-means++");
    arguments.number("--seed", options.seed, 0, 1e15, "Fixes the choices of k-means++");
    arguments.number("--iterations", options.stopping.iterations, 0, 1e6, "The most times that the centres move");
    arguments.number("--tolerance", options.stopping.tolerance, 0, 1,
                     "Stop when their squared moves sum to less than this part of the variance; 0 never does");
    reduce::parse_options(arguments, options);
    host::check_outputs({options.centres, options.counts, options.labels}, {options.dataset});
    return options;
}

/// They also settle the number of clusters.
std::vector<double> read_start(Options& options, bool has_clusters, std::size_t width) {
    auto [centres, own_width] = reduce::read_matrix(options.start);
    const std::size_t clusters = centres.size() / own_width;
    if (own_width != width || clusters > most_clusters || (has_clusters && clusters != options.clusters)) {
        throw InputError("{}: it has {} rows of {} numbers; give a row of {} for each of the {} clusters",
                         options.start, clusters, own_width, width, options.clusters);
    }
    options.clusters = clusters;
    return centres;
}

void run(host::Arguments& arguments) {
    Options options = parse(arguments);
    const Stopwatch loading;
    const datasets::Table table = reduce::open_dataset(options);
    const std::size_t width = table.width();
    std::vector<double> centres =
        options.start.empty() ? std::vector<double>() : read_start(options, arguments.given("-k"), width);
    if (table.rows() < options.clusters) {
        throw InputError("{}: its {} rows are too few for {} clusters; lower -k", table.name(), table.rows(),
                         options.clusters);
    }
    if (width > most_columns) {
        throw InputError("{}: it has over {} columns; choose fewer with --columns", table.name(), most_columns);
    }
    const reduce::Function function(share_folder() / "kernels/kmeans/kmeans.cl", width, {{"K", options.clusters}});
    std::vector<double> sample =
        reduce::sample_rows(table, Seeds::suitable_rows(options.clusters, width), options.seed);
    const reduce::Frame frame = reduce::Frame::suiting(table, sample);
    const reduce::Rows rows(table, frame, options.memory_bytes());
    Metrics metrics{{"load_time", loading.seconds()}};

    const Stopwatch seeding;
    frame.enter(sample);
    frame.enter(centres);
    const Seeds seeds(sample, width);
    if (centres.empty()) {
        centres = seeds.choose(options.clusters, options.seed);
    }
    metrics["seed_time"] = seeding.seconds();

    reduce::Reduction reduction(function, rows, options.sharing);
    const Stopwatch watch;
    Clustering result = cluster(reduction, rows, std::move(centres), seeds, options.stopping);
    metrics["time"] = watch.seconds();
    metrics["inertia"] = result.inertia * frame.unit * frame.unit;
    metrics["iterations"] = static_cast<double>(result.iterations);

    reduce::write_results<int>(options.labels, table, 1, [&](std::span<double> points) {
        frame.enter(points);
        return Seeds(points, width).nearest(result.centres);
    });
    frame.leave(result.centres);
    reduce::write_matrix(options.centres, result.centres, width);
    reduce::write_matrix(options.counts, result.counts, 1);
    if (const auto empty = std::ranges::count(result.counts, 0); empty > 0) {
        fmt::print(stderr, "{} clusters are empty; the data may have fewer distinct points than -k\n", empty);
    }
    if (!result.has_settled && options.stopping.tolerance > 0 && result.iterations > 0) {
        fmt::print(stderr, "the centres were still moving after {} iterations\n", result.iterations);
    }
    fmt::print("{} points of {} numbers in {} clusters, with inertia {:.7g}\n", rows.count(), width, options.clusters,
               metrics["inertia"]);
    reduce::print_metrics(reduction, metrics);
}

} // namespace
} // namespace paretune::kmeans

int main(int argc, char** argv) {
    return paretune::host::run_program("paretune-kmeans", "Clusters the rows of a file by k-means.", argc, argv,
                                       paretune::kmeans::run);
}
