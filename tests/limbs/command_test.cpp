#include "datasets/image.hpp"
#include "support/json.hpp"
#include "tests/harness/oclgrind.hpp"
#include "tests/harness/shell.hpp"
#include "tests/user/user.hpp"

#include <algorithm>

using namespace paretune;
using namespace paretune::testing;

namespace {

const std::string limbs = "'" PARETUNE_LIMBS "' ";

} // namespace

TEST_CASE("a grey photograph of any depth gets its candidate listed and drawn") {
    const Folder folder;
    for (const int white : {255, 1020}) {
        std::string photograph = fmt::format("P2 90 60 {}\n", white);
        for (int pixel = 0; pixel < 90 * 60; ++pixel) {
            const bool is_bar = std::abs(pixel % 90 - 50) <= 9 && std::abs(pixel / 90 - 20) <= 5;
            photograph += fmt::format("{} ", (is_bar ? 40 : 200) * white / 255);
        }
        folder.write("bar.pgm", photograph);
        const ShellResult result = run_shell(folder, limbs + "bar.pgm -o drawn.png --candidates list.csv --most 1");
        REQUIRE_MESSAGE(result.status == 0, result.err);
        CHECK(!Json::parse(result.out).contains("recall"));
        CHECK_CONTAINS(read_file(folder.path() / "list.csv", 999), "score\n50,20,0,22.0,9.9,1");
        const datasets::Image drawn = datasets::read_image(folder.path() / "drawn.png");
        CHECK(drawn.samples[3 * (15 * 90 + 50)] == 255);
        CHECK(drawn.samples[3 * (20 * 90 + 50)] == 40);
    }
}

TEST_CASE("the bundled picture gives a recall, and the scores that the tuner verifies") {
    const Folder folder;
    const Json metrics = Json::parse(run_shell(folder, limbs + "--scores scores.bin").out);
    CHECK(metrics["recall"] >= 0.9);
    CHECK(metrics["time"] > 0);
    CHECK(std::filesystem::file_size(folder.path() / "scores.bin") == sizeof(float) * 640 * 480);
}

TEST_CASE("limbs that are too wide for the mask are found in a shrunk picture, and drawn at full size") {
    const Folder folder;
    folder.write("large.json", R"({"width": 701, "height": 500, "limbs": 12})");
    CHECK(Json::parse(run_shell(folder, limbs + "large.json --shrink 3 -o drawn.png").out)["recall"] >= 0.9);
    CHECK(datasets::read_image(folder.path() / "drawn.png").width == 701);
}

TEST_CASE("the tuner finds the direct convolution's scores equal to the default's") {
    const User user;
    user.write("few.json", R"({"width": 100, "height": 80})");
    const Json result = user.json({"run", "limbs", "--dataset", "few.json", "--set", "METHOD=direct"})[0];
    CHECK(result["status"] == "ok");
    CHECK(result["metrics"]["recall"] > 0.5);
}

TEST_CASE("bad input gives status 2 and names the cause") {
    const Folder folder;
    folder.write("typo.json", R"({"limb": 3})");
    folder.write("text.png", "no picture");
    for (const auto& [arguments, reason] : {std::pair{"--mask 3", "3 is not from 8 to 128"},
                                            {"--method winograd", "--method"},
                                            {"nowhere.jpg", "No such file"},
                                            {"text.png", "text.png"},
                                            {"text.png -o ./text.png", "would be lost"},
                                            {"-o drawn.jpg", "end its name with .png"},
                                            {"-o nowhere/drawn.png", "a folder that exists"},
                                            {"--scores a --candidates ./a", "two outputs"},
                                            {"typo.json", "unknown key \"limb\""}}) {
        const ShellResult result = run_shell(folder, limbs + arguments);
        CHECK(result.status == 2);
        CHECK_CONTAINS(result.err, reason);
    }
}

TEST_CASE("Oclgrind finds no race or overrun, and the same candidates" * doctest::skip(!has_oclgrind())) {
    const Folder folder;
    folder.write("tiny.json", R"({"width": 7, "height": 5, "noise": 50})");
    const std::string command = limbs + "tiny.json --mask 8 --threshold 1 --batch 12 --group 4 --candidates list.csv ";
    const auto candidates = [&](const std::string& line) {
        CHECK(run_shell(folder, line).err == "");
        return read_file(folder.path() / "list.csv", 999);
    };
    const std::string expected = candidates(limbs + "tiny.json --mask 8 --threshold 1 --candidates list.csv");
    REQUIRE(std::ranges::count(expected, '\n') > 1);
    for (const char* options : {"--lanes 8 --fft-group 2", "--lanes 16 --method direct"}) {
        CHECK(candidates("oclgrind --check-api --data-races " + command + options) == expected);
    }
}
