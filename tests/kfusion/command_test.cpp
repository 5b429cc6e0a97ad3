#include "datasets/image.hpp"
#include "support/json.hpp"
#include "tests/harness/oclgrind.hpp"
#include "tests/harness/shell.hpp"

#include <algorithm>

using namespace paretune;
using namespace paretune::testing;

namespace {

const std::string kfusion = "'" PARETUNE_KFUSION "' ";

} // namespace

TEST_CASE("the bundled room gives the declared metrics, a trajectory and a picture") {
    const Folder folder;
    const ShellResult result = run_shell(folder, kfusion + "-c 8 -v 128 --trajectory path.txt --picture view.png");
    REQUIRE_MESSAGE(result.status == 0, result.err);
    const Json metrics = Json::parse(result.out);
    CHECK(metrics["frames_lost"] == 0);
    CHECK(metrics["ate_max"] < 0.03);

    const auto home = source_folder() / "programs/kfusion";
    const Json program = Json::parse(read_file(home / "program.json", 1 << 20));
    CHECK(program["reports"].size() == metrics.size());
    for (const Json& name : program["reports"]) {
        CHECK(metrics.contains(name.get<std::string>()));
    }
    // An edited kernel that is not listed would leave stale results in use.
    for (const auto& file : std::filesystem::directory_iterator(source_folder() / "kernels/kfusion")) {
        CHECK_CONTAINS(program["sources"].dump(), file.path().lexically_relative(home).string());
    }

    const std::string path = read_file(folder.path() / "path.txt", 1 << 20);
    CHECK(std::ranges::count(path, '\n') == 1 + metrics["frames"].get<int>());
    CHECK(path.find("\n0.000000 0.000000 0.000000 0.000000 0.000000 0.000000 0.000000 1.000000\n") !=
          std::string::npos);
    const datasets::Image picture = datasets::read_image(folder.path() / "view.png");
    CHECK(picture.width == 3 * 80);
    CHECK(picture.height == 60);
    CHECK(picture.samples[3 * (20 * 240 + 200)] > 100);
}

TEST_CASE("bad arguments give status 2 and name the cause") {
    const Folder folder;
    for (const auto& [arguments, reason] : {std::pair{"-c 0", "-c: 0 is not from 1 to 64"},
                                            {"-m nan", "-m: nan is not from"},
                                            {"-v 100", "not a multiple of 16"},
                                            {"--lanes 3", "--lanes"},
                                            {"--start 0.5,0.5", "--start takes 3 numbers"},
                                            {"--side -1", "the cube's side is -1"},
                                            {"-cl-no-such-flag", "refuses the flags"},
                                            {"nowhere", "nowhere: No such file"}}) {
        const ShellResult result = run_shell(folder, kfusion + arguments);
        CHECK(result.status == 2);
        CHECK_CONTAINS(result.err, reason);
    }
}

TEST_CASE("PARETUNE_DEVICE chooses among all the devices") {
    const Folder folder;
    const std::string quick = kfusion + "-c 8 -v 32 --frames 1";
    CHECK(run_shell(folder, "PARETUNE_DEVICE=0 " + quick).status == 0);
    CHECK_CONTAINS(run_shell(folder, "PARETUNE_DEVICE=99 " + quick).err, "PARETUNE_DEVICE is \"99\"; give an index");
    const ShellResult none = run_shell(folder, "OCL_ICD_VENDORS=\"$PWD\" " + quick);
    CHECK(none.status == 1);
    CHECK_CONTAINS(none.err, "no OpenCL device");
}

TEST_CASE("Oclgrind finds no race or overrun, and computes the same path" * doctest::skip(!has_oclgrind())) {
    const Folder folder;
    folder.write("room.json", R"({"width": 35, "height": 22, "frames": 5, "side": 2, "start": [0.5, 0.5, -0.1],
        "walls": [-0.6, -2, -1, 2, 0.4, 1.7], "path": [[0, 0, 0, 0, 0, 0], [0.02, 0, 0.02, 0, 0, 0]]})");
    const std::string command =
        kfusion + "room.json -v 16 -m 0.3 --y1 2 --y2 1 --y3 1 --image-group 16 --track-group 4";
    const Json expected = Json::parse(run_shell(folder, command).out);
    REQUIRE(expected["frames_lost"] == 0);
    for (const char* lanes : {"1", "16"}) {
        const ShellResult result =
            run_shell(folder, fmt::format("oclgrind --check-api --data-races {} --lanes {}", command, lanes));
        CHECK(result.err == "");
        CHECK(std::abs(Json::parse(result.out)["ate_max"].get<double>() - expected["ate_max"].get<double>()) < 1e-4);
    }
}
