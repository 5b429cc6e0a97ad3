#include "tests/commands/project.hpp"

#include <unistd.h>

#include <csignal>

using namespace paretune;
using namespace paretune::testing;

namespace {

/// Higher values of P claim to be faster.
const std::string claim = R"(echo "{\"time\": 0.$((9 - $1))}")";

bool eventually(const auto& condition) {
    for (int tries = 0; tries < 2000 && !condition(); ++tries) {
        usleep(10'000);
    }
    return condition();
}

bool has_ended(const std::string& pid) {
    return eventually([&] { return !std::filesystem::exists("/proc/" + std::to_string(std::stoi(pid)) + "/cwd/."); });
}

} // namespace

TEST_CASE("each kind of failure is recorded, and the sweep goes on") {
    const Project project;
    project.script("[1, 2, 3, 4, 5, 6, 7]", R"(case $1 in
        2) kill -SEGV $$;; 3) echo first >&2; echo no licence >&2; exit 3;; 4) echo extra;;
        5) setsid sleep 100 & echo $! >> child; sleep 100;;
        6) echo right; echo '{"time": 0}'; exit;; 7) echo right; exit;;
        esac; echo right; )" + claim);
    CHECK(project.tune({"--timeout", "1s"})["best"]["config"]["P"] == 1);
    CHECK(project.statuses() == "1:ok 2:crashed 3:crashed 4:wrong 5:timeout 6:wrong 7:wrong");
    auto results = project.results();
    CHECK_CONTAINS(results["2"]["reason"].get<std::string>(), "SIGSEGV");
    CHECK(results["3"]["reason"] == "exit status 3: no licence");
    CHECK(results["6"]["reason"] == "it reported the impossible time 0");
    CHECK(has_ended(project.read("child")));
}

TEST_CASE("nothing outlives a tuner that is killed") {
    Project project;
    project.environment = {"TMPDIR=" + project.write("tmp/keep", "").parent_path().string()};
    project.script("[1]", "(setsid sleep 100 & echo $! > half; mv half child); sleep 100");
    Process tuner = project.start({"tune", "."});
    REQUIRE(eventually([&] { return exists(project.path() / "child"); }));
    kill(tuner.id(), SIGKILL);
    tuner.wait();
    CHECK(has_ended(project.read("child")));
    CHECK(eventually(
        [&] { return std::distance(std::filesystem::directory_iterator(project.path() / "tmp"), {}) == 1; }));
}

TEST_CASE("a loser is cut short, and a winner whose first run is a little slow is not lost") {
    const Project project;
    project.script("[1, 2, 3]", R"(echo right; case $1 in
        1) echo '{"time": 0.5}';; 2) sleep 100;;
        3) if mkdir seen; then echo '{"time": 2}'; else echo '{"time": 0.1}'; fi;; esac)");
    CHECK(project.tune()["best"]["config"]["P"] == 3);
    CHECK_CONTAINS(project.results()["2"]["reason"].get<std::string>(), "cut short");
}

TEST_CASE("what is fast but useless is not recommended, and a metric that never comes is an error") {
    const Project project;
    project.script("[1, 2, 3]", R"(echo "{\"time\": 0.$((9 - $1)), \"error\": 0.0$(($1 * 2))}")");
    CHECK(project.tune({"--require", "error < 0.05"})["best"]["config"]["P"] == 2);
    const Outcome none = project.run({"tune", ".", "--require", "error < 0.01", "--json"});
    CHECK(none.status == 1);
    CHECK(none.json()["best"].is_null());
    const Outcome typo = project.run({"tune", ".", "--minimize", "eror"});
    CHECK(typo.status == 2);
    CHECK_CONTAINS(typo.err, R"(no number for "eror"; did you mean "error"?)");
}

TEST_CASE("output that is empty or never the same verifies nothing, and the user is told") {
    for (const auto& [script, warning] :
         {std::pair{"true", "prints nothing but metrics"}, {"echo $$", "differs from run to run"}}) {
        const Project project;
        project.script("[1, 2]", script + ("; " + claim));
        const Outcome outcome = project.run({"tune", "."});
        CHECK_CONTAINS(outcome.out + outcome.err, warning);
        CHECK(project.statuses() == "1:ok 2:ok");
        CHECK(project.results()["2"]["verified"] == false);
    }
}

TEST_CASE("leftovers do not pass for output files, and inputs are never removed as outputs") {
    const Project project;
    project.script("[1, 2, 3, 4]",
                   "case $1 in 1) echo 1.0 > out;; 3) echo 1.0001 > out;; 4) echo 1.1 > out;; esac; echo $$; " + claim,
                   R"("verify": {"files": ["out"], "rtol": 0.001})");
    CHECK(project.tune()["best"]["config"]["P"] == 3);
    CHECK(project.statuses() == "1:ok 2:wrong 3:ok 4:wrong");

    project.write("data", "precious");
    project.describe(
        R"("parameters": {}, "run": ["true", "{dataset}"], "dataset": "data", "verify": {"files": "data"})");
    CHECK(project.run({"tune", "."}).status == 2);
    CHECK(project.read("data") == "precious");
}

TEST_CASE("a flood of output is compared in full, and its last line is still read") {
    const Project project;
    project.script("[1, 2]", "echo $1; head -c 17000000 /dev/zero; echo; " + claim, R"("verify": true)");
    project.tune();
    CHECK(project.statuses() == "1:ok 2:wrong");
    CHECK(project.results()["1"]["metrics"]["time"] == 0.8);
}

TEST_CASE("variables and cores reach the run, and its peak memory is its own") {
    const Project project;
    project.write("run.sh", R"(dd if=/dev/zero of=/dev/null bs=$SIZE count=1; echo "{\"cores\": $(nproc)}")");
    project.describe(
        R"("parameters": {"P": [1, 50000000]}, "env": {"SIZE": "{P}"}, "cores": 1, "run": ["sh", "run.sh"])");
    project.tune();
    auto results = project.results();
    CHECK(results["1"]["metrics"]["cores"] == 1);
#ifndef PARETUNE_SANITIZE // The floor is then the sanitizer's own memory.
    CHECK(results["1"]["metrics"]["peak_memory"] < 4e6);
#endif
    CHECK(results["50000000"]["metrics"]["peak_memory"] > 5e7);
}

TEST_CASE("a program that cannot start is told apart from one that crashes") {
    const Project project;
    project.describe(R"("parameters": {"P": ["true", "no-such-program"]}, "run": ["{P}"])");
    project.tune();
    CHECK(project.statuses() == "no-such-program:launch_failed true:ok");
}

TEST_CASE("the bundled filter is built and verified, on a picture that has to be converted") {
    const Project project;
    project.write("plain.pgm", "P2 2 1 255 7 200");
    const Json result = project.json({"run", "filter", "--dataset", "plain.pgm", "--set", "VARIANT=jump"});
    CHECK_CONTAINS(dump(result), R"("verified":true)");
    CHECK(project.json({"results", "filter", "--dataset", "plain.pgm"}).at(0)["metrics"]["binary_size"] > 1000);
}
