// What is stored, what is reused and what is measured again.

#include "tests/cli/author.hpp"

#include <csignal>
#include <fstream>

namespace paretune::testing {
namespace {

namespace fs = std::filesystem;

/// The parent of a process that is neither gone nor a zombie, or else zero.
pid_t parent_of(const fs::path& process) {
    std::string line;
    std::getline(std::ifstream(process / "stat") >> std::ws, line);
    const std::size_t state = line.rfind(") ");
    return state == std::string::npos || line[state + 2] == 'Z' ? 0 : std::stoi(line.substr(state + 4));
}

std::vector<fs::path> children_of(pid_t parent) {
    std::vector<fs::path> children;
    for (const fs::path& process : fs::directory_iterator("/proc")) {
        if (std::isdigit(process.filename().string()[0]) != 0 && parent_of(process) == parent) {
            children.push_back(process);
        }
    }
    return children;
}

/// P=2 hangs, with all the time in the world. One worker takes the configurations strictly in order.
constexpr std::string_view hangs = "y[i] = i; while (p == 2) ((volatile global float*)y)[i] = i;";
const Words patient{"tune",      "k.json", "--strategy", "exhaustive", "--timeout",  "1h",
                    "--workers", "1",      "--minimize", "time",       "--minimize", "max_error"};

TEST_CASE("a torn write loses only what was in flight, and leaves no worker and no scratch file") {
    Author author(hangs);
    fs::create_directory(author.path() / "tmp");
    author.environment.push_back("TMPDIR=" + (author.path() / "tmp").string());
    Process tuner = author.start(patient);
    REQUIRE(eventually([&] { return author.logged("launch 2") > 0; }));
    const std::vector<fs::path> workers = children_of(tuner.id());
    CHECK(!workers.empty());
    kill(tuner.id(), SIGKILL);
    CHECK(tuner.wait().status == 128 + SIGKILL);
    CHECK(eventually([&] { return std::ranges::none_of(workers, parent_of); }));
    CHECK(fs::is_empty(author.path() / "tmp"));

    CHECK(author.statuses() == "ok ok");
    const Json resumed = author.sweep();
    CHECK(resumed["reused"] == 2);
    CHECK(resumed["measured"] == 2);
}

TEST_CASE("Ctrl-C prints the best so far") {
    const Author author(hangs);
    Process tuner = author.start(patient);
    REQUIRE(eventually([&] { return author.logged("launch 2") > 0; }));
    const std::vector<fs::path> workers = children_of(tuner.id());
    kill(tuner.id(), SIGINT);
    const Outcome stopped = tuner.wait();
    CHECK(stopped.status == 0);
    for (const char* part :
         {"2 measured, 0 reused", "interrupted", "best      P=", "not confirmed", "command resumes"}) {
        CHECK_CONTAINS(stopped.out, part);
    }
    CHECK(std::ranges::none_of(workers, parent_of));
}

TEST_CASE("Ctrl-C before the first result blames no configuration") {
    const Author author(hangs, R"({"default": {"P": 2}})");
    Process tuner = author.start(patient);
    REQUIRE(eventually([&] { return author.logged("launch 2") > 0; }));
    kill(tuner.id(), SIGINT);
    const Outcome stopped = tuner.wait();
    CHECK(stopped.status == 1);
    CHECK_CONTAINS(stopped.err, "interrupted before");
    CHECK(author.results().empty());
}

TEST_CASE("widening a sweep keeps what was measured, even by a new first value") {
    Author author("y[i] = p == 2 ? 0 : i;", R"({"parameters": {"P": [1, 2, 3]}})");
    CHECK(author.sweep()["measured"] == 3);
    author.change(R"({"parameters": {"P": [1, 2, 3, 4]}, "description": "wider", "metrics": {"rate": "1 / time"}})");
    const Json wider = author.sweep();
    CHECK(wider["measured"] == 1);
    CHECK(wider["reused"] == 3);

    author.change(R"({"parameters": {"P": [0, 1, 2, 3, 4]}})");
    const Json new_default = author.sweep();
    CHECK(new_default["measured"] == 1);
    CHECK(new_default["reused"] == 4);
    CHECK(new_default["default"]["config"]["P"] == 0);
    CHECK(author.statuses() == "ok ok wrong ok ok");

    author.change(R"({"parameters": {"P": [2, 3]}, "default": {"P": 3}})");
    const Json narrowed = author.ask("best");
    CHECK(narrowed["best"]["config"]["P"] == 3);
    CHECK(dump(narrowed["warnings"]).find("failed") == std::string::npos);
}

TEST_CASE("stale results are measured again, and a drifting space is kept apart") {
    Author author("", R"({"parameters": {"P": [0]}, "dataset": "a.raw", "buffers": {"y": {"fill": "dataset"}}})");
    author.set_body("y[i] += STEP;", "#include \"step.h\"");
    author.write("step.h", "#define STEP 1\n");
    author.write("a.raw", std::string(256, 'a'));
    const auto measured = [&](const Words& options = {}) { return author.sweep(options)["measured"].get<int>(); };
    CHECK(measured() == 1);
    author.write("renamed.raw", std::string(256, 'a'));
    CHECK(measured({"--dataset", "renamed.raw"}) == 0);

    author.write("a.raw", std::string(256, '?'));
    CHECK(measured() == 1);
    author.environment.emplace_back("POCL_AFFINITY=0");
    CHECK(measured() == 1);
    CHECK(author.results().size() == 3);

    author.write("step.h", "#define STEP 2\n");
    CHECK(measured() == 1);
    const auto is_outdated = [&] {
        const Outcome best = author.attempt("best");
        return best.status == 1 && best.err.find("of other versions") != std::string::npos;
    };
    const auto check_edit = [&](std::string_view edit, std::string_view undo) {
        author.change(edit);
        CHECK(is_outdated());
        author.change(undo);
        CHECK(!is_outdated());
    };
    check_edit(R"({"options": "-cl-mad-enable"})", R"({"options": null})");
    check_edit(R"({"parameters": {"Q": [1]}})", R"({"parameters": {"Q": null}})");
    author.set_body("y[i] -= STEP;", "#include \"step.h\"");
    CHECK(is_outdated());
    CHECK(author.results().empty());
    CHECK(!author.results({"--all-versions"}).empty());
    CHECK_CONTAINS(author.attempt("results", {"--all-versions"}).out, "k (version ");
}

TEST_CASE("results of a bundled program stay in view when an upgrade has changed it") {
    Author earlier("y[i] = i;", R"({"name": "histogram", "parameters": {"P": [0, 1]}})");
    earlier.sweep();
    const Outcome listed = earlier.run({"results", "histogram", "--json"});
    CHECK(listed.json() == earlier.ask("results"));
    CHECK_CONTAINS(listed.err, "of another version of the program");
    CHECK(earlier.run({"export", "histogram", "--format", "json"}).json().size() == 2);
    CHECK(earlier.run({"best", "histogram"}).status == 1);
}

TEST_CASE("sizes do not get mixed, but lend their results to a search that never leaves the space") {
    Author author("y[i] = i;", R"x({"parameters": {"P": "range(8)"}})x");
    author.environment.emplace_back("DRIVER_TIMES=9000 8000 7000 6000 5000 2000 4000 1000");
    CHECK(author.sweep()["best"]["config"]["P"] == 7);

    author.change(R"x({"parameters": {"P": "range(7)"}})x");
    author.forget_log();
    const Outcome tuned = author.attempt("tune", {"--size", "N=128", "--budget", "3", "--json"});
    CHECK_CONTAINS(tuned.err, "learning from 7 stored results");
    CHECK_CONTAINS(tuned.err, "(N=64)");
    CHECK(tuned.json()["reused"] == 0);
    CHECK(tuned.json()["best"]["config"]["P"] == 5);
    CHECK(author.logged("launch 7") == 0);
    CHECK(author.results({"--size", "N=128"}).size() == 3);
    CHECK(author.results().size() == 11);
    CHECK(author.ask("best")["inputs"][0]["sizes"]["N"] == 64);
}

TEST_CASE("two campaigns share a new store") {
    const Author author("y[i] = i;", R"x({"parameters": {"P": "range(40)"}})x");
    Process first = author.start({"tune", "k.json", "--strategy", "exhaustive"});
    Process second = author.start({"tune", "k.json", "--strategy", "random", "--size", "N=32"});
    CHECK(first.wait().status == 0);
    CHECK(second.wait().status == 0);
    CHECK(author.results().size() == 80);
}

TEST_CASE("run measures what it is given, and reading does not write, even for a replay") {
    const Author author("y[i] = p == 3 ? 0 : i;");
    const Json ran = author.ask("run", {"--set", "P=1", "--set", "P=3", "--size", "N=32", "--store", "s.db"});
    REQUIRE(ran.size() == 2);
    CHECK(ran[0]["status"] == "ok");
    CHECK(ran[1]["status"] == "wrong");

    const fs::path store = author.path() / "s.db";
    fs::permissions(store, fs::perms::owner_read);
    const std::string before = read_file(store, 1 << 24);
    const std::string id = ran[0]["id"];
    const Outcome replay = author.attempt("run", {"--replay", id.substr(0, 10), "--store", "s.db", "--json"});
    CHECK(replay.status == 0);
    CHECK_CONTAINS(replay.err, "read-only");
    CHECK(replay.json()[0]["sizes"]["N"] == 32);
    CHECK(replay.json()[0]["replayed"]["id"] == id);
    CHECK(replay.json()[0]["time_ratio"] > 0);
    CHECK(author.attempt("run", {"--replay", ran[1]["id"], "--store", "s.db"}).status == 1);
    CHECK(author.statuses({"--store", "s.db"}) == "ok ok wrong");
    CHECK(read_file(store, 1 << 24) == before);
    CHECK(!fs::exists(store.string() + "-wal"));

    const Outcome foreign = author.run({"run", "histogram", "--replay", id, "--store", "s.db"});
    CHECK(foreign.status == 2);
    CHECK_CONTAINS(foreign.err, "is a result of k");
}

TEST_CASE("a replay asks for the file that its result was measured on") {
    const Author author("y[i] *= 2;", R"({"dataset": "a.raw", "sizes": {"N": "count"},
                                          "buffers": {"y": {"fill": "dataset"}}})");
    author.write("a.raw", std::string(64, '?'));
    author.write("b.raw", std::string(128, '?'));
    const std::string id = author.ask("run", {"--dataset", "b.raw"})[0]["id"];
    const Outcome replay = author.attempt("run", {"--replay", id});
    CHECK(replay.status == 2);
    CHECK_CONTAINS(replay.err, "measured on b.raw; name that file with --dataset");
}

} // namespace
} // namespace paretune::testing
