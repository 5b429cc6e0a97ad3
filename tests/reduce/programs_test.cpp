#include "tests/harness/pocl.hpp"
#include "tests/reduce/hosts.hpp"

#include <algorithm>
#include <numeric>

using namespace paretune;
using namespace paretune::testing;

namespace {

std::size_t nearest_of(const Numbers& centres, std::span<const double> point) {
    Numbers distances(centres.size() / point.size());
    for (std::size_t at = 0; at < centres.size(); ++at) {
        distances[at / point.size()] += std::pow(point[at % point.size()] - centres[at], 2);
    }
    return std::ranges::min_element(distances) - distances.begin();
}

/// Lloyd's algorithm in doubles.
Numbers lloyd(const Numbers& points, Numbers centres, std::size_t width, int iterations) {
    for (; iterations > 0; --iterations) {
        Numbers offsets(centres.size());
        Numbers counts(centres.size() / width);
        for (std::size_t row = 0; row < points.size(); row += width) {
            const std::size_t nearest = nearest_of(centres, std::span(points).subspan(row, width));
            ++counts[nearest];
            for (std::size_t column = 0; column < width; ++column) {
                offsets[nearest * width + column] += points[row + column] - centres[nearest * width + column];
            }
        }
        for (std::size_t at = 0; at < centres.size(); ++at) {
            centres[at] += offsets[at] / counts[at / width];
        }
    }
    return centres;
}

void check_kmeans(std::size_t rows, std::size_t width, const std::string& prefix, const std::string& options) {
    CAPTURE(options);
    const Folder folder;
    const Numbers points = write_points(folder, rows, width, 7, 1e9);
    const Numbers start(points.begin(), points.begin() + static_cast<std::ptrdiff_t>(7 * width));
    folder.write("start.npy", datasets::encode_npy(start, width));
    run_host(folder,
             prefix + host_of("kmeans") +
                 "data.npy --start start.npy --iterations 2 --tolerance 0 -o c.csv --counts n.npy --labels l.npy " +
                 options);
    CHECK(largest_gap(numbers_in(folder, "c.csv"), lloyd(points, start, width, 2)) < 1e-4);
    const Numbers counts = numbers_in(folder, "n.npy");
    CHECK(std::accumulate(counts.begin(), counts.end(), 0.0) == static_cast<double>(rows));

    const Numbers labels = numbers_in(folder, "l.npy");
    const Numbers centres = numbers_in(folder, "c.csv");
    Numbers nearest;
    for (std::size_t row = 0; row < points.size(); row += width) {
        nearest.push_back(static_cast<double>(nearest_of(centres, std::span(points).subspan(row, width))));
    }
    CHECK(largest_gap(labels, nearest) == 0);
}

/// Unit components with falling variances are right if together they rebuild the covariance matrix.
void check_pca(std::size_t rows, std::size_t width, const std::string& prefix, const std::string& options) {
    CAPTURE(options);
    const Folder folder;
    const Numbers points = write_points(folder, rows, width, 2, 1e9);
    run_host(folder, prefix + host_of("pca") + "data.npy -o c.npy --variances v.csv --mean m.csv " + options);
    const Numbers components = numbers_in(folder, "c.npy");
    const Numbers variances = numbers_in(folder, "v.csv");
    REQUIRE(variances.size() == width);
    CHECK(std::ranges::is_sorted(variances, std::greater()));

    const auto count = static_cast<double>(rows);
    Numbers mean(width);
    for (std::size_t at = 0; at < points.size(); ++at) {
        mean[at % width] += (points[at] - 1e9) / count;
    }
    std::ranges::for_each(mean, [](double& entry) { entry += 1e9; });
    CHECK(largest_gap(numbers_in(folder, "m.csv"), mean) < 1e-5);

    Numbers covariance(width * width);
    Numbers rebuilt(width * width);
    for (std::size_t at = 0; at < covariance.size(); ++at) {
        const std::size_t i = at / width;
        const std::size_t j = at % width;
        for (std::size_t row = 0; row < points.size(); row += width) {
            covariance[at] += (points[row + i] - mean[i]) * (points[row + j] - mean[j]) / (count - 1);
        }
        double overlap = 0;
        for (std::size_t k = 0; k < width; ++k) {
            rebuilt[at] += variances[k] * components[k * width + i] * components[k * width + j];
            overlap += components[i * width + k] * components[j * width + k];
        }
        REQUIRE(std::abs(overlap - (i == j ? 1 : 0)) < 1e-9);
    }
    CHECK(largest_gap(rebuilt, covariance) < 1e-6 * variances[0]);
}

} // namespace

TEST_CASE("kmeans gives Lloyd's centres far from the origin, however it is run") {
    check_kmeans(5003, 3, "", "");
    check_kmeans(5003, 3, "", "-D GROUP=32 -D SUMS=IN_LOCAL -D LANES=1 --memory 0 --chunk 8");
    check_kmeans(1001, 19, "",
                 "--device default --device cpu --threads 2 -D VECTORS=2 --memory 0 --chunk 4 --chunks uniform");
}

TEST_CASE("pca gives the covariance matrix's eigenvectors far from the origin, however it is run") {
    check_pca(3001, 64, "", "");
    check_pca(1001, 19, "", "--device default:GROUP=32,LANES=4 --device cpu:BLOCK_ROWS=8 --memory 0 --chunk 16");
}

TEST_CASE("pca gives each point's coordinates along the components that it keeps") {
    const Folder folder;
    folder.write("line.csv", "x;y\n7;16\n10;20\n13;24\n");
    for (const char* name : {"along.csv", "along.npy"}) {
        run_host(folder, host_of("pca") + "line.csv -n 1 --device cpu --projected " + name);
        CHECK(largest_gap(numbers_in(folder, name), {-5, 0, 5}) < 1e-6);
    }
}

TEST_CASE("Oclgrind finds no race or overrun in any layout" * doctest::skip(!has_oclgrind())) {
    check_kmeans(45, 3, under_oclgrind, "");
    check_kmeans(101, 5, under_oclgrind, "-D GROUP=4 -D SUMS=PER_ITEM -D LANES=4 -D VECTORS=2 --memory 0 --chunk 1");
    check_kmeans(45, 5, under_oclgrind, "-D GROUP=4 -D SUMS=IN_GLOBAL -D LANES=4");
    check_pca(70, 5, under_oclgrind, "");
    check_pca(150, 19, under_oclgrind, "-D GROUP=1 -D LANES=16 -D BLOCK_ROWS=16 --memory 0 --chunk 6");
    check_pca(101, 8, under_oclgrind, "-D GROUP=4 -D LANES=4 -D TILE=2 -D GROUPS=1 -D SUMS=IN_LOCAL");
}

TEST_CASE("two devices share the rows, and each one's part is reported" * needs_pocl()) {
    const Folder folder;
    folder.write("points.json", R"({"rows": 100000, "clusters": 7})");
    const std::string command = "POCL_DEVICES='basic pthread' " + host_of("kmeans") + "points.json -k 7 --chunk 64 ";
    const Json metrics = run_host(folder, command + "--helpers all");
    CHECK(metrics["share_0"].get<double>() + metrics["share_1"].get<double>() == doctest::Approx(1));
    CHECK(metrics["idle_time_1"] <= metrics["time"]);
    // Seven balls, each with a variance of 0.03^2 along three axes.
    CHECK(metrics["inertia"].get<double>() == doctest::Approx(100000 * 3 * 0.03 * 0.03).epsilon(0.05));
    const Json program = Json::parse(read_file(source_folder() / "programs/kmeans/program.json", 1 << 20));
    for (const Json& name : program["reports"]) {
        CHECK(metrics.contains(name.get<std::string>()));
    }
}

TEST_CASE("tiny numbers and repeated points are clustered") {
    const Folder folder;
    folder.write("a.csv", "1e-200,0,0\n1e-200,0,0\n3e-200,0,0\n3e-200,0,0\n3e-200,0,0\n1e-200,0,0\n1e-200,0,0\n");
    const ShellResult result = run_shell(folder, host_of("kmeans") + "a.csv -k 7 -o c.csv");
    CHECK_CONTAINS(result.err, "5 clusters are empty");
    CHECK(std::ranges::max(numbers_in(folder, "c.csv")) * 1e200 == doctest::Approx(3));
}

TEST_CASE("bad input gives status 2 and names the cause") {
    const Folder folder;
    Numbers points = write_points(folder, 3001, 64, 2, 0);
    points[64 * 2000 + 4] = std::nan("");
    folder.write("nan.npy", datasets::encode_npy(points, 64));
    points[64 * 2000 + 4] = 1e30;
    folder.write("far.npy", datasets::encode_npy(points, 64));
    for (const auto& [command, reason] : {std::pair{host_of("pca") + "nan.npy", "row 2001, column 5 is nan"},
                                          {host_of("pca") + "far.npy", "row 2001, column 5 is 1e+30"},
                                          {host_of("pca") + "data.npy -n 65", "lower -n"},
                                          {host_of("kmeans") + "data.npy -k 4000", "lower -k"},
                                          {host_of("kmeans") + "data.npy --start data.npy -k 3", "3001 rows of 64"},
                                          {host_of("pca") + "data.npy --device gpu", "default, cpu or one index"},
                                          {host_of("pca") + "data.npy -D LANES=3", "LANES is"},
                                          {host_of("pca") + "data.npy -D GROUP=0", "GROUP is"},
                                          {host_of("kmeans") + "data.npy --labels data.npy", "would be lost"},
                                          {host_of("pca") + "data.npy -o nowhere/c.csv", "a folder that exists"},
                                          {host_of("pca") + "none.csv", "No such file"}}) {
        const ShellResult result = run_shell(folder, command);
        CHECK(result.status == 2);
        CHECK_CONTAINS(result.err, reason);
    }
}
