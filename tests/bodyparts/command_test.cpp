#include "datasets/image.hpp"
#include "support/json.hpp"
#include "tests/harness/oclgrind.hpp"
#include "tests/harness/shell.hpp"
#include "tests/user/user.hpp"

#include <algorithm>

using namespace paretune;
using namespace paretune::testing;
namespace fs = std::filesystem;

namespace {

const std::string bodyparts = "'" PARETUNE_BODYPARTS "' ";
const std::string recipe_options = " --trees 2 --depth 4 --features 32 --samples 100";

/// A folder with a few small figures in poses.json.
struct Studio : Folder {
    Studio() { write("poses.json", R"({"images": 6, "width": 48, "height": 36})"); }

    /// Requires success, and gives the last line.
    std::string run(const std::string& arguments, const std::string& before = "") const {
        const ShellResult result = run_shell(*this, before + bodyparts + arguments);
        REQUIRE_MESSAGE(result.status == 0, result.err);
        return result.out.substr(result.out.rfind('\n', result.out.size() - 2) + 1);
    }

    /// Requires status 2, and gives the message.
    std::string refusal(const std::string& arguments) const {
        const ShellResult result = run_shell(*this, bodyparts + arguments);
        CHECK_MESSAGE(result.status == 2, arguments);
        return result.err;
    }

    std::string read(const std::string& name) const { return read_file(path() / name, 1 << 24); }
};

} // namespace

TEST_CASE("the bundled figures give 60% accuracy per part on unseen poses") {
    const Json metrics = Json::parse(Studio().run("benchmark --trees 2 --depth 16 --samples 400"));
    CHECK(metrics["accuracy"] >= 0.6);
    CHECK(metrics["accuracy_background"] >= 0.95);
    for (const char* name : {"accuracy_left_hand", "fps", "core_hours_per_image", "images_per_s", "time"}) {
        CHECK(metrics[name] > 0);
    }
}

TEST_CASE("the tuner finds another way of counting equal to the default") {
    const User user;
    user.write("few.json", R"({"images": 6, "width": 48, "height": 36})");
    const Json result = user.json({"run", "bodyparts", "--dataset", "few.json", "--size", "trees=2", "--size",
                                   "depth=4", "--set", "COUNTING=atomic"})[0];
    CHECK(result["status"] == "ok");
    CHECK(result["metrics"]["accuracy"] > 0);
}

TEST_CASE("checkpoints and shards give the same file as one run") {
    const Studio studio;
    studio.run("train whole poses.json" + recipe_options);

    CHECK(Json::parse(studio.run("train resumed poses.json --levels 1" + recipe_options))["levels_left"] == 3);
    CHECK_CONTAINS(studio.refusal("train resumed poses.json --seed 2" + recipe_options),
                   "--samples 100 --least 24 --seed 1");
    CHECK_CONTAINS(studio.refusal("train resumed" + recipe_options), "begun on other images");
    studio.run("train resumed poses.json" + recipe_options);
    CHECK((studio.read("resumed") == studio.read("whole")));

    // One round more than there are levels, and at first more shards than images.
    studio.run("train shared poses.json --levels 0" + recipe_options);
    for (const int shards : {6, 2, 1, 2, 1}) {
        for (int shard = 0; shard < shards; ++shard) {
            studio.run("count shared poses.json", fmt::format("SLURM_PROCID={} SLURM_NTASKS={} ", shard, shards));
        }
        studio.run(fmt::format("merge shared --shards {}", shards));
    }
    CHECK((studio.read("shared") == studio.read("whole")));
    CHECK(!fs::exists(studio.path() / "shared.shard-0-of-2"));
}

TEST_CASE("a missing, stale or damaged shard is named, and leaves the forest as it was") {
    const Studio studio;
    studio.run("train f poses.json --levels 0" + recipe_options);
    studio.run("count f poses.json --shard 0 --shards 1");
    const std::string stale = studio.read("f.shard-0-of-1");
    studio.run("merge f --shards 1");
    const std::string before = studio.read("f");
    CHECK_CONTAINS(studio.refusal("merge f --shards 1"), "f.shard-0-of-1: it is missing");
    studio.write("f.shard-0-of-1", stale);
    CHECK_CONTAINS(studio.refusal("merge f --shards 1"), "another forest or level");

    studio.run("count f poses.json --shard 0 --shards 1");
    std::string shard = studio.read("f.shard-0-of-1");
    studio.write("f.shard-0-of-1", shard.substr(0, 1000));
    CHECK_CONTAINS(studio.refusal("merge f --shards 1"), "cut short");
    shard[1000] ^= 1;
    studio.write("f.shard-0-of-1", shard);
    CHECK_CONTAINS(studio.refusal("merge f --shards 1"), "damaged");
    CHECK_CONTAINS(studio.refusal("count f poses.json --shard 2 --shards 2"), "count from 0");
    CHECK((studio.read("f") == before));
}

TEST_CASE("a folder of images trains the same trees as the figures that it was written from") {
    const Studio studio;
    studio.run("generate own poses.json");
    studio.write("own/depth/.hidden.png", "");
    studio.write("own/parts/Thumbs.db", "");
    const Json generated = Json::parse(studio.run("train a poses.json" + recipe_options));
    CHECK(Json::parse(studio.run("train b own" + recipe_options))["accuracy"] == generated["accuracy"]);
    CHECK(Json::parse(studio.run("test b own"))["accuracy"] == generated["accuracy"]);
    for (const char* forest : {"a", "b"}) {
        studio.run(fmt::format("label {0} own/depth/0000005.png -o by-{0}", forest));
    }
    CHECK((studio.read("by-a/0000005.parts.png") == studio.read("by-b/0000005.parts.png")));
    CHECK(std::ranges::max(datasets::read_image(studio.path() / "by-a/0000005.parts.png").samples) > 0);
    CHECK(datasets::read_image(studio.path() / "by-a/0000005.colours.png").channels == 3);
    CHECK_CONTAINS(studio.refusal("generate own poses.json"), "not empty");
}

TEST_CASE("bad images and forests give status 2 and name the cause") {
    const Studio studio;
    studio.run("train f poses.json" + recipe_options);
    studio.write("cut", studio.read("f").substr(0, 300));
    studio.write("grey.pgm", "P2 1 1 255 7");
    CHECK_CONTAINS(studio.refusal("test cut poses.json"), "damaged or cut short");
    CHECK_CONTAINS(studio.refusal("train poses.json"), "poses.json: it is not a forest");
    CHECK_CONTAINS(studio.refusal("label f grey.pgm -o labels"), "16-bit grey");
    CHECK_CONTAINS(studio.refusal("label f a/x.png b/x.png -o labels"), "that name too");
    CHECK_CONTAINS(studio.refusal("train nowhere/f poses.json"), "a folder that exists");
    CHECK_CONTAINS(studio.refusal("benchmark --features 20"), "multiple of 16");
    CHECK_CONTAINS(studio.refusal("benchmark poses.json --hold-out 6"), "leaves none");

    studio.write("own/depth/a.pgm", "P2 2 1 65535 900 1000");
    CHECK_CONTAINS(studio.refusal("train g own"), "own/parts: there is no such folder");
    studio.write("own/parts/b.pgm", "P2 2 1 255 0 1");
    CHECK_CONTAINS(studio.refusal("train g own"), "a.pgm: it has no labels");
    studio.write("own/parts/a.pgm", "P2 1 1 255 0");
    CHECK_CONTAINS(studio.refusal("train g own"), "its depth image has 2 x 1");
    studio.write("own/parts/a.pgm", "P2 2 1 255 0 32");
    CHECK_CONTAINS(studio.refusal("train g own"), "the pixel at (1, 0) is 32");
    studio.write("own/parts/a.pgm", "P2 2 1 255 255 255");
    CHECK_CONTAINS(studio.refusal("train g own"), "no pixel");
    CHECK(!fs::exists(studio.path() / "g"));
}

TEST_CASE("Oclgrind finds no race or overrun, and grows the same forest" * doctest::skip(!has_oclgrind())) {
    const Studio studio;
    studio.write("tiny.json", R"({"images": 3, "width": 21, "height": 14})");
    const std::string command = bodyparts +
                                "benchmark tiny.json --trees 2 --depth 2 --features 16 --samples 9 --least 2 "
                                "--chunk 1 --histogram-memory 1 --train-group 4 --label-group 4 ";
    const auto report = [&](const std::string& line) {
        const ShellResult result = run_shell(studio, line);
        CHECK(result.err == "");
        return result.out.substr(0, result.out.find('{'));
    };
    const std::string expected = report(command);
    CHECK_CONTAINS(expected, "forest ");
    for (const char* options :
         {"--counting atomic --train-lanes 1 --label-lanes 1", "--counting sorted --train-lanes 16 --label-lanes 16"}) {
        CHECK(report("oclgrind --check-api --data-races " + command + options) == expected);
    }
}
