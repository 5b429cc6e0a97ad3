#include "tests/sensors/failures.hpp"
#include "tests/sensors/fake_sysfs.hpp"
#include "tuner/sensors/clocks.hpp"
#include "tuner/sensors/guardian.hpp"

#include <sys/wait.h>

#include <csignal>

using namespace paretune::sensors;
using namespace paretune::testing;
namespace fs = std::filesystem;

namespace {

const Target clocked_card{.is_gpu = true, .pci_address = "0000:3b:00.0"};

std::string limits(const fs::path& policy) {
    return fmt::format("{} {}", FakeSysfs::get(policy / "scaling_min_freq"),
                       FakeSysfs::get(policy / "scaling_max_freq"));
}

/// A child sets the clock. After `while_set`, its whole process group gets the signal.
void kill_setter(Clock clock, double mhz, int signal, const auto& while_set) {
    const pid_t child = fork();
    if (child == 0) {
        setpgid(0, 0);
        std::signal(signal, SIG_DFL);
        run_failure([&] {
            ClockGuard guard(clock, clocked_card);
            guard.set(mhz);
            raise(SIGSTOP);
        });
        _exit(1);
    }
    int status = 0;
    waitpid(child, &status, WUNTRACED);
    REQUIRE(WIFSTOPPED(status));
    while_set();
    kill(-child, signal);
    kill(child, SIGCONT);
    waitpid(child, &status, 0);
    CHECK(WIFSIGNALED(status));
}

} // namespace

TEST_CASE("clocks are read where the machine shows them") {
    FakeSysfs tree;
    CHECK_FALSE(ClockReader(Clock::cpu).mhz());
    CHECK_FALSE(ClockReader(Clock::gpu).mhz());
    CHECK_FALSE(ClockReader(Clock::gpu, clocked_card).mhz());

    tree.cpu_policy(0, {200, 1400});
    const fs::path big = tree.cpu_policy(4, {200, 2000});
    const ClockReader cpu(Clock::cpu);
    CHECK(cpu.mhz() == 2000);
    FakeSysfs::put(big / "cpuinfo_cur_freq", 1'800'500);
    CHECK(cpu.mhz() == 1800.5);

    tree.devfreq("10c20000.memory-controller", {165, 825});
    tree.devfreq("0.qcom,gpubw", {100, 900});
    CHECK_FALSE(ClockReader(Clock::gpu).mhz());
    fs::create_symlink("../../11800000.mali", tree.devfreq("devfreq0", {177, 543}) / "device");
    CHECK(ClockReader(Clock::gpu).mhz() == 543);

    tree.nvidia_gpu(clocked_card.pci_address, {{"mhz", "1410"}});
    CHECK(ClockReader(Clock::gpu, clocked_card).mhz() == 1410);
    tree.card_hwmon("0000:05:00.0", {{"freq1_input", "2100000000"}});
    const Target amd{.is_gpu = true, .pci_address = "0000:05:00.0"};
    CHECK(ClockReader(Clock::gpu, amd).mhz() == 2100);
    CHECK_CONTAINS(run_failure([&] { ClockGuard(Clock::gpu, amd); }), "can be read but not set");
}

TEST_CASE("every group of cores is pinned as near as it can be, then restored") {
    const FakeSysfs tree;
    const fs::path little = tree.cpu_policy(0, {200, 800, 1400});
    const fs::path big = tree.cpu_policy(4, {200, 800, 1600, 2000});
    fs::create_directory(big.parent_path() / "policy8");
    FakeSysfs::put(big / "scaling_min_freq", 800'000);
    {
        ClockGuard guard(Clock::cpu);
        guard.set(1600);
        CHECK(limits(little) == "1400000 1400000");
        CHECK(limits(big) == "1600000 1600000");
        guard.set(200);
        CHECK(limits(big) == "200000 200000");
        CHECK_CONTAINS(refusal([&] { guard.set(900); }), "900 MHz is not on offer; choose from 200, 800, 1600, 2000");
        CHECK_CONTAINS(refusal([&] { guard.set(std::nan("")); }), "not on offer");
        CHECK(limits(big) == "200000 200000");
    }
    CHECK(limits(little) == "200000 1400000");
    CHECK(limits(big) == "800000 2000000");
}

TEST_CASE("a driver without steps takes any frequency in its range") {
    const FakeSysfs tree;
    const fs::path policy = tree.cpu_policy(0, {400, 4200});
    fs::remove(policy / "scaling_available_frequencies");
    ClockGuard guard(Clock::cpu);
    guard.set(2345);
    CHECK(limits(policy) == "2345000 2345000");
    CHECK_CONTAINS(refusal([&] { guard.check(5000); }), "choose from 400 to 4200");
}

TEST_CASE("a devfreq GPU is pinned in Hz") {
    const FakeSysfs tree;
    const fs::path gpu = tree.devfreq("11800000.gpu", {177, 266, 543});
    {
        ClockGuard guard(Clock::gpu);
        guard.set(266);
        CHECK(FakeSysfs::get(gpu / "min_freq") == 266'000'000);
        CHECK(FakeSysfs::get(gpu / "max_freq") == 266'000'000);
    }
    CHECK(FakeSysfs::get(gpu / "min_freq") == 177'000'000);
    CHECK(FakeSysfs::get(gpu / "max_freq") == 543'000'000);
}

TEST_CASE("an NVIDIA GPU is locked, read back and unlocked") {
    FakeSysfs tree;
    const fs::path gpu = tree.nvidia_gpu(clocked_card.pci_address,
                                         {{"mhz", "210"}, {"highest_mhz", "1980"}, {"thermal_limit_mhz", "1500"}});
    {
        ClockGuard guard(Clock::gpu, clocked_card);
        guard.set(1200);
        CHECK(ClockReader(Clock::gpu, clocked_card).mhz() == 1200);
        CHECK_CONTAINS(refusal([&] { guard.set(2000); }), "choose up to 1980");
        CHECK_CONTAINS(run_failure([&] { guard.set(1900); }), "did not keep the clock at 1900 MHz");
    }
    CHECK_FALSE(fs::exists(gpu / "locked_mhz"));

    fs::permissions(gpu, fs::perms(0555));
    CHECK_CONTAINS(unprivileged_failure([] { ClockGuard(Clock::gpu, clocked_card); }), "no permission");
    fs::permissions(gpu, fs::perms(0755));
    setenv("PATH", gpu.c_str(), 1);
    CHECK_CONTAINS(run_failure([] { ClockGuard(Clock::gpu, clocked_card); }), "without nvidia-smi");
}

TEST_CASE("no clock, no permission and a second guard are three errors") {
    const FakeSysfs tree;
    CHECK_CONTAINS(run_failure([] { ClockGuard{Clock::cpu}; }), "no CPU clock to set");
    CHECK_CONTAINS(run_failure([] { ClockGuard{Clock::gpu}; }), "no GPU clock to set");
    const fs::path policy = tree.cpu_policy(0, {800, 1600});
    {
        const ClockGuard first(Clock::cpu);
        CHECK_CONTAINS(run_failure([] { ClockGuard{Clock::cpu}; }), "another campaign is setting this clock");
    }
    fs::permissions(policy / "scaling_min_freq", fs::perms(0444));
    CHECK_CONTAINS(unprivileged_failure([] { ClockGuard{Clock::cpu}; }), "scaling_min_freq: no permission to write");
}

TEST_CASE("a clock is restored when its setter is killed") {
    FakeSysfs tree;
    // The path reaches the guardian's shell as text.
    const fs::path plain = tree.cpu_policy(0, {800, 1200, 1600});
    const fs::path policy = plain.parent_path() / "policy $(exit) \"'0";
    fs::rename(plain, policy);
    const fs::path gpu = tree.nvidia_gpu(clocked_card.pci_address, {{"mhz", "210"}});
    for (const int signal : {SIGKILL, SIGTERM, SIGINT, SIGHUP}) {
        CAPTURE(signal);
        // The guardian gives up its claim only when it has finished.
        kill_setter(Clock::cpu, 1200, signal, [&] { CHECK(limits(policy) == "1200000 1200000"); });
        claim(policy.parent_path());
        CHECK(limits(policy) == "800000 1600000");

        kill_setter(Clock::gpu, 900, signal, [&] { CHECK(FakeSysfs::get(gpu / "locked_mhz") == 900); });
        claim(tree.root() / "bus/pci/devices" / clocked_card.pci_address);
        CHECK_FALSE(fs::exists(gpu / "locked_mhz"));
    }
}
