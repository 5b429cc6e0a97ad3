#include "programs/network/files.hpp"
#include "programs/network/idx.hpp"
#include "support/gzip.hpp"
#include "tests/harness/pocl.hpp"
#include "tests/harness/shell.hpp"
#include "tests/user/user.hpp"

#include <algorithm>

namespace paretune::network {
namespace {

using namespace testing;
using namespace std::string_literals;

std::string idx(char type, const std::vector<std::uint32_t>& extents, const std::string& numbers) {
    std::string bytes{'\0', '\0', type, static_cast<char>(extents.size())};
    for (const std::uint32_t extent : extents) {
        for (const int shift : {24, 16, 8, 0}) {
            bytes += static_cast<char>(extent >> shift);
        }
    }
    return bytes + numbers;
}

/// Pictures of 2 x 3 whose class is the brightest of the first three pixels.
void write_set(const Folder& folder, const std::string& name, std::uint32_t count) {
    std::string pixels;
    std::string labels;
    for (std::uint32_t index = 0; index < count; ++index) {
        labels += static_cast<char>(index % 3);
        for (std::uint32_t at = 0; at < 6; ++at) {
            pixels += static_cast<char>(at == index % 3 ? 250 : index * at % 90);
        }
    }
    folder.write(name + "-images-idx3-ubyte.gz", gzip(idx(8, {count, 2, 3}, pixels)));
    folder.write(name + "-labels-idx1-ubyte", idx(8, {count}, labels));
}

ShellResult network(const Folder& folder, const std::string& arguments, const std::string& environment = "") {
    return run_shell(folder, environment + " '" PARETUNE_NETWORK "' " + arguments);
}

Json metrics_of(const ShellResult& result) {
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return Json::parse(result.out);
}

const std::string small_graph =
    R"({"data": ".", "layers": [{"type": "dense"}], "training": {"epochs": 3, "batch": 16}})";

TEST_CASE("a model is trained on IDX files, saved, and used again") {
    const Folder folder;
    write_set(folder, "train", 100);
    write_set(folder, "t10k", 7);
    folder.write("graph.json", "\xef\xbb\xbf// A comment\r\n" + small_graph);
    CHECK(metrics_of(network(folder, "train graph.json --save model"))["accuracy"] == 1);
    CHECK(metrics_of(network(folder, "evaluate model . --replicas 2 --batch 4"))["accuracy"] == 1);
    CHECK_FALSE(metrics_of(network(folder, "evaluate model t10k-images* --predictions found")).contains("accuracy"));
    CHECK(read_file(folder.path() / "found", 99) == "0\n1\n2\n0\n1\n2\n0\n");

    const std::string model = read_file(folder.path() / "model", 1 << 20);
    folder.write("cut", model.substr(0, model.size() - 1));
    for (const auto& [arguments, reason] :
         {std::pair{"evaluate cut .", "cut: it has 127 bytes of weights"},
          {"evaluate graph.json .", "graph.json: it is not a saved model"},
          {"evaluate model recall", "those trained on are 2 x 3 x 1"},
          {"train graph.json --save no/model", "no/model: it cannot be written"},
          {"train graph.json --save graph.json", "it is the input, and would be lost"},
          {"train graph.json --data . --save train-labels-idx1-ubyte", "it is the input"},
          {"evaluate model . --predictions train-labels-idx1-ubyte", "it is the input"},
          {"train graph.json --devices 0 --replicas 2", "drop --replicas"},
          {"train .", "layers[0]: a window of 3 x 3 does not fit"}}) {
        const ShellResult result = network(folder, arguments);
        CHECK(result.status == 2);
        CHECK_CONTAINS(result.err, reason);
    }
}

TEST_CASE("two unlike devices train the bundled graph on 1-bit gradients" * needs_pocl()) {
    const Folder folder;
    const Json metrics = metrics_of(network(folder, "train --devices all --bits 1", "POCL_DEVICES='basic pthread'"));
    CHECK(metrics["accuracy"] > 0.85);
    // 256 steps each move four messages, which would take 95,000 bytes at 32 bits.
    CHECK(metrics["bytes_exchanged"] > 0);
    CHECK(metrics["bytes_exchanged"] < 256 * 4 * 95'000 / 15);

    const Json program = Json::parse(read_file(source_folder() / "programs/network/program.json", 1 << 20));
    for (const Json& name : program["reports"]) {
        CHECK(metrics.contains(name.get<std::string>()));
    }
    // An edited kernel that is not listed would leave stale results in use.
    for (const auto& file : std::filesystem::directory_iterator(source_folder() / "kernels/network")) {
        CHECK_CONTAINS(program["sources"].dump(), file.path().filename().string());
    }
}

const std::string fashion = "/usr/share/datasets/fashion-mnist";

TEST_CASE("the CNN learns Fashion-MNIST, and nearly as well on 1-bit gradients" *
          doctest::skip(!std::filesystem::exists(fashion))) {
    const Folder folder;
    const double exact = metrics_of(network(folder, "train --epochs 1 " + fashion))["accuracy"];
    CHECK(exact > 0.85);
    CHECK(metrics_of(network(folder, "train --epochs 1 --replicas 2 --bits 1 " + fashion))["accuracy"] > exact - 0.01);
}

TEST_CASE("the tuner measures a user's graph, and holds it to the accuracy") {
    const User user;
    write_set(user, "train", 100);
    write_set(user, "t10k", 7);
    user.write("graph.json", small_graph);
    const Words tune = {"tune", "network", "--dataset", "graph.json", "--budget", "1"};
    CHECK(user.json(tune)["best"]["metrics"]["accuracy"] == 1);
    // The same labels, but for other pictures.
    user.write("t10k-labels-idx1-ubyte", idx(8, {7}, "\1\2\0\1\2\0\1"s));
    CHECK(user.run(tune).status == 1);
}

TEST_CASE("IDX files of every type are read, and damaged ones refused") {
    const Folder folder;
    const auto read = [&](const std::string& samples, const std::string& labels = idx(8, {1}, "\2")) {
        return read_idx(folder.write("samples", samples), folder.write("labels", labels));
    };
    CHECK(read(idx(0x09, {1, 2}, "\xff\x01")).values == std::vector<float>{-1, 1});
    CHECK(read(idx(0x0b, {1, 1, 1}, "\xfe\xff")).values == std::vector<float>{-257});
    CHECK(read(idx(0x0c, {1, 1}, "\0\1\0\0"s)).values == std::vector<float>{65536});
    CHECK(read(idx(0x0d, {1, 1}, "\x3f\xc0\0\0"s)).values == std::vector<float>{1.5});
    CHECK(read(idx(0x0e, {1, 1}, "\xc0\0\0\0\0\0\0\0"s)).values == std::vector<float>{-2});
    CHECK(read(idx(8, {1, 1, 2, 3}, "abcdef")).shape == Shape{1, 2, 3});

    const std::string good = idx(8, {1, 2}, "ab");
    for (const auto& [samples, reason] : {std::pair{"a,b\n1,2\n"s, "samples: it is not an IDX file"},
                                          {good.substr(0, 9), "it ends within its header"},
                                          {idx(8, {1, 2}, "a"), "it holds 1 of the 2 numbers"},
                                          {good + "c", "it goes on past the 2 numbers"},
                                          {idx(8, {1, 4096, 4096}, ""), "it holds 0 of the 16777216 numbers"},
                                          {idx(8, {~0U, ~0U, ~0U}, ""), "it needs 1 to 2^30"},
                                          {idx(8, {1}, "a"), "it has one axis"},
                                          {idx(7, {1, 1}, "a"), "IDX has no type 0x07"},
                                          {idx(0x0d, {1, 1}, "\x7f\xc0\0\0"s), "sample 0 holds nan"},
                                          {idx(8, {2, 1}, "ab"), "labels has 1 labels, but"}}) {
        CHECK_CONTAINS(refusal([&] { read(samples); }), reason);
    }
    CHECK_CONTAINS(refusal([&] { read(good, idx(9, {1}, "\xff")); }), "sample 0 has the label -1");
    CHECK_CONTAINS(refusal([&] { read(good, good); }), "labels are one class number each");
    CHECK_CONTAINS(refusal([&] { read_idx_folder(folder.path(), Part::test); }), "like t10k-images-idx3-ubyte");
}

TEST_CASE("a mistake in a graph is told with its place and a remedy") {
    const Folder folder;
    const auto problem = [&](const std::string& text) {
        return refusal([&] { read_job(folder.write("g.json", text)).graph.fit({8, 8, 1}, 10); });
    };
    for (const auto& [layers, reason] : {
             std::pair{R"({"type": "dens"})",
                       R"(g.json: layers[0].type: "dens" is not known here; did you mean "dense")"},
             {R"({"type": "dense", "unit": 3})", R"(layers[0]: unknown key "unit"; did you mean "units")"},
             {R"({"type": "dense", "units": 2.5})", "layers[0].units: it must be a whole number from 1"},
             {R"({"type": "dense", "units": 3})", "gives 1 x 1 x 3, but there are 10 classes"},
             {R"({"type": "dense", "units": 10, "units": 11})", R"(the key "units" twice)"},
             {R"({"type": "dense", "activation": "softmax"})", "softmax always follows"},
             {R"({"type": "lstm"})", R"("units" is missing; add it, as in "units": 64)"},
             {R"({"type": "max_pool", "size": [9, 1]})", "a window of 9 x 1 does not fit its input of 8 x 8 x 1"},
             {R"({"type": "dense", "input": "inpt"})", R"(layers[0].input: no earlier layer has the name "inpt")"},
             {R"({"type": "max_pool"}, {"type": "dense", "input": "input"})", "layers[0]: nothing uses this layer"},
             {R"({"type": "max_pool", "name": "p"}, {"type": "add", "inputs": ["p", "input"]})",
              "layers[1]: its inputs are 4 x 4 x 1 and 8 x 8 x 1"},
             {R"({"type": "lstm", "units": 60000})", "bring the graph past 2^27"},
             {R"({"type": "dense"},)", "not valid JSON: parse error at line 1"},
         }) {
        CHECK_CONTAINS(problem(R"({"layers": [)"s + layers + "]}"), reason);
    }
    CHECK_CONTAINS(problem(std::string(100'000, '[')), "far larger than a graph");
    CHECK_CONTAINS(problem(R"({"layers": [{"type": "dense"}], "training": {"rate": 0}})"), "training.rate: it must be");
    CHECK_CONTAINS(problem(R"({"layers": [{"type": "dense"}], "data": {}})"), R"(data: "train_images" is missing)");
}

} // namespace
} // namespace paretune::network
