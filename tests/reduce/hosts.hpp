#pragma once

#include "datasets/npy.hpp"
#include "programs/reduce/command.hpp"
#include "support/json.hpp"
#include "support/random.hpp"
#include "tests/harness/oclgrind.hpp"
#include "tests/harness/shell.hpp"

namespace paretune::testing {

using Numbers = std::vector<double>;

const std::string under_oclgrind = "oclgrind --check-api --data-races --compute-units 2 ";

inline std::string host_of(std::string_view name) {
    return fmt::format("'" PARETUNE_BIN "/paretune-{}' ", name);
}

/// Requires success, with no complaint from Oclgrind, and gives the metrics.
inline Json run_host(const Folder& folder, const std::string& command) {
    const ShellResult result = run_shell(folder, command);
    REQUIRE_MESSAGE(result.status == 0, command, result.err);
    CHECK_MESSAGE(result.err.starts_with("    share"), command, result.err);
    return Json::parse(result.out.substr(result.out.rfind('{')));
}

/// Writes data.npy: rows around `clusters` points, whose columns differ in spread and depend on one another.
inline Numbers write_points(const Folder& folder, std::size_t rows, std::size_t width, int clusters, double offset) {
    Random random(rows);
    Numbers points(rows * width);
    for (std::size_t at = 0; at < points.size(); ++at) {
        const std::size_t column = at % width;
        const double previous =
            column == 0 ? 40.0 * static_cast<double>(at / width % clusters) : points[at - 1] - offset;
        points[at] = offset + previous / 2 + random.normal() * static_cast<double>(1 + column % 5);
    }
    folder.write("data.npy", datasets::encode_npy(points, width));
    return points;
}

inline Numbers numbers_in(const Folder& folder, const char* name) {
    return reduce::read_matrix(folder.path() / name).first;
}

inline double largest_gap(const Numbers& found, const Numbers& expected) {
    REQUIRE(found.size() == expected.size());
    double gap = 0;
    for (std::size_t at = 0; at < found.size(); ++at) {
        gap = std::max(gap, std::abs(found[at] - expected[at]));
    }
    return gap;
}

} // namespace paretune::testing
