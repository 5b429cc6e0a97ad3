#include "programs/gemm/matrix.hpp"

#include "datasets/dataset.hpp"
#include "support/error.hpp"
#include "support/random.hpp"
#include "support/stopwatch.hpp"

#include <bit>
#include <cstring>

namespace paretune::gemm {

namespace {

/// The kernel's indices are ints.
constexpr std::int64_t most_elements = 1 << 30;

} // namespace

Matrix read_matrix(const std::filesystem::path& file) {
    const auto data = datasets::Dataset::open_file(file);
    const Bindings sizes = data.sizes({});
    const auto size = [&](const char* name) {
        return sizes.contains(name) ? std::get<std::int64_t>(sizes.at(name)) : 0;
    };
    if (size("count") == 0 || size("count") != size("height") * size("width")) {
        throw InputError("{}: it is not a matrix of real numbers; save one with two axes, as in "
                         "numpy.save(file, x.reshape(len(x), -1))",
                         file.string());
    }
    if (size("count") > most_elements) {
        throw InputError("{}: it has over 2^30 elements; multiply it in parts", file.string());
    }
    const std::string bytes = data.elements({});
    Matrix matrix{static_cast<int>(size("height")), static_cast<int>(size("width")), std::vector<float>(size("count"))};
    std::memcpy(matrix.values.data(), bytes.data(), bytes.size());
    return matrix;
}

std::string encode_npy(const Matrix& matrix) {
    using namespace std::string_literals;
    const std::string fields =
        fmt::format("{{'descr': '{}f4', 'fortran_order': False, 'shape': ({}, {})}}",
                    std::endian::native == std::endian::little ? '<' : '>', matrix.rows, matrix.columns);
    // Version 1.0 with 118 bytes of fields, so that the numbers start at 128.
    std::string bytes = "\x93NUMPY\x01\x00\x76\x00"s + fmt::format("{:117}\n", fields);
    bytes.append(reinterpret_cast<const char*>(matrix.values.data()), matrix.values.size() * sizeof(float));
    return bytes;
}

Product multiply(const host::Device& device, const Tiling& tiling, const std::vector<std::string>& flags,
                 const Matrix& a, const Matrix& b) {
    const std::int64_t count = std::int64_t{a.rows} * b.columns;
    if (count > most_elements) {
        throw InputError("a product of {} x {} has over 2^30 elements; multiply in parts", a.rows, b.columns);
    }
    const Tiling tiles = tiling.settled(device);
    const std::string source =
        host::bundled_source("host", {"lanes"}) + host::bundled_source("gemm", {"edges", "tile", "gemm"});
    const host::Kernel kernel = device.build(source, tiles.defines(), flags).kernel("gemm");
    const host::Buffer left = device.upload(a.values);
    const host::Buffer right = device.upload(b.values);
    const host::Buffer result = device.buffer(count * sizeof(float), "multiply in parts");
    const auto run = [&](int terms) {
        const Stopwatch stopwatch;
        device.run(kernel, tiles.items(a.rows, b.columns), tiles.group(), a.rows, b.columns, terms, left, right,
                   result);
        device.finish();
        return stopwatch.seconds();
    };
    // Drivers finish compiling at the first launch.
    run(0);
    const double seconds = run(a.columns);
    return {{a.rows, b.columns, device.download<float>(result)}, seconds};
}

double sampled_error(const Matrix& a, const Matrix& b, const Matrix& product) {
    Random random(1);
    double worst = 0;
    for (std::size_t sample = 0; sample < std::min<std::size_t>(256, product.values.size()); ++sample) {
        const std::size_t row = random.below(a.rows);
        const std::size_t column = random.below(b.columns);
        double sum = 0;
        double magnitude = 0;
        for (std::size_t at = 0; at < static_cast<std::size_t>(a.columns); ++at) {
            const double term = double{a.values[row * a.columns + at]} * b.values[at * b.columns + column];
            sum += term;
            magnitude += std::abs(term);
        }
        const double error = std::abs(product.values[row * b.columns + column] - sum);
        if (std::isnan(error)) {
            return error;
        }
        worst = std::max(worst, error == 0 ? 0 : error / magnitude);
    }
    return worst;
}

} // namespace paretune::gemm
