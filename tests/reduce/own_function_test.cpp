#include "tests/reduce/hosts.hpp"
#include "tests/user/user.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <numeric>

using namespace paretune;
using namespace paretune::testing;

namespace {

std::string documented(const std::string& language) {
    const std::string page = read_file(source_folder() / "docs/reductions.md", 1 << 20);
    const std::size_t start = page.find('\n', page.find("```" + language + "\n")) + 1;
    return page.substr(start, page.find("```", start) - start);
}

Json outputs_of(const Folder& folder, const std::string& command) {
    run_host(folder, command);
    const std::string out = read_file(folder.path() / "out", 1 << 20);
    return Json::parse(out.substr(0, out.find('\n')));
}

} // namespace

TEST_CASE("the function in the docs gives each column's range, also without an OpenCL driver") {
    const Folder folder;
    folder.write("ranges.cl", documented("c"));
    folder.write("points.csv", "x,y\n1.5,-2\n-3,-4\n8,-0.25\n");
    const Json expected = Json::parse(R"({"positive": [2, 0], "lowest": [-3, -4], "highest": [8, -0.25]})");
    const std::string command = host_of("reduce") + "ranges.cl points.csv";
    CHECK(outputs_of(folder, command) == expected);
    CHECK(outputs_of(folder, "OCL_ICD_VENDORS=\"$PWD\" " + command + " --device cpu --threads 3") == expected);
}

TEST_CASE("a file larger than the device's memory goes through it in chunks" * doctest::skip(!has_oclgrind())) {
    const Folder folder;
    folder.write("ranges.cl", documented("c"));
    Numbers numbers(3001);
    std::iota(numbers.begin(), numbers.end(), -1000);
    folder.write("a.npy", datasets::encode_npy(numbers, 1));
    const std::string command =
        under_oclgrind + "--global-mem-size 8192 " + host_of("reduce") + "ranges.cl a.npy -D GROUP=8";
    CHECK(outputs_of(folder, command) == Json::parse(R"({"positive": [2000], "lowest": [-1000], "highest": [2000]})"));
}

TEST_CASE("the program file in the docs tunes it, and a wrong configuration is caught") {
    const User user;
    std::string source = documented("c");
    user.write("ranges.cl", source.replace(source.find("< WIDTH"), 7, "< WIDTH - (GROUP == 32)"));
    user.write("program.json", documented("json"));
    user.write("points.csv", "1.5,-2\n-3,-4\n");
    CHECK(user.json({"tune", ".", "--dataset", "points.csv", "--budget", "1"})["best"]["verified"] == true);
    const Outcome wrong = user.run({"run", ".", "--dataset", "points.csv", "--set", "GROUP=32", "--json"});
    CHECK(wrong.json()[0]["status"] == "wrong");
}

TEST_CASE("the tuner runs and verifies the bundled reductions") {
    const User user;
    user.write("points.json", R"({"rows": 5000, "clusters": 7})");
    CHECK(user.json({"run", "kmeans", "--dataset", "points.json", "--size", "k=7", "--set",
                     "CHUNK=1024"})[0]["status"] == "ok");
    CHECK(user.json({"run", "pca", "--dataset", "points.json", "--set", "CHUNK=1024"})[0]["status"] == "ok");
}

TEST_CASE("a file far larger than the memory allowed is summed exactly") {
    const Folder folder;
    folder.write("sum.cl", "#pragma reduce input step\n#pragma reduce sum rows\n#pragma reduce sum total\n"
                           "void reduce(global const float* row, Inputs in, Outputs out) {\n"
                           "    ADD(out->rows, 1); ADD(out->total, row[0] + in->step);\n}\n");
    folder.write("step.csv", "0.1\n");
    // A sparse file of 320 MB, with more rows than a float can count.
    constexpr std::size_t rows = 40'000'001;
    std::string header = datasets::encode_npy({}, 1);
    const std::string shape = fmt::format("({}, 1), }}", rows);
    const auto file = folder.write("zeros.npy", header.replace(header.find('('), shape.size(), shape));
    std::filesystem::resize_file(file, header.size() + rows * sizeof(double));
    const std::string command = host_of("reduce") + "sum.cl zeros.npy --input step=step.csv --memory 16 --chunk 4096";
    const Json outputs = outputs_of(folder, command);
    CHECK(outputs["rows"] == rows);
    CHECK(outputs["total"].get<double>() == doctest::Approx(0.1 * rows).epsilon(1e-5));

    // The driver's compiler took the most memory, and its cache spares it now.
    const pid_t child = fork();
    if (child == 0) {
        const std::string line = fmt::format("cd '{}' && exec {} >out 2>err", folder.path().string(), command);
        execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
        _exit(127);
    }
    rusage usage{};
    int status = 0;
    wait4(child, &status, 0, &usage);
    CHECK(status == 0);
    CHECK(usage.ru_maxrss < 250 << 10);
}

TEST_CASE("updating a variable in another way than declared does not compile") {
    const Folder folder;
    folder.write("f.cl", "#pragma reduce min least\nvoid reduce(global const float* row, Inputs in, Outputs out) {\n"
                         "    ADD(out->least, row[0]);\n}\n");
    folder.write("a.csv", "1\n");
    const ShellResult result = run_shell(folder, host_of("reduce") + "f.cl a.csv");
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, "f.cl:3");
}
