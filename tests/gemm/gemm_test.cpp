#include "programs/gemm/matrix.hpp"
#include "support/random.hpp"
#include "tests/harness/shell.hpp"
#include "tests/user/user.hpp"

#include <algorithm>

namespace paretune::gemm {
namespace {

using namespace testing;

/// Small whole numbers, so that every order of summing gives the same product.
Matrix random_matrix(int rows, int columns) {
    Random random(rows * 1000 + columns);
    Matrix matrix{rows, columns, std::vector<float>(rows * columns)};
    std::ranges::generate(matrix.values, [&] { return static_cast<float>(random.below(17)) - 8; });
    return matrix;
}

std::vector<float> plain_product(const Matrix& a, const Matrix& b) {
    std::vector<float> product(a.rows * b.columns);
    for (int row = 0; row < a.rows; ++row) {
        for (int term = 0; term < a.columns; ++term) {
            for (int column = 0; column < b.columns; ++column) {
                product[row * b.columns + column] +=
                    a.values[row * a.columns + term] * b.values[term * b.columns + column];
            }
        }
    }
    return product;
}

TEST_CASE("every tiling multiplies any shape") {
    host::compile_once_for_all_group_sizes();
    const host::Device device = host::open_device();
    for (const Tiling& tiling : {Tiling{}, Tiling{6, 4, 16, 4, 1, 0, 16}, Tiling{2, 3, 4, 2, 4, 0, 16},
                                 Tiling{3, 2, 8, 4, 2, 1, 8}, Tiling{4, 2, 1, 4, 8, 2, 16}}) {
        for (const auto& [m, n, k] :
             {std::array{1, 1, 1}, {5, 1, 40}, {1, 70, 3}, {29, 67, 19}, {24, 64, 16}, {7, 18, 2}}) {
            INFO(tiling.rows, " rows, ", m, " x ", n, " x ", k);
            const Matrix a = random_matrix(m, k);
            const Matrix b = random_matrix(k, n);
            CHECK(multiply(device, tiling, {}, a, b).matrix.values == plain_product(a, b));
        }
    }
}

TEST_CASE("what a vector reads past a row's end stays out of the product") {
    const Matrix a = random_matrix(3, 30);
    Matrix b = random_matrix(30, 5);
    const std::vector<float> clean = plain_product(a, b);
    b.values[10 * 5] = std::nanf("");
    const Matrix product = multiply(host::open_device(), {}, {}, a, b).matrix;
    for (std::size_t at = 0; at < clean.size(); ++at) {
        CHECK((at % 5 == 0 ? std::isnan(product.values[at]) : product.values[at] == clean[at]));
    }
    CHECK(std::isnan(sampled_error(a, b, product)));
}

TEST_CASE("paretune-gemm multiplies files, and names what is wrong with them") {
    const Folder folder;
    const Matrix a = random_matrix(9, 20);
    const Matrix b = random_matrix(20, 33);
    folder.write("a.npy", encode_npy(a));
    folder.write("b.npy", encode_npy(b));
    folder.write("raw", "12345678");
    const auto run = [&](const std::string& arguments) {
        return run_shell(folder, "'" PARETUNE_GEMM "' " + arguments);
    };
    const ShellResult result = run("a.npy b.npy -o c.npy");
    REQUIRE_MESSAGE(result.status == 0, result.err);
    CHECK(Json::parse(result.out)["error"] == 0);
    const Matrix product = read_matrix(folder.path() / "c.npy");
    CHECK(product.rows == 9);
    CHECK(product.values == plain_product(a, b));

    CHECK(run("b.npy a.npy").status == 2);
    CHECK_CONTAINS(run("b.npy a.npy").err, "b.npy has 33 columns, but a.npy has 9 rows");
    CHECK_CONTAINS(run("a.npy raw").err, "raw: it is not a matrix");
    CHECK_CONTAINS(run("a.npy b.npy --staged 2 --depth 256 --wg-n 64 --lanes 16 --vectors 4").err, "lower --depth");
}

TEST_CASE("gemm is tuned on a shape, and on a user's matrix") {
    const User user;
    const Json tuned =
        user.json({"tune", "gemm", "--size", "m=37", "--size", "n=53", "--size", "k=71", "--budget", "3"});
    CHECK(tuned["best"]["verified"] == true);
    CHECK(tuned["failures"].size() == tuned["failures"].count("cut_short"));

    user.write("a.npy", encode_npy(random_matrix(11, 23)));
    const Json own = user.json({"tune", "gemm", "--dataset", "a.npy", "--size", "n=5", "--budget", "1"});
    CHECK(own["inputs"][0]["sizes"]["m"] == 11);
    CHECK(own["inputs"][0]["sizes"]["k"] == 23);
}

} // namespace
} // namespace paretune::gemm
