#include "programs/gemm/matrix.hpp"
#include "programs/host/output.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace paretune::gemm {

namespace {

void run(host::Arguments& arguments) {
    std::string a_file;
    std::string b_file;
    std::string output;
    Tiling tiling;
    arguments.text("a", a_file, "A .npy matrix of m rows and k columns");
    arguments.text("b", b_file, "One of k rows and n columns");
    arguments.text("-o,--output", output, "Write the product to this .npy file");
    arguments.require("a");
    arguments.require("b");
    tiling.add_options(arguments);
    const std::vector<std::string> flags = arguments.parse();
    host::check_outputs({output}, {a_file, b_file});

    const Matrix a = read_matrix(a_file);
    const Matrix b = read_matrix(b_file);
    if (a.columns != b.rows) {
        throw InputError("{} has {} columns, but {} has {} rows; they must be equal, so swap or transpose them", a_file,
                         a.columns, b_file, b.rows);
    }
    const Product product = multiply(host::open_device(), tiling, flags, a, b);
    if (!output.empty()) {
        write_file(output, encode_npy(product.matrix));
    }
    fmt::print("{}\n", host::metrics_line({{"time", product.seconds},
                                           {"gflops", 2e-9 * a.rows * a.columns * b.columns / product.seconds},
                                           {"error", sampled_error(a, b, product.matrix)}}));
}

} // namespace

} // namespace paretune::gemm

int main(int argc, char** argv) {
    return paretune::host::run_program("paretune-gemm", "Multiplies two matrices in single precision.", argc, argv,
                                       paretune::gemm::run);
}
