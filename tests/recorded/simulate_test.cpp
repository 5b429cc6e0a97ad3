#include "repo/store.hpp"
#include "tests/user/user.hpp"
#include "tuner/program/program.hpp"

#include <iomanip>
#include <sstream>

namespace paretune::testing {
namespace {

constexpr std::string_view small_table = "A,MODE,time_ms,status,error,note\n"
                                         "1,x,4,ok,0.1,v1\n"
                                         "2,x,,crashed,,\n"
                                         "3,x,2,ok,0.2,\n"
                                         "4,y,1,ok,0.4,\n";

Outcome simulate(const Folder& folder, const std::string& arguments) {
    Words words{"simulate"};
    std::istringstream line(arguments);
    for (std::string word; line >> std::quoted(word, '\'');) {
        words.push_back(word);
    }
    return Process(folder.path(), words, {}).wait();
}

Json simulated(const Folder& folder, const std::string& arguments) {
    const Outcome result = simulate(folder, arguments + " --json");
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return Json::parse(result.out);
}

double final_regret(const Folder& folder, const std::string& arguments) {
    return simulated(folder, arguments)["regret"].back()["mean"];
}

/// 900 points, fastest at X = 21 and Y = 6.
std::string bowl_table(bool y_first) {
    std::string text = y_first ? "Y,X,time\n" : "X,Y,time\n";
    for (int x = 0; x < 30; ++x) {
        for (int y = 0; y < 30; ++y) {
            text += fmt::format("{},{},{}\n", y_first ? y : x, y_first ? x : y, 50 + std::hypot(x - 21, y - 6));
        }
    }
    return text;
}

TEST_CASE("simulate reports the configurations in order, and their regret") {
    const Folder folder;
    const auto file = folder.write("s.csv", small_table);
    std::filesystem::permissions(file, std::filesystem::perms::owner_read);
    const std::string three = "s.csv --strategy exhaustive --budget 3";

    const Json json = simulated(folder, three + " --seed 5 --seeds 2");
    CHECK(json["runs"][1]["seed"] == 6);
    CHECK(dump(json["runs"][0]["configs"]) == R"([{"A":1,"MODE":"x"},{"A":2,"MODE":"x"},{"A":3,"MODE":"x"}])");
    CHECK(json["runs"][0]["regret"] == 0.5);
    CHECK_CONTAINS(simulate(folder, three).out, "3       0.5000");

    CHECK(final_regret(folder, "s.csv") == 0);
    CHECK(final_regret(folder, three + " --require 'error < 0.3'") == 0);
    CHECK(final_regret(folder, three + " --require MODE=='y'") == 1);
    CHECK(final_regret(folder, three + " --maximize time") == 0);
    // The ratings are (1/4, 1), (1/2, 1/2) and (1, 1/4), and the last adds 1/8 to an area of 1/2.
    CHECK(final_regret(folder, three + " --minimize time --minimize error") == doctest::Approx(0.25));
    CHECK(read_file(file, 1000) == small_table);
}

TEST_CASE("simulate refuses what it cannot do") {
    const Folder folder;
    folder.write("s.csv", small_table);
    folder.write("other.csv", "B,time\n1,1\n");
    const auto refused = [&](const std::string& arguments, int status) {
        const Outcome result = simulate(folder, arguments);
        CHECK(result.status == status);
        CHECK(result.out.empty());
        return result.err;
    };
    CHECK_CONTAINS(refused("missing.csv", 2), "missing.csv");
    CHECK_CONTAINS(refused("s.csv --minimize eror", 2), "did you mean \"error\"");
    CHECK_CONTAINS(refused("s.csv --minimize note", 2), "line 2: \"v1\" under note");
    CHECK_CONTAINS(refused("s.csv --prior other.csv", 2), "lacks the parameter A");
    CHECK_CONTAINS(refused("s.csv --require 'error < 0.01'", 1), "meets the requirements");
}

TEST_CASE("a seed fixes the output, and a prior is matched by its columns' names") {
    const Folder folder;
    folder.write("s.csv", bowl_table(false));
    folder.write("prior.csv", bowl_table(true) + "99,99,1\n");
    const std::string arguments = "s.csv --budget 30 --batch 4 --seeds 2";
    const Json json = simulated(folder, arguments);
    CHECK(json == simulated(folder, arguments));
    CHECK(json["runs"][0]["configs"] != json["runs"][1]["configs"]);
    CHECK(json["runs"][1] == simulated(folder, "s.csv --budget 30 --batch 4 --seed 1")["runs"][0]);
    CHECK(final_regret(folder, "s.csv --budget 1 --prior prior.csv") == 0);
}

TEST_CASE("simulate replays a program's stored results") {
    const Folder folder;
    folder.write("k.cl", "kernel void k(global int* y) { y[get_global_id(0)] = V; }");
    const program::Program program = program::load(folder
                                                       .write("k.json", R"({
        "source": "k.cl", "parameters": {"V": [1, 2, 3, 4]}, "metrics": {"rate": "V / time"},
        "buffers": {"y": {"type": "int", "count": 8, "output": true}},
        "steps": [{"kernel": "k", "global": [8], "args": ["y"]}]})")
                                                       .string());
    CHECK(simulate(folder, "k.json --store s.db").status == 2);
    {
        repo::Store store(folder.path() / "s.db", repo::Store::Access::write);
        const auto add = [&](const char* device, std::int64_t value, double time) {
            const repo::Context context{.program = program.name,
                                        .fingerprint = program.fingerprint,
                                        .platform = {.kind = "gpu", .device = device}};
            repo::Result result{.config = {{"V", value}}, .samples = {{"time", {time}}}, .metrics = {{"time", time}}};
            store.add({&context, 1}, {&result, 1});
        };
        add("Alpha", 1, 4);
        add("Alpha", 2, 1);
        add("Alpha", 3, 1.2);
        add("Alpha", 9, 0.1);
        add("Beta", 1, 5);
        add("Beta", 2, 4);
    }
    const std::string first = "k.json --store s.db --budget 1 ";
    CHECK(simulated(folder, first)["configurations"] == 3);
    CHECK(final_regret(folder, first + "--strategy exhaustive") == 0.75);
    CHECK(final_regret(folder, first + "--strategy exhaustive --maximize rate") == doctest::Approx(0.9));
    CHECK(final_regret(folder, first + "--strategy exhaustive --device beta") == doctest::Approx(0.2));
    CHECK(final_regret(folder, first + "--prior beta") == 0);
    CHECK_CONTAINS(simulate(folder, first + "--prior gamma").err, "no other results");
}

TEST_CASE("auto has under half the regret of random on a real GPU's space" * needs_shared_data()) {
    const Folder folder;
    const std::string arguments =
        fmt::format("'{}' --budget 50 --seeds 10", (shared_data() / "spaces/gemm-RTX_3090.csv").string());
    CHECK(final_regret(folder, arguments) < final_regret(folder, arguments + " --strategy random") / 2);
}

} // namespace
} // namespace paretune::testing
