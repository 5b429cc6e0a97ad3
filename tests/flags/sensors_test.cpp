#include "tests/sensors/fake_sysfs.hpp"
#include "tests/user/user.hpp"

#include <csignal>

namespace paretune::testing {
namespace {

/// A command that is the shell script `script`, with the root of the fake tree in $PARETUNE_SYSFS.
void write_command(const User& user, std::string_view parameters, std::string_view script) {
    user.write("run.sh", script);
    user.write(
        "program.json",
        fmt::format(R"({{"parameters": {}, "run": ["sh", "run.sh", "{{N}}"], "reports": ["time"]}})", parameters));
}

void write_kernel(const User& user, std::string_view parameters) {
    user.write("k.cl", "kernel void k(global int* x) { const int CPU = 1; x[0] = CPU; }");
    user.write("program.json", fmt::format(R"({{"source": "k.cl", "parameters": {},
        "buffers": {{"x": {{"type": "int", "count": 1, "output": true}}}},
        "steps": [{{"kernel": "k", "global": [1], "args": ["x"]}}]}})",
                                           parameters));
}

bool comes_true(const auto& condition) {
    for (int attempt = 0; attempt < 2000 && !condition(); ++attempt) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return condition();
}

double watts(const Json& result) {
    return result["metrics"].at("energy").get<double>() / result["metrics"]["time"].get<double>();
}

constexpr std::string_view cpu_clock = R"({"N": [1], "CPU": {"clock": "cpu", "values": [800, 1200]}})";

TEST_CASE("energy is the mean power times the time of a run") {
    const FakeSysfs tree;
    tree.hwmon(0, "ina231", {{"power1_input", "3000000"}, {"update_interval", "2"}});
    const User user;
    write_command(user, R"({"N": [2, 1]})", R"(echo "{\"time\": 0.00$1}")");
    SUBCASE("as an objective") {
        const Json best = user.json({"tune", ".", "--minimize", "energy"})["best"];
        CHECK(best["config"]["N"] == 1);
        CHECK(best["metrics"]["energy"].get<double>() / 0.001 == doctest::Approx(3).epsilon(0.1));
    }
    SUBCASE("for the finalists, unasked") {
        CHECK(watts(user.json({"tune", "."})["best"]) == doctest::Approx(3).epsilon(0.1));
    }
}

TEST_CASE("a missing sensor is an error before anything runs, and never a zero") {
    const FakeSysfs tree;
    const User user;
    write_command(user, R"({"N": [1]})", R"(touch "$PARETUNE_SYSFS/ran"; echo '{"time": 0.001}')");
    const Outcome energy = user.run({"tune", ".", "--minimize", "energy"});
    CHECK(energy.status == 1);
    CHECK_CONTAINS(energy.err, "no energy sensor");
    CHECK_CONTAINS(user.run({"tune", ".", "--require", "cpu_mhz > 1"}).err, "cpu_mhz cannot be read");
    CHECK(!exists(tree.root() / "ran"));

    tree.rapl("intel-rapl:0", "package-0");
    CHECK_CONTAINS(user.run({"tune", ".", "--minimize", "energy"}).err, "showed no use of energy");
    const Json metrics = user.json({"tune", "."})["best"]["metrics"];
    CHECK(!metrics.contains("energy"));
    CHECK(!metrics.contains("cpu_mhz"));
}

TEST_CASE("a command may report energy from a meter of its own") {
    const FakeSysfs tree;
    const User user;
    user.write("program.json", R"({"parameters": {"N": [2, 1]}, "reports": ["energy"], "minimize": "energy",
        "run": ["sh", "run.sh", "{N}"]})");
    user.write("run.sh", R"(echo "{\"energy\": $1}")");
    CHECK(user.json({"tune", "."})["best"]["metrics"]["energy"] == 1);
}

TEST_CASE("a clock is set for each run, recorded and restored") {
    const FakeSysfs tree;
    const auto policy = tree.cpu_policy(0, {800, 1200, 1600});
    const User user;
    write_command(
        user, cpu_clock,
        fmt::format(R"sh(echo "{{\"time\": $((2400000 / $(cat {}/scaling_max_freq)))e-3}}")sh", policy.string()));
    const Outcome refused = user.run({"tune", "."});
    CHECK(refused.status == 2);
    CHECK_CONTAINS(refused.err, "parameters.CPU: this changes the CPU clock");
    CHECK_CONTAINS(refused.err, "--allow-clocks");

    const Json tuned = user.json({"tune", ".", "--allow-clocks"});
    CHECK(tuned["best"]["config"]["CPU"] == 1200);
    CHECK(tuned["speedup"]["ratio"].get<double>() == doctest::Approx(1.5));
    CHECK(tuned["best"]["metrics"]["cpu_mhz"] == 1600); // The fake tree's reading does not follow its limits.
    CHECK(FakeSysfs::get(policy / "scaling_min_freq") == 800000);
    CHECK(FakeSysfs::get(policy / "scaling_max_freq") == 1600000);

    write_command(user, R"({"N": [1], "CPU": {"clock": "cpu", "values": [800, 1000]}})", "true");
    const Outcome unknown = user.run({"tune", ".", "--allow-clocks"});
    CHECK(unknown.status == 2);
    CHECK_CONTAINS(unknown.err, "1600");
}

TEST_CASE("a kernel gets energy, and a clock that is no macro") {
    const FakeSysfs tree;
    const auto gpu = tree.devfreq("11800000.gpu", {266, 533});
    const std::jthread load = FakeSysfs::draw(tree.rapl("intel-rapl:0", "package-0"), 20);
    const User user;
    write_kernel(user, R"({"CPU": {"clock": "gpu", "values": [266, 533]}})");
    const Json results =
        user.json({"run", ".", "--allow-clocks", "--minimize", "energy", "--set", "CPU=266", "--set", "CPU=533"});
    REQUIRE(results.size() == 2);
    CHECK(results[0]["samples"] != results[1]["samples"]);
    CHECK(results[0]["metrics"]["gpu_mhz"] == 533);
    CHECK(watts(results[0]) == doctest::Approx(20).epsilon(0.5));
    CHECK(FakeSysfs::get(gpu / "min_freq") == 266000000);
    CHECK(FakeSysfs::get(gpu / "max_freq") == 533000000);
}

TEST_CASE("a clock is restored when the tuner is interrupted or killed") {
    for (const int signal : {SIGINT, SIGKILL}) {
        const FakeSysfs tree;
        const auto policy = tree.cpu_policy(0, {800, 1200, 1600});
        const User user;
        write_command(user, cpu_clock,
                      fmt::format(R"(echo '{{"time": 1}}'; [ $(cat {}/scaling_max_freq) != 800000 ] ||
            {{ touch "$PARETUNE_SYSFS/ran"; sleep 30; }})",
                                  policy.string()));
        Process tuner = user.start({"tune", ".", "--allow-clocks"});
        REQUIRE(comes_true([&] { return exists(tree.root() / "ran"); }));
        CHECK(FakeSysfs::get(policy / "scaling_max_freq") == 800000);
        kill(tuner.id(), signal);
        CHECK(tuner.wait().status == (signal == SIGINT ? 1 : 128 + SIGKILL));
        const auto is_restored = [&] { return FakeSysfs::get(policy / "scaling_max_freq") == 1600000; };
        CHECK((signal == SIGINT ? is_restored() : comes_true(is_restored)));
    }
}

} // namespace
} // namespace paretune::testing
